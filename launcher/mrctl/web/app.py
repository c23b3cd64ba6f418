"""The pages as one WSGI application."""

from __future__ import annotations

from collections.abc import Sequence

from flask import Flask, Response, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from mrctl.units import plural, show_seconds, show_size
from mrctl.web import cluster_page, data_pages, job_pages, page, text
from mrctl.web.sites import Site
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError, from_os_error


def create_app(sites: Sequence[Site]) -> Flask:
    """It checks nobody: serve it only behind a `Guard`."""
    app = Flask(__name__)
    app.config["SITES"] = sites
    app.jinja_options = {
        "finalize": text.visible,
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters.update(
        size=show_size,
        seconds=show_seconds,
        plural=plural,
        moment=text.moment,
        sentence=text.sentence,
        digits="{:,}".format,
    )
    app.jinja_env.globals.update(
        here=page.here,
        arguments=page.arguments,
        with_query=page.with_query,
        cluster_site=page.cluster_site,
        sites=page.sites,
    )
    for module in (job_pages, cluster_page, data_pages):
        app.register_blueprint(module.pages)
    app.register_error_handler(MrctlError, _explain)
    app.register_error_handler(OSError, lambda error: _explain(from_os_error(error)))
    app.register_error_handler(HTTPException, _explain_status)
    app.after_request(_keep_off_the_disk)
    return app


def _explain(error: MrctlError) -> tuple[str, int]:
    status = 404 if isinstance(error, UsageError) else 503 if isinstance(error, UnreachableError) else 500
    return render_template("error.html", error=error), status


def _explain_status(status: HTTPException) -> tuple[str, int]:
    ours = status.code == 500
    error = MrctlError(
        "mrctl itself failed" if ours else "there is no such page",
        next_step="please report this, with what your terminal shows" if ours else "choose one above",
    )
    return render_template("error.html", error=error), status.code or 500


def _keep_off_the_disk(response: Response) -> Response:
    """Pages hold the user's data."""
    if request.endpoint != "static":
        response.cache_control.no_store = True
    return response

"""Data: tags, and HDFS by path."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, abort, render_template

from mrctl.storage.parallel import map_all
from mrctl.storage.paths import hdfs_path
from mrctl.storage.tags.catalog import Contents
from mrctl.storage.tags.manifest import LOGIN, SCHEME, Link, is_tag, other_rules
from mrctl.web.browse import DATA_AGE_S, browse, chosen_offset, crumbs
from mrctl.web.feeds import Reading
from mrctl.web.page import arguments, cluster_site, matches, noted, paged, site_called, sites
from mrctl.web.preview import Preview, preview_file, preview_files
from mrctl.web.sites import Site
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

pages = Blueprint("data", __name__)


@pages.get("/tags")
def tags() -> str:
    """Only the tags on this page of the list are opened."""
    owner, slash, _ = arguments().get("q", "").strip().removeprefix(SCHEME).partition("/")
    shared = f"{owner}/" if slash and LOGIN.fullmatch(owner) else ""
    readings = [(site, _names(site, shared if site.engine.cluster else "")) for site in sites()]
    found = [
        (name, site) for site, reading in readings for name in reading.value or () if matches(SCHEME + name)
    ]
    page = paged(sorted(found, key=lambda pair: pair[0]))
    details = {
        site.key: _details(site, tuple(name for name, its in page.rows if its is site)) for site in sites()
    }
    return render_template("tags.html", readings=readings, tags=page, details=details)


@pages.get("/tags/<where>")
def tag(where: str) -> str:
    site, name = site_called(where), arguments().get("name") or abort(404)
    reading = _open(site, name)
    shown: dict[str, Any] = {}
    if contents := reading.value:
        catalog, blobs = site.engine.tags, contents.blobs
        name = catalog.canonical(name)
        found = contents.tags[name]

        def preview() -> Preview:
            return preview_files(site.engine.store, [b.entry for b in blobs], blobs[0].name if blobs else "")

        links = [catalog.show_link(name, entry) for entry in found.entries if isinstance(entry, Link)]
        shown = {
            "tag": found,
            "contents": contents,
            "other_rules": other_rules(found, blobs),
            "nested": [target.removeprefix(SCHEME) for target in links if is_tag(target)],
            "paths": [target for target in links if not is_tag(target)],
            "blobs": paged([blob for blob in blobs if matches(blob.name)]),
            "preview": noted(site, site.read(("tag preview", name), preview, DATA_AGE_S)),
        }
    return render_template("tag.html", site=site, name=name, reading=reading, **shown)


@pages.get("/tags/<where>/blob")
def blob(where: str) -> str:
    """Through its tag, so that no other file of this machine can be named."""
    site, name = site_called(where), arguments().get("name") or abort(404)
    opened, path, offset = _open(site, name), arguments().get("path"), chosen_offset()
    if not opened.value:
        return render_template("tag.html", site=site, name=name, reading=opened)
    found = next((blob for blob in opened.value.blobs if blob.path == path), None)
    if found is None:
        raise UsageError(f"tag {name} holds no such blob", next_step="choose one on the tag's page")

    def preview() -> Preview:
        return preview_file(site.engine.store, found.entry, offset, found.name)

    reading = noted(site, site.read(("blob", path, offset), preview, DATA_AGE_S))
    return render_template("blob.html", site=site, name=name, blob=found, reading=reading)


@pages.get("/hdfs")
def hdfs() -> str:
    site = cluster_site() or abort(404)
    store = site.session.hdfs
    path = hdfs_path(arguments().get("path", "."), store.home)
    return render_template("hdfs.html", path=path, crumbs=crumbs(path), **browse(site, store, path))


def _names(site: Site, prefix: str) -> Reading[list[str]]:
    return noted(site, site.read(("tags", prefix), lambda: site.engine.tags.names(prefix), DATA_AGE_S))


def _details(site: Site, names: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    def describe(name: str) -> dict[str, Any]:
        try:
            found = site.engine.tags.get(name)
        except UnreachableError:
            raise
        except MrctlError:  # its own page says why
            return {}
        blobs = found.blobs
        return {
            "blobs": len(blobs),
            "links": len(found.entries) - len(blobs),
            "size": sum(blob.size for blob in blobs),
            "modified": found.modified,
        }

    def fetch() -> dict[str, dict[str, Any]]:
        return dict(zip(names, map_all(describe, names), strict=True))

    return (noted(site, site.read(("details", names), fetch, DATA_AGE_S)).value or {}) if names else {}


def _open(site: Site, name: str) -> Reading[Contents]:
    return noted(site, site.read(("tag", name), lambda: site.engine.tags.resolve([name]), DATA_AGE_S))

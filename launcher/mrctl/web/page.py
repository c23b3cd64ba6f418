"""What every page is made with: the sites, its arguments, links, and lists in pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple
from urllib.parse import parse_qsl, urlencode

from flask import abort, current_app, g, request

from mrctl.web.feeds import Reading, T
from mrctl.web.sites import ClusterSite, Site

PAGE_ROWS = 100


def sites() -> list[Site]:
    """The cluster first."""
    return list(current_app.config["SITES"])


def site_called(key: str) -> Site:
    return next((site for site in sites() if site.key == key), None) or abort(404)


def cluster_site() -> ClusterSite | None:
    return next((site for site in sites() if isinstance(site, ClusterSite)), None)


def keep_live() -> None:
    """Have the browser go on asking for this page."""
    g.live = True


def noted(site: Site, reading: Reading[T]) -> Reading[T]:
    """A page that lacks an answer completes itself, and tells of a site that is out of reach."""
    if reading.pending or reading.error:
        keep_live()
    if reading.unreachable:
        g.setdefault("outages", {}).setdefault(site.title, reading.error)
    return reading


def arguments() -> dict[str, str]:
    """Unlike Flask's, they can hold a file name that is not UTF-8."""
    query = request.query_string.decode(errors="replace").replace("%00", "")
    return dict(parse_qsl(query, errors="surrogateescape"))


def number(name: str) -> int:
    return max(request.args.get(name, 0, type=int), 0)


def with_query(url: str, /, **values: Any) -> str:
    query = urlencode({name: value for name, value in values.items() if value}, errors="surrogateescape")
    return f"{url}?{query}" if query else url


def here(**changes: Any) -> str:
    """This page with other arguments, from its first row on."""
    url = request.base_url.removeprefix(request.host_url[:-1])
    return with_query(url, **{**arguments(), "page": None, **changes})


def matches(*texts: str) -> bool:
    """Whether each word of the page's filter is somewhere in the texts."""
    if "words" not in g:
        g.words = arguments().get("q", "").casefold().split()
    haystack = "\n".join(texts).casefold()
    return all(word in haystack for word in g.words)


class Page(NamedTuple, Generic[T]):
    rows: Sequence[T]
    first: int  # counted from 0
    total: int
    number: int  # from 1
    pages: int


def paged(rows: Sequence[T]) -> Page[T]:
    pages = max(-(-len(rows) // PAGE_ROWS), 1)
    chosen = min(max(number("page"), 1), pages)
    first = (chosen - 1) * PAGE_ROWS
    return Page(rows[first : first + PAGE_ROWS], first, len(rows), chosen, pages)

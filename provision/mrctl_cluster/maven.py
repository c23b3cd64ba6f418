"""Pinned jars from Maven Central, or from the mirror in the user's Maven settings. Maven is not needed."""

from __future__ import annotations

import base64
import hashlib
import http.client
import os
import re
import tempfile
import time
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from urllib.error import HTTPError
from xml.etree import ElementTree

from packageurl import PackageURL
from packageurl.contrib.purl2url import get_download_url

from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError

_ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    purl: str
    sha256: str

    @property
    def file_name(self) -> str:
        return Repository().url_of(self).rpartition("/")[2]


@dataclass(frozen=True)
class Repository:
    url: str | None = None  # None is Maven Central
    login: str | None = field(default=None, repr=False)  # user:password
    stall_s: float = 30

    def url_of(self, jar: Jar) -> str:
        parts = PackageURL.from_string(jar.purl).to_dict()
        if self.url:
            parts["qualifiers"] = {**(parts["qualifiers"] or {}), "repository_url": self.url.rstrip("/")}
        return str(get_download_url(PackageURL(**parts).to_string()))  # type: ignore[no-untyped-call]

    def fetch(self, jar: Jar, folder: Path) -> Path:
        """The jar in `folder`, downloaded unless it is there. No file that fails its checksum is kept."""
        path = folder / jar.file_name
        if not (path.exists() and sha256_of(path) == jar.sha256):
            with tempfile.TemporaryDirectory(dir=folder) as drafts:
                draft = Path(drafts, path.name)
                draft.write_bytes(self._download(jar))
                draft.replace(path)
        return path

    def _download(self, jar: Jar) -> bytes:
        url = self.url_of(jar)
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                content = self._get(url)
                break
            except (OSError, http.client.HTTPException) as error:
                refused = isinstance(error, HTTPError) and error.code < 500 and error.code != 429
                if refused or attempt == _ATTEMPTS:
                    raise UnreachableError(
                        f"could not download {jar.file_name}: {error}",
                        where=url,
                        next_step="check your network, and the mirror and its login in ~/.m2/settings.xml; "
                        "then try again: finished downloads are kept",
                    ) from error
                time.sleep(attempt / 2)
        if (found := hashlib.sha256(content).hexdigest()) != jar.sha256:
            raise MrctlError(
                f"{jar.file_name} does not match its pinned checksum, so it was not used",
                where=url,
                detail=f"expected SHA-256 {jar.sha256}\nreceived SHA-256 {found}",
                next_step="a mirror or proxy changed the file: try another mirror in ~/.m2/settings.xml",
            )
        return content

    def _get(self, url: str) -> bytes:
        request = urllib.request.Request(url, headers={"User-Agent": "mrctl"})
        if self.login:  # not for whichever host a redirect names
            token = base64.b64encode(self.login.encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        with urllib.request.urlopen(request, timeout=self.stall_s) as reply:
            return bytes(reply.read())


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def configured_repository(settings: Path) -> Repository:
    """The mirror that Maven would use for Central."""
    try:
        root = ElementTree.parse(settings).getroot()
    except FileNotFoundError:
        return Repository()
    except ElementTree.ParseError as error:
        raise _bad_settings(settings, f"are not valid XML ({error})", "fix that file") from error
    mirrors = [each for each in root.iterfind("{*}mirrors/{*}mirror") if _covers_central(each)]
    if not mirrors:
        return Repository()
    mirror = min(mirrors, key=lambda each: _text(each, "mirrorOf") != "central")  # by name beats by pattern
    url = _text(mirror, "url")
    if not re.match(r"(https?://[^/@\s]+(/|$)|file:/)", url):
        raise _bad_settings(
            settings,
            "give the mirror no usable URL",
            "use an https, http or file URL; a login goes in <server>",
        )
    for server in root.iterfind("{*}servers/{*}server"):
        if _text(server, "id") == _text(mirror, "id") and (user := _text(server, "username")):
            if re.fullmatch(r"\{.+\}", password := _text(server, "password")):
                raise _bad_settings(
                    settings, "hold an encrypted password for the mirror", "give it as ${env.NAME} instead"
                )
            return Repository(url, f"{user}:{password}")
    return Repository(url)


def _covers_central(mirror: ElementTree.Element) -> bool:
    patterns = {pattern.strip() for pattern in _text(mirror, "mirrorOf").split(",")}
    return "!central" not in patterns and bool(patterns & {"central", "*", "external:*"})


def _text(element: ElementTree.Element, tag: str) -> str:
    text = element.findtext(f"{{*}}{tag}", "").strip().replace("${user.home}", str(Path.home()))
    return re.sub(r"\$\{env\.(\w+)\}", lambda found: os.environ.get(found[1], found[0]), text)


def _bad_settings(settings: Path, problem: str, next_step: str) -> UsageError:
    return UsageError(f"your Maven settings {problem}", where=str(settings), next_step=next_step)

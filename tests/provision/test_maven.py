"""Downloads, from a Maven repository that the test serves."""

import base64
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mrctl_cluster import distribution
from mrctl_cluster.errors import MrctlError, UnreachableError, UsageError
from mrctl_cluster.maven import Jar, Repository, configured_repository

CONTENT = b"the bytes of a jar"
JAR = Jar("pkg:maven/org.example/thing@1.0?classifier=tests", hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        self.send_response(trouble if isinstance(trouble, int) else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"changed": CONTENT.upper(), "cut": b"the", "stall": b"the"}.get(trouble, CONTENT))
        if trouble == "stall":
            self.rfile.read()  # until the client gives up


@pytest.fixture
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.troubles = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/repo/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def settings(folder, url, mirror_of="*", password="${env.MIRROR_PASSWORD}"):
    path = folder / ".m2/settings.xml"
    path.parent.mkdir()
    path.write_text(
        f"""<settings xmlns="urn:example:settings">
          <mirrors><mirror><id>ours</id><mirrorOf>{mirror_of}</mirrorOf><url> {url} </url></mirror></mirrors>
          <servers><server><id>ours</id><username>me</username><password>{password}</password></server></servers>
        </settings>""",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    return path


def test_the_mirror_is_asked_once_with_its_login(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRROR_PASSWORD", "sésame")
    repository = configured_repository(settings(tmp_path, mirror.url))
    assert repository.fetch(JAR, tmp_path).read_bytes() == CONTENT
    repository.fetch(JAR, tmp_path)
    login = "Basic " + base64.b64encode("me:sésame".encode()).decode()
    assert mirror.requests == [("/repo/org/example/thing/1.0/thing-1.0-tests.jar", login)]


@pytest.mark.parametrize(
    ("mirror_of", "used"), [("central", True), ("a, external:*", True), ("*,!central", False), ("a", False)]
)
def test_only_a_mirror_of_central_counts(tmp_path, mirror_of, used):
    assert bool(configured_repository(settings(tmp_path, "file:///repo", mirror_of)).url) == used


@pytest.mark.parametrize(
    ("url", "password", "message"),
    [("<", "", "not valid XML"), ("repo", "", "no usable URL"), ("file:///repo", "{abc=}", "encrypted")],
)
def test_bad_settings_are_explained(tmp_path, url, password, message):
    with pytest.raises(UsageError, match=message):
        configured_repository(settings(tmp_path, url, password=password))


@pytest.mark.parametrize("trouble", ["cut", "stall", 503])
def test_passing_trouble_is_retried(mirror, tmp_path, trouble):
    mirror.troubles = [trouble]
    assert Repository(mirror.url, stall_s=1).fetch(JAR, tmp_path).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("troubles", "kind", "message"),
    [
        (["changed"], MrctlError, "does not match its pinned checksum"),
        (["stall"] * 3, UnreachableError, "timed out"),
        (["cut"] * 3, UnreachableError, "IncompleteRead"),
        ([401], UnreachableError, "401"),
    ],
)
def test_a_failed_download_leaves_nothing(mirror, tmp_path, troubles, kind, message):
    mirror.troubles = list(troubles)
    with pytest.raises(kind, match=message):
        Repository(mirror.url, stall_s=0.1 if "stall" in troubles else 60).fetch(JAR, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_jar_in_the_cache_is_replaced(mirror, tmp_path):
    (tmp_path / JAR.file_name).write_bytes(b"damaged")
    assert Repository(mirror.url).fetch(JAR, tmp_path).read_bytes() == CONTENT


def test_no_distribution_comes_from_a_mirror_with_other_bytes(mirror, tmp_path, monkeypatch):
    settings(tmp_path, mirror.url)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with pytest.raises(MrctlError, match="pinned checksum"):
        distribution.build()
    assert distribution.cached() is None


def test_no_two_pinned_jars_share_a_file_name():
    jars = distribution.pinned_jars()
    assert len({jar.file_name for jar in jars}) == len(jars)

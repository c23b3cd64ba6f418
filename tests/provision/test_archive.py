"""`cluster bundle`, and what `--hadoop-archive` takes and refuses."""

import gzip
import io
import json
import zipfile

import pytest

from mrctl_cluster import archive, distribution
from mrctl_cluster.errors import UsageError
from tests.provision.support import passed, write_tar


def small_hadoop(version="3.5.0", without="nothing"):
    """All the right names, on jars that hold one line."""
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as content:
        content.writestr("a.txt", "some classes")
    names = [jar.file_name.replace("3.5.0", version) for jar in distribution.pinned_jars()]
    files = [(f"{distribution.JARS}/{name}", jar.getvalue()) for name in names if name.startswith("hadoop-")]
    files.append((f"{distribution.PAGES}/hdfs/index.html", b"<html>"))
    return [(f"hadoop-{version}/{name}", content) for name, content in files if without not in name]


def refusal(path):
    with pytest.raises(UsageError) as caught, archive.examined(path):
        pass
    return caught.value.what


def test_a_bundle_is_the_download_itself(mrctl, tmp_path):
    (tmp_path / "für später").mkdir()
    written = json.loads(passed(mrctl("cluster", "bundle", "für später", "--json")).stdout)
    with archive.examined(written["path"]) as hadoop:
        assert hadoop.sha256 == distribution.cached().sha256
    assert [path.name for path in (tmp_path / "für später").iterdir()] == ["mrctl-hadoop-3.5.0.tar.gz"]
    again = mrctl("cluster", "bundle", "für später")
    assert (again.returncode, "--overwrite" in again.stderr) == (2, True)
    assert "there is no folder" in mrctl("cluster", "bundle", "no/such.tar.gz").stderr


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_cut_or_a_flipped_bit_is_found(tmp_path, mode):
    path = write_tar(tmp_path / "h.tar", small_hadoop("3.5.1"), mode)
    with archive.examined(path) as hadoop:
        assert hadoop.given
    whole = path.read_bytes()
    # In a plain tar: the third header, and the content of a jar.
    spots = [2048, whole.index(b"some classes")] if mode == "w" else [len(whole) // 2, len(whole) - 6]
    for spot in spots:
        for broken in (whole[:spot], whole[:spot] + bytes([whole[spot] ^ 1]) + whole[spot + 1 :]):
            path.write_bytes(broken)
            assert "is damaged or cut short" in refusal(path), spot


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (small_hadoop("3.3.6"), "is Hadoop 3.3.6, and mrctl installs only 3.5"),
        (small_hadoop(without="streaming"), "it lacks hadoop-streaming"),
        (small_hadoop(without="webapps"), "it lacks share/hadoop/hdfs/webapps"),
        ([("hadoop-3.5.0-src/pom.xml", b"")], "holds Hadoop's source"),
        ([("spark/README.md", b"")], "is not Hadoop"),
        ([("a/x", b""), ("b/x", b"")], "does not hold one folder"),
        ([], "does not hold one folder"),
        ([*small_hadoop(), ("hadoop-3.5.0/../x", b"")], "leads out of its folder"),
    ],
    ids=range(8),
)
def test_a_wrong_archive_is_named(tmp_path, files, message):
    assert message in refusal(write_tar(tmp_path / "h.tar.gz", files, "w:gz"))


def test_the_command_refuses_before_it_reaches_a_host(mrctl, tmp_path):
    (tmp_path / "page.tar.gz").write_text("<html>404 Not Found</html>")
    (tmp_path / "text.gz").write_bytes(gzip.compress(b"text"))
    for name, message in [("page.tar.gz", "not a tar"), ("text.gz", "damaged"), ("none", "there is no file")]:
        done = mrctl(
            "cluster", "up", "--master", "a", "--workers", "a", "--hadoop-archive", name, env={"PATH": ""}
        )
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
        assert "Check the inventory" not in done.stderr


def test_a_lost_copy_is_not_replaced_by_a_download(tmp_path):
    with archive.examined(write_tar(tmp_path / "h.tar", small_hadoop())) as hadoop:
        copy = distribution.keep(hadoop)
    assert distribution.kept(copy).sha256 == hadoop.sha256
    copy.write_bytes(b"")
    with pytest.raises(UsageError, match="gone or damaged"):
        distribution.kept(copy)

"""A backup that is not whole is refused. `format-1.tar.gz` is from a small HDFS on Hadoop 3.5.0."""

import gzip
import zlib
from contextlib import suppress
from pathlib import Path

import pytest

BACKUP = Path(__file__).with_name("format-1.tar.gz")


@pytest.fixture
def archive(module_util):
    return module_util("namenode_archive")


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def test_any_damage_is_found(archive, tmp_path):
    assert archive.verify(BACKUP)["format"] == 1
    data = BACKUP.read_bytes()
    inner = gzip.decompress(data)
    places = [*range(20, len(data) - 20, len(data) // 50), len(data) - 5]
    damaged = [
        b"",
        gzip.compress(b""),
        *(data[:place] for place in places),
        *(flipped(data, place) for place in places),
    ]
    # Damage from before the packing.
    damaged += [gzip.compress(flipped(inner, inner.index(mark))) for mark in (b"HDFSIMG1", b"DFSClient")]
    for each in damaged:
        with suppress(OSError, EOFError, zlib.error):
            if gzip.decompress(each) == inner:  # another way to say the same
                continue
        (tmp_path / "backup").write_bytes(each)
        with pytest.raises(ValueError, match=r"."):
            archive.verify(tmp_path / "backup")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-100], "the file is damaged"),
        (
            lambda data: gzip.compress(gzip.decompress(data).replace(b'"format": 1', b'"format": 2')),
            "newer mrctl",
        ),
    ],
)
def test_restore_refuses_it_before_it_turns_to_any_host(mrctl, tmp_path, change, message):
    (tmp_path / "a {{ b }}.gz").write_bytes(change(BACKUP.read_bytes()))
    (tmp_path / "hosts.ini").write_text("[master]\nm ansible_ssh_executable=false\n[workers]\nm\n")
    done = mrctl("cluster", "restore", "a {{ b }}.gz", "-i", "hosts.ini")
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert "which hosts answer" not in done.stderr

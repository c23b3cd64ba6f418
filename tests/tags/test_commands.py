"""`mrctl data` as users call it."""

import bz2
import gzip
import io
import json
import random
import tarfile
from dataclasses import replace

import pytest

from mrctl.storage.tags.edits import link
from tests.jobs.support import failed, ok, report, write

FILES = {
    "in/a b é.txt": b"\xef\xbb\xbfone\r\ntwo",
    "in/empty": b"",
    "in/large": b"".join(b"%d\n" % n for n in range(600_000)),
    "in/packed.bz2": bz2.compress(b"was packed\n"),
    "in/sub/x:1,2*.bin": random.Random(1).randbytes(3000),
}


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_files_come_back_as_they_were_pushed(user, tmp_path):
    write(tmp_path, {**FILES, "in/_notes": "hidden"})
    unpacked = b"".join(b"was packed\n" if name.endswith(".bz2") else data for name, data in FILES.items())

    pushed = user.data("push", "Logs:2025", "in", "--json")
    ok(user.data("cat", "tag://Logs:2025", "--output", "back"))

    assert "skipping in/_notes" in pushed.stderr
    assert json.loads(ok(pushed))["size"] < len(unpacked) / 2
    assert ok(user.data("xcat", "Logs:2025")) == unpacked
    assert files_in(tmp_path / "back") == FILES
    assert [blob.name for blob in user.tags.get("Logs:2025").blobs] == list(FILES)


def test_chunks_are_whole_records_and_add_up_to_the_file(user, tmp_path):
    text = b"".join(b"head %d\r\n" % n + b" body\r\n" * (n % 5) + b"\r\n" for n in range(60))
    write(tmp_path, {"a.txt.gz": gzip.compress(text), "b.txt": text})

    ok(user.data("chunk", "t", "a.txt.gz", "--records", "paragraph", "--size", "200"))
    ok(user.data("chunk", "t", "-", "--size", "500", "--no-compress", input=text))

    blobs = user.tags.get("t").blobs
    stored = [b"".join(user.tags.store.read(blob.path)) for blob in blobs]
    chunks = [
        gzip.decompress(data) if b.name == "a.txt.gz" else data for b, data in zip(blobs, stored, strict=True)
    ]
    assert len(chunks) > 10
    assert all(chunk.startswith(b"head") and chunk.endswith(b"\r\n\r\n") for chunk in chunks)
    assert b"".join(chunks) == text * 2
    assert {blob.records for blob in blobs} == {"paragraph"}
    assert ok(user.data("cat", "t", "--raw")) == b"".join(stored)


def test_nested_tags_cycles_and_broken_links(user, tmp_path):
    folder = f"{user.tags.home or tmp_path}/outside"
    user.tags.store.write(f"{folder}/file", [b"linked\n"])
    user.push("a", b"a\n")
    user.push("b", b"b\n")
    link(user.tags, "b", ["tag://a"])
    link(user.tags, "a", ["tag://b", "tag://a"])

    ok(
        user.data(
            "tag", "all", "tag://b", "-", input=f"tag://a\r\n{user.tags.store.show(folder)}\r\n".encode()
        )
    )

    assert user.read("all") == b"b\na\nlinked\n"
    assert ok(user.data("stat", "all", "--tree")).count(b"(see above)") == 3
    ok(user.data("rm", "a"))
    assert "mrctl data tag b --remove tag://a" in failed(user.data("cat", "all"), 2)
    assert ok(user.data("cat", "all", "--ignore-missing")) == b"b\nlinked\n"
    ok(user.data("tag", "b", "--remove", "tag://a"))
    assert user.tags.describe("b")["broken"] == []
    user.tags.own.remove("all")
    assert len(user.gc().removed) == 1
    assert user.tags.store.stat(f"{folder}/file")


def test_blobs_stay_until_their_last_tag_has_gone(mrctl, tmp_path):
    write(tmp_path, {"a": "a\n", "b": "b\n"})
    ok(mrctl("data", "push", "first", "a", "b"))
    ok(mrctl("data", "cp", "first", "second"))
    assert "--overwrite" in failed(mrctl("data", "cp", "first", "second"), 2)
    ok(mrctl("data", "tag", "third", ok(mrctl("data", "stat", "first", "--blobs")).decode().split()[1]))

    def collected(*options):
        return {key: len(blobs) for key, blobs in report(mrctl, "data", "gc", *options).items() if blobs}

    ok(mrctl("data", "rm", "first"))
    assert collected("--grace", "0") == {}
    ok(mrctl("data", "rm", "second"))
    assert collected() == {"young": 1}
    assert collected("--grace", "0", "--dry-run") == collected("--grace", "0") == {"removed": 1}
    assert collected("--grace", "0") == {}
    assert ok(mrctl("data", "cat", "third")) == b"b\n"


def test_update_replace_and_tar_files(mrctl, tmp_path):
    with tarfile.open(tmp_path / "logs.tgz", "w:gz") as tar:
        for name in ("./a.log", "../../b.log", "c.tmp", "d.log", "._a.log"):
            member = tarfile.TarInfo(name)
            member.size = len(name)
            tar.addfile(member, io.BytesIO(name.encode()))
        member = tarfile.TarInfo("e.log")
        member.type, member.linkname = tarfile.LNKTYPE, "c.tmp"
        tar.addfile(member)
    write(tmp_path, {"a.log": "new"})

    ok(mrctl("data", "push", "t", "--untar", "logs.tgz", "--include", "*.log", "--exclude", "d*"))
    ok(mrctl("data", "push", "t", "a.log", "--update"))
    ok(mrctl("data", "push", "t", "a.log"))
    ok(mrctl("data", "cat", "t", "--output", "back"))
    assert files_in(tmp_path / "back") == {
        "b.log": b"../../b.log",
        "e.log": b"c.tmp",
        "a.log": b"new",
        "2-a.log": b"new",
    }

    ok(mrctl("data", "chunk", "t", "tag://t", "--replace", "--include", "b.log"))
    assert ok(mrctl("data", "cat", "t")) == b"../../b.log"
    assert "not a whole tar file" in failed(mrctl("data", "push", "t", "-x", "a.log"), 2)


def test_names_and_prefixes(user):
    names = sorted(["log:2024", "Log:2024", "login", "x" * 511, "x" * 510 + "y", ":", "-@_"])
    for name in names:
        link(user.tags, name, [])

    assert ok(user.data("ls")).decode().split() == names
    assert [tag["name"] for tag in report(user.mrctl, "data", "ls", "log")] == ["log:2024", "login"]
    assert "--yes" in failed(user.data("rm", "--prefix", "log"), 2)
    for unset in ("", "tag://"):
        assert "is empty" in failed(user.data("rm", "--prefix", "--yes", "--", unset), 2)
    ok(user.data("rm", "--prefix", "log", "x", "--yes"))
    assert user.tags.names() == ["-@_", ":", "Log:2024"]


def test_attributes(mrctl):
    ok(mrctl("data", "tag", "t"))
    ok(mrctl("data", "attrs", "t", "from=a=b é", "empty=", "gone=1"))
    ok(mrctl("data", "attrs", "t", "--delete", "gone", "--delete", "never"))

    assert ok(mrctl("data", "attrs", "t")).decode() == "from\ta=b é\nempty\t\n"
    assert ok(mrctl("data", "attrs", "t", "from")).decode() == "a=b é\n"
    assert "no attribute gone" in failed(mrctl("data", "attrs", "t", "gone"))
    assert report(mrctl, "data", "stat", "t")[0]["version"] == 3


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("push a.txt a.txt", "is not a tag's name"),
        ("push logs b.txt", "did you mean a.txt?"),
        ("push logs a.txt --replicas 2", "only a cluster"),
        ("push logs a.txt --size 1MB", "no such option: --size"),
        ("chunk logs a.txt --records start:(", "not a regular expression"),
        ("chunk logs a.txt --records paragraphs", "is not known"),
        ("cat logz", "no tag logz"),
        ("tag logs tag://nothing", "no tag nothing"),
        ("attrs nothing a=b", "no tag nothing"),
        ("rm nothing", "no tag nothing"),
        ("share logs analyst1", "yours alone"),
    ],
)
def test_a_wrong_call_names_its_cause_and_makes_no_tag(mrctl, tmp_path, call, said):
    write(tmp_path, {"a.txt": "a"})

    assert said in failed(mrctl("data", *call.split()), 2)
    assert list(mrctl.home.glob("data/tags/*")) == []


def test_a_damaged_file_leaves_nothing_behind(mrctl, tmp_path):
    write(tmp_path, {"a.gz": gzip.compress(b"line\n" * 1000)[:-9]})

    assert "a.gz is not a whole .gz file" in failed(mrctl("data", "chunk", "t", "a.gz"))
    assert list(mrctl.home.glob("data/*/*")) == []


def test_a_file_and_a_folder_of_one_name_both_come_back(mrctl, tmp_path):
    write(tmp_path, {"1/x": "file", "2/x/y": "inside"})
    for folder in "121":
        ok(mrctl("data", "push", "t", "x", cwd=tmp_path / folder))

    ok(mrctl("data", "cat", "t", "--output", "back"))

    assert files_in(tmp_path / "back") == {"x": b"file", "2-x/y": b"inside", "3-x": b"file"}


def _damaged_tar_files():
    whole = io.BytesIO()
    with tarfile.open(fileobj=whole, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name in "abc":
            member = tarfile.TarInfo(name)
            member.size = 512
            tar.addfile(member, io.BytesIO(name.encode() * 512))
    plain, second = whole.getvalue(), 1024
    packed = gzip.compress(plain, 0)
    return packed, {
        "flipped-header.tar": plain[:second] + b"x" + plain[second + 1 :],
        "zeroed-header.tar": plain[:second] + bytes(512) + plain[second + 512 :],
        "cut-in-a-header.tar": plain[: second + 100],
        "cut-between-files.tar": plain[:second],
        "two-in-a-row.tar": plain * 2,
        "flipped-content.tgz": packed.replace(b"bbbb", b"bbxb", 1),
        "cut-checksum.tgz": packed[:-6],
    }


def test_a_damaged_archive_replaces_nothing(mrctl, tmp_path):
    sound, damaged = _damaged_tar_files()
    write(tmp_path, {**damaged, "log.gz": gzip.compress(b"log\n")})
    ok(mrctl("data", "push", "t", "--untar", "-", input=sound))
    ok(mrctl("data", "push", "t", "log.gz"))
    write(tmp_path, {"log.gz": gzip.compress(b"a newer log\n")[:-6]})

    for name in damaged:
        assert "not a whole tar file" in failed(mrctl("data", "push", "t", "-x", name, "--replace"), 2), name
    assert "not a whole .gz file" in failed(mrctl("data", "push", "t", "log.gz", "--update"))
    assert ok(mrctl("data", "cat", "t")) == b"a" * 512 + b"b" * 512 + b"c" * 512 + b"log\n"


def test_an_absolute_path_updates_its_file_from_any_folder(mrctl, tmp_path):
    write(tmp_path, {"logs/day": "once\n"})

    for folder in (tmp_path, tmp_path / "logs", tmp_path.parent):
        ok(replace(mrctl, cwd=folder)("data", "push", "t", tmp_path / "logs/day", "--update"))

    assert ok(mrctl("data", "cat", "t")) == b"once\n"
    assert "the tag still holds" in mrctl("data", "push", "t", "logs/day", "--update").stderr


def test_an_update_replaces_just_the_file_of_that_name(mrctl, tmp_path):
    write(tmp_path, {"log": "today\n", "log.gz": gzip.compress(b"yesterday\n")})
    with tarfile.open(tmp_path / "grown.tar", "w") as tar:
        tar.add(tmp_path / "log.gz", "again")
        tar.add(tmp_path / "log", "again")

    for command, name in (("chunk", "log"), ("push", "log.gz"), ("chunk", "log.gz"), ("chunk", "log.gz")):
        ok(mrctl("data", command, "t", name, "--update"))
    ok(mrctl("data", "push", "t", "--untar", "grown.tar"))

    ok(mrctl("data", "cat", "t", "--output", "back"))
    assert files_in(tmp_path / "back") == {"log": b"today\n", "2-log": b"yesterday\n", "again": b"today\n"}


def test_a_tag_is_not_replaced_by_a_list_that_leads_back_to_it(mrctl):
    ok(mrctl("data", "push", "day", "-", input=b"kept\n"))
    ok(mrctl("data", "tag", "all", "tag://day"))

    assert "would be lost" in failed(mrctl("data", "cp", "all", "day", "--overwrite"), 2)
    assert "would be lost" in failed(mrctl("data", "tag", "day", "tag://all", "--replace"), 2)
    assert ok(mrctl("data", "cat", "all")) == b"kept\n"

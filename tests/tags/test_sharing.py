"""Tags between users, as HDFS itself enforces it."""

import pytest

from mrctl.data.batch import Packing
from mrctl.data.push import copy_tag
from mrctl.data.reading import contents
from mrctl.job.launch import Silent
from mrctl.storage.tags import sharing
from mrctl.storage.tags.catalog import NotSharedError, holding
from mrctl.storage.tags.edits import link
from tests.jobs.support import failed, ok, report

pytestmark = pytest.mark.cluster


def test_sharing_opens_one_tag_to_one_user_and_nothing_else(new_user):
    owner, guest, stranger = new_user(), new_user(), new_user()
    hdfs, home, name = owner.tags.store, owner.tags.home, f"{owner.name}/open"
    blob = owner.push("open", b"shared\n").blobs[0]
    owner.push("secret", b"secret\n")
    link(owner.tags, "open", ["tag://secret"])
    hdfs.creating(0o644).write(f"{home}/before", [b"as Hadoop's own tools make it"])
    assert f"mrctl data share open {guest.name}" in failed(guest.data("cat", name), 2)

    shared = owner.data("share", "open", guest.name)

    assert ok(shared).split() == [guest.name.encode(), b"read"]
    assert "links to tag://secret" in shared.stderr
    assert ok(guest.data("cat", name, "--ignore-missing")) == b"shared\n"
    assert guest.tags.names(f"{owner.name}/") == [name]
    assert stranger.tags.names(f"{owner.name}/") == []
    hdfs.creating(0o644).write(f"{home}/after", [b"likewise"])
    for reader, path in ((guest, f"{home}/before"), (guest, f"{home}/after"), (stranger, blob.path)):
        with pytest.raises(PermissionError):
            list(reader.tags.store.read(path))
    for folder in (home, owner.tags.own.blobs_dir, owner.tags.own.folder_of("secret")):
        with pytest.raises(PermissionError):
            list(guest.tags.store.list(folder))
    with pytest.raises(NotSharedError, match="for writing"):
        guest.push(name, b"no")
    assert "only its owner" in failed(guest.data("rm", name), 2)

    assert report(owner.mrctl, "data", "share", "open", guest.name, "--revoke") == {}
    with pytest.raises(PermissionError):
        list(guest.tags.store.read(blob.path))


def test_an_owners_gc_spares_what_a_guest_has_copied_or_is_reading(new_user):
    owner, guest = new_user(), new_user()
    owner.push("t", b"data\n", records="paragraph")
    sharing.share(owner.tags, "t", ["everyone"], write=False)
    copy_tag(guest.engine, f"{owner.name}/t", "mine", Silent(), overwrite=False)

    with holding() as held:
        blobs = guest.tags.hold([f"{owner.name}/t"], held).blobs
        owner.tags.own.remove("t")
        assert len(owner.gc().held) == 1
        assert b"".join(contents(guest.tags.store, blobs)) == b"data\n"

    assert len(owner.gc().removed) == 1
    assert guest.read("mine") == b"data\n"
    assert guest.tags.get("mine").blobs[0].records == "paragraph"


def test_a_guest_writes_and_the_owner_stays_in_charge(new_user):
    owner, writer, reader = new_user(), new_user(), new_user()
    name = f"{owner.name}/t"
    owner.push("t", b"owner\n")
    ok(owner.data("share", "t", writer.name, "--write"))

    ok(writer.data("push", name, "-", "--replicas", "1", input=b"guest\n"))
    writer.push(name, b"again\n")
    owner.push("t", b"last\n")
    sharing.share(owner.tags, "t", [reader.name], write=False)

    assert reader.read(name) == owner.read("t") == b"owner\nguest\nagain\nlast\n"
    pushed = owner.tags.get("t").blobs[1]
    assert owner.tags.store.summary(pushed.path)["spaceConsumed"] == pushed.size
    sharing.revoke(owner.tags, "t", [])
    with pytest.raises(NotSharedError):
        writer.push(name, b"too late\n")
    owner.tags.own.remove("t")
    assert len(owner.gc().removed) == 4
    assert owner.batches() == []


def test_a_guests_jobs_read_one_shared_tag_and_fill_another(new_user, on_cluster, cluster):
    owner = new_user()
    owner.push("in", b"b\na\n", Packing(chunk_bytes=1))
    link(owner.tags, "out", [])
    sharing.share(owner.tags, "in", [cluster.user], write=False)
    sharing.share(owner.tags, "out", [cluster.user], write=True)
    source, target = f"tag://{owner.name}/in", f"tag://{owner.name}/out"

    ok(on_cluster("run", "--mapper", "cat", "--input", source, "--output", target))
    assert owner.read("out") == b"b\na\n"
    ok(
        on_cluster(
            "streaming",
            "-mapper",
            "cat",
            "-reducer",
            "cat",
            "-input",
            source,
            "-output",
            target,
            "--overwrite",
        )
    )

    assert owner.read("out") == b"a\t\nb\t\n"
    assert len(owner.gc().removed) == 2

"""Commands that meet. One is stopped before each of its steps in turn, while the others run to their end."""

import json
import os
import signal
import threading
from itertools import count

import pytest

from mrctl.data.batch import Packing
from mrctl.data.push import copy_tag
from mrctl.data.reading import contents
from mrctl.job.launch import Silent
from mrctl.storage.local import LocalStore
from mrctl.storage.tags import holds
from mrctl.storage.tags.catalog import TagStore, holding
from mrctl.storage.tags.edits import set_attrs
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster.errors import MrctlError, UsageError
from mrctl_cluster.rest import BrokenConnectionError
from tests.jobs.support import eventually, ok


def watched(user, before, after=lambda step: None):
    """The same user, on a real store that reports each call. Local listings of a tag go unreported."""
    store = user.tags.store

    def reporting(step):
        def call(self, *args, **options):
            before(step)
            result = getattr(type(store), step)(self, *args, **options)
            after(step)
            return result

        return call

    steps = ("list", "read", "write", "rename", "delete")
    twin = object.__new__(type("Watched", (type(store),), {step: reporting(step) for step in steps}))
    vars(twin).update(vars(store))
    return user._replace(tags=TagStore(twin, user.tags.own.root, user.tags.home))


def at_every_step(user, prepare, slow, others, check):
    """In HDFS, where a step takes far longer, at every fourth."""
    stride = 1 if isinstance(user.tags.store, LocalStore) else 4
    for stop in count(stride // 2, stride):
        steps, lock = count(), threading.Lock()

        def before(_, stop=stop, steps=steps, lock=lock):
            with lock:
                if next(steps) == stop:
                    others()

        prepare()
        outcome = slow(watched(user, before))
        if next(steps) <= stop:
            assert stop > stride  # it was stopped at all
            return
        check(outcome)


def clear(user):
    for name in user.tags.names():
        user.tags.own.remove(name)


@pytest.mark.parametrize("exists", [True, False])
def test_a_slow_writer_loses_nothing_and_undoes_nothing(user, exists):
    def add(user, key):
        user.tags.own.update("t", lambda tag: tag._replace(attrs={**tag.attrs, key: ""}))

    def prepare():
        clear(user)
        if exists:
            add(user, "old")

    def check(_):
        assert set(user.tags.get("t").attrs) - {"old"} == {"slow", "a", "b", "c"}
        assert user.tags.get("t").version == 4 + exists

    at_every_step(user, prepare, lambda slow: add(slow, "slow"), lambda: [add(user, k) for k in "abc"], check)


def test_a_slow_writer_does_not_harm_a_tag_that_was_made_anew(user):
    def make(*keys):
        clear(user)
        user.tags.own.update("t", lambda tag: tag)
        for key in keys:
            set_attrs(user.tags, "t", {key: ""}, ())

    def check(_):
        assert set(user.tags.get("t").attrs) - {"slow"} == {"new"}

    def slow(user):
        set_attrs(user.tags, "t", {"slow": ""}, ())

    at_every_step(user, lambda: make("old"), slow, lambda: make("new"), check)


def test_gc_at_any_moment_of_a_push(user):
    def check(_):
        assert user.read("t") == b"new"

    at_every_step(user, lambda: clear(user), lambda slow: slow.push("t", b"new"), user.gc, check)


def test_a_push_at_any_moment_of_gc(user):
    """Its blob is there before gc looks, and its tag only after."""
    unfinished = []

    def prepare():
        from mrctl.data.batch import new_batch
        from mrctl.task.plan import Source

        clear(user)
        (path := user.mrctl.cwd / "new").write_bytes(b"new")
        batch = new_batch(user.tags.own, [Source("", "new", str(path), 3)], Packing(), None, lambda _: None)
        unfinished.append((batch, tuple(batch.__enter__())))

    def finish():
        batch, blobs = unfinished.pop()
        user.tags.own.update("t", lambda tag: tag._replace(entries=blobs))
        batch.__exit__(None, None, None)
        user.gc()  # a second one must not hide the hold from the first

    def check(_):
        assert user.read("t") == b"new"

    at_every_step(user, prepare, lambda slow: slow.gc(), finish, check)
    finish()


def test_a_blob_moves_to_another_tag_at_any_moment_of_gc(user):
    def prepare():
        clear(user)
        user.push("z", b"kept")

    def move():
        copy_tag(user.engine, "z", "a", Silent(), overwrite=False)
        user.tags.own.remove("z")

    def check(_):
        assert user.read("a") == b"kept"

    at_every_step(user, prepare, lambda slow: slow.gc(), move, check)


@pytest.mark.parametrize("use", ["copy", "read"])
def test_rm_and_gc_at_any_moment_give_all_or_an_error(user, use):
    def prepare():
        clear(user)
        user.push("z", b"kept")

    def slow(slow):
        try:
            if use == "copy":
                copy_tag(slow.engine, "z", "a", Silent(), overwrite=False)
                return user.read("a")
            with holding() as held:
                return b"".join(contents(slow.tags.store, slow.tags.hold(["z"], held).blobs))
        except UsageError as error:
            return error.what

    def check(outcome):
        assert outcome == b"kept" or outcome.startswith("there is no tag z")

    at_every_step(user, prepare, slow, lambda: (user.tags.own.remove("z"), user.gc()), check)


def test_a_change_whose_answer_is_lost_counts_once(user):
    user.push("t", b"a")
    for lost in range(2):
        renames = count()

        def after(step, renames=renames, lost=lost):
            if step == "rename" and next(renames) == lost:
                raise BrokenConnectionError("the link broke", next_step="")

        watched(user, lambda step: None, after).push("t", b"b")

    assert (user.read("t"), user.tags.get("t").version) == (b"abb", 3)


@pytest.mark.parametrize("packing", [Packing(), Packing(chunk_bytes=1 << 20)])
def test_an_upload_that_breaks_off_is_sent_again(user, packing, monkeypatch):
    data = b"".join(b"%d\n" % n for n in range(500_000))
    kind, large_writes = type(user.tags.store), count()
    write = kind.write

    def breaking(chunks):
        yield next(iter(chunks))
        raise BrokenConnectionError("the link broke", next_step="")

    def flaky(self, path, chunks):
        return write(
            self, path, breaking(chunks) if "/blobs/" in path and next(large_writes) % 2 == 0 else chunks
        )

    monkeypatch.setattr(kind, "write", flaky)
    user.push("t", data, packing)

    assert user.read("t") == data
    assert len(user.gc().removed) <= next(large_writes) // 2
    assert user.read("t") == data


@pytest.mark.cluster
def test_a_small_blob_that_arrives_short_is_sent_again(new_user, monkeypatch):
    user, create = new_user(), WebHdfs.create_unchecked
    monkeypatch.setattr(WebHdfs, "create_unchecked", lambda self, path, data: create(self, path, data[:-1]))

    user.push("t", b"a\nb\nc\n", Packing(chunk_bytes=2))

    assert user.read("t") == b"a\nb\nc\n"


def test_pushes_at_once_all_survive_beside_gc(user):
    for n in range(4):
        (user.mrctl.cwd / f"{n}.txt").write_text(f"{n}\n")

    pushes = [user.mrctl.start("data", "push", "t", f"{n}.txt") for n in range(4)]
    while any(push.poll() is None for push in pushes):
        assert user.gc().removed == []

    for push in pushes:
        said = push.communicate()[1]
        assert (push.returncode, b"added 1 file" in said) == (0, True), said
    assert sorted(user.read("t").split()) == [b"0", b"1", b"2", b"3"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_push_leaves_the_tag_as_it_was(user, stop, monkeypatch):
    before = user.push("t", b"old\n").tag
    (user.mrctl.cwd / "a").write_text("new\n")
    with open(user.mrctl.cwd / "endless", "wb") as file:
        file.truncate(1 << 40)

    with user.mrctl.start("data", "push", "t", "a", "endless", "--replace") as push:
        eventually(lambda: sum(len(user.tags.own.listing(batch.path)) for batch in user.batches()) > 1)
        assert user.gc().removed == []
        os.kill(push.pid, stop)
        push.communicate()

    assert push.returncode == (130 if stop == signal.SIGINT else -stop)
    assert user.tags.get("t") == before
    if stop == signal.SIGKILL:
        assert user.gc().held
        monkeypatch.setattr(holds, "LEASE_S", 0)  # a day later
        monkeypatch.setattr(holds.Hold, "check", lambda self: None)
    user.gc()
    assert len(user.batches()) == 1
    assert user.read("t") == b"old\n"


def test_a_push_that_outslept_its_hold_changes_nothing(user, monkeypatch):
    monkeypatch.setattr(holds, "LEASE_S", 0)

    with pytest.raises(MrctlError, match="stood still"):
        user.push("t", b"late")

    assert user.tags.names() == []


def test_gc_removes_nothing_while_a_tag_cannot_be_read(mrctl):
    (mrctl.cwd / "a").write_text("a")
    ok(mrctl("data", "push", "t", "a"))
    record = mrctl.home / "data/tags/t/0.json"
    newer = json.dumps({**json.loads(record.read_text()), "format": 2})
    mistyped = record.read_text().replace('"origin":0', '"origin":"0"')
    ok(mrctl("data", "tag", "sound"))

    for text, problem in ((newer, "newer mrctl"), ("{", "damaged"), (mistyped, "damaged")):
        record.write_text(text)
        listed = mrctl("data", "ls", "-l")
        assert (ok(listed).split()[-1], problem in listed.stderr) == (b"sound", True)
        result = mrctl("data", "gc", "--grace", "0")
        assert (result.returncode, problem in result.stderr) == (1, True)

    assert len(list(mrctl.home.glob("data/blobs/*/*"))) == 1
    ok(mrctl("data", "rm", "t"))

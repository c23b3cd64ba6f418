import threading

import pytest

from mrctl.web.feeds import Feeds, Reading
from mrctl_cluster.errors import UnreachableError
from tests.jobs.support import eventually


@pytest.fixture(autouse=True)
def _own_times(monkeypatch):
    for name, seconds in (("_PATIENCE_S", 0.05), ("_RETRY_S", 0.5), ("_SILENCE_S", 3600)):
        monkeypatch.setattr(f"mrctl.web.feeds.{name}", seconds)


def settled(feeds, fetch, max_age_s):
    return eventually(lambda: not (reading := feeds.read("key", fetch, max_age_s)).pending and reading)


def test_a_silent_source_holds_up_no_page_and_is_asked_once():
    feeds, asked, answer = Feeds(), [], threading.Event()

    def fetch(last):
        asked.append(last)
        answer.wait()
        return "late"

    assert [feeds.read("key", fetch, 0) for _ in range(3)] == [Reading(pending=True)] * 3
    answer.set()
    assert settled(feeds, fetch, 3600) == Reading("late")
    assert asked == [None]


def test_the_last_value_outlasts_an_outage():
    feeds, lost = Feeds(), UnreachableError("lost", next_step="wait")

    def fail(_):
        raise lost

    settled(feeds, lambda _: "known", 3600)
    feeds.read("key", fail, 0)
    assert settled(feeds, fail, 3600) == Reading("known", lost)
    assert eventually(lambda: feeds.read("key", lambda last: f"{last} again", 3600) == Reading("known again"))

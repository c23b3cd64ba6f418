"""Answers that are fetched in the background, so that a slow or lost cluster never holds up a page."""

from __future__ import annotations

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from mrctl.units import show_seconds
from mrctl_cluster.errors import MrctlError, UnreachableError, from_os_error

T = TypeVar("T")
_KEPT = 64
_PATIENCE_S = 1.5  # a page then goes out with what there is, and completes itself
_SILENCE_S = 15.0
_RETRY_S = 2.0


@dataclass(frozen=True)
class Reading(Generic[T]):
    """While the source is out of reach, the last good value stands beside the error."""

    value: T | None = None
    error: MrctlError | None = None
    pending: bool = False  # a newer answer is on its way

    @property
    def unreachable(self) -> bool:
        return isinstance(self.error, UnreachableError)


@dataclass
class _Feed:
    reading: Reading[Any] = field(default_factory=Reading)
    asked: float = 0.0
    answered: float = float("-inf")
    fetcher: threading.Thread | None = None


class Feeds:
    """However many pages want an answer, it is fetched once at a time, and only while one does."""

    def __init__(self) -> None:
        self._feeds: OrderedDict[Hashable, _Feed] = OrderedDict()
        self._lock = threading.Lock()

    def read(self, key: Hashable, fetch: Callable[[T | None], T], max_age_s: float) -> Reading[T]:
        """`fetch` is given its last value, so that it can ask for the news alone."""
        with self._lock:
            feed = self._feeds.setdefault(key, _Feed())
            self._feeds.move_to_end(key)
            if len(self._feeds) > _KEPT:
                self._feeds.popitem(last=False)
            now = time.monotonic()
            if feed.reading.error:
                max_age_s = min(max_age_s, _RETRY_S)
            if not feed.fetcher and now - feed.answered >= max_age_s:
                feed.asked = now
                feed.fetcher = threading.Thread(target=self._fetch, args=(feed, fetch), daemon=True)
                feed.fetcher.start()
            fetcher, asked = feed.fetcher, feed.asked
        if fetcher and not feed.reading.unreachable:
            fetcher.join(max(asked + _PATIENCE_S - now, 0))
        with self._lock:
            reading, pending = feed.reading, feed.fetcher is not None
        if pending and not reading.error and now - asked > _SILENCE_S:
            what = f"no answer has come for {show_seconds(now - asked)}"
            return Reading(reading.value, UnreachableError(what, next_step="check your network"), True)
        return Reading(reading.value, reading.error, pending)

    def _fetch(self, feed: _Feed, fetch: Callable[[Any], Any]) -> None:
        last = feed.reading.value
        reading: Reading[Any]
        try:
            reading = Reading(fetch(last))
        except UnreachableError as error:
            reading = Reading(last, error)
        except MrctlError as error:
            reading = Reading(None, error)
        except OSError as error:
            reading = Reading(None, from_os_error(error))
        except Exception as error:
            logging.getLogger(__name__).exception("mrctl itself failed")
            fault = MrctlError(f"mrctl itself failed: {error!r}", next_step="please report this")
            reading = Reading(None, fault)
        with self._lock:
            feed.reading, feed.answered, feed.fetcher = reading, time.monotonic(), None

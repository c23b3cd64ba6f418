"""Running blocking work on several threads."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

_GRACE_S = 3.0
REQUESTS_AT_ONCE = 16
_T = TypeVar("_T")
_R = TypeVar("_R")


def map_all(function: Callable[[_T], _R], items: Sequence[_T]) -> list[_R]:
    """For calls that spend their time waiting for an answer."""
    results: dict[int, _R] = {}

    def call(number: int) -> None:
        results[number] = function(items[number])

    run_all((partial(call, number) for number in range(len(items))), REQUESTS_AT_ONCE, threading.Event())
    return [results[number] for number in range(len(items))]


def run_all(jobs: Iterable[Callable[[], None]], workers: int, stop: threading.Event) -> None:
    """Run the jobs, taking them from the iterable as threads come free, and raise the first error.

    An error or Ctrl-C sets `stop`, at which running jobs should tidy up and return. A thread pool would then
    wait without limit for a job that hangs on a dead link; these threads are left behind after a moment.
    """
    pending = iter(jobs)
    errors: list[BaseException] = []
    threads: list[threading.Thread] = []
    changed = threading.Condition()
    running = 0

    def add_thread() -> None:
        nonlocal running
        running += 1
        threads.append(threading.Thread(target=work, daemon=True))
        threads[-1].start()

    def work() -> None:
        nonlocal running
        try:
            while not stop.is_set():
                with taking:
                    job = next(pending, None)
                if job is None:
                    return
                with changed:
                    if len(threads) < workers:
                        add_thread()
                job()
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            with changed:
                running -= 1
                changed.notify()

    taking = threading.Lock()
    try:
        with changed:
            add_thread()
            changed.wait_for(lambda: not running or errors)
    except BaseException:
        stop.set()
        raise
    finally:
        deadline = time.monotonic() + _GRACE_S
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
    if errors:
        raise errors[0]

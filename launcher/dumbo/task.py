"""One step's mapper or reducer as a process, from stdin to stdout."""

from __future__ import annotations

import gc
import os
import sys

from dumbo import shuffle
from dumbo.backends.common import JoinKey, Params
from dumbo.errors import Error
from dumbo.formats import WRITERS
from dumbo.reporting import send_counters
from dumbo.roles import Role
from dumbo.streams import LENIENT, blocks, chunks_of, open_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedIOBase
    from typing import NoReturn

    from dumbo.formats import Write
    from dumbo.hints import Any, Batch, Callable, Iterable, Iterator, Pair
    from dumbo.step import Step
    from dumbo.util import Options

_data: tuple[int, int] | None = None


def claim_streams() -> tuple[int, int]:
    """Move the data off descriptors 0 and 1. Whatever the program or its children print goes to the log."""
    global _data
    if _data is None:
        _data = os.dup(0), os.dup(1)
        os.dup2(2, 1)
        empty = os.open(os.devnull, os.O_RDONLY)
        os.dup2(empty, 0)
        os.close(empty)
        sys.stdout.flush()
        sys.stdout = sys.stderr
    return _data


class Task:
    """`settings` are those of `mrctl.job.program`, or their like for a shell's pipe."""

    def __init__(self, step: Step, settings: Options) -> None:
        self._step = step
        self._settings = settings
        self._piped = "piped" in settings
        self._joining = "joinkeys" in settings
        self._roles: list[Role] = []

    def run(self, half: str) -> NoReturn:
        source, self._target = claim_streams()
        gc.set_threshold(100_000, 10, 10)  # batches are many young lists, none of them garbage
        try:
            with open(source, "rb") as stream:
                (self._map if half == "map" else self._reduce)(stream)
        except BaseException as error:
            from dumbo.failure import report

            report(error, self._roles)
            sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)
        finally:
            send_counters()
        sys.exit(0)

    def _role(self, name: str) -> Role:
        given, *hooks = self._step.roles[name]
        self._roles.append(Role(given, name, *hooks))
        return self._roles[-1]

    def _map(self, stream: BufferedIOBase) -> None:
        # `mrctl check` varies this, to find a result that depends on the batches.
        mode = os.environ.get("MRCTL_COMBINE", "1") if "combiner" in self._step.roles else "0"
        mapper = self._role("mapper")
        combiners = [self._role("combiner") for _ in range({"0": 0, "2": 2}.get(mode, 1))]
        for role in self._roles:
            role.hook("configure")
        pairs = self._dumped(mapper, self._records(stream))
        for combiner in combiners:
            from dumbo.combining import batches

            groups = batches(pairs, 1 if mode == "each" else self._step.buffersize)
            pairs = self._dumped(combiner, self._wrapped(groups))
        if "reduces" not in self._settings:
            self._write(pairs, WRITERS[self._settings.first("writes")])
        elif self._piped:
            self._write(pairs, shuffle.write_for_pipe)
        else:
            writer = shuffle.write_join_for_engine if self._joining else shuffle.write_for_engine
            self._write(pairs, writer, shuffle.ERRORS)

    def _reduce(self, stream: BufferedIOBase) -> None:
        if "reduces" not in self._settings:
            with open(self._target, "wb") as output:
                output.writelines(blocks(chunks_of(stream)))
            return
        reducer = self._role("reducer")
        reducer.hook("configure")
        if self._piped:
            columns = shuffle.from_pipe(blocks(chunks_of(stream)), strict="debug" in self._settings)
        else:
            columns = shuffle.from_engine(blocks(chunks_of(stream)), joining=self._joining)
        pairs = reducer.pairs(self._wrapped(shuffle.grouped(_counted(columns))))
        if self._joining:
            pairs = ((key.body if isinstance(key, JoinKey) else key, value) for key, value in pairs)
        self._write(pairs, WRITERS[self._settings.first("writes")])

    def _write(
        self, pairs: Iterable[Pair], writer: Callable[[Iterable[Pair], Write], None], errors: str = LENIENT
    ) -> None:
        with open_output(self._target, errors) as output:
            writer(pairs, output.write)
        for role in reversed(self._roles):
            role.hook("close")

    def _records(self, stream: BufferedIOBase) -> Iterator[Batch]:
        from dumbo.records import by_reader, read_batches

        url = os.environ.get("mapreduce_map_input_file") or os.environ.get("map_input_file")
        if "addpath" in self._settings and not url:
            raise Error("this mapper goes by its input's path; in a pipe, put map_input_file=PATH before it")
        path = self._as_typed(url or "")
        if self._step.reader:
            read = by_reader(stream, self._step.reader, url or "file:///dev/stdin", Params())
            found: Iterator[tuple[bool, Batch]] = ((False, batch) for batch in read)
        else:
            found = read_batches(
                chunks_of(stream),
                self._settings.first("reads"),
                offset=int(os.environ.get("MRCTL_INPUT_OFFSET", 0)),
                after_bom="MRCTL_AFTER_BOM" in os.environ,
                rule=os.environ.get("MRCTL_RECORDS", ""),
                strict="debug" in self._settings,
            )
        no_keys, with_path = "nokeys" in self._settings, "addpath" in self._settings
        for is_text, (keys, values) in found if self._step.reader else _counted(found):
            if is_text and no_keys:
                keys = [None] * len(keys)
            if with_path:
                keys = [(path, key) for key in keys]
            yield list(map(JoinKey, keys)) if self._joining else keys, values

    def _as_typed(self, url: str) -> str:
        """A pattern such as `users` must not match the folders above the user's own."""
        for start, typed in self._settings["path"]:
            if f"{url}/".startswith(f"{start}/"):
                return f"{typed}{url[len(start) :]}".lstrip("" if typed else "/")
        folder, _, name = url.rpartition("/parts/")
        step = folder.rpartition("/step")[2]
        return f"{self._settings.first('between')}{step}/{name}" if "between" in self._settings else url

    def _wrapped(self, batches: Iterable[Batch]) -> Iterable[Batch]:
        if not self._joining:
            return batches
        return ((list(map(JoinKey.fromdump, keys)), values) for keys, values in batches)

    def _dumped(self, role: Role, batches: Iterable[Batch]) -> Iterator[Pair]:
        pairs = role.pairs(batches)
        return ((_dump_of(key, role), value) for key, value in pairs) if self._joining else pairs


def _dump_of(key: Any, role: Role) -> tuple[Any, int]:
    if not isinstance(key, JoinKey):
        raise Error(f"in a join, the {role.name} must yield JoinKeys: wrap a mapper in primary or secondary")
    return key.dump()


def _counted(blocks: Iterable[Any]) -> Iterator[Any]:
    for block in blocks:
        yield block
        send_counters()

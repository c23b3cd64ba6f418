"""The lines between a mapper and a reducer: the key's code, the key's literal and the value's literal.

The literal is left out where the code spells the key. In a join, the code is that of the key's body, which
decides the reducer, and the rank follows in a field of its own.

In a shell's pipe, `sort` may follow any locale. There the code is in hexadecimal and has an end mark: no
locale then ignores a character of it, takes two codes for equal, or lets a value come between equal ones.
"""

from __future__ import annotations

from _operator import add, ne
from itertools import chain, compress, count, repeat

from dumbo.errors import Error
from dumbo.formats import load_line
from dumbo.literals import DIGITS, dump, load, load_all
from dumbo.ordering import TEXT, code_of
from dumbo.reporting import skip_bad_line
from dumbo.streams import lines_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dumbo.formats import Write
    from dumbo.hints import Any, Batch, Iterable, Iterator, Pair

    Columns = tuple[list[str], list[str], list[Any]]  # codes, keys' literals, values
    _Chain = chain[Any]
else:
    _Chain = chain

ERRORS = "surrogatepass"  # keeps the order of code points
_PIPED = "k"


class Values(_Chain):
    """A key's values. Programs from Python 2 call `next` as a method."""

    __slots__ = ()
    next = chain.__next__


def write_for_engine(pairs: Iterable[Pair], write: Write) -> None:
    for key, value in pairs:
        value = DIGITS[value] if type(value) is int and 0 <= value < 256 else dump(value)
        if type(key) is str and key.isprintable():
            write(f"{TEXT}{key}\t\t{value}\n")
        else:
            write(f"{code_of(key)}\t{dump(key)}\t{value}\n")


def write_join_for_engine(pairs: Iterable[Pair], write: Write) -> None:
    for key, value in pairs:
        write(f"{code_of(key[0])}\t{key[1]}\t{dump(key)}\t{dump(value)}\n")


def write_for_pipe(pairs: Iterable[Pair], write: Write) -> None:
    for key, value in pairs:
        write(f"{_piped_code(key)}\t{dump(key)}\t{dump(value)}\n")


def _piped_code(key: Any) -> str:
    return f"{_PIPED}{code_of(key).encode('utf-8', ERRORS).hex()}00"


def shown_key(line: bytes) -> str:
    """The key of an engine's line, as a literal."""
    code, *rest = line.decode("utf-8", ERRORS).split("\t")
    return rest[-2] if len(rest) > 1 and rest[-2] else repr(code.removeprefix(TEXT))


def from_engine(blocks: Iterable[bytes], *, joining: bool) -> Iterator[Columns]:
    width = 4 if joining else 3
    for block in blocks:
        fields = block.decode("utf-8", ERRORS).replace("\n", "\t").split("\t")
        fields.pop()
        codes = list(map(add, fields[::4], fields[1::4])) if joining else fields[::3]
        yield codes, fields[width - 2 :: width], load_all(fields[width - 1 :: width])


def from_pipe(blocks: Iterable[bytes], *, strict: bool) -> Iterator[Columns]:
    """Lines of code are taken too, as people type them to try a reducer."""
    for block in blocks:
        columns: Columns = ([], [], [])
        codes, keys, values = columns
        for line in lines_of(block):
            try:
                if line.startswith(_PIPED):
                    code, key, literal = line.split("\t")
                    value = load(literal)
                else:
                    loaded, value = load_line(line)
                    code, key = _piped_code(loaded), dump(loaded)
            except ValueError:
                skip_bad_line(line, strict)
                continue
            codes.append(code)
            keys.append(key)
            values.append(value)
        if codes:
            yield columns


def grouped(blocks: Iterator[Columns]) -> Iterator[Batch]:
    """Neighbours with one code. A block's last group reads on by itself, so no group need fit in memory."""
    waiting = next(blocks, None)

    def read_on(code: str, values: list[Any]) -> Iterator[list[Any]]:
        nonlocal waiting
        yield values
        for codes, keys, values in blocks:
            end = next(compress(count(), map(ne, codes, repeat(code))), None)
            if end is not None:
                waiting = codes[end:], keys[end:], values[end:]
                yield values[:end]
                return
            yield values

    while waiting:
        (codes, keys, values), waiting = waiting, None
        starts = [0, *compress(count(1), map(ne, codes, codes[1:]))]
        last = read_on(codes[-1], values[starts[-1] :])
        skipped: list[bool] = []
        whole = map(values.__getitem__, map(slice, starts, starts[1:]))
        yield (
            [load(keys[start]) if keys[start] else codes[start][1:] for start in starts],
            map(Values, chain(whole, [chain.from_iterable(_unless_skipped(last, skipped))])),
        )
        if sum(map(len, last)):  # what the reducer left unread
            skipped.append(True)


def _unless_skipped(parts: Iterator[list[Any]], skipped: list[bool]) -> Iterator[list[Any]]:
    for part in parts:  # noqa: UP028 (`yield from` would close them when this is dropped)
        yield part
    if skipped:
        raise Error("a key's values were read after a later key: keep them with list(values)")

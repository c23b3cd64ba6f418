"""The benchmark's inputs, made from the text of Debian's `dict-gcide`."""

import gzip
import random
import string
from collections.abc import Callable, Iterator
from pathlib import Path

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
MB = 1_000_000


def make(name: str, path: Path, scale: int) -> None:
    """`scale` multiplies the large inputs, and the number of small files."""
    makers: dict[str, Callable[[], None]] = {
        "tiny": lambda: _write(path, _text(400)),
        "small": lambda: _write(path, _text(MB)),
        "100mb": lambda: _write(path, _text(100 * MB * scale)),
        "text": lambda: _write(path, _text(120 * MB * scale)),
        "numbered": lambda: _write(path, _numbered(_text(120 * MB * scale), 120 * MB * scale)),
        "text-gz": lambda: _gzip_quarters(path, _text(120 * MB * scale)),
        "numbered-gz": lambda: _gzip_quarters(path, _numbered(_text(120 * MB * scale), 120 * MB * scale)),
        "100-files": lambda: _small_files(path, 100 * scale),
        "2000-files": lambda: _small_files(path, 2000 * scale),
        "works": lambda: _small_files(path, 4, 10 * MB * scale),
        "gigabyte": lambda: _write(path, (random.Random(n).randbytes(MB) for n in range(1000 * scale))),
    }
    makers[name]()


def _text(size: int) -> Iterator[bytes]:
    """Whole lines. Each further copy of the text has its letters shuffled, so that it repeats no other."""
    text = gzip.decompress(DICTIONARY.read_bytes()).decode(errors="ignore").encode().rstrip() + b"\n"
    letters = list(string.ascii_lowercase)
    shuffler = random.Random(0)
    while size > 0:
        table = bytes.maketrans(string.ascii_lowercase.encode(), "".join(letters).encode())
        yield text[: text.rfind(b"\n", 0, size) + 1].translate(table)
        size -= len(text)
        shuffler.shuffle(letters)


def _numbered(texts: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Each line starts with its number, which is what the index points to."""
    lines = (line for text in texts for line in text.splitlines(keepends=True))
    for number, line in enumerate(lines):
        size -= len(numbered := b"%d %b" % (number, line))
        if size < 0:
            return
        yield numbered


def _write(path: Path, chunks: Iterator[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)


def _shares(text: bytes, count: int) -> Iterator[bytes]:
    cuts = [text.rfind(b"\n", 0, len(text) * n // count) + 1 for n in range(count + 1)]
    return (text[cuts[n] : cuts[n + 1]] for n in range(count))


def _gzip_quarters(folder: Path, texts: Iterator[bytes]) -> None:
    folder.mkdir()
    for number, share in enumerate(_shares(b"".join(texts), 4)):
        (folder / f"{number}.gz").write_bytes(gzip.compress(share, 6))


def _small_files(folder: Path, count: int, size: int = 10_000) -> None:
    folder.mkdir()
    for number, share in enumerate(_shares(b"".join(_text(count * size)), count)):
        (folder / f"{number:06d}.txt").write_bytes(share)

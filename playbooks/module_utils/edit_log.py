"""The framing of the NameNode's edit log: a header, then operations with a number and a checksum."""

import re
import struct
import zlib
from typing import NamedTuple

SET_GENERATION_STAMP, ALLOCATE_BLOCK_ID = 31, 32
HEADER_BYTES = 8
SEGMENT_NAME = re.compile(r"edits_(?:inprogress_)?(\d{19})(?:-(\d{19}))?")
# The operation's code, the length from here on without the checksum, and its number.
_START = struct.Struct(">BIq")
_LONGEST = 64 << 20
_UNUSED = b"\xff"  # fills the rest of a segment that is being written


class Operation(NamedTuple):
    code: int
    txid: int
    raw: bytes

    @property
    def number(self):
        """The value of an operation that sets a counter."""
        return struct.unpack_from(">q", self.raw, _START.size)[0]


def operations(file):
    """Those of a segment whose header has been read. A `ValueError` if one is damaged or half written."""
    while (raw := file.read(_START.size))[:1] not in (b"", _UNUSED):
        code, length, txid = _START.unpack(raw.ljust(_START.size))
        if 12 <= length <= _LONGEST:
            raw += file.read(length - 8)
        if len(raw) != length + 5 or zlib.crc32(raw[:-4]) != int.from_bytes(raw[-4:], "big"):
            raise ValueError("an entry of the edit log fails its checksum")
        yield Operation(code, txid, raw)


def segment_name(first, last):
    return f"edits_{first:019}-{last:019}"

"""NestrisChamps captures: what was on screen, read from video. They hold no buttons.

The layout follows `BinaryFrame.js` of https://github.com/nestrischamps/nestrischamps.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tetrace.errors import TetraceError, error_context
from tetrace.files import PathLike, reading
from tetrace.formats.source import unpacked

PIECES = "TJZOSLI"
NOT_READ = -1
MAX_SIZE = 64 << 20  # some 900,000 records, or four hours of capture

_OPENING = {"version": 3, "type": 2, "player": 3, "game": 16, "time": 28}
_EARLY = {"score": 21, "lines": 9, "level": 6}
_LATER = {"lines": 12, "level": 8, "score": 24}
_PIECE_FIELDS = {"das": 5, "next": 3, "spawn_das": 5, "piece": 3}
# By version: a record's bytes, its counters, and the bits of each piece count.
_LAYOUTS = {1: (71, _EARLY, 8), 2: (72, _LATER, 9), 3: (73, _LATER, 10)}
_LAST_TYPE = 2

Column = NDArray[np.int32]


@dataclass(frozen=True)
class Capture:
    """A capture's counters, one array a field. A value that was not read is `NOT_READ`."""

    version: int
    game: Column  # an id, which changes when a new game starts
    time: Column  # milliseconds since the capture began
    score: Column
    lines: Column
    level: Column
    counts: Column  # the piece statistics, a column for each of PIECES


def read_ngf(path: PathLike) -> Capture:
    """The counters of an ngf file, packed with gzip or not."""
    with reading(path) as file, error_context(path):
        source = unpacked(file)
        if (source.head[0] >> 5) not in _LAYOUTS:
            raise TetraceError("record 0: not an ngf capture of version 1, 2 or 3")
        if all(byte >= ord("\t") for byte in source.head[:256]):  # a board's top rows are zeros
            raise TetraceError("this is text, not an ngf capture; for a movie use tetrace replay")
        return _decode(source.read(MAX_SIZE))


def _decode(data: bytes) -> Capture:
    version = data[0] >> 5
    size, counters, count_bits = _LAYOUTS[version]
    count, over = divmod(len(data), size)
    records = np.frombuffer(data, np.uint8, count * size).reshape(count, size)
    fields, at = {}, 0
    for name, bits in (
        _OPENING | counters | _PIECE_FIELDS | dict.fromkeys(PIECES, count_bits)
    ).items():
        fields[name] = values = _bits(records, at, bits)
        if name not in _OPENING:
            values[values == (1 << bits) - 1] = NOT_READ
        at += bits
    strange = np.flatnonzero((fields["version"] != version) | (fields["type"] > _LAST_TYPE))
    if len(strange):
        raise TetraceError(
            f"record {strange[0]}: not a version {version} record, so the file is damaged or "
            "is not an ngf capture"
        )
    if over:
        raise TetraceError(f"record {count}: cut off after {over} of its {size} bytes")
    return Capture(
        version,
        **{name: fields[name] for name in ("game", "time", "score", "lines", "level")},
        counts=np.stack([fields[piece] for piece in PIECES], axis=1),
    )


def _bits(records: NDArray[np.uint8], at: int, bits: int) -> Column:
    """One field of every record. Fields are packed with the most significant bit first."""
    first, end = at // 8, (at + bits + 7) // 8
    values = np.zeros(len(records), np.int64)
    for byte in range(first, end):
        values = values << 8 | records[:, byte]
    return (values >> (end * 8 - at - bits) & ((1 << bits) - 1)).astype(np.int32)

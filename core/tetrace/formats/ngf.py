"""NestrisChamps captures: what was on screen, read from video. They hold no buttons.

The layout follows `BinaryFrame.js` of https://github.com/nestrischamps/nestrischamps.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tetrace.errors import TetraceError, error_context
from tetrace.files import PathLike, reading
from tetrace.formats.source import unpacked
from tetrace.text import decode

PIECES = "TJZOSLI"
NOT_READ = -1
MAX_SIZE = 64 << 20  # some 900,000 records, or four hours of capture

_OPENING = {"version": 3, "type": 2, "player": 3, "game": 16, "time": 28}
_EARLY = {"score": 21, "lines": 9, "level": 6}
_LATER = {"lines": 12, "level": 8, "score": 24}
_PIECE_FIELDS = {"das": 5, "next": 3, "spawn_das": 5, "piece": 3}
_V1 = _OPENING | _EARLY | _PIECE_FIELDS | dict.fromkeys(PIECES, 8) | {"spare": 8}
# Version 4 keeps its counters' highest bits apart, and has a record of its own for each type.
_V4 = {
    **{"version": 6, "type": 2, "player": 5, "lines_high": 1, "score_high": 2},
    **{"game": 16, "time": 28, **_LATER, "das": 5, "next": 3},
}
_V4_MARK = 0b100000  # in the six bits of its version
_MINIMAL, _CLASSIC, _DAS_TRAINER = _TYPES = range(3)
_BOARD_BYTES = 50
_OPENING_BYTES = 256  # enough to hold the zeros of a board's top rows
_KEPT = ("game", "time", "score", "lines", "level")
# The bits of each field before the board, by version and type.
_LAYOUTS = {
    **{(1, kind): _V1 for kind in _TYPES},
    **{(2, kind): _OPENING | _LATER | _PIECE_FIELDS | dict.fromkeys(PIECES, 9) for kind in _TYPES},
    **{(3, kind): _OPENING | _LATER | _PIECE_FIELDS | dict.fromkeys(PIECES, 10) for kind in _TYPES},
    (4, _MINIMAL): _V4,
    (4, _CLASSIC): _V4 | _PIECE_FIELDS | dict.fromkeys(PIECES, 10),
    (4, _DAS_TRAINER): _V4 | _PIECE_FIELDS,
}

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


def is_ngf(path: PathLike) -> bool:
    """Whether a file begins as a capture does."""
    with reading(path) as file, error_context(path):
        head = unpacked(file).head
    # Text, a zip, a vbm and a binary fm2 all begin with a byte that could be a version.
    is_text = "\0" not in decode(head[:_OPENING_BYTES])
    return (
        _kind(head[0]) in _LAYOUTS
        and not is_text
        and not head.startswith((b"PK", b"VBM", b"version"))
    )


def read_ngf(path: PathLike) -> Capture:
    """The counters of an ngf file, packed with gzip or not."""
    with reading(path) as file, error_context(path):
        source = unpacked(file)
        if _kind(source.head[0]) not in _LAYOUTS:
            raise TetraceError("record 0: not an ngf capture of version 1 to 4")
        if all(byte >= ord("\t") for byte in source.head[:_OPENING_BYTES]):
            raise TetraceError("this is text, not an ngf capture; for a movie use tetrace replay")
        return _decode(source.read(MAX_SIZE))


def _kind(byte: int) -> tuple[int, int]:
    """The version and the type of a record that begins with this byte."""
    if (byte >> 2) & _V4_MARK:
        return (4, byte & 3) if (byte >> 2) == (_V4_MARK | 4) else (0, 0)
    return byte >> 5, (byte >> 3) & 3


def _decode(data: bytes) -> Capture:
    version = _kind(data[0])[0]
    layouts = {byte: _LAYOUTS.get(_kind(byte)) for byte in range(256) if _kind(byte)[0] == version}
    sizes = {
        byte: -(-sum(layout.values()) // 8) + _BOARD_BYTES
        for byte, layout in layouts.items()
        if layout
    }
    starts: list[int] = []
    at = 0
    while at < len(data):
        if data[at] not in sizes:
            raise TetraceError(
                f"record {len(starts)}: not a version {version} record, so the file is damaged or "
                "is not an ngf capture"
            )
        starts.append(at)
        at += sizes[data[at]]
    if at > len(data):
        over, size = len(data) - starts[-1], at - starts[-1]
        raise TetraceError(f"record {len(starts) - 1}: cut off after {over} of its {size} bytes")
    every, firsts = np.frombuffer(data, np.uint8), np.array(starts)
    fields = {name: np.full(len(starts), NOT_READ, np.int32) for name in (*_KEPT, *PIECES)}
    for byte in np.unique(every[firsts]).tolist():
        alike = every[firsts] == byte
        records = sliding_window_view(every, sizes[byte] - _BOARD_BYTES)[firsts[alike]]
        for name, values in _fields(records, _LAYOUTS[_kind(byte)]).items():
            fields[name][alike] = values
    counts = np.stack([fields.pop(piece) for piece in PIECES], axis=1)
    return Capture(version, **fields, counts=counts)


def _fields(records: NDArray[np.uint8], layout: dict[str, int]) -> dict[str, Column]:
    """What a `Capture` keeps of records with one layout."""
    starts = dict(zip(layout, itertools.accumulate(layout.values(), initial=0), strict=False))
    fields = {}
    for name in layout.keys() & {*_KEPT, *PIECES}:
        values, bits = _bits(records, starts[name], layout[name]), layout[name]
        if (high := f"{name}_high") in layout:
            values |= _bits(records, starts[high], layout[high]) << bits
            bits += layout[high]
        if name not in _OPENING:
            values[values == (1 << bits) - 1] = NOT_READ
        fields[name] = values
    return fields


def _bits(records: NDArray[np.uint8], at: int, bits: int) -> Column:
    """One field of every record. Fields are packed with the most significant bit first."""
    first, end = at // 8, (at + bits + 7) // 8
    values = np.zeros(len(records), np.int64)
    for byte in range(first, end):
        values = values << 8 | records[:, byte]
    return (values >> (end * 8 - at - bits) & ((1 << bits) - 1)).astype(np.int32)

"""VisualBoyAdvance movies, as the rerecording fork writes them."""

import struct

import numpy as np

from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B
from tetrace.engine.parts.buttons_text import check_length
from tetrace.errors import TetraceError
from tetrace.formats import inputlog
from tetrace.formats.inputlog import OTHER_PAD, RESET
from tetrace.formats.movie import Movie
from tetrace.formats.source import Source
from tetrace.text import decode

MAGIC = b"VBM\x1a"
_HEADER = struct.Struct("<4xI4xIIBBBB12x12sxB2s8xI64s128s")
_BITS = (A, B, SELECT, START, RIGHT, LEFT, UP, DOWN)  # from bit 0 up
_KEYS = np.array(
    [sum(bit for i, bit in enumerate(_BITS) if byte >> i & 1) for byte in range(256)], np.uint16
)
_RESETS = 0x0400 | 0x0800
_FROM_SNAPSHOT, _FROM_SAVE_RAM = 1, 2
_ADVANCE, _OLD_INPUT_HACK = 1, 8
_MAX_SIZE = 64 << 20


def read(source: Source) -> Movie:
    """The movie in a vbm file."""
    data = source.read(_MAX_SIZE)
    if len(data) < _HEADER.size:
        raise TetraceError(f"cut off at byte {len(data)}: a vbm header has {_HEADER.size}")
    version, count, rerecords, start, pads, system, options, *rest = _HEADER.unpack_from(data)
    title, check, checksum, at, author, comment = rest
    if version != 1:
        raise TetraceError(f"vbm version {version} is not known; only 1 is")
    width = (pads & 0xF).bit_count()
    if not width:
        raise TetraceError("byte 0x15: the movie has no pad")
    if at < _HEADER.size:
        raise TetraceError(f"byte 0x3C: the input cannot begin at {at}, inside the header")
    check_length(count)
    stored = (len(data) - at) // (2 * width)
    if stored < count:
        raise TetraceError(f"cut off: it says {count:,} frames, but holds {max(stored, 0):,}")
    frames = min(stored, count + 1)  # VBA writes the count one short, and adds one on loading
    records = np.frombuffer(data, "<u2", frames * width, at).reshape(frames, width)
    codes = _KEYS[records[:, 0] & 0xFF]
    codes[(records[:, 0] & _RESETS) != 0] |= RESET
    codes[(records[:, 1:] & 0xFF).any(axis=1)] |= OTHER_PAD
    return inputlog.emulator_movie(
        "vbm",
        "VisualBoyAdvance",
        inputlog.Log(codes),
        identity={
            "platform": "GBA" if system & _ADVANCE else "GB",
            "title": _text(title),
            "header_check": f"{check:02X}",
            "checksum": checksum.hex().upper(),
        },
        authors=[_text(author)],
        comments=[_text(comment)],
        obstacle=_obstacle(start, options),
        rerecords=str(rerecords),
    )


def _text(field: bytes) -> str:
    return decode(field.partition(b"\0")[0]).strip()


def _obstacle(start: int, options: int) -> str | None:
    if options & _OLD_INPUT_HACK:
        return "it was made with VBA's old input hack, so its rows are not the console's frames"
    if start & _FROM_SNAPSHOT:
        return "it starts from a savestate (a snapshot), not from power-on"
    if start & _FROM_SAVE_RAM:
        return "it starts from saved RAM, not from a clean power-on"
    return None

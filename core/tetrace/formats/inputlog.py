"""What the emulators' movies share: a header of `key value` lines, then one row a frame.

A row is decoded to a code: the first pad's byte, with the flags below above it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.contract.machine import POWER_ON
from tetrace.engine.parts.buttons_text import check_length
from tetrace.errors import TetraceError, quote
from tetrace.formats.movie import COMMANDS, NO_MENUS, Movie
from tetrace.formats.source import Lines, Source
from tetrace.text import Memo

RESET, POWER, OTHER_PAD, NO_FRAME = 0x100, 0x200, 0x400, 0x800
_STRAY = 0x1000  # a line among the rows that was surely not meant to be skipped
_ROW_OR_HEADER = re.compile(r"(?!comment|subtitle|#).{0,16}\|[^|]{8,9}(?:\||$)|version 3")
MAX_COMMANDS = 100_000
MAX_HEADER_LINES = 100_000
MAX_HEADER = 16 << 20
# What an emulator has no key for travels in comments.
_DOUBT, _OBSTACLE = "tetrace doubt: ", "tetrace obstacle: "
_ROWS_A_WRITE = 1 << 16

Codes = NDArray[np.uint16]


def split_log(source: Source) -> tuple[list[str], Lines]:
    """The lines before the first row, which begins with a bar, and the lists of lines from it."""
    header: list[str] = []
    size = 0
    lists = source.lines()

    def rest(number: int, lines: list[str]) -> Lines:
        yield number, lines
        yield from lists

    for number, lines in lists:
        for i, line in enumerate(lines):
            if line.lstrip().startswith("|"):
                return header, rest(number + i, lines[i:])
            header.append(line)
            size += len(line)
            if len(header) > MAX_HEADER_LINES or size > MAX_HEADER:
                raise TetraceError(
                    f"line {number + i}: the header is over the limit of "
                    f"{MAX_HEADER_LINES:,} lines or {MAX_HEADER >> 20} MiB"
                )
    return header, lists


def pairs(lines: Iterable[str]) -> list[tuple[str, str]]:
    """The `key value` lines of a header, with the keys in lower case."""
    parts = (line.split(None, 1) for line in lines)
    return [(part[0].lower(), "".join(part[1:]).strip()) for part in parts if part]


def is_set(header: Mapping[str, str], key: str) -> bool:
    """Whether a yes-or-no key of a header is on."""
    value = header.get(key.lower(), "").lower()
    if value not in ("", "0", "1", "true", "false"):
        raise TetraceError(f"{key} must be 0 or 1, not {quote(value)}")
    return value in ("1", "true")


class Log(NamedTuple):
    """A log's rows, and the doubts that its other lines raise."""

    codes: Codes
    doubts: tuple[str, ...] = ()


def read_rows(
    source: Source, lists: Lines, decode: Callable[[str], int], length: int | None = None
) -> Log:
    """Every row, or the first `length`: what follows those is not input."""

    def code(line: str) -> int:
        if (row := line.lstrip())[:1] == "|":
            return decode(row)
        return NO_FRAME | (_STRAY if _ROW_OR_HEADER.match(row) else 0)

    memo, parts, frames = Memo(code), [np.zeros(0, np.uint16)], 0
    doubts: list[str] = []
    for number, lines in lists:
        if length is not None and frames + len(lines) > length:
            rows = [i for i, line in enumerate(lines) if line.lstrip().startswith("|")]
            if frames + len(rows) > length:
                end = rows[length - frames]
                if _ROW_OR_HEADER.match(lines[end]):
                    doubts.append(f"its rows go on past its length of {length:,}, and are left out")
                lines = lines[:end]
        codes = np.array(memo.each(lines, range(number, number + len(lines))), np.uint16)
        if not doubts and len(strays := np.flatnonzero(codes & _STRAY)):
            doubts.append(f"line {number + strays[0]} is skipped: a row must begin with |")
        parts.append(codes[(codes & NO_FRAME) == 0])
        source.skip(len(codes) - len(parts[-1]))
        frames += len(parts[-1])
        check_length(frames)
        if frames == length:
            break
    return Log(np.concatenate(parts), tuple(doubts))


def pad_keys(column: str, bits: Sequence[int], released: str = ".") -> int:
    """The byte of one pad's column. A button is known by its position, never by its letter."""
    return sum(bit for mark, bit in zip(column, bits, strict=False) if mark not in released)


def checksum(text: str, digits: int) -> str:
    """A checksum in lower-case hex, or nothing if `text` is not one of that length."""
    text = text.lower().removeprefix("0x")
    return text if re.fullmatch(f"[0-9a-f]{{{digits}}}", text) and text.strip("0") else ""


def emulator_movie(
    format: str,
    emulator: str,
    log: Log,
    *,
    identity: Mapping[str, str],
    authors: Iterable[str],
    comments: Sequence[str],
    obstacle: str | None,
    rerecords: str = "",
    sync: Mapping[str, str] | None = None,
    doubts: Iterable[str] = (),
) -> Movie:
    """The movie of an emulator's rows, with its game not yet looked up."""
    codes = log.codes
    check_length(len(codes))
    rows = np.flatnonzero(codes[1:] & (RESET | POWER)) + 1  # one on row 0 belongs to the boot
    if len(rows) > MAX_COMMANDS:
        raise TetraceError(f"it resets the console more often than the limit of {MAX_COMMANDS:,}")
    if (codes & OTHER_PAD).any():
        identity = {**identity, "pads": "more than one"}

    def noted(prefix: str) -> list[str]:
        return [text.removeprefix(prefix) for text in comments if text.startswith(prefix)]

    return Movie(
        buttons=codes.astype(np.uint8),
        variant=None,
        start=POWER_ON,
        authors=tuple(filter(None, authors)),
        comments=tuple(
            text for text in comments if text and not text.startswith((_DOUBT, _OBSTACLE))
        ),
        obstacle=obstacle or next(iter(noted(_OBSTACLE)), None),
        identity={key: value for key, value in identity.items() if value},
        format=format,
        rerecords=int(rerecords) if re.fullmatch("[0-9]{1,18}", rerecords) else 0,
        commands={row: "power" if codes[row] & POWER else "reset" for row in rows.tolist()},
        emulator=emulator,
        sync={key: value for key, value in (sync or {}).items() if value},
        doubts=(*noted(_DOUBT), *log.doubts, *doubts),
    )


def comment_lines(movie: Movie) -> list[str]:
    """The movie's comments, with what must not be lost though the file has no key for it."""
    lines = [line for comment in movie.comments for line in comment.splitlines()]
    if movie.obstacle not in (None, NO_MENUS):
        lines.append(f"{_OBSTACLE}{movie.obstacle}")
    return lines + [_DOUBT + doubt for doubt in movie.doubts]


def one_line(text: str) -> str:
    """A user's text, made unable to start a header line or a row of its own."""
    return "".join(c if c.isprintable() else " " for c in text)


def write_rows(
    movie: Movie, rows: tuple[str, str, str], letters: str, bits: Sequence[int]
) -> Iterator[bytes]:
    """The rows of a log. `rows` are those with no command, Reset and Power; `{}` is the pad."""
    columns = [
        "".join(letter if keys & bit else "." for letter, bit in zip(letters, bits, strict=True))
        for keys in range(256)
    ]
    table = np.array([[row.format(column).encode() for column in columns] for row in rows])
    kinds = np.zeros(len(movie.buttons), np.uint8)
    for index, command in movie.commands.items():
        kinds[index] = 1 + COMMANDS.index(command)
    for at in range(0, len(kinds), _ROWS_A_WRITE):
        span = slice(at, at + _ROWS_A_WRITE)
        yield table[kinds[span], movie.buttons[span]].tobytes()

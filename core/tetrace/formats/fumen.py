"""Fumen v115, the text code in which players share boards.

The layout follows https://github.com/knewjade/tetris-fumen.
"""

import itertools
import re
import string
import urllib.parse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.errors import TetraceError, error_context, quote

WIDTH, HEIGHT = 10, 23
CELLS = "_ILOZTJSX"  # what a cell's number stands for; X is grey
GREY = CELLS.index("X")
MAX_TEXT, MAX_PAGES, MAX_COMMENT = 1 << 20, 10_000, 4095

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_HEIGHTS = {"115": HEIGHT, "110": 21}
_ROTATIONS = ("reverse", "right", "spawn", "left")
_TURNS = ("spawn", "right", "reverse", "left")
_RAISE, _MIRROR, _COLOURS, _COMMENT, _NO_LOCK = (1 << bit for bit in range(5))
_SHAPES = {  # about the centre, y up, as the guideline spawns them
    "I": ((-1, 0), (1, 0), (2, 0)),
    "T": ((-1, 0), (1, 0), (0, 1)),
    "O": ((1, 0), (0, 1), (1, 1)),
    "L": ((-1, 0), (1, 0), (1, 1)),
    "J": ((-1, 0), (1, 0), (-1, 1)),
    "S": ((-1, 0), (0, 1), (1, 1)),
    "Z": ((1, 0), (0, 1), (-1, 1)),
}
_TO_CENTRE = {  # from the cell that the code stores
    **{("O", "spawn"): (0, -1), ("O", "reverse"): (1, 0), ("O", "left"): (1, -1)},
    **{("I", "reverse"): (1, 0), ("I", "left"): (0, -1)},
    **{("S", "spawn"): (0, -1), ("S", "right"): (-1, 0)},
    **{("Z", "spawn"): (0, -1), ("Z", "left"): (1, 0)},
}
_QUEUE = re.compile(r"#Q=\[([IOTLJSZ]?)\]\(([IOTLJSZ]?)\)([IOTLJSZ]*)(?:;(.*))?", re.DOTALL)

Board = NDArray[np.int8]


class Piece(NamedTuple):
    """A page's piece. `x` counts from the left wall and `y` up from the floor, to its centre."""

    letter: str
    rotation: str  # spawn, right, reverse or left
    x: int
    y: int

    @property
    def cells(self) -> list[tuple[int, int]]:
        """Its four (x, y), sorted."""
        cells = [(0, 0), *_SHAPES[self.letter]]
        for _ in range(_TURNS.index(self.rotation)):
            cells = [(y, -x) for x, y in cells]
        return sorted((self.x + x, self.y + y) for x, y in cells)


@dataclass(frozen=True, eq=False)
class Page:
    """One page of a fumen.

    Attributes:
        board: The rows from the highest filled one down to the floor, before the piece is
            placed. 0 is empty, 1 to 7 are I L O Z T J S, and 8 is grey.
        piece: The piece on show, if any.
        comment: The text under the board.
        lock: Whether the piece locks, and full rows clear, before the next page.
    """

    board: Board
    piece: Piece | None = None
    comment: str = ""
    lock: bool = True


def piece_at(cells: Iterable[tuple[int, int]]) -> Piece | None:
    """The piece that covers exactly these (x, y), if one does."""
    wanted = sorted(cells)
    pieces = (Piece(*pose, *at) for pose in itertools.product(_SHAPES, _TURNS) for at in wanted)
    return next((piece for piece in pieces if piece.cells == wanted), None)


def is_fumen(text: str) -> bool:
    """Whether `text` holds a fumen code, perhaps in a link."""
    return re.search("[vmd]11[05](@|%40)", text, re.IGNORECASE) is not None


def read_fumen(text: str, page: int = 1) -> Page:
    """One page, counted from 1, of a fumen code or link. Its `board` can start a game."""
    pages = decode(text)
    if not pages:
        raise TetraceError("the fumen has no pages")
    if not isinstance(page, int | np.integer) or not 1 <= page <= len(pages):
        raise TetraceError(f"the fumen has pages 1 to {len(pages)}, not {quote(page)}")
    return pages[page - 1]


class _Digits:
    def __init__(self, text: str) -> None:
        if bad := re.search("[^A-Za-z0-9+/]", text):
            raise TetraceError(f"fumen character {bad.start() + 1}: {quote(bad[0])} is not a digit")
        self._text, self._at = text, 0

    def __bool__(self) -> bool:
        return self._at < len(self._text)

    def take(self, count: int) -> int:
        digits = self._text[self._at : self._at + count]
        if len(digits) < count:
            raise TetraceError("it is cut off")
        self._at += count
        return sum(_DIGITS.index(digit) << 6 * i for i, digit in enumerate(digits))


def decode(text: str) -> list[Page]:
    """Every page of a fumen code or link."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise TetraceError(f"a fumen is text of at most {MAX_TEXT:,} characters")
    code = re.search(r"[vmd](115|110)@([^&#]*)", urllib.parse.unquote(text), re.IGNORECASE)
    if not code:
        raise TetraceError(f"{quote(text)} is not a fumen: it has no 'v115@'")
    digits = _Digits(re.sub(r"[?\s]", "", code[2]).rstrip("\"'`>"))
    field = np.zeros((_HEIGHTS[code[1]] + 1, WIDTH), np.int8)  # the last row is hidden garbage
    pages: list[Page] = []
    unchanged, comment = 0, ""
    while digits:
        with error_context(f"fumen page {len(pages) + 1}"):
            if len(pages) == MAX_PAGES:
                raise TetraceError(f"more than the limit of {MAX_PAGES:,} pages")
            unchanged = unchanged - 1 if unchanged else _read_changes(digits, field)
            piece, flags = _read_action(digits.take(3), field)
            if flags & _COMMENT:
                comment = _read_comment(digits)
            filled = np.flatnonzero(field[:-1].any(axis=1))
            board = field[filled[0] if len(filled) else -2 : -1].copy()
            pages.append(Page(board, piece, comment, lock=not flags & _NO_LOCK))
            if pages[-1].lock:
                field = _after_lock(field, piece, flags)
                comment = _advance_queue(comment, piece)
    return pages


def _read_changes(digits: _Digits, field: Board) -> int:
    """Change `field` in place. Returns how many further pages have no changes of their own."""
    cells, at = field.reshape(-1), 0
    while at < cells.size:
        change, count = divmod(digits.take(2), cells.size)
        if change == GREY and count + 1 == cells.size and at == 0:
            return digits.take(1)
        cells[at : at + count + 1] += change - GREY
        at += count + 1
    if at > cells.size or cells.min() < 0 or cells.max() > GREY:
        raise TetraceError("its board is damaged")
    return 0


def _read_action(action: int, field: Board) -> tuple[Piece | None, int]:
    action, kind = divmod(action, 8)
    action, turn = divmod(action, 4)
    flags, cell = divmod(action, field.size)
    if not kind:
        return None, flags
    letter, rotation, height = CELLS[kind], _ROTATIONS[turn], len(field) - 1
    dx, dy = _TO_CENTRE.get((letter, rotation), (0, 0))
    piece = Piece(letter, rotation, cell % WIDTH + dx, height - 1 - cell // WIDTH + dy)
    if not fits(piece, height):
        raise TetraceError(f"its {letter} lies outside the board")
    return piece, flags


def fits(piece: Piece, height: int = HEIGHT) -> bool:
    """Whether a piece lies within a fumen's board."""
    return all(0 <= x < WIDTH and 0 <= y < height for x, y in piece.cells)


def _read_comment(digits: _Digits) -> str:
    length = digits.take(2)
    fours = [digits.take(5) for _ in range(0, length, 4)]
    escaped = "".join(chr(four // 96**i % 96 + 32) for four in fours for i in range(4))[:length]
    units = re.sub(
        r"%u([0-9A-Fa-f]{4})|%([0-9A-Fa-f]{2})", lambda m: chr(int(m[1] or m[2], 16)), escaped
    )
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _after_lock(field: Board, piece: Piece | None, flags: int) -> Board:
    rows, garbage = field[:-1].copy(), field[-1:]
    if piece:
        for x, y in piece.cells:
            rows[-1 - y, x] = CELLS.index(piece.letter)
    full = rows.all(axis=1)
    rows = np.concatenate([np.zeros_like(rows[full]), rows[~full]])
    if flags & _RAISE:
        rows, garbage = np.concatenate([rows[1:], garbage]), np.zeros_like(garbage)
    return np.concatenate([rows[:, ::-1] if flags & _MIRROR else rows, garbage])


def _advance_queue(comment: str, piece: Piece | None) -> str:
    """A `#Q=[hold](current)next` comment, once `piece` has been taken from it."""
    match = _QUEUE.fullmatch("".join(comment.split())) if comment.startswith("#Q=") else None
    if not match:
        return comment
    hold, queue, sequel = match[1], match[2] + match[3], match[4]
    if piece and queue[:1] == piece.letter:
        queue = queue[1:]
    elif piece and hold == piece.letter:
        hold, queue = queue[:1], queue[1:]
    elif piece and not hold and queue[1:2] == piece.letter:
        hold, queue = queue[0], queue[2:]
    if not queue:
        hold, queue = "", hold
    if not queue:
        return sequel or ""
    return f"#Q=[{hold}]({queue[0]}){queue[1:]}" + (f";{sequel}" if sequel else "")


def encode(pages: Sequence[Page]) -> str:
    """The v115 code of some pages."""
    digits: list[int] = []
    field = np.zeros((HEIGHT + 1, WIDTH), np.int8)
    comment, counter = "", None  # where the count of unchanged pages stands in `digits`
    for number, page in enumerate(pages):
        shown = np.zeros_like(field)
        shown[-1 - len(page.board) : -1] = page.board
        if (shown != field).any():
            digits += _changes(shown - field)
            counter = None
        elif counter is None or digits[counter] == len(_DIGITS) - 1:
            digits += [*_changes(shown - field), 0]
            counter = len(digits) - 1
        else:
            digits[counter] += 1
        flags = _COLOURS * (number == 0) | _COMMENT * (page.comment != comment)
        digits += _spell(_action(page.piece, flags | _NO_LOCK * (not page.lock)), 3)
        if flags & _COMMENT:
            digits += _comment(page.comment)
        field, comment = shown, page.comment
        if page.lock:
            field, comment = _after_lock(field, page.piece, 0), _advance_queue(comment, page.piece)
    text = "".join(_DIGITS[digit] for digit in digits)
    # The marks let a long code wrap, and stand where the fumen editor puts them.
    return "v115@" + "?".join([text[:42], *(text[at : at + 47] for at in range(42, len(text), 47))])


def _spell(value: int, count: int) -> list[int]:
    return [value >> 6 * i & 63 for i in range(count)]


def _changes(difference: Board) -> Iterator[int]:
    for change, run in itertools.groupby(difference.reshape(-1).tolist()):
        yield from _spell((change + GREY) * difference.size + len(list(run)) - 1, 2)


def _action(piece: Piece | None, flags: int) -> int:
    kind = turn = cell = 0
    if piece:
        dx, dy = _TO_CENTRE.get((piece.letter, piece.rotation), (0, 0))
        kind, turn = CELLS.index(piece.letter), _ROTATIONS.index(piece.rotation)
        cell = (HEIGHT - 1 - (piece.y - dy)) * WIDTH + piece.x - dx
    return ((flags * (HEIGHT + 1) * WIDTH + cell) * 4 + turn) * 8 + kind


def _comment(comment: str) -> Iterator[int]:
    units = np.frombuffer(comment.encode("utf-16-le", "replace"), "<u2").tolist()
    escaped = re.sub(  # as JavaScript's `escape`
        r"[^A-Za-z0-9@*_+./-]",
        lambda m: f"%{ord(m[0]):02X}" if ord(m[0]) < 256 else f"%u{ord(m[0]):04X}",
        "".join(map(chr, units)),
    )
    if len(escaped) > MAX_COMMENT:
        raise TetraceError(f"a fumen's comment holds at most {MAX_COMMENT:,} characters, escaped")
    yield from _spell(len(escaped), 2)
    for at in range(0, len(escaped), 4):
        four = sum((ord(c) - 32) * 96**i for i, c in enumerate(escaped[at : at + 4]))
        yield from _spell(four, 5)

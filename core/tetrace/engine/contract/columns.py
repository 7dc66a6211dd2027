"""Between states and a trace's text: spelling whole columns at once, and reading a given state."""

import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Int, Records, checked
from tetrace.engine.contract.common import PIECES, Rules
from tetrace.engine.parts.board import cells_of
from tetrace.errors import TetraceError, quote, unknown

Column = NDArray[np.object_]  # one str a frame
Mask = NDArray[np.bool_]

_ROW_DIGITS = 3


def spell(values: NDArray[Any], spelling: Callable[[Any], str] = str) -> Column:
    """Each value as text. `spelling` runs once for each distinct value."""
    distinct, positions = np.unique(values, return_inverse=True)
    return named(positions, [spelling(value) for value in distinct.tolist()])


def named(values: NDArray[Any], names: Sequence[str]) -> Column:
    """`names[value]` for each value."""
    return np.take(np.array(list(names), object), values)


def only(where: Mask, column: Column, otherwise: str = "") -> Column:
    """The column, left empty except `where`."""
    return np.where(where, column, otherwise)


def sparse(where: Mask, values: Any, spelling: Callable[[Any], str]) -> Column:
    """Like `only`, for text that is costly and seldom written, such as a board."""
    column = np.full(len(where), "", object)
    for row in np.flatnonzero(where):
        column[row] = spelling(values[row])
    return column


def letters(queues: NDArray[Any]) -> Column:
    """Each row of piece numbers as a word, such as the previews."""
    words = np.array(list(PIECES))[queues].view(f"U{queues.shape[1]}")
    return np.asarray(words[:, 0], object)


def piece_cells(history: Records, r: Rules, hidden: int = 0) -> Column:
    """The piece's cells as sorted `x:y`, with the top visible row numbered `hidden`."""
    positions = np.stack([history[name] for name in ("piece", "turn", "x", "y")], axis=1)
    distinct, which = np.unique(positions, axis=0, return_inverse=True)
    cells = (cells_of(r, *position) for position in distinct.tolist())
    return named(which.ravel(), [" ".join(f"{x}:{y + hidden}" for x, y in each) for each in cells])


def differs(now: NDArray[Any], before: NDArray[Any]) -> Mask:
    """For each frame, whether an array field changed."""
    return np.asarray((now != before).reshape(len(now), -1).any(axis=1))


def _mirror(row: int, width: int) -> int:
    return int(f"{row:0{width}b}"[::-1], 2)


def spell_rows(rows: NDArray[Any], width: int = 10) -> str:
    """Rows as hex digits, three each in a field of ten, with the highest bit leftmost."""
    digits = max(_ROW_DIGITS, -(-width // 4))
    return "".join(f"{_mirror(row, width):0{digits}X}" for row in rows.tolist())


def read_hex(name: str, text: Any, digits: int) -> int:
    """A number written as exactly `digits` hex digits."""
    if not isinstance(text, str) or len(text) != digits or set(text) - set(string.hexdigits):
        raise TetraceError(f"{name} must be {digits} hex digits, not {quote(text)}")
    return int(text, 16)


def read_rows(name: str, text: Any, count: int) -> list[int]:
    """The reverse of `spell_rows`, for a field of ten."""
    read_hex(name, text, count * _ROW_DIGITS)
    rows = [int(text[i : i + _ROW_DIGITS], 16) for i in range(0, len(text), _ROW_DIGITS)]
    if max(rows) >> 10:
        raise TetraceError(f"{name} has a row above 3FF, which is wider than the field")
    return [_mirror(row, 10) for row in rows]


def read_name(name: str, text: Any, names: Sequence[str]) -> int:
    """The reverse of `named`."""
    if text not in list(names):
        raise TetraceError(f"{name} must be one of {', '.join(names)}, not {quote(text)}")
    return names.index(text)


def read_numbers(s: Any, given: Mapping[str, Any], fields: Mapping[str, Int]) -> None:
    """Copy into the state those of `fields` that are given, checking each one's range."""
    for name, field in fields.items():
        if name in given:
            s[name] = checked(name, given[name], field)


def refuse_others(given: Mapping[str, Any], known: Sequence[str]) -> None:
    """Refuse a misspelt key, which would otherwise be ignored in silence."""
    for name in given:
        if name not in known:
            raise unknown("key", name, known)

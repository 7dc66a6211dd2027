"""Boards as people give them: rows of text, StackRabbit's digits, a fumen, or an array."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.errors import TetraceError, quote
from tetrace.formats import fumen

MAX_ROWS = 1000
_EMPTY = frozenset(". _0-\u00b7")
_BLOCKS = frozenset("#@*\u2588\u25a0")  # letters and the digits 1 to 9 are filled cells too
_STACKRABBIT_WIDTH, _STACKRABBIT_DIGITS = 10, re.compile("[0-9]{200}")
_REPEAT = re.compile(r"(.+)\*([0-9]{1,3})")


def parse_board(board: Any, width: int, height: int) -> NDArray[np.bool_]:
    """Which cells are filled, top row first, in at most `height` rows that end at the floor."""
    if isinstance(board, np.ndarray) and board.dtype.kind == "U":
        board = board.tolist()
    if isinstance(board, str) and fumen.is_fumen(board):
        board = fumen.read_fumen(board).board
    elif isinstance(board, str):
        board = _from_text(_split(board, width), width)
    elif isinstance(board, list | tuple) and all(isinstance(row, str) for row in board):
        board = _from_text(list(board), width)
    try:
        cells = np.asarray(board)
    except ValueError:
        raise TetraceError(f"every row of board must have {width} cells") from None
    if cells.size == 0:
        return np.zeros((0, width), bool)
    if cells.ndim != 2 or cells.shape[1] != width or cells.dtype.kind not in "biuf":
        raise TetraceError(f"board must be rows of {width} numbers or characters, top row first")
    if not (cells >= 0).all():  # other programs mark an empty cell with -1 or NaN
        raise TetraceError("board must have 0 for an empty cell, and more than 0 for a filled one")
    if cells[:-height].any():
        raise TetraceError(f"board has cells above the field's {height} rows")
    return np.asarray(cells[-height:] != 0)


def _split(text: str, width: int) -> list[str]:
    """The rows of one text. Spaces part rows, but in a line as wide as the field they are cells."""
    rows: list[str] = []
    for line in re.split(r"[/,;\r\n]", text):
        rows += [line] if len(line) == width and line.strip() else line.split()
    return rows


def _from_text(texts: list[str], width: int) -> list[list[bool]]:
    rows: list[str] = []
    for text in texts:
        if len(text) == width:
            rows.append(text)
        elif width == _STACKRABBIT_WIDTH and _STACKRABBIT_DIGITS.fullmatch(text):
            rows += [text[at : at + width] for at in range(0, len(text), width)]
        elif (repeat := _REPEAT.fullmatch(text)) and len(repeat[1]) == width:
            rows += [repeat[1]] * int(repeat[2])
        else:
            raise TetraceError(
                f"every row of board must have {width} cells, but {quote(text)} has {len(text)}; "
                "a board is rows such as ####..####, StackRabbit's 200 digits, or a fumen (v115@)"
            )
        if len(rows) > MAX_ROWS:
            raise TetraceError(f"board has more than the limit of {MAX_ROWS:,} rows")
    _check_marks(set("".join(rows)))
    return [[mark not in _EMPTY for mark in row] for row in rows]


def _check_marks(marks: set[str]) -> None:
    """Refuse marks that may mean either kind of cell, such as the `o` of `xxxxoxxxxx`."""
    strange = [mark for mark in sorted(marks - _EMPTY - _BLOCKS) if not mark.isalnum()]
    if not marks & _EMPTY and len(marks) > 1:
        strange += [mark for mark in sorted(marks) if mark.isalpha()]
    if strange:
        raise TetraceError(
            f"board: is {quote(strange[0])} an empty cell or a filled one? Use . and #"
        )

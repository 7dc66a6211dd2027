"""The kinds of value that only this machine's variant files use."""

import re
from fractions import Fraction
from typing import Any

from tetrace.engine.compile.records import Int
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.schema import Choice, Kind, Table
from tetrace.engine.machines.general.choices import Word
from tetrace.engine.parts.board import MAX_WIDTH, ROW_MASK
from tetrace.engine.parts.supply import piece_number
from tetrace.errors import TetraceError, error_context, quote, require_int

LEVELS = 100  # in a table; the last value goes on from there
FASTEST, SLOWEST = Fraction(20), Fraction(1, 10_000)  # rows a frame
FINEST = 10**8  # the largest numerator or denominator: two speeds then share a 64-bit unit
PATTERN_ROWS = 64

_ROWS_A_FRAME = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)(?:/([1-9]\d{0,8}))? ?G", re.ASCII | re.I)


class OneOf(Choice):
    """One of the words of an enum, stored as its member's number."""

    def __init__(self, words: type[Word]) -> None:
        super().__init__(*(member.word for member in words))


class ByLevel(Table):
    """One value for all levels, or a list from the first level whose last value goes on."""

    def __init__(self, item: Kind) -> None:
        super().__init__(item, LEVELS, open_ended=True)

    def parse(self, name: str, value: Any) -> list[Any]:
        if isinstance(value, list | tuple):
            return super().parse(name, value)
        return [self.item.parse(name, value)] * LEVELS


class Speed:
    """Frames a row, such as 48 or 47.58, or rows a frame, such as "20G" or "1/3G".

    Stored exactly, as so many rows in so many frames.
    """

    storage = Int(1, FINEST, (2,))

    def parse(self, name: str, value: Any) -> list[int]:
        speed = Fraction(0)
        if isinstance(value, str) and (match := _ROWS_A_FRAME.fullmatch(value.strip())):
            speed = Fraction(match[1]) / int(match[2] or 1)
        elif type(value) in (int, float) and 0 < value <= 1 / SLOWEST:
            speed = 1 / Fraction(str(value))
        if not SLOWEST <= speed <= FASTEST:
            raise TetraceError(
                f"{name} must be frames a row, from 0.05 to 10,000, or rows a frame such as "
                f'"1/3G", up to "20G"; not {quote(value)}'
            )
        if max(speed.numerator, speed.denominator) > FINEST:
            raise TetraceError(f"{name} has too many digits: {quote(value)}")
        return [speed.numerator, speed.denominator]


class Letters:
    """Some of the pieces, such as "JLT"; stored as a bit for each."""

    storage = Int(0, (1 << len(PIECES)) - 1)

    def parse(self, name: str, value: Any) -> int:
        if not isinstance(value, str):
            raise TetraceError(f"{name} must be piece letters, not {quote(value)}")
        with error_context(name):
            return sum(1 << piece for piece in {piece_number(letter) for letter in value})


class Holes:
    """Rows, each a list of its empty columns; stored as a bit for each hole, then zeros."""

    storage = Int(0, ROW_MASK, (PATTERN_ROWS + 1,))

    def parse(self, name: str, value: Any) -> list[int]:
        if not isinstance(value, list | tuple) or not 1 <= len(value) <= PATTERN_ROWS:
            raise TetraceError(f"{name} must list 1 to {PATTERN_ROWS} rows, not {quote(value)}")
        rows = []
        for index, row in enumerate(value):
            if not isinstance(row, list | tuple) or not row:
                raise TetraceError(f"{name}[{index}] must list empty columns, not {quote(row)}")
            columns = {
                require_int(f"a column of {name}[{index}]", x, 0, MAX_WIDTH - 1) for x in row
            }
            rows.append(sum(1 << column for column in columns))
        return rows + [0] * (PATTERN_ROWS + 1 - len(rows))

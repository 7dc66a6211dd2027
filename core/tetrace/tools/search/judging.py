"""What a board is worth, in frames.

A judge works towards one *window*: the rows of the next clear. A board's worth is a first guess,
from tables, and a correction that is learnt as the search goes. Corrections are kept for patches
of the board, so what is learnt about one board serves all that share a patch with it.
"""

import math
from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import LONG, Int, Ints, Records
from tetrace.tools.search.handling import ROWS
from tetrace.tools.search.steering import MAX_WIDTH

FRAME = 256  # worth is counted in these parts of a frame
PATTERNS = 1 << MAX_WIDTH
PATCHES = 16
LESSON_BITS = 22
LESSONS = 1 << LESSON_BITS
LESSON_LIMIT = 30_000
FIRST_WEAR = 4  # keeps the first lessons small
SPAN_ROWS = 4
CELLS = np.array([pattern.bit_count() for pattern in range(PATTERNS)], np.int8)

_BY_ROW = Int(shape=(ROWS,))
_BY_PATTERN = Int(shape=(PATTERNS,))


class Judge(Protocol):
    """The tables for one window. Rows are numbered as in a state's `rows`."""

    last: int  # the window's lowest row
    fewest_rows: int  # that a piece may fill at once
    delays: int  # how many to try for the next piece
    footing: int  # the lowest row that will ever be cleared
    visible: int  # the first row that is not hidden
    floor: int  # the row after the field's last
    width: int
    row_worth: Annotated[Ints, Int(shape=(ROWS, PATTERNS))]
    wanted: Annotated[Ints, _BY_ROW]  # the cells that have to be filled
    hole_cost: int  # for each of them that is empty under a roof
    sealed_cost: Annotated[Ints, _BY_ROW]  # more, if nothing can slide in
    span_cost: Annotated[Ints, _BY_PATTERN]  # of a row under the footing, by the columns held up

    school: int  # judges of the same school share their corrections
    patch_top: int  # the rows that corrections look at, which make one number
    patch_rows: int
    patch_count: int
    patches: Annotated[Ints, Int(0, LONG, (PATCHES,))]  # each is a mask on that number


@inner
def rows_worth(j: Judge, rows: Any, first: int, stop: int) -> int:
    """What these rows are worth, each by itself."""
    worth = 0
    for y in range(first, stop):
        worth += j.row_worth[at(y), at(rows[at(y)])]
    return worth


@inner
def shape_cost(j: Judge, rows: Any) -> int:
    """What the rows lose by the way they lie on one another: holes, and too little to build on."""
    cost = roof = 0
    for y in range(j.visible, min(j.footing, j.last + SPAN_ROWS) + 1):
        row = wide(rows[at(y)])
        holes = roof & j.wanted[at(y)] & ~row
        roof |= row
        if holes:
            opening = ~roof & ((1 << j.width) - 1)
            near = (opening << 1 | opening >> 1) & holes
            sealed = holes & ~(near | near << 1 | near >> 1)
            cost += j.hole_cost * CELLS[at(holes)] + j.sealed_cost[at(y)] * CELLS[at(sealed)]
        if y == j.last:  # the clear will take this roof away
            roof = 0
    props = wide(rows[at(j.footing)])
    for y in range(j.footing + 1, min(j.footing + 1 + SPAN_ROWS, j.floor)):
        props |= rows[at(y)]
        cost += j.span_cost[at(props)]
    return cost


@inner
def picture(j: Judge, rows: Any) -> int:
    """The rows round the window, as one number."""
    cells = 0
    for row in range(j.patch_rows):
        cells |= wide(rows[at(j.patch_top + row)]) << row * j.width
    return cells


@inner
def lesson(j: Judge, cells: int, patch: int) -> int:
    """Where the correction is for what one patch sees."""
    seen = cells & j.patches[at(patch)]
    mixed = (seen & 0x3FFFFFFF) * 0x9E3779B1 + (seen >> 30) * 0x85EBCA6B
    return at(
        ((mixed ^ mixed >> 29) + (wide(j.school) * PATCHES + patch) * 0x2545F491) >> 10
        & (LESSONS - 1)
    )


@inner
def correction(j: Judge, lessons: Any, cells: int) -> int:
    """What has been learnt about boards that look like this."""
    total = 0
    for patch in range(j.patch_count):
        total += wide(lessons[lesson(j, cells, patch)])
    return total


@kernel
def learn(
    states: Records, judges: Records, lessons: Any, wear: Any, judge: Any, cells: Any, errors: Any
) -> None:
    """Move the corrections for some pictures by their errors: less, the more they have moved."""
    for index in range(len(errors)):
        j, error = judges[judge[index]], errors[index]
        for patch in range(j.patch_count):
            slot = lesson(j, cells[index], patch)
            wear[slot] += error * error
            change = math.floor(FRAME * error / math.sqrt(wear[slot] + FIRST_WEAR) + 0.5)
            lessons[slot] = max(min(lessons[slot] + change, LESSON_LIMIT), -LESSON_LIMIT)

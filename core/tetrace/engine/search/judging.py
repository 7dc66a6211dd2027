"""What a board is worth, in frames.

The search works at one *window*: the rows in which it means to make its next clear. A board's worth
is a first guess, from tables, and a correction that is learnt as the search goes.
"""

from typing import Annotated, Any, Protocol

from tetrace.engine.jit import at, inner, wide
from tetrace.engine.records import LONG, Int, Ints
from tetrace.engine.search.handling import ROWS
from tetrace.engine.search.steering import MAX_WIDTH

FRAME = 256  # worth is counted in these parts of a frame
PATTERNS = 1 << MAX_WIDTH
PATCHES = 16
LESSON_BITS = 18  # the corrections of one patch
LESSON_LIMIT = 30_000


class Judge(Protocol):
    """The tables for one window. Rows are numbered as in a state's `rows`."""

    first: int  # the window's rows
    last: int
    lowest: int  # the last row that has a worth
    visible: int  # the first row that is not hidden
    floor: int  # the row after the field's last
    width: int
    row_worth: Annotated[Ints, Int(shape=(ROWS, PATTERNS), bits=16)]
    hole_cost: Annotated[Ints, Int(shape=(PATTERNS,))]  # by the empty cells that have a roof
    sealed_cost: Annotated[Ints, Int(shape=(PATTERNS,))]  # more, if nothing can slide in
    span_cost: Annotated[
        Ints, Int(shape=(PATTERNS,))
    ]  # a row under the window, by what holds it up
    patch_top: int  # the rows that corrections look at, as one number
    patch_rows: int
    patch_count: int
    patches: Annotated[Ints, Int(0, LONG, (PATCHES,))]  # each is a mask on that number
    lessons: Annotated[Ints, Int(shape=(PATCHES << LESSON_BITS,), bits=16)]


@inner
def guess(j: Judge, rows: Any, top: int) -> int:
    """The tables' worth of a board that is empty above row `top`."""
    worth = roof = 0
    for y in range(top, j.last + 1):
        row = wide(rows[at(y)])
        worth += j.row_worth[at(y), at(row)]
        if y >= j.visible:
            holes = roof & ~row
            roof |= row
            if holes:
                opening = ~roof & (1 << j.width) - 1
                near = (opening << 1 | opening >> 1) & holes
                sealed = holes & ~(near | near << 1 | near >> 1)
                worth -= j.hole_cost[at(holes)] + j.sealed_cost[at(sealed)]
    for y in range(max(top, j.last + 1), j.lowest + 1):
        worth += j.row_worth[at(y), at(rows[at(y)])]
    props = wide(rows[at(j.last)])
    for y in range(j.last + 1, j.floor):
        props |= rows[at(y)]
        if not j.span_cost[at(props)]:
            break
        worth -= j.span_cost[at(props)]
    return worth


@inner
def picture(j: Judge, rows: Any) -> int:
    """The rows round the window, as one number."""
    cells = 0
    for row in range(j.patch_rows):
        cells |= wide(rows[at(j.patch_top + row)]) << row * j.width
    return cells


@inner
def lesson(j: Judge, cells: int, patch: int) -> int:
    """The index in `lessons` for what one patch sees."""
    seen = cells & j.patches[at(patch)]
    mixed = (seen & 0x3FFFFFFF) * 0x9E3779B1 + (seen >> 30) * 0x85EBCA6B
    return patch << LESSON_BITS | (mixed ^ mixed >> 29) >> 13 & (1 << LESSON_BITS) - 1


@inner
def correction(j: Judge, cells: int) -> int:
    """What has been learnt about boards that look like this."""
    total = 0
    for patch in range(j.patch_count):
        total += j.lessons[at(lesson(j, cells, patch))]
    return total


@inner
def correct(j: Judge, cells: int, wanted: int, rate: int) -> None:
    """Move the correction for this picture towards `wanted`, by `rate` parts in 256."""
    parts = 256 * max(j.patch_count, 1)
    change = ((wanted - correction(j, cells)) * rate + parts // 2) // parts
    for patch in range(j.patch_count):
        index = at(lesson(j, cells, patch))
        j.lessons[index] = max(min(j.lessons[index] + change, LESSON_LIMIT), -LESSON_LIMIT)

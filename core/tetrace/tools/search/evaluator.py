"""What a board is worth, in frames saved.

An evaluator works towards one *window*: the rows of the next clear. A board's worth is a first
guess, from the tables of `heuristics`, plus a correction that is learnt during the search.

The correction is an n-tuple network, trained by AdaGrad. Each tuple is a rectangle of cells near
the window. The pattern in it is hashed to one weight, and the weights of all tuples are summed. So
what is learnt about one board serves every board that shares a rectangle with it.
"""

import math
from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import LONG, Int, Ints, Records
from tetrace.engine.finder.handling import ROWS
from tetrace.engine.finder.spreads import MAX_WIDTH

FRAME = 256  # worth is counted in these parts of a frame
PATTERNS = 1 << MAX_WIDTH  # of one row
MAX_TUPLES = 16
WEIGHTS = 1 << 22
WEIGHT_LIMIT = 30_000  # so that a weight fits in 16 bits
ADAGRAD_EPSILON = 4  # keeps the first steps small
FEATURE_CELLS, FEATURE_ROWS = 60, 6  # the most that the network sees
SPAN_ROWS = 4  # how far down the support of a row is looked for
POPCOUNT = np.array([pattern.bit_count() for pattern in range(PATTERNS)], np.int8)

_BY_ROW = Int(shape=(ROWS,))


class Evaluator(Protocol):
    """The tables for one window. Rows are numbered as in a state's `rows`."""

    last: int  # the window's lowest row
    fewest_rows: int  # that a clear may take; a smaller clear would spoil the plan
    delays: int  # how many to try for the next piece
    lowest_cleared: int  # the lowest row that the plan ever clears; those under it only support it
    visible: int  # the first row that is not hidden
    floor: int  # the row after the field's last
    width: int
    row_worth: Annotated[Ints, Int(shape=(ROWS, PATTERNS))]
    wanted: Annotated[Ints, _BY_ROW]  # the cells that have to be filled
    hole_cost: int  # for each of them that is empty under a filled cell
    sealed_cost: Annotated[Ints, _BY_ROW]  # more, if no piece can be tucked into it
    span_cost: Annotated[Ints, Int(shape=(PATTERNS,))]  # of a supporting row, by its filled columns

    weight_group: int  # evaluators of the same group share their weights
    feature_top: int  # the rows that the network sees, which are packed into one number
    feature_rows: int
    tuple_count: int
    tuples: Annotated[Ints, Int(0, LONG, (MAX_TUPLES,))]  # each is a mask on that number


def lay_tuples(e: Any, top: int, shallow: bool) -> None:
    """The network's rectangles, for a window from row `top`: each half, the middle, the whole, and
    two wide low ones. A `shallow` window needs a row less.
    """
    width, half = int(e.width), int(e.width) // 2
    e.feature_rows = rows = min(FEATURE_CELLS // width, FEATURE_ROWS)
    e.feature_top = min(e.visible + max(top - 2, 0), e.floor - rows)

    def rectangle(x: int, across: int, y: int, down: int) -> int:
        return sum(((1 << across) - 1) << (x + row * width) for row in range(y, y + down))

    deep, most = rows - shallow, width - 3
    tuples = [rectangle(0, half, 0, deep), rectangle(half, width - half, 0, deep)]
    tuples += [rectangle(2, width - 4, 0, deep), rectangle(0, width, 0, deep)]
    tuples += [rectangle(x, most, deep - 5, 4) for x in (0, width - most)]
    e.tuple_count, e.tuples[: len(tuples)] = len(tuples), tuples


@inner
def rows_worth(e: Evaluator, rows: Any, first: int, stop: int) -> int:
    """What these rows are worth, each by itself."""
    worth = 0
    for y in range(first, stop):
        worth += e.row_worth[at(y), at(rows[at(y)])]
    return worth


@inner
def shape_cost(e: Evaluator, rows: Any) -> int:
    """What the rows lose by the way they lie on one another: holes, and too little to build on."""
    cost = covered = 0
    for y in range(e.visible, min(e.lowest_cleared, e.last + SPAN_ROWS) + 1):
        row = wide(rows[at(y)])
        holes = covered & e.wanted[at(y)] & ~row
        covered |= row
        if holes:
            # A tuck reaches two cells in from a column that is open to the top.
            uncovered = ~covered & ((1 << e.width) - 1)
            near = ((uncovered << 1) | (uncovered >> 1)) & holes
            sealed = holes & ~(near | (near << 1) | (near >> 1))
            cost += e.hole_cost * POPCOUNT[at(holes)] + e.sealed_cost[at(y)] * POPCOUNT[at(sealed)]
        if y == e.last:  # the clear will uncover what is under the window
            covered = 0
    supports = wide(rows[at(e.lowest_cleared)])
    for y in range(e.lowest_cleared + 1, min(e.lowest_cleared + 1 + SPAN_ROWS, e.floor)):
        supports |= rows[at(y)]
        cost += e.span_cost[at(supports)]
    return cost


@inner
def feature_cells(e: Evaluator, rows: Any) -> int:
    """The rows that the network sees, as one number."""
    cells = 0
    for row in range(e.feature_rows):
        cells |= wide(rows[at(e.feature_top + row)]) << (row * e.width)
    return cells


@inner
def weight_index(e: Evaluator, cells: int, number: int) -> int:
    """A hash of the pattern in one tuple. The multipliers are arbitrary, but odd."""
    seen = cells & e.tuples[at(number)]
    mixed = (seen & 0x3FFFFFFF) * 0x9E3779B1 + (seen >> 30) * 0x85EBCA6B
    salt = (wide(e.weight_group) * MAX_TUPLES + number) * 0x2545F491
    return at((((mixed ^ (mixed >> 29)) + salt) >> 10) & (WEIGHTS - 1))


@inner
def correction(e: Evaluator, weights: Any, cells: int) -> int:
    """The network's output: what has been learnt about boards that look like this."""
    total = 0
    for number in range(e.tuple_count):
        total += wide(weights[weight_index(e, cells, number)])
    return total


@kernel
def learn(
    states: Records,
    evaluators: Records,
    weights: Any,
    grad_sq: Any,
    which: Any,
    cells: Any,
    errors: Any,
) -> None:
    """One AdaGrad step for each board, given its evaluator, its `feature_cells` and its error.

    `grad_sq` is each weight's sum of squared errors. `states` only names the machine.
    """
    for index in range(len(errors)):
        e, error = evaluators[which[index]], errors[index]
        for number in range(e.tuple_count):
            slot = weight_index(e, cells[index], number)
            grad_sq[slot] += error * error
            change = math.floor(FRAME * error / math.sqrt(grad_sq[slot] + ADAGRAD_EPSILON) + 0.5)
            weights[slot] = max(min(weights[slot] + change, WEIGHT_LIMIT), -WEIGHT_LIMIT)

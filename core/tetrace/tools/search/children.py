"""A node of the beam, and its children: the best placements of one piece."""

from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import COUNT, LONG, Int, Ints, Records
from tetrace.engine.contract.common import TURNS, Rules, State
from tetrace.engine.finder.handling import NEVER, ROWS, SIDEWAYS, Handling
from tetrace.engine.finder.quickest import Keystrokes, Workspace, find_quickest
from tetrace.engine.finder.spreads import (
    LANE,
    SPREAD_BITS,
    Shapes,
    flood_row,
    free_spread,
    lowest_bit,
    own_bit,
)
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS, ROW_MASK
from tetrace.engine.parts.ledger import Log
from tetrace.engine.parts.rng import scramble
from tetrace.engine.run.loops import copy_words
from tetrace.tools.search.course import ENTER, LAND, MAX_WAIT, Course, arrived, gain, play, stage_of
from tetrace.tools.search.evaluator import (
    FRAME,
    Evaluator,
    correction,
    feature_cells,
    rows_worth,
    shape_cost,
)

MAX_DELAYS = 32
CHILDREN = 24  # the most that one node puts forward
NO_PLACEMENT = -1
WORST = -(1 << 60)
WINNING = 1 << 50
WORK_STATES = 2  # that each thread plays on
NOW, TRIAL = range(WORK_STATES)
DEPTH = 3  # rows that a piece may go below the window, or below the top of the stack
BEHIND_BEST = 35 * FRAME  # a child so much worse than the best of its node is dropped
BEHIND_PARENT = 2000 * FRAME  # and one so much worse than its parent, which has spoilt the plan
MAX_CORRECTION = 25 * FRAME  # the most that the network is expected to add
TIMING_BITS = 16  # the low bits of a child's key

# Two good children are worth more than the better one, because either's piece may be slow to come.
# They are combined by a soft maximum; this is what it adds to the better, by their difference.
SOFT_MAX_STEP = FRAME // 16
_DIFFERENCES = np.arange(256) * SOFT_MAX_STEP
_SOFTNESS = 2.5 * FRAME
SOFT_MAX_BONUS = (_SOFTNESS * np.log1p(np.exp(-_DIFFERENCES / _SOFTNESS))).astype(int)


class BeamNode(Protocol):
    """A node but for its base and its routes (see `layers`), which have arrays of their own."""

    parent: int
    delay: int  # played from the parent's base
    placement: int  # as `find_quickest` takes it; NO_PLACEMENT in a start
    pending: int  # how many routes it has
    earned: Annotated[int, COUNT]  # the worth of the progress made up to the base
    finish: Annotated[int, COUNT]  # 0, or the clock's reading if its routes meet the goal

    # What the network learns from: the board after the routes, its estimated worth, and the soft
    # maximum of the children's worth, as if none of them needed a delay.
    evaluator: int
    cells: Annotated[int, COUNT]
    estimate: Annotated[int, COUNT]
    outlook: Annotated[int, COUNT]
    delay_cost: int  # of the delay whose children are being offered
    # After that delay, the LFSR's steps less the frames. Of two ways to one board that have this
    # and the last piece in common, the earlier can do all that the later can.
    extra_steps: Annotated[int, Int(-LONG, LONG)]
    again: int  # whether a shorter delay has dealt the same piece

    count: int  # the children, best first:
    worth: Annotated[Ints, Int(-LONG, LONG, (CHILDREN,))]
    key: Annotated[Ints, Int(0, LONG, (CHILDREN,))]  # a hash of the board, then of its timing
    choice: Annotated[Ints, Int(shape=(CHILDREN,))]  # placement * MAX_DELAYS + delay


@inner
def visible_top(e: Evaluator, rows: Any) -> int:
    """The first visible row that is not empty."""
    top = wide(e.visible)
    while top < e.floor and not rows[at(top)]:
        top += 1
    return top


@inner
def assess(
    node: BeamNode, c: Course, evaluators: Records, weights: Any, s: State, worth: int
) -> None:
    """Note the node's board, which is that of `s`. `worth` is that of the way there."""
    node.evaluator = stage_of(s, c)
    e = evaluators[node.evaluator]
    node.cells = feature_cells(e, s.rows)
    board = rows_worth(e, s.rows, 0, wide(e.floor)) - shape_cost(e, s.rows)
    node.estimate = worth + board + correction(e, weights, node.cells)


@inner
def offer(
    node: BeamNode, c: Course, e: Evaluator, weights: Any, s: State, worth: int, choice: int
) -> None:
    """Put the board of `s` among the node's children, if it is good enough.

    `worth` is that of the way there, and of the board's rows each by itself. The dearer terms are
    added only while the board still has a chance.
    """
    bar = max(node.outlook - node.delay_cost - BEHIND_BEST, node.estimate - BEHIND_PARENT)
    if worth + MAX_CORRECTION <= bar:
        return
    worth -= shape_cost(e, s.rows)
    if worth + MAX_CORRECTION <= bar:
        return
    worth += correction(e, weights, feature_cells(e, s.rows))
    if worth <= bar:
        return
    if not node.again:
        undelayed = worth + node.delay_cost
        apart = min(abs(undelayed - node.outlook) // SOFT_MAX_STEP, len(SOFT_MAX_BONUS) - 1)
        node.outlook = max(node.outlook, undelayed) + SOFT_MAX_BONUS[at(apart)]
    if node.count == CHILDREN and worth <= node.worth[CHILDREN - 1]:
        return
    # Rows far down make no difference to what follows. Were they hashed, boards that differ only
    # there would fill the beam.
    key = wide(s.rows_cleared) + c.seed * 4096
    hashed_to = max(e.last, visible_top(e, s.rows) + PIECE_ROWS - 2) + 3
    for row in range(min(hashed_to + 1, e.floor)):
        key = (key ^ (key >> 23) ^ wide(s.rows[at(row)])) % (1 << 42) * 1_000_003 + 1
    worth += scramble(key ^ (key >> 32)) & (FRAME // 2 - 1)  # the seed breaks ties
    timing = node.extra_steps * 8 + s.piece
    key = ((key % (1 << 45)) << TIMING_BITS) | (timing % (1 << TIMING_BITS))
    slot = min(node.count, CHILDREN - 1)
    node.count = slot + 1
    while slot and node.worth[slot - 1] < worth:
        node.worth[slot], node.key[slot] = node.worth[slot - 1], node.key[slot - 1]
        node.choice[slot] = node.choice[slot - 1]
        slot -= 1
    node.worth[slot], node.key[slot], node.choice[slot] = worth, key, choice


@inner
def toggle_piece(s: State, r: Rules, pose: int, x: int, top: int) -> int:
    """Add a piece to the board, or take it off again. Returns how many of its rows are full."""
    full = 0
    for line in range(PIECE_ROWS):
        bits = ((r.masks[pose] >> (line * ROW_BITS)) & ROW_MASK) << (x - r.min_x[pose])
        s.rows[at(top + line)] ^= bits
        full += wide(bits != 0 and s.rows[at(top + line)] == (1 << r.field_width) - 1)
    return full


@inner
def offer_placements(
    work: Records,
    work_words: Any,
    r: Rules,
    c: Course,
    evaluators: Records,
    weights: Any,
    shapes: Shapes,
    h: Handling,
    log: Log,
    workspace: Workspace,
    route: Keystrokes,
    no_buttons: Keystrokes,
    node: BeamNode,
    worth: int,
    delay: int,
) -> None:
    """Offer each place where the piece that has just entered may rest.

    A placement that clears nothing is priced from tables, and played only if it is chosen.
    """
    s, trial = work[NOW], work[TRIAL]
    e = evaluators[stage_of(s, c)]
    board = rows_worth(e, s.rows, 0, wide(e.floor))
    deepest = max(e.last, visible_top(e, s.rows) + DEPTH) + DEPTH - e.visible
    lanes = wide(shapes.lanes[at(s.piece)])
    spread, free = wide(1) << own_bit(s, shapes), free_spread(s, r, shapes, wide(s.y))
    for down in range(min(deepest - s.y + 1, ROWS - 1)):
        y = s.y + down
        spread = flood_row(spread, free, lanes, wide(h.row_frames), 0)
        below = free_spread(s, r, shapes, y + 1)
        resting = spread & free & ~below
        while resting:
            bit, resting = lowest_bit(resting), resting & (resting - 1)
            pose = at(s.piece * TURNS + bit // LANE)
            x, top = bit % LANE - shapes.offset, y - r.min_y[pose]
            frames = wide(h.soonest[down, at((x - s.x + SIDEWAYS) % (2 * SIDEWAYS))])
            if frames >= NEVER:
                continue
            placement, after, evaluator = down * SPREAD_BITS + bit, s, e
            total = worth + board - rows_worth(e, s.rows, top, top + PIECE_ROWS)
            full = toggle_piece(s, r, pose, x, top)
            if not full:
                frames += c.entry_frames[at(max(min(y, ROWS - 1), 0))]
                total += rows_worth(e, s.rows, top, top + PIECE_ROWS)
            elif full < e.fewest_rows:
                total = WORST
            else:
                # Only the engine knows what a clear does, and how long it takes.
                copy_words(work_words, NOW, work_words, TRIAL)
                toggle_piece(trial, r, pose, x, top)
                total = WORST
                if find_quickest(trial, r, shapes, h, workspace, placement, route):
                    frames = play(trial, r, c, log, route, LAND, MAX_WAIT)
                    frames += play(trial, r, c, log, no_buttons, ENTER, MAX_WAIT)
                    after, evaluator = trial, evaluators[stage_of(trial, c)]
                    if arrived(trial, c):
                        total = WINNING - s.frame * FRAME
                    elif not trial.over:
                        total = worth + gain(c, s, trial)
                        total += rows_worth(evaluator, trial.rows, 0, wide(e.floor))
            if total > WORST:
                total -= frames * FRAME
                offer(node, c, evaluator, weights, after, total, placement * MAX_DELAYS + delay)
            toggle_piece(s, r, pose, x, top)
        spread, free = spread & below, below
        if not spread:
            break

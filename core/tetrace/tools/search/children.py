"""A node of the beam, and its children: the best places for one piece."""

from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import COUNT, LONG, Int, Ints, Records
from tetrace.engine.contract.common import TURNS, Rules, State
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS, ROW_MASK
from tetrace.engine.parts.ledger import Log
from tetrace.engine.parts.rng import scramble
from tetrace.engine.run.loops import copy_words
from tetrace.tools.search.course import ENTER, LAND, PATIENCE, Course, arrived, gain, play, stage_of
from tetrace.tools.search.handling import NEVER, ROWS, SIDEWAYS, Handling
from tetrace.tools.search.judging import FRAME, Judge, correction, picture, rows_worth, shape_cost
from tetrace.tools.search.steering import (
    LANE,
    LOWEST_BIT,
    Chart,
    Move,
    Shapes,
    free_spread,
    own_bit,
    steer,
    wander,
)

DELAYS = 32
CHILDREN = 14  # the most that one node puts forward
WORST = -(1 << 60)
WINNING = 1 << 50
SCRATCH = 2  # states that a thread works on
NOW, TRIAL = range(SCRATCH)
DEPTH = 3  # rows that a piece may go below the window, or below the top of the stack
SPREAD = 26 * FRAME  # a child so much worse than the best of its node is dropped
MARGIN = 15 * FRAME  # the most that a correction is expected to add
RUIN = 2000 * FRAME  # a child so much worse than its parent has spoilt the plan
LUCK_BITS = 16

# Two good children are worth more than the better one, because either's piece may be slow to come.
# This is how much more, by their difference in worth.
EITHER_STEP = FRAME // 16
EITHER = (2 * FRAME * np.log1p(np.exp(-np.arange(256) * EITHER_STEP / (2 * FRAME)))).astype(int)


class Node(Protocol):
    """A node but for its base and its move, which have arrays of their own."""

    parent: int
    delay: int  # the parent's
    spot: int  # as `steer` takes it; -1 for a start, which has no move
    earned: Annotated[int, COUNT]  # the worth of the progress made up to the base
    finish: Annotated[int, COUNT]  # 0, or frames played when the move meets the goal
    judge: int  # of the board after the move; its picture; its worth
    cells: Annotated[int, COUNT]
    guessed: Annotated[int, COUNT]
    outlook: Annotated[int, COUNT]  # the children's worth all together, were no delay needed
    lateness: int  # the worth that the delay in hand costs
    count: int  # the children, best first:
    worth: Annotated[Ints, Int(-LONG, LONG, (CHILDREN,))]
    key: Annotated[Ints, Int(0, LONG, (CHILDREN,))]  # the board, then LUCK_BITS for what is to come
    choice: Annotated[Ints, Int(shape=(CHILDREN,))]  # spot * DELAYS + delay


@inner
def stack_top(j: Judge, rows: Any) -> int:
    """The first visible row that is not empty."""
    top = wide(j.visible)
    while top < j.floor and not rows[at(top)]:
        top += 1
    return top


@inner
def offer(node: Node, c: Course, j: Judge, lessons: Any, s: State, worth: int, choice: int) -> None:
    """Put the board of `s` among the node's children, if it is good enough.

    `worth` is that of the way there, and of the board's rows each by itself.
    """
    bar = max(node.outlook - node.lateness - SPREAD, node.guessed - RUIN)
    if worth + MARGIN <= bar:
        return
    worth -= shape_cost(j, s.rows)
    if worth + MARGIN <= bar:
        return
    worth += correction(j, lessons, picture(j, s.rows))
    if worth <= bar:
        return
    apart = min(abs(worth + node.lateness - node.outlook) // EITHER_STEP, len(EITHER) - 1)
    node.outlook = max(node.outlook, worth + node.lateness) + EITHER[at(apart)]
    if node.count == CHILDREN and worth <= node.worth[CHILDREN - 1]:
        return
    # Rows far down make no difference to what follows, and would fill the beam with twins.
    key = wide(s.rows_cleared) + c.seed * 4096
    seen_to = max(j.last, stack_top(j, s.rows) + PIECE_ROWS - 2) + 2
    for row in range(min(seen_to + 1, j.floor)):
        key = (key ^ key >> 23 ^ wide(s.rows[at(row)])) % (1 << 42) * 1_000_003 + 1
    worth += scramble(key ^ key >> 32) & (FRAME // 2 - 1)  # the seed breaks ties
    luck = (s.frame * 8 + s.piece) * 8 + s.next
    key = key % (1 << 45) << LUCK_BITS | luck % (1 << LUCK_BITS)
    slot = min(node.count, CHILDREN - 1)
    node.count = slot + 1
    while slot and node.worth[slot - 1] < worth:
        node.worth[slot], node.key[slot] = node.worth[slot - 1], node.key[slot - 1]
        node.choice[slot] = node.choice[slot - 1]
        slot -= 1
    node.worth[slot], node.key[slot], node.choice[slot] = worth, key, choice


@inner
def flip_piece(s: State, r: Rules, pose: int, x: int, top: int) -> int:
    """Add a piece to the board, or take it off again. Returns how many of its rows are full."""
    full = 0
    for line in range(PIECE_ROWS):
        bits = (r.masks[pose] >> line * ROW_BITS & ROW_MASK) << (x - r.min_x[pose])
        s.rows[at(top + line)] ^= bits
        full += wide(bits != 0 and s.rows[at(top + line)] == (1 << r.field_width) - 1)
    return full


@inner
def offer_placements(
    work: Records,
    work_words: Any,
    r: Rules,
    c: Course,
    judges: Records,
    lessons: Any,
    shapes: Shapes,
    h: Handling,
    log: Log,
    chart: Chart,
    spare: Move,
    no_move: Move,
    node: Node,
    worth: int,
    delay: int,
) -> None:
    """Offer each place where the piece that has just entered may rest."""
    s, trial = work[NOW], work[TRIAL]
    j = judges[c.judge[stage_of(s, c)]]
    board = rows_worth(j, s.rows, 0, wide(j.floor))
    deepest = max(j.last, stack_top(j, s.rows) + DEPTH) + DEPTH - j.visible
    spread, free = wide(1) << own_bit(s, shapes), free_spread(s, r, shapes, wide(s.y))
    for down in range(min(deepest - s.y + 1, ROWS - 1)):
        y = s.y + down
        spread = wander(r, spread, free, wide(h.row_frames))
        below = free_spread(s, r, shapes, y + 1)
        resting = spread & free & ~below
        for turn in range(TURNS):
            pose = at(s.piece * TURNS + turn)
            for _ in range(LANE):
                column = wide(LOWEST_BIT[resting >> turn * LANE & ((1 << LANE) - 1)])
                if column < 0:
                    break
                resting &= ~(shapes.alike[pose] << column)
                x, top = column - shapes.offset, y - r.min_y[pose]
                frames = wide(h.soonest[down, at((x - s.x + SIDEWAYS) % (2 * SIDEWAYS))])
                if frames >= NEVER:
                    continue
                spot, after, judge = down << 6 | (turn * LANE + column), s, j
                total = worth + board - rows_worth(j, s.rows, top, top + PIECE_ROWS)
                full = flip_piece(s, r, pose, x, top)
                if not full:
                    frames += c.entry_frames[at(max(min(y, ROWS - 1), 0))]
                    total += rows_worth(j, s.rows, top, top + PIECE_ROWS)
                elif full < j.fewest_rows:
                    total = WORST
                else:
                    # Only the engine knows what a clear does, and how long it takes.
                    copy_words(work_words, NOW, work_words, TRIAL)
                    flip_piece(trial, r, pose, x, top)
                    total = WORST
                    if steer(trial, r, shapes, h, chart, spot, spare):
                        frames = play(trial, r, c, log, spare, LAND, PATIENCE)
                        frames += play(trial, r, c, log, no_move, ENTER, PATIENCE)
                        after, judge = trial, judges[c.judge[stage_of(trial, c)]]
                        if arrived(trial, c):
                            total = WINNING - s.frame * FRAME
                        elif not trial.over:
                            total = worth + gain(c, s, trial)
                            total += rows_worth(judge, trial.rows, 0, wide(j.floor))
                if total > WORST:
                    total -= frames * FRAME
                    offer(node, c, judge, lessons, after, total, spot * DELAYS + delay)
                flip_piece(s, r, pose, x, top)
        spread, free = spread & below, below
        if not spread:
            break

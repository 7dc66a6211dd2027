"""One layer of the beam: one more piece for every node.

A piece is chosen as the one before it enters, so the delay that picks it comes two placements
before its own. A node therefore leaves its last delay open. It is a *base*, the game just before a
piece enters, and the move for that piece. Each of its children is a delay, and a place for the
piece which that delay deals. So the beam holds boards, and spends no room on pieces still to come.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.board import PIECE_ROWS, ROW_BITS, ROW_MASK
from tetrace.engine.chance import scramble
from tetrace.engine.common import PIECES, TURNS, Rules, State
from tetrace.engine.jit import at, entry, inner, wide
from tetrace.engine.ledger import Log
from tetrace.engine.loops import copy_words
from tetrace.engine.records import COUNT, LONG, Int, Ints, Records
from tetrace.engine.search.course import (
    ENTER,
    LAND,
    PATIENCE,
    Course,
    arrived,
    gain,
    handling_of,
    play,
    stage_of,
)
from tetrace.engine.search.handling import NEVER, ROWS, SIDEWAYS, Handling
from tetrace.engine.search.judging import (
    FRAME,
    Judge,
    correct,
    correction,
    picture,
    rows_worth,
    shape_cost,
)
from tetrace.engine.search.steering import (
    LANE,
    LOWEST_BIT,
    Move,
    Shapes,
    free_spread,
    own_bit,
    steer,
    wander,
)

DELAYS = 32
CHILDREN = 12  # the most that one node puts forward
WORST = -(1 << 60)
WINNING = 1 << 50
SCRATCH = 2  # states that a thread works on
_NOW, _TRIAL = range(SCRATCH)
DEPTH = 3  # rows that a piece may go below the window, or below the top of the stack
SPREAD = 25 * FRAME  # a child so much worse than the best of its node is dropped
MARGIN = 20 * FRAME  # the most that a correction is expected to add
DEATH = 25 * FRAME  # the correction for a board that has no children
CAUTION = 16  # a lesson moves a correction by this part of its error
FADE = 40  # and this part of a correction is lost from one piece to the one before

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
    judge: int  # of the board after the move; its picture; its worth without the correction
    cells: Annotated[int, COUNT]
    guessed: Annotated[int, COUNT]
    outlook: Annotated[int, COUNT]  # the children's worth all together, were no delay needed
    lateness: int  # the worth that the delay in hand costs
    count: int  # the children, best first:
    worth: Annotated[Ints, Int(-LONG, LONG, (CHILDREN,))]
    key: Annotated[Ints, Int(0, LONG, (CHILDREN,))]  # equal for children that are as good as one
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
    bar = node.outlook - node.lateness - SPREAD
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
    key = wide(s.rows_cleared) * 8 + s.piece + c.seed * 4096
    seen_to = max(j.last, stack_top(j, s.rows) + PIECE_ROWS - 2) + 2
    for row in range(min(seen_to + 1, j.floor)):
        key = (key ^ key >> 23 ^ wide(s.rows[at(row)])) % (1 << 42) * 1_000_003 + 1
    worth += scramble(key ^ key >> 32) & FRAME // 4 - 1  # the seed breaks ties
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
        bits = (r.masks[pose] >> line * ROW_BITS & ROW_MASK) << x - r.min_x[pose]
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
    no_move: Move,
    node: Node,
    worth: int,
    delay: int,
) -> None:
    """Offer each place where the piece that has just entered may rest."""
    s, trial = work[_NOW], work[_TRIAL]
    j = judges[c.judge[stage_of(s, c)]]
    board = rows_worth(j, s.rows, 0, wide(j.floor))
    deepest = max(j.last, stack_top(j, s.rows) + DEPTH) + DEPTH - j.visible
    spread, free = wide(1) << own_bit(s, shapes), free_spread(s, r, shapes, wide(s.y))
    for down in range(min(deepest - s.y + 1, ROWS - 1)):
        y = s.y + down
        spread = wander(spread, free, wide(h.row_frames))
        below = free_spread(s, r, shapes, y + 1)
        resting = spread & free & ~below
        for turn in range(TURNS):
            pose = at(s.piece * TURNS + turn)
            for _ in range(LANE):
                column = wide(LOWEST_BIT[resting >> turn * LANE & (1 << LANE) - 1])
                if column < 0:
                    break
                resting &= ~(shapes.alike[pose] << column)
                x, top = column - shapes.offset, y - r.min_y[pose]
                frames = wide(h.soonest[down, at((x - s.x + SIDEWAYS) % (2 * SIDEWAYS))])
                if frames >= NEVER:
                    continue
                after, judge = s, j
                total = worth + board - rows_worth(j, s.rows, top, top + PIECE_ROWS)
                full = flip_piece(s, r, pose, x, top)
                if not full:
                    frames += c.entry_frames[at(max(min(y, ROWS - 1), 0))]
                    total += rows_worth(j, s.rows, top, top + PIECE_ROWS)
                elif full < j.fewest_rows:
                    total = WORST
                else:
                    # Only the engine knows what a clear does: set the piece there, and watch.
                    copy_words(work_words, _NOW, work_words, _TRIAL)
                    flip_piece(trial, r, pose, x, top)
                    trial.turn, trial.x, trial.y = turn, x, y
                    play(trial, r, c, log, no_move, LAND, PATIENCE)
                    frames += play(trial, r, c, log, no_move, ENTER, PATIENCE)
                    trial.piece = s.piece
                    after, judge = trial, judges[c.judge[stage_of(trial, c)]]
                    total = worth + gain(c, s, trial) + rows_worth(judge, trial.rows, 0, j.floor)
                    if arrived(trial, c):
                        total = WINNING - s.frame * FRAME
                    elif trial.over:
                        total = WORST
                if total > WORST:
                    choice = (down << 6 | turn * LANE + column) * DELAYS + delay
                    offer(node, c, judge, lessons, after, total - frames * FRAME, choice)
                flip_piece(s, r, pose, x, top)
        spread, free = spread & below, below
        if not spread:
            break


@entry
def grow(
    bases: Records,
    base_words: Any,
    moves: Records,
    nodes: Records,
    old_bases: Records,
    old_words: Any,
    old_moves: Records,
    old_nodes: Records,
    work: Records,
    work_words: Any,
    charts: Records,
    logs: Records,
    rules: Records,
    courses: Records,
    delays: Records,
    shapes: Records,
    handlings: Records,
    judges: Records,
    lessons: Any,
    give_up: int,
) -> None:
    """Make nodes real, from their `parent`, `delay` and `spot`, and find their best children.

    A node is left without children if its move fails, or ends after frame `give_up`.
    """
    r, c, log, no_move, s = rules[0], courses[0], logs[0], delays[0], work[_NOW]
    for index in range(len(nodes)):
        node, move, base = nodes[index], moves[index], bases[index]
        parent = old_nodes[node.parent]
        node.count = node.finish = move.length = 0
        node.guessed = node.outlook = WORST

        # From the parent's base to this one, which is `lead` frames before the next piece enters.
        copy_words(old_words, node.parent, work_words, _NOW)
        play(s, r, c, log, delays[node.delay], ENTER, PATIENCE)
        if parent.spot >= 0:
            play(s, r, c, log, old_moves[node.parent], LAND, PATIENCE)
        copy_words(work_words, _NOW, base_words, index)
        idle = play(s, r, c, log, no_move, ENTER, PATIENCE) - c.lead
        play(base, r, c, log, no_move, ENTER, max(idle, 0))
        node.earned = parent.earned + gain(c, old_bases[node.parent], base)
        h = handlings[handling_of(s, c)]
        if node.spot >= 0 and not steer(s, r, shapes[0], h, charts[0], wide(node.spot), move):
            continue
        if s.frame + move.length >= give_up:
            continue

        prompt = 0
        dealt = 0  # a bit for each piece that a shorter delay has brought
        for delay in range(1 if base.active else c.delays):
            copy_words(base_words, index, work_words, _NOW)
            play(s, r, c, log, delays[delay], ENTER, PATIENCE)
            if dealt >> s.next & 1:
                continue
            dealt |= 1 << s.next
            if node.spot >= 0:
                play(s, r, c, log, move, LAND, PATIENCE)
                play(s, r, c, log, no_move, ENTER, PATIENCE)
            if arrived(s, c) and not s.ran_out:
                node.finish = s.frame
            if node.finish or s.over or s.ran_out or not s.active:
                break
            worth = node.earned + gain(c, base, s) - s.frame * FRAME
            if delay == 0:
                prompt = s.frame
                node.judge = c.judge[stage_of(s, c)]
                j = judges[node.judge]
                node.cells = picture(j, s.rows)
                node.guessed = worth + rows_worth(j, s.rows, 0, j.floor) - shape_cost(j, s.rows)
            node.lateness = (s.frame - prompt) * FRAME
            h = handlings[handling_of(s, c)]
            offer_placements(
                work,
                work_words,
                r,
                c,
                judges,
                lessons,
                shapes[0],
                h,
                log,
                no_move,
                node,
                worth,
                delay,
            )
            if dealt == (1 << len(PIECES)) - 1:
                break


@entry
def choose(bases: Records, nodes: Records, order: Any, keys: Any, chosen: Records) -> int:
    """Fill `chosen` with the best children, leaving out twins. Returns how many there are.

    `order` has node * CHILDREN + child, best first. `keys` is an empty hash table.
    """
    count = 0
    for child in order:
        node = nodes[child // CHILDREN]
        key = node.key[child % CHILDREN] | 1 << 62
        slot = key % len(keys)
        while keys[slot] and keys[slot] != key:
            slot = (slot + 1) % len(keys)
        if not keys[slot]:
            keys[slot] = key
            choice = node.choice[child % CHILDREN]
            chosen[count].parent = child // CHILDREN
            chosen[count].spot, chosen[count].delay = choice // DELAYS, choice % DELAYS
            count += 1
            if count == len(chosen):
                break
    return count


@entry
def learn(bases: Records, nodes: Records, judges: Records, lessons: Any, usual: int) -> None:
    """Correct each node's board towards the outlook from it, as against the `usual` change."""
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node.guessed > WORST:
            j = judges[node.judge]
            wanted = min(max(node.outlook - node.guessed - usual, -DEATH), DEATH)
            error = wanted - wanted // FADE - correction(j, lessons, node.cells)
            correct(j, lessons, node.cells, error // CAUTION)

"""One layer of the beam: one more piece for every node.

A piece is chosen as the one before it enters, so the delay that picks it comes two placements
before its own. A node therefore leaves its last delay open. It is a *base*, the game just before a
piece enters, and the move for that piece. Each of its children is a delay, and a place for the
piece which that delay deals. So the beam holds boards, and spends no room on pieces still to come.
"""

from typing import Annotated, Any, Protocol

from tetrace.engine.board import PIECE_ROWS, ROW_BITS, ROW_MASK
from tetrace.engine.chance import scramble
from tetrace.engine.common import PIECES, TURNS, Rules, State
from tetrace.engine.jit import at, entry, inner, outlined, wide
from tetrace.engine.ledger import Log
from tetrace.engine.loops import copy_words
from tetrace.engine.machine import advance
from tetrace.engine.records import COUNT, LONG, Int, Ints, Records
from tetrace.engine.search.handling import NEVER, ROWS, SIDEWAYS, Handling
from tetrace.engine.search.judging import FRAME, Judge, correct, correction, guess, picture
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

LEVELS = 256
DELAYS = 32
CHILDREN = 24  # the most that one node puts forward
PATIENCE = 4000  # frames to wait for a piece to land, or for the next to come
WORST = -(1 << 60)
WINNING = 1 << 50
SCRATCH = 4  # states that a thread works on
_NOW, _LANDED, _TRIAL, _ENTERED = range(SCRATCH)


class Course(Protocol):
    """The goal, and what is known of the game before the search begins."""

    score: Annotated[int, COUNT]  # the goal is met by this score, or by so many rows cleared
    rows_cleared: Annotated[int, COUNT]
    first_locks: int  # the piece in play at the start handles as it is found: handling 0
    handling: Annotated[Ints, Int(shape=(LEVELS,))]  # which, by level
    point_worth: Annotated[Ints, Int(0, LONG, (LEVELS,))]  # in parts of 1 / 65536
    row_worth: int
    entry_frames: Annotated[Ints, Int(shape=(ROWS,))]  # after a piece rests, by its y
    delays: int  # the first is no delay
    lead: int
    seed: int
    children: int
    below: int
    piece_key: int
    margin: int
    depth: int


class Node(Protocol):
    """A node but for its base and its move, which have arrays of their own."""

    parent: int
    delay: int  # the parent's
    spot: int  # as `steer` takes it; -1 for a start, which has no move
    locks: int  # once the move is made
    idle: int  # frames from the end of the parent's move to the base
    earned: Annotated[int, COUNT]  # the worth of the progress made up to the base
    cells: Annotated[int, COUNT]  # the picture after the move, and the worth without correction
    guessed: Annotated[int, COUNT]
    finish: Annotated[int, COUNT]  # 0, or frames played when the move meets the goal
    count: int  # the children, best first:
    worth: Annotated[Ints, Int(-LONG, LONG, (CHILDREN,))]
    key: Annotated[Ints, Int(0, LONG, (CHILDREN,))]  # equal for children that are as good as one
    choice: Annotated[Ints, Int(shape=(CHILDREN,))]  # spot * DELAYS + delay


@inner
def arrived(s: State, c: Course) -> bool:
    """Whether the goal is met."""
    return s.score >= c.score or s.rows_cleared >= c.rows_cleared


@inner
def drop_keys(r: Rules, frames: int) -> int:
    """The buttons for a piece that is still in play so many frames after its move has ended."""
    if r.hard_button:
        return wide(r.hard_button) if frames & 1 else 0
    return wide(r.soft_button) if frames % 64 != 63 else 0  # some games want a fresh press


LAND, ENTER, WAIT = range(3)


@outlined
def play(s: State, r: Rules, c: Course, log: Log, move: Move, until: int, frames: int) -> int:
    """Play `move`, and on until a piece LANDs or ENTERs; or just WAIT. Returns the frames played.

    It ends early at the goal or the end of the game.
    """
    locks = s.locks
    for frame in range(frames):
        if s.over or arrived(s, c) or (s.locks != locks if until == LAND else s.active):
            return frame
        keys = 0
        if frame < move.length:
            keys = wide(move.keys[frame])
        elif until == LAND:
            keys = drop_keys(r, frame - move.length)
        advance(s, r, keys, log)
    return frames


@inner
def progress(c: Course, s: State, score: int, rows_cleared: int) -> int:
    """The worth of what the game has gained since it had these."""
    points = (s.score + s.banked - score) * c.point_worth[at(min(s.level, LEVELS - 1))] >> 16
    return points + (wide(s.rows_cleared) - rows_cleared) * c.row_worth


@inner
def handling_of(s: State, c: Course) -> int:
    return 0 if s.locks == c.first_locks else wide(c.handling[at(min(s.level, LEVELS - 1))])


@inner
def stack_top(j: Judge, rows: Any, top: int) -> int:
    """The first row from `top` on that is not empty."""
    while top < j.floor and not rows[at(top)]:
        top += 1
    return top


@inner
def offer(node: Node, c: Course, j: Judge, s: State, top: int, worth: int, choice: int) -> None:
    """Put the board of `s` among the node's children, if it is good enough. `worth` lacks it."""
    worth += guess(j, s.rows, top)
    bar = node.worth[at(c.children - 1)] if node.count == c.children else WORST
    if worth + c.margin <= bar:
        return
    worth += correction(j, picture(j, s.rows))
    if worth <= bar:
        return
    # Rows far down make no difference to what follows, and would fill the beam with twins.
    key = wide(s.rows_cleared) * 8 + s.piece * c.piece_key + c.seed
    seen_to = max(j.last, stack_top(j, s.rows, j.visible) + PIECE_ROWS) + c.below
    for row in range(top, min(seen_to + 1, j.floor)):
        key = (key ^ key >> 23 ^ row << 16 ^ s.rows[at(row)]) % (1 << 42) * 1_000_003
    worth += scramble(key ^ key >> 32) & FRAME // 4 - 1  # the seed breaks ties
    slot = min(node.count, c.children - 1)
    node.count = slot + 1
    while slot and node.worth[slot - 1] < worth:
        node.worth[slot], node.key[slot] = node.worth[slot - 1], node.key[slot - 1]
        node.choice[slot] = node.choice[slot - 1]
        slot -= 1
    node.worth[slot], node.key[slot], node.choice[slot] = worth, key, choice


@inner
def flip_piece(s: State, r: Rules, pose: int, x: int, top: int) -> bool:
    """Add a piece to the board, or take it off again. Returns whether one of its rows is full."""
    full = False
    for line in range(PIECE_ROWS):
        bits = (r.masks[pose] >> line * ROW_BITS & ROW_MASK) << x - r.min_x[pose]
        s.rows[at(top + line)] ^= bits
        full |= bits != 0 and s.rows[at(top + line)] == (1 << r.field_width) - 1
    return full


@inner
def offer_placements(
    work: Records,
    work_words: Any,
    r: Rules,
    c: Course,
    j: Judge,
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
    highest = stack_top(j, s.rows, 0)
    deepest = max(j.last, stack_top(j, s.rows, j.visible) + c.depth) + c.depth - j.visible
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
                after, gain = s, 0
                if flip_piece(s, r, pose, x, top):
                    # Only the engine knows what a clear does: set the piece there, and watch.
                    copy_words(work_words, _NOW, work_words, _TRIAL)
                    flip_piece(trial, r, pose, x, top)
                    trial.turn, trial.x, trial.y = turn, x, y
                    play(trial, r, c, log, no_move, LAND, PATIENCE)
                    frames += play(trial, r, c, log, no_move, ENTER, PATIENCE)
                    gain = progress(c, trial, s.score + s.banked, wide(s.rows_cleared))
                    gain = WINNING if arrived(trial, c) else WORST if trial.over else gain
                    trial.piece = s.piece
                    after, first = trial, stack_top(j, trial.rows, 0)
                else:
                    frames += c.entry_frames[at(max(min(y, ROWS - 1), 0))]
                    first = min(highest, top)
                if gain > WORST:
                    choice = (down << 6 | turn * LANE + column) * DELAYS + delay
                    offer(node, c, j, after, first, worth + gain - frames * FRAME, choice)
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
    give_up: int,
) -> None:
    """Make nodes real, from their `parent`, `delay` and `spot`, and find their best children.

    A node is left without children if its move fails, or ends after frame `give_up`.
    """
    r, c, j, log, no_move = rules[0], courses[0], judges[0], logs[0], delays[0]
    s = work[_NOW]
    for index in range(len(nodes)):
        node, move, base = nodes[index], moves[index], bases[index]
        parent = old_nodes[node.parent]
        node.count = node.finish = node.idle = move.length = 0
        node.guessed = WORST

        # From the parent's base to this one, which is `lead` frames before the next piece enters.
        copy_words(old_words, node.parent, work_words, _NOW)
        score, rows_cleared = s.score + s.banked, wide(s.rows_cleared)
        play(s, r, c, log, delays[node.delay], ENTER, PATIENCE)
        if parent.spot >= 0:
            play(s, r, c, log, old_moves[node.parent], LAND, PATIENCE)
        copy_words(work_words, _NOW, base_words, index)
        node.idle = max(play(s, r, c, log, no_move, ENTER, PATIENCE) - c.lead, 0)
        play(base, r, c, log, no_move, WAIT, wide(node.idle))
        node.earned = parent.earned + progress(c, base, score, rows_cleared)
        h = handlings[handling_of(s, c)]
        if node.spot >= 0 and not steer(s, r, shapes[0], h, charts[0], wide(node.spot), move):
            continue
        if s.frame + move.length >= give_up:
            continue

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
            if arrived(s, c):
                node.finish = s.frame
            if node.finish or s.over or not s.active:
                break
            worth = node.earned + progress(c, s, base.score + base.banked, wide(base.rows_cleared))
            worth -= s.frame * FRAME
            if delay == 0:
                node.cells = picture(j, s.rows)
                node.guessed = worth + guess(j, s.rows, stack_top(j, s.rows, 0))
            h = handlings[handling_of(s, c)]
            offer_placements(
                work, work_words, r, c, j, shapes[0], h, log, no_move, node, worth, delay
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
        key = node.key[child % CHILDREN] | 1
        slot = (key >> 16) % len(keys)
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
def learn(
    bases: Records, nodes: Records, judges: Records, drift: int, rate: int, keep: int, death: int
) -> int:
    """Correct each node's board towards its best child. Returns the best node's gain."""
    j = judges[0]
    total = count = 0
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node.guessed == WORST or (node.count and node.worth[0] > WINNING // 2):
            continue
        own = correction(j, node.cells)
        wanted = own - death
        if node.count:
            wanted = max(node.worth[0] - node.guessed - drift, wanted)
            total += wanted - own
            count += 1
        correct(j, node.cells, wanted * keep >> 8, rate)
    return total // max(count, 1)

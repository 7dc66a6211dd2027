"""The exact search, frame by frame, for chosen landings of a piece whose `Motion` is known.

A node is one state of the timers and the hands, with the spread of positions that the piece can
have in it. Only positions that can still lead to a wanted landing are kept. Nodes are taken row by
row, and on a row by the frames left there, so each has all its positions before its turn comes.
"""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import LONG, Int, Ints
from tetrace.engine.contract.common import Rules
from tetrace.engine.contract.motion import Motion
from tetrace.engine.finder.bounds import SPREADS, Chart
from tetrace.engine.finder.limits import BEAT, SHIFTS, Limits, waited
from tetrace.engine.finder.routes import Route, change_keys
from tetrace.engine.finder.spreads import flood_row, turned_by
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, A, B

MAX_NODES = 1 << 21  # memory is touched only as far as it is used
MAX_LINKS = 1 << 22
MAX_STARTS = 256
SLOT_BITS = 13
MOST_LEFT = 512  # frames on one row
MOST_FRAMES = 64 * MOST_LEFT

# A thumb is one number: the buttons that it holds, its wait, the frames until a held direction
# repeats (0 if it must be let go; 1 for a Down that may be kept), and the directions used up.
KEYS_MASK, WAIT_SHIFT, WAIT_MASK, CHARGE_SHIFT, CHARGE_MASK, SPENT_SHIFT = 255, 8, 1023, 18, 511, 21
FREE = BEAT << WAIT_SHIFT  # a wait can be a little below 0
PAD_BITS = 29
# What the pad's thumb does on a frame. Each shift has two outcomes, as it moves or is blocked.
LET_GO, KEEP, KEEP_BLOCKED, TAP_LEFT, LEFT_BLOCKED, TAP_RIGHT, RIGHT_BLOCKED, TAP_DOWN = range(8)
NOT_ALLOWED = -1

# A search's effort. The ordinary ways are taps and, under `das`, a direction held from the start.
# Every way includes DAS and wall charge at any time, and soft drops that gain time. Where the wait
# between taps is not a whole number of frames, even a press that moves nothing can help, as it
# carries part of a frame over to the next.
ORDINARY, EVERY_WAY, IDLE_PRESSES = range(3)

_WORDS = Int(0, LONG, (MAX_NODES,))


class Paths(Protocol):
    """The search's working memory."""

    # The ways to have the pad's thumb at first, each with any earlier press: frame * 256 + key.
    starts: int
    start_pad: Annotated[Ints, Int(shape=(MAX_STARTS,))]
    start_press: Annotated[Ints, Int(shape=(MAX_STARTS,))]

    last_row: int  # with a wanted landing; -1 once there is none
    stale: int  # whether some have been found since `useful` was worked out
    useful: Annotated[Ints, SPREADS]  # positions that may lead to one
    above: Annotated[Ints, SPREADS]  # those from which the piece falls straight to one

    nodes: int
    full: int  # whether a node or a link had no room
    hands: Annotated[Ints, _WORDS]  # the pad's thumb, and the other above it
    clock: Annotated[Ints, Int(shape=(MAX_NODES,))]  # see `clock_of`
    spread: Annotated[Ints, _WORDS]
    following: Annotated[
        Ints, Int(shape=(MAX_NODES,))
    ]  # 1 + the next node with as many frames left
    first: Annotated[Ints, Int(shape=(2, MOST_LEFT))]  # the same, by row % 2 and frames left
    most_left: Annotated[Ints, Int(shape=(2,))]
    # The latest node for each hash. One that is pushed out is only made again: that is harmless.
    slots: Annotated[Ints, Int(shape=(1 << SLOT_BITS,))]

    # For a route: each time that a node gained positions, and by which move from which node.
    links: int
    link_to: Annotated[Ints, Int(shape=(MAX_LINKS,))]
    link_from: Annotated[Ints, Int(shape=(MAX_LINKS,))]  # -1 for a start
    link_move: Annotated[Ints, Int(shape=(MAX_LINKS,), bits=16)]  # or the number of the start
    link_gain: Annotated[Ints, Int(0, LONG, (MAX_LINKS,))]
    last_pad: int  # once the piece is above its landing
    keys: Annotated[Ints, Int(shape=(MOST_FRAMES,), bits=16)]  # the route's, from its end


@inner
def thumb(keys: int, wait: int, charge: int, spent: int) -> int:
    """Buttons that must come up before the thumb is free anyway are left out."""
    held = keys if charge or wait <= 0 else 0
    return held | ((wait + BEAT) << WAIT_SHIFT) | (charge << CHARGE_SHIFT) | (spent << SPENT_SHIFT)


@inner
def wait_of(hand: int) -> int:
    return ((hand >> WAIT_SHIFT) & WAIT_MASK) - BEAT


@inner
def charge_of(pad: int) -> int:
    return (pad >> CHARGE_SHIFT) & CHARGE_MASK


@inner
def clock_of(row: int, fall_wait: int, soft_wait: int) -> int:
    return (row << 20) | (fall_wait << 10) | soft_wait


@inner
def aim(chart: Chart, paths: Paths, m: Motion) -> None:
    """Work back from the wanted landings to the positions that are of use."""
    row = wide(chart.rows) - 1
    while row >= 0 and not chart.wanted[at(row)]:
        row -= 1
    paths.last_row, paths.stale = row, 0
    useful = above = paths.useful[at(row + 1)] = paths.above[at(row + 1)] = 0
    while row >= 0:
        free, possible, wanted = chart.free[at(row)], chart.possible[at(row)], chart.wanted[at(row)]
        frames = (m.row_frames if row else m.fall_wait) + max(m.soft_frames - 1, 0)
        useful = (useful & possible) | wanted
        useful = flood_row(useful, free | possible, wide(chart.lanes), frames, 1 - m.turns_first)
        useful &= possible
        above = (above & possible) | wanted
        paths.useful[at(row)], paths.above[at(row)] = useful, above
        row -= 1


@inner
def settle(chart: Chart, paths: Paths, row: int, spread: int) -> None:
    """Let these positions fall to their wanted landings, which are then found."""
    while spread:
        landed = spread & chart.wanted[at(row)]
        chart.found[at(row)] |= landed
        chart.wanted[at(row)] &= ~landed
        paths.above[at(row)] &= ~spread
        spread, row = spread & ~landed, row + 1
    while paths.last_row >= 0 and not chart.wanted[at(paths.last_row)]:
        paths.last_row -= 1
    paths.stale = 1


@inner
def slot_of(hands: int, clock: int) -> int:
    mixed = ((hands ^ (hands >> 23)) & 0x7FFFFFFF) * 0x2C1B3C6D + clock * 0x297A2D39
    return at((mixed >> 20) & ((1 << SLOT_BITS) - 1))


@inner
def look_up(paths: Paths, hands: int, clock: int) -> int:
    """The node with these hands and timers, or -1."""
    node = wide(paths.slots[slot_of(hands, clock)])
    same = node < paths.nodes and paths.hands[at(node)] == hands and paths.clock[at(node)] == clock
    return node if same else -1


@inner
def link(paths: Paths, node: int, origin: int, move: int, gain: int) -> None:
    if paths.links == MAX_LINKS:
        paths.full = 1
        return
    index = at(paths.links)
    paths.link_to[index], paths.link_from[index] = node, origin
    paths.link_move[index], paths.link_gain[index] = move, gain
    paths.links += 1


@inner
def add(paths: Paths, hands: int, clock: int, spread: int) -> tuple[int, int]:
    """Put positions into a node. Returns the node, and those that are new to it."""
    node = look_up(paths, hands, clock)
    if node >= 0:
        gain = spread & ~paths.spread[at(node)]
        paths.spread[at(node)] |= spread
        return node, gain
    node = wide(paths.nodes)
    if node == MAX_NODES:
        paths.full = 1
        return node, 0
    side, left = at((clock >> 20) & 1), ((clock >> 10) & 1023) + (clock & 1023)
    paths.hands[at(node)], paths.clock[at(node)], paths.spread[at(node)] = hands, clock, spread
    paths.following[at(node)], paths.first[side, at(left)] = paths.first[side, at(left)], node + 1
    paths.most_left[side] = max(paths.most_left[side], left)
    paths.slots[slot_of(hands, clock)], paths.nodes = node, node + 1
    return node, spread


@inner
def not_outdone(paths: Paths, hands: int, clock: int, spread: int) -> int:
    """The positions that the piece does not also have, at the same time, with a thumb more free."""
    pad, face = hands & ((1 << PAD_BITS) - 1), hands >> PAD_BITS
    kept = ~(WAIT_MASK << WAIT_SHIFT) if charge_of(pad) else SHIFTS << SPENT_SHIFT
    free_pad = (pad & kept) | FREE if wait_of(pad) >= 0 else pad
    free_face = (FREE if wait_of(face) >= 0 else face) << PAD_BITS
    for freer in (free_pad | free_face, pad | free_face, free_pad | (face << PAD_BITS)):
        if freer != hands and spread:
            other = look_up(paths, freer, clock)
            spread &= ~paths.spread[at(other)] if other >= 0 else -1
    return spread


@inner
def pad_move(pad: int, move: int, m: Motion, limits: Limits, repeats: bool) -> tuple[int, int, int]:
    """One frame of the pad's thumb. Gives its buttons, the direction that tries to shift, and the
    thumb afterwards, which is NOT_ALLOWED if it cannot make this move."""
    held, wait, charge = pad & KEYS_MASK, wait_of(pad), charge_of(pad)
    spent, beats = (pad >> SPENT_SHIFT) & SHIFTS, wide(limits.tap_beats)
    if move == LET_GO:
        return 0, 0, thumb(0, waited(wait, 0, beats), 0, spent)
    if move <= KEEP_BLOCKED:
        due = held & SHIFTS if charge == 1 else 0
        if not charge or (move == KEEP_BLOCKED and not due):
            return 0, 0, NOT_ALLOWED
        charge = m.das_repeat if due and move == KEEP else max(charge - 1, 1)
        return held, due, thumb(held, waited(wait, 0, beats), charge, spent)
    keys = LEFT if move <= LEFT_BLOCKED else RIGHT if move <= RIGHT_BLOCKED else DOWN
    blocked = move in (LEFT_BLOCKED, RIGHT_BLOCKED)
    if wait > 0 or keys & (held | spent) or (blocked and not repeats):
        return 0, 0, NOT_ALLOWED
    if keys == DOWN:
        charge = min(m.soft_frames, 1)
    else:
        charge = 1 if blocked else m.das_delay if repeats else 0
    spent |= keys & SHIFTS if limits.das else 0
    return keys, keys & SHIFTS, thumb(keys, waited(wait, 1, beats), charge, spent)


@inner
def turn_in_row(spread: int, free: int, lanes: int, way: int, idly: bool) -> int:
    """The positions after a turn. Those at which it is blocked stay if `idly`, or else drop out."""
    stuck = spread & ~turned_by(free, lanes, -way) if idly else 0
    return (turned_by(spread, lanes, way) & free) | stuck


@inner
def moved(
    spread: int, free: int, lanes: int, m: Motion, move: int, shift: int, way: int, idly: bool
) -> int:
    """The positions after one frame's shift and turn, of those for which the shift goes so."""
    if way and m.turns_first:
        spread = turn_in_row(spread, free, lanes, way, idly)
    if shift and move in (KEEP_BLOCKED, LEFT_BLOCKED, RIGHT_BLOCKED):
        spread &= ~(free << 1 if shift == LEFT else free >> 1)
    elif shift:
        spread = (spread >> 1 if shift == LEFT else spread << 1) & free
    return turn_in_row(spread, free, lanes, way, idly) if way and not m.turns_first else spread


@inner
def tick(clock: int, m: Motion, soft: bool) -> int:
    """The clock after one frame of gravity, or of a soft drop that stops gravity's count."""
    row, fall_wait, soft_wait = clock >> 20, (clock >> 10) & 1023, clock & 1023
    if soft and not soft_wait:
        return clock_of(row + 1, fall_wait, m.soft_frames - 1)
    soft_wait = max(soft_wait - 1, 0)
    if soft or fall_wait > 1:
        return clock_of(row, fall_wait if soft else fall_wait - 1, soft_wait)
    return clock_of(row + 1, m.row_frames, soft_wait)


@inner
def turn_key(r: Rules, way: int) -> int:
    return wide(r.turn_up if way > 0 else r.turn_down if way else 0)


@inner
def expand(
    r: Rules,
    chart: Chart,
    paths: Paths,
    m: Motion,
    limits: Limits,
    node: int,
    effort: int,
    routing: bool,
) -> None:
    """Try each move of the two thumbs from one node."""
    hands, clock, lanes = paths.hands[at(node)], wide(paths.clock[at(node)]), wide(chart.lanes)
    row, idly, beats = clock >> 20, effort == IDLE_PRESSES, wide(limits.tap_beats)
    spread = paths.spread[at(node)] & paths.useful[at(row)]
    if not idly:
        spread = not_outdone(paths, hands, clock, spread)
    if not spread:
        return
    pad, face, free = hands & ((1 << PAD_BITS) - 1), hands >> PAD_BITS, chart.free[at(row)]
    if effort > ORDINARY:
        repeats = limits.das != 0 or beats != 0 or min(m.das_repeat, m.das_delay) < 2
    else:
        repeats = limits.das != 0 and (clock >> 10) >= m.fall_wait - 1 and not row
    # On the first row, Down might end the long wait that a game's first piece is given.
    downs = effort > ORDINARY and (
        m.soft_frames != 0 or (idly and (row > 0 or m.fall_wait <= m.row_frames))
    )
    ways = 3 if wait_of(face) <= 0 and (lanes > 1 or idly) else 1
    frames_left = (paths.last_row - row) * (m.row_frames + m.soft_frames) + m.soft_frames
    frames_left += (clock >> 10) & 1023
    moves = KEEP_BLOCKED + 1 if wait_of(pad) > 0 else TAP_DOWN + 1 if downs else TAP_DOWN
    for move in range(moves):
        keys, shift, pad_after = pad_move(pad, move, m, limits, repeats)
        if pad_after == NOT_ALLOWED:
            continue
        if charge_of(pad_after) >= frames_left:  # the repeat would come too late
            pad_after = thumb(keys, wait_of(pad_after), 0, (pad_after >> SPENT_SHIFT) & SHIFTS)
        # A position is not worth a press if the piece has it without one.
        known = spread if shift and not idly and not charge_of(pad_after) else 0
        for choice in range(ways):
            way = choice if choice < 2 else -1
            key = turn_key(r, way)
            if way and (not key or key & face):
                continue
            after = moved(spread, free, lanes, m, move, shift, way, idly)
            after, known = after & ~known, known | (0 if way or idly else after)
            after &= paths.useful[at(row)]
            if not after:
                continue
            if after & paths.above[at(row)]:
                arrived = after & paths.above[at(row)]
                settle(chart, paths, row, arrived)
                if routing:
                    paths.last_pad = pad_after | keys
                    link(paths, -1, node, move * 3 + choice, arrived)
                if paths.last_row < row:
                    return
            then = tick(clock, m, keys == DOWN and m.soft_frames != 0)
            after &= paths.useful[at(then >> 20)]
            if after:
                face_after = thumb(key, waited(wait_of(face), key, beats), 0, 0)
                target, gain = add(paths, pad_after | (face_after << PAD_BITS), then, after)
                if routing and gain:
                    link(paths, target, node, move * 3 + choice, gain)


@inner
def search(
    r: Rules,
    chart: Chart,
    paths: Paths,
    m: Motion,
    limits: Limits,
    held: int,
    effort: int,
    routing: bool,
) -> None:
    """Move the landings that can be reached from `wanted` to `found`.

    With `routing` it keeps what `retrace` needs.
    """
    paths.nodes = paths.links = paths.full = 0
    aim(chart, paths, m)
    if paths.last_row < 0:
        return
    if chart.own & paths.above[0]:
        settle(chart, paths, 0, wide(chart.own))
        paths.last_pad = paths.start_pad[0] | (held & DOWN)
        link(paths, -1, -1, 0, wide(chart.own))
    face = thumb(held & (A | B), 0, 0, 0)
    clock = clock_of(0, m.fall_wait, m.soft_wait if effort > ORDINARY else 0)
    for start in range(paths.starts if paths.last_row >= 0 else 0):
        hands = wide(paths.start_pad[at(start)]) | (face << PAD_BITS)
        node, gain = add(paths, hands, clock, wide(chart.own))
        link(paths, node, -1, start, gain)
    row = 0
    while paths.most_left[0] | paths.most_left[1]:
        side = at(row & 1)
        for left in range(paths.most_left[side], 0, -1):
            node, paths.first[side, at(left)] = wide(paths.first[side, at(left)]) - 1, 0
            while node >= 0 and row <= paths.last_row:
                expand(r, chart, paths, m, limits, node, effort, routing)
                node = wide(paths.following[at(node)]) - 1
        paths.most_left[side], row = 0, row + 1
        if paths.stale:
            aim(chart, paths, m)


@inner
def retrace(
    r: Rules, chart: Chart, paths: Paths, m: Motion, limits: Limits, effort: int
) -> tuple[int, int]:
    """After a search for one landing, fill `keys`. Returns the frames, and the start."""
    index, frames, idly = wide(paths.links) - 1, 0, effort == IDLE_PRESSES
    position = paths.link_gain[at(index)]
    while paths.link_from[at(index)] >= 0:
        node = wide(paths.link_from[at(index)])
        move, choice = divmod(wide(paths.link_move[at(index)]), 3)
        way, free = choice if choice < 2 else -1, chart.free[at(paths.clock[at(node)] >> 20)]
        keys, shift, _ = pad_move(
            paths.hands[at(node)] & ((1 << PAD_BITS) - 1), move, m, limits, True
        )
        paths.keys[at(frames)], frames = keys | turn_key(r, way), frames + 1
        rest = paths.spread[at(node)]
        while (
            not moved(rest & -rest, free, wide(chart.lanes), m, move, shift, way, idly) & position
        ):
            rest &= rest - 1
        position = rest & -rest
        while paths.link_to[at(index)] != node or not paths.link_gain[at(index)] & position:
            index -= 1
    return frames, wide(paths.link_move[at(index)])


@inner
def write_route(
    r: Rules, paths: Paths, limits: Limits, route: Route, first: int, frames: int
) -> None:
    """Add the retraced buttons to a route, from its frame `first`, and then the drop."""
    for frame in range(frames):
        change_keys(route, first + frame, wide(paths.keys[at(frames - 1 - frame)]))
    change_keys(route, first + frames, 0)
    if limits.drop:
        wait = max((wait_of(wide(paths.last_pad)) + BEAT - 1) // BEAT, 0)
        if paths.last_pad & DOWN:
            wait = max(wait, 1)
        change_keys(route, first + frames + wait, wide(r.soft_button))

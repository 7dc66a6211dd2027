"""Two quick floods down the field: one finds too few placements, and the other too many.

For most positions they agree. Rows count down from the piece's own, and frames from 1.
"""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import LONG, Int, Ints
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.contract.motion import Motion
from tetrace.engine.finder.limits import BEAT, SHIFTS, Limits
from tetrace.engine.finder.spots import MAX_ROWS
from tetrace.engine.finder.spreads import (
    EACH_LANE,
    LANE,
    LANE_MASK,
    SPAN,
    Shapes,
    blocked_by,
    open_spread,
    own_bit,
    shifted,
    turned,
)
from tetrace.engine.parts.buttons import A, B

QUEUE = 256  # more than the frames between two taps
NEVER = 1 << 30

SPREADS = Int(0, LONG, (MAX_ROWS + 1,))


class Chart(Protocol):
    """What is known of one piece, as a spread for each row."""

    lanes: int
    own: Annotated[int, Int(0, LONG)]  # its position now, which may overlap the stack
    rows: int  # that it may get to
    clear_rows: int  # on which only the walls are in its way

    free: Annotated[Ints, SPREADS]  # where it fits
    found: Annotated[Ints, SPREADS]  # where it is known to be able to land
    possible: Annotated[Ints, SPREADS]  # it can be nowhere else
    wanted: Annotated[Ints, SPREADS]  # landings that are still to be searched for

    # Positions that were reached by a tap, by the frame on which the thumbs can press again.
    due_frame: Annotated[Ints, Int(shape=(QUEUE,))]
    due_pad: Annotated[Ints, Int(0, LONG, (QUEUE,))]
    due_face: Annotated[Ints, Int(0, LONG, (QUEUE,))]


@inner
def begin_chart(s: State, r: Rules, shapes: Shapes, chart: Chart) -> None:
    """Work out where the piece fits, down to the first row on which it fits nowhere."""
    piece, y, floor = wide(s.piece), wide(s.y), wide(r.hidden_rows + r.field_height)
    chart.lanes, chart.own = shapes.lanes[at(piece)], wide(1) << own_bit(s, shapes)
    first = y + shapes.reach[at(piece)]
    top = max(first, 0)
    while top < floor and not s.rows[at(top)]:
        top += 1
    row = 0
    while row < top - first - (SPAN - 1):
        chart.free[at(row)] = open_spread(s, shapes, y + row)
        row += 1
    clear_rows = row
    # Each row of the board blocks the piece at SPAN heights; these are the sums so far.
    a = b = c = d = 0
    for index in range(top, floor + SPAN):
        cells = wide(s.rows[at(index)]) if index < floor else 0
        blocked = a | blocked_by(shapes, piece, cells, 4)
        a = b | blocked_by(shapes, piece, cells, 3)
        b = c | blocked_by(shapes, piece, cells, 2)
        c = d | blocked_by(shapes, piece, cells, 1)
        d = blocked_by(shapes, piece, cells, 0)
        row = index - first - (SPAN - 1)
        if row >= 0:
            free = chart.free[at(row)] = open_spread(s, shapes, y + row) & ~blocked
            clear_rows += clear_rows == row and not blocked
            if row and not free:
                break
    chart.rows, chart.clear_rows = row, clear_rows


@inner
def flood_surely(chart: Chart, m: Motion, limits: Limits, held: int) -> bool:
    """Fill `found` with where plain taps take the piece. Returns whether it could rest elsewhere.

    Each position keeps only the first way that reached it. `pad` and `face` are the positions at
    which that way leaves the thumb free.
    """
    lanes, reached = wide(chart.lanes), wide(chart.own)
    interval = max((limits.tap_beats + BEAT - 1) // BEAT, 2)  # a button must come up in between
    may_shift = 0 if limits.das else -1
    pad, face, head, tail, due = reached & may_shift, reached, 0, 0, NEVER
    if held & (SHIFTS | A | B):
        chart.due_pad[0], chart.due_face[0], pad, face, tail, due = pad, face, 0, 0, 1, 2
    frame, last, missed = 1, m.fall_wait, 0
    for row in range(chart.rows):
        free, below = chart.free[at(row)], chart.free[at(row + 1)]
        while frame <= last:
            if frame == due:
                pad |= chart.due_pad[at(head % QUEUE)]
                face |= chart.due_face[at(head % QUEUE)]
                head += 1
                due = wide(chart.due_frame[at(head % QUEUE)]) if head < tail else NEVER
            unreached = free & ~reached
            new = (shifted(pad) | turned(face, lanes)) & unreached
            by_shift, by_turn = shifted(pad & face) & free, turned(pad & face, lanes) & free
            new |= (shifted(by_turn) if m.turns_first else turned(by_shift, lanes)) & unreached
            if not new:
                frame = min(due, last + 1)
                continue
            by_shift &= new
            by_turn &= new & ~by_shift
            reached, pad, face = reached | new, pad | by_turn, face | by_shift
            slot = at(tail % QUEUE)
            chart.due_frame[slot], chart.due_face[slot] = frame + interval, new & ~by_shift
            chart.due_pad[slot] = new & ~by_turn & may_shift
            tail, due, frame = tail + 1, min(due, frame + interval), frame + 1
        chart.found[at(row)] = reached & ~below
        missed |= free & ~below & ~reached
        if reached & ~below:
            reached, pad, face = reached & below, pad & below, face & below
            for waiting in range(head, tail):
                chart.due_pad[at(waiting % QUEUE)] &= below
                chart.due_face[at(waiting % QUEUE)] &= below
        last += m.row_frames
    return missed != 0


@inner
def flood_generously(chart: Chart, m: Motion, limits: Limits, charged: bool) -> None:
    """Fill `possible`. `charged` says that a direction may be held already.

    The piece may turn on every frame and shift on every second one, but it can be no farther from
    where it began than the quickest hands could take it by the end of each row.
    """
    lanes, reached = wide(chart.lanes), wide(chart.own)
    taps = max(wide(limits.tap_beats), 2 * BEAT)
    repeats = min(m.das_repeat, m.das_delay) * BEAT
    # With something to charge DAS against, repeats and taps can be mixed: a tap that is blocked,
    # two repeats, and the next tap two frames after them.
    mixed = min(taps, repeats, (min(repeats + 3 * BEAT, (m.das_delay + 2) * BEAT)) // 2)
    mixed_from = m.fall_wait + (chart.clear_rows - 1) * m.row_frames + 1 if chart.clear_rows else 0
    if limits.das:
        taps, mixed = NEVER, repeats
    if taps > repeats or 2 * taps > (m.das_delay + 2) * BEAT:
        mixed_from = min(mixed_from, m.das_delay - m.das_repeat + limits.das)
    spare = max(m.soft_frames - 1, 0)  # frames that a soft drop can add to a row
    if charged or spare:
        mixed_from = 0

    lane = 0
    while not (reached >> lane) & LANE_MASK:
        lane += LANE
    near, next_shift = reached >> lane, BEAT
    if charged:
        near |= shifted(near)
    half_turn = LANE_MASK << (lane ^ (2 * LANE)) if lanes > 2 and limits.tap_beats else 0
    frames, last = m.fall_wait + spare, m.fall_wait + m.soft_wait
    just_left = just_right = 0  # reached only by a shift on the frame before
    for row in range(chart.rows):
        if last >= mixed_from:
            next_shift = min(next_shift, max(mixed_from, 1) * BEAT + mixed)
            taps = mixed
        while next_shift <= last * BEAT and near != LANE_MASK >> 1:
            near = (near | shifted(near)) & (LANE_MASK >> 1)
            next_shift += taps
        if last * BEAT >= BEAT + limits.tap_beats:
            half_turn = 0
        free = chart.free[at(row)] & (near * EACH_LANE) & ~half_turn
        for _ in range(frames):
            if not free & ~reached:
                just_left = just_right = 0
                break
            may_left, may_right = reached & ~just_left, reached & ~just_right
            if m.turns_first:
                may_left |= turned(may_left, lanes) & free
                may_right |= turned(may_right, lanes) & free
            left, right = (may_left >> 1) & free, (may_right << 1) & free
            if not m.turns_first:
                left |= turned(left, lanes) & free
                right |= turned(right, lanes) & free
            stays = reached | (turned(reached, lanes) & free)
            settled = not just_left | just_right
            just_left, just_right = left & ~right & ~stays, right & ~left & ~stays
            if repeats == BEAT:
                just_left = just_right = 0
            if settled and (stays | left | right) == reached:
                break
            reached = stays | left | right
        chart.possible[at(row)] = reached
        reached &= chart.free[at(row + 1)]
        if not reached:
            chart.rows = row + 1
            break
        frames, last = m.row_frames + spare, last + max(m.row_frames, m.soft_frames)

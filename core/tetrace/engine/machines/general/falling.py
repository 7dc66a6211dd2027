"""A piece's way down: its spawn, gravity and drops, and the moment at which it locks."""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.general.choices import (
    Locking,
    Spawn,
)
from tetrace.engine.machines.general.levels import level_index
from tetrace.engine.machines.general.rules import BY_GRAVITY, BY_SOFT_DROP, UNIT, Rules
from tetrace.engine.machines.general.state import ABOVE, FALLING, MAX_DELAY, MAX_ROWS, NEVER, State
from tetrace.engine.parts.board import fits, room_below

ALL_THE_WAY = ABOVE + MAX_ROWS


@inner
def row_frames(s: State, r: Rules) -> int:
    index = at(level_index(s, r))
    return r.speeds[index, UNIT] // r.speeds[index, BY_GRAVITY]


@inner
def is_grounded(s: State, r: Rules) -> int:
    return 0 if fits(s, r, wide(s.turn), wide(s.x), wide(s.y) + 1) else 1


@inner
def spawn(s: State, r: Rules) -> bool:
    """Put `piece` at the top. Returns whether play can go on."""
    s.turn, s.x, s.y = 2 * (r.spawn_flipped >> s.piece & 1), r.spawn_x, r.spawn_y[at(s.piece)]
    if s.run or not r.gravity_runs_on:  # `run` is 0 unless the last piece cleared
        s.fall = s.pushed = 0
    s.rested = s.moves = s.kick = s.key_part = 0
    s.fall_rows = s.soft_rows = s.hard_rows = 0
    s.hang, s.previewed = r.gravity_delay, s.preview
    s.down_latch = r.soft_drop_afresh | (s.down_latch & r.release_ends_soft_drop)
    s.phase = FALLING
    s.shown, s.active = 1, 0
    if s.level_due == NEVER:  # after a rise, the level's timer waits for a piece
        s.level_due = s.frame + r.level_frames[at(level_index(s, r))]
    if not fits(s, r, wide(s.turn), wide(s.x), wide(s.y)) and not (r.overlap_after_clear and s.run):
        return False
    s.grounded = is_grounded(s, r)
    if r.spawn == Spawn.ABOVE_THEN_DOWN and not s.grounded:
        s.y += 1
        s.grounded = is_grounded(s, r)
    s.lowest, s.active = s.y, 1
    return True


@inner
def rows_due(s: State, r: Rules, index: int, soft: bool, tapped: bool) -> int:
    """How far gravity, or the soft drop, takes the piece on this frame."""
    unit = r.speeds[at(index), UNIT]
    speed = r.speeds[at(index), at(BY_SOFT_DROP if soft else BY_GRAVITY)]
    if rarely(s.hang):
        s.hang -= 1
        if not soft:
            return 0
    fall = s.fall + speed
    if tapped:  # the first row of a press comes at once
        fall = max(speed, unit)
    if fall < unit:
        s.fall = fall
        return 0
    rows = 1 if fall < 2 * unit else fall // unit  # spares nearly every division
    s.fall, s.key_part = fall - rows * unit, 0
    return rows


@inner
def rows_pushed(s: State, r: Rules, index: int, tapped: bool) -> int:
    """The rows that a soft drop with a timer of its own adds to gravity's on this frame."""
    unit, speed = r.speeds[at(index), UNIT], r.speeds[at(index), BY_SOFT_DROP]
    pushed = max(speed, unit) if tapped else s.pushed + speed
    s.pushed = pushed % unit
    return pushed // unit


@inner
def takes_key(s: State, r: Rules) -> bool:
    """Whether a keystroke can act now, in a game that takes only `keys_a_row` of them."""
    unit = r.speeds[at(level_index(s, r)), UNIT]
    part, last = 1 + min(s.fall, unit - 1) * r.keys_a_row // unit, s.key_part
    s.key_part = part
    return part != last


@inner
def descend(s: State, r: Rules, rows: int) -> int:
    """Move down by `rows`, or until the piece lands. Returns how far it went."""
    if s.grounded or not rows:
        return 0
    fallen = 1 if rows == 1 else min(rows, room_below(s, r))
    s.y += fallen
    s.grounded, s.rested, s.kick = is_grounded(s, r), 0, 0
    return fallen


@inner
def locks_now(s: State, r: Rules, index: int, soft: bool, stopped: bool) -> bool:
    """For a piece on the ground. `stopped` says that a fall was due and could not be made."""
    if r.locking == Locking.FAILED_FALL:
        return stopped
    s.fall = 0
    s.moves = max(s.moves, 1)
    s.rested = min(s.rested + (r.down_lock_factor if soft else 1), MAX_DELAY)
    if soft and r.down_locks:
        return True
    return s.rested >= r.lock_delay[at(index)] or 0 < r.lock_moves < s.moves

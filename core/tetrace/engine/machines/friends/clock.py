"""The clock. A frame adds time to a budget, and the logic runs in steps while 20 ms are left.

The game is always in one phase, which has a duration. A step changes phase, or ends a phase that
has no duration, or spends time; only the last kind acts on keys.
"""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.contract.common import TURNS, T
from tetrace.engine.contract.moves import NO_SPIN
from tetrace.engine.machines.friends.piece import (
    act,
    auto_shift,
    descend,
    spawn,
    supported,
    take_in,
    top_out,
)
from tetrace.engine.machines.friends.randomizer import deal, seed_rng
from tetrace.engine.machines.friends.rules import Rules
from tetrace.engine.machines.friends.scoring import close_piece, level_index, score_drop, score_rows
from tetrace.engine.machines.friends.state import (
    ABOVE,
    COLLAPSE,
    ENTRY,
    FALLING,
    FLASH,
    HEIGHT,
    LAST_KICK,
    MOVED,
    MS,
    NO_CHANGE,
    NO_PIECE,
    PREVIEWS,
    RESTING,
    STEP,
    WIDTH,
    State,
)
from tetrace.engine.parts import srs
from tetrace.engine.parts.board import land
from tetrace.engine.parts.buttons import DOWN
from tetrace.engine.parts.colours import remove_coloured_row, stamp_coloured
from tetrace.engine.parts.ledger import Log, note, reason

FULL_ROW = (1 << WIDTH) - 1

START = reason("Marathon from level {a}", kind="start")


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game in the entry phase of its first piece."""
    seed_rng(s, seed)
    for _ in range(PREVIEWS):
        deal(s, r)
    s.hold, s.goal = NO_PIECE, r.goals[level_index(s)]
    s.phase = s.coming = ENTRY
    note(log, START, wide(s.level))


@inner
def row_time(s: State, r: Rules, keys: int) -> int:
    """The duration of a falling phase."""
    time = wide(r.gravity_ms[level_index(s)]) * MS
    return time // r.soft_factor if keys & DOWN else time


@inner
def change_phase(s: State, r: Rules, keys: int) -> None:
    """Enter the phase that is waiting."""
    phase = wide(s.coming)
    if phase == FALLING and supported(s, r):
        phase = RESTING
    s.phase, s.coming, s.spent = phase, NO_CHANGE, 0
    if phase == FALLING:
        s.duration = row_time(s, r, keys)
    elif phase == RESTING:
        s.has_rested = 1
        if s.active and s.moves >= r.lock_moves:
            land(s)
        s.duration = r.lock_ms * MS if s.active else 0
    else:
        waits = r.entry_ms if phase == ENTRY else r.flash_ms if phase == FLASH else r.collapse_ms
        s.duration = waits * MS


@inner
def lock(s: State, r: Rules, log: Log) -> bool:
    """Lock the piece and judge its spin. Returns whether any row is full."""
    if s.active:
        land(s)
    s.spin = NO_SPIN
    if s.piece == T and s.last_move != MOVED:
        s.spin = srs.t_spin(s, r, True, s.last_move == LAST_KICK)
    stamp_coloured(s, r)
    s.shown = s.hold_used = 0
    if s.y + HEIGHT <= r.max_y[at(s.piece * TURNS + s.turn)]:  # wholly above the visible rows
        top_out(s, log)
    full = False
    for row in range(ABOVE + HEIGHT):
        full |= s.rows[row] == FULL_ROW
    return full


@inner
def remove_full_rows(s: State) -> int:
    cleared = 0
    for row in range(ABOVE + HEIGHT):
        if s.rows[row] == FULL_ROW:
            remove_coloured_row(s, row, 0)
            cleared += 1
    return cleared


@inner
def end_phase(s: State, r: Rules, keys: int, log: Log) -> None:
    """Do what comes at the end of the present phase, and name the next."""
    phase = s.phase
    s.coming = FALLING
    if phase == ENTRY:
        s.piece = deal(s, r)
        spawn(s, r, log)
    elif phase == FALLING:
        if descend(s, r) and keys & DOWN:
            score_drop(s, r, log, False, 1)
    elif phase != RESTING or not s.active or supported(s, r):
        if phase == RESTING and (lock(s, r, log) or s.over):
            s.coming = FLASH
            return
        if phase != COLLAPSE:
            score_rows(s, r, log, remove_full_rows(s) if phase == FLASH else 0)
        if phase != FLASH:
            close_piece(s, r, log)
        s.coming = COLLAPSE if phase == FLASH else ENTRY


@inner
def spend(s: State, r: Rules, pressed: int, log: Log) -> bool:
    """A step that takes time. Returns whether the phase has run out."""
    time = max(min(wide(s.duration) - s.spent, STEP), 0)
    s.budget -= time
    s.spent += time
    shifting = s.direction != 0 and auto_shift(s, r, time, pressed)
    if (pressed or shifting) and s.active:
        act(s, r, pressed, shifting, log)
    return s.spent >= s.duration and s.coming == NO_CHANGE


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame."""
    if rarely(s.over):
        return
    s.budget = min(s.budget, STEP) + r.frame_ms * MS
    pressed = 0
    if keys != s.buttons:
        pressed = take_in(s, r, keys)
        if s.buttons & ~keys & DOWN and s.phase == FALLING:
            s.duration = row_time(s, r, keys)
    while s.budget >= STEP and not s.over:
        if rarely(s.coming != NO_CHANGE):
            change_phase(s, r, keys)
            continue
        ended = s.duration == 0
        if not ended:
            ended = spend(s, r, pressed, log)
            pressed = 0  # a press that a step could not use is dropped
        if rarely(ended):
            end_phase(s, r, keys, log)


@inner
def row_frames(s: State, r: Rules) -> int:
    """The frames that gravity takes for one row."""
    return wide(r.gravity_ms[level_index(s)]) // r.frame_ms

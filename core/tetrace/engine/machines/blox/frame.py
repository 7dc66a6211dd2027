"""The start of a game, and one tick: presses, repeats, then gravity and locking."""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.blox.piece import descend, press, repeat, spawn
from tetrace.engine.machines.blox.randomizer import deal
from tetrace.engine.machines.blox.rules import Rules
from tetrace.engine.machines.blox.scoring import faster, score_rows
from tetrace.engine.machines.blox.state import (
    ABOVE,
    HEIGHT,
    NO_PIECE,
    PREVIEWS,
    STORED,
    WIDTH,
    State,
)
from tetrace.engine.parts.board import land
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT
from tetrace.engine.parts.colours import copy_row, remove_coloured_row, set_row, stamp_coloured
from tetrace.engine.parts.ledger import TOP_OUT, Log, note, reason

FULL_ROW = (1 << WIDTH) - 1

START = reason("game from level {a}", kind="start")
LATE_TOP_OUT = reason(
    "the stack is in the top row, but one more piece is dealt", kind="quirk", quirk="late-top-out"
)
TOP_ROW_COPIED = reason(
    "a clear copies the upper hidden row down", kind="quirk", quirk="hidden-row-copied"
)


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game before its tick 0."""
    s.rng, s.hold = seed, NO_PIECE
    s.goal, s.interval, s.allowance = s.level * r.goal_per_level, r.gravity_ms, r.lock_ms
    for _ in range(s.level - 1):
        s.interval = faster(s.interval, r)
    for _ in range(PREVIEWS + 1):
        spawn(s, deal(s, r), 0)
    note(log, START, wide(s.level))


@inner
def clear_rows(s: State, log: Log) -> int:
    """Remove the full rows, and give their number. The program's row 0 is never emptied."""
    for row in range(STORED):
        set_row(s, row, 0)  # it has no memory for these
    cleared = 0
    for row in range(STORED + 1, ABOVE + HEIGHT):
        if s.rows[at(row)] == FULL_ROW:
            remove_coloured_row(s, row, STORED)
            # quirk: hidden-row-copied
            copy_row(s, STORED + 1, STORED)
            cleared += 1
    if cleared and s.rows[STORED]:
        note(log, TOP_ROW_COPIED)
    return cleared


@inner
def top_out(s: State, log: Log) -> None:
    s.over = 1
    note(log, TOP_OUT)


@inner
def lock(s: State, r: Rules, log: Log) -> None:
    """Lock, clear, score and spawn, all at once."""
    land(s)
    stamp_coloured(s, r)
    cleared = clear_rows(s, log)
    if cleared:
        score_rows(s, r, log, cleared)
    if s.rows[ABOVE]:
        if not r.late_top_out:
            top_out(s, log)
            return
        # quirk: late-top-out
        note(log, LATE_TOP_OUT)
    spawn(s, deal(s, r), 0)
    s.fall_time = s.lock_time = s.hard_dropped = s.locking = s.hold_used = 0
    s.allowance = r.lock_ms


@inner
def fall(s: State, r: Rules, log: Log) -> None:
    """Gravity is due. Falling further never stops the lock timer."""
    if descend(s, r) and not s.hard_dropped:
        s.fall_time = 0
    elif s.rows[ABOVE] and r.late_top_out:
        land(s)
        top_out(s, log)
    elif s.hard_dropped and descend(s, r):  # a repeat has slid it off a ledge
        pass
    elif not s.locking:
        s.locking = 1
    elif s.lock_time > s.allowance or s.hard_dropped:
        lock(s, r, log)


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one tick."""
    if rarely(s.over):
        return
    elapsed = wide(r.tick_ms) if s.frame else 0
    s.fall_time += elapsed
    s.lock_time += elapsed * s.locking
    pressed = keys & ~s.buttons
    if pressed and not s.hard_dropped:
        press(s, r, pressed, log)
    if (keys | s.buttons) & (DOWN | LEFT | RIGHT):
        repeat(s, r, keys, elapsed, log)
    if rarely(s.fall_time > s.interval or s.hard_dropped != 0):
        fall(s, r, log)


@inner
def row_frames(s: State, r: Rules) -> int:
    """The ticks that gravity takes for one row."""
    return wide(s.interval) // r.tick_ms + 1

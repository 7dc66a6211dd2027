"""An active frame: the fall, and then at most one button. Nearly every move stalls the game."""

from tetrace.engine.compile.jit import inner, rarely, wide
from tetrace.engine.contract.common import TURNS
from tetrace.engine.machines.bps.rules import Rules, row_frames
from tetrace.engine.machines.bps.scoring import count_drop
from tetrace.engine.machines.bps.state import (
    DAS_CHARGED,
    DAS_IDLE,
    FALLING,
    FULL_ROW,
    HEIGHT,
    LOCKING,
    PAUSED,
    SELECTING,
    STALLED,
    State,
    begin,
)
from tetrace.engine.parts.board import fits, land
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, A
from tetrace.engine.parts.colours import copy_row, set_row, stamp_coloured
from tetrace.engine.parts.ledger import Log

MOVE_STALL = 2
SELECT_FRAMES, PAUSE_FRAMES = 2, 9


@inner
def stall(s: State, frames: int) -> None:
    """Gravity runs at half speed, rounded down: so not at all through stalls of 1."""
    s.fall_timer = max(s.fall_timer - frames // 2, 0)
    s.phase, s.wait = STALLED, frames


@inner
def shift(s: State, r: Rules, keys: int) -> None:
    """With Left or Right held."""
    if s.das > 1:
        s.das -= 1
        stall(s, 1)
        return
    first = s.das == DAS_IDLE
    s.das = r.das_delay - 1 if first else DAS_CHARGED
    s.may_turn = s.may_drop = 1
    x = s.x + (-1 if keys & LEFT else 1)
    if fits(s, r, wide(s.turn), x, wide(s.y)):
        s.x = x
        stall(s, MOVE_STALL if first else wide(r.das_repeat))
    elif first:
        s.das -= 1
        stall(s, 1)


@inner
def obey(s: State, r: Rules, keys: int) -> bool:
    """With other buttons held. Returns whether A drops the piece."""
    s.das = DAS_IDLE
    if keys & A and s.may_drop:
        return True
    if keys & SELECT:
        s.preview ^= 1
        s.fall_timer = max(s.fall_timer - 1, 0)
        begin(s, SELECTING, SELECT_FRAMES)
    elif keys & START:
        begin(s, PAUSED, PAUSE_FRAMES)
    elif keys & DOWN and s.may_turn:
        s.may_turn, s.may_drop = 0, 1
        turn = (s.turn + 1) & (TURNS - 1)
        if not fits(s, r, turn, wide(s.x), wide(s.y)):
            return (keys & A) != 0  # the buttons are read again at once
        s.turn = turn
        stall(s, MOVE_STALL)
    return False


@inner
def hard_drop(s: State, r: Rules, log: Log) -> None:
    s.may_turn, s.may_drop = 1, 0
    rows = 0
    while fits(s, r, wide(s.turn), wide(s.x), s.y + rows + 1):
        rows += 1
    s.y += rows
    count_drop(s, r, rows, log)


@inner
def lock(s: State, r: Rules) -> None:
    stamp_coloured(s, r)
    land(s)
    full = 0
    for row in range(HEIGHT):
        full += s.rows[row] == FULL_ROW
    s.cleared, s.shown = full, 0
    begin(s, LOCKING, wide(r.clear_frames if full else r.locking_frames))


@inner
def remove_rows(s: State) -> None:
    target = HEIGHT - 1
    for row in range(HEIGHT - 1, -1, -1):
        if s.rows[row] != FULL_ROW:
            copy_row(s, row, target)
            target -= 1
    for row in range(target + 1):
        set_row(s, row, 0)


@inner
def control(s: State, r: Rules, keys: int, log: Log) -> None:
    """One active frame."""
    s.phase = FALLING
    if not keys:
        s.das, s.may_turn, s.may_drop = DAS_IDLE, 1, 1
    landed = dropped = False
    if rarely(s.fall_timer == 0):
        landed = not fits(s, r, wide(s.turn), wide(s.x), s.y + 1)
        if not landed:
            s.y += 1
            s.fall_timer = row_frames(s, r)
    if keys and not landed:
        if keys & (LEFT | RIGHT):
            shift(s, r, keys)
        else:
            dropped = obey(s, r, keys)
    if rarely(landed or dropped):
        if dropped:
            hard_drop(s, r, log)
        s.hard_dropped = dropped
        lock(s, r)

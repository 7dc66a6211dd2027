"""The phases of a piece: falling, locking, clearing rows, and the ARE before the next one."""

import numpy as np

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.nes.endings import leave_game
from tetrace.engine.machines.nes.field import clear_row, cover_row, write_piece
from tetrace.engine.machines.nes.randomizer import choose_piece
from tetrace.engine.machines.nes.rules import FASTEST_LEVEL, SHAPES, Rules
from tetrace.engine.machines.nes.scoring import ends_at_line_cap, pay_select_cheat, score_piece
from tetrace.engine.machines.nes.state import (
    ABOVE,
    B_TYPE,
    BEFORE_ENDING,
    CLEAR,
    COPIED,
    CURTAIN,
    ENDING,
    FALLING,
    FULL_ROW,
    GAP,
    GOAL,
    HEIGHT,
    LOCK,
    OVER,
    SCAN,
    SCORE,
    SPAWN,
    SPAWN_X,
    State,
)
from tetrace.engine.parts.board import fits, land
from tetrace.engine.parts.buttons import DIRECTIONS, DOWN, LEFT, RIGHT, SELECT, START, A, B
from tetrace.engine.parts.ledger import TOP_OUT, WON, Log, note

LAST_TURN = np.array([len(turns) - 1 for turns in SHAPES.values()])  # 3, 1 or 0: also a mask
CURTAIN_START = -16
ENDING_DIGITS = 0x030000  # a lost game with this score still gets its ending
BANNER_ROWS = (7, 8, 9)
BANNER_FRAMES = 148


@inner
def row_frames(s: State, r: Rules) -> int:
    return wide(r.gravity[at(min(s.level, FASTEST_LEVEL))])


@inner
def control(s: State, r: Rules, held: int, pressed: int) -> None:
    """The `falling` phase: shift, then turn, then drop."""
    if held & (LEFT | RIGHT) and not held & DOWN:
        tapped = pressed & (LEFT | RIGHT)
        s.das = (s.das + 1) & 255
        if tapped or s.das >= r.das_delay:
            s.das = 0 if tapped else r.das_delay - r.das_repeat
            x = s.x + (1 if held & RIGHT else -1)
            if fits(s, r, wide(s.turn), x, wide(s.y)):
                s.x = x
            else:
                s.das = r.das_delay  # wall charge: a blocked shift leaves DAS fully charged

    if pressed & (A | B):
        turn = (s.turn + (1 if pressed & A else -1)) & LAST_TURN[at(s.piece)]
        if fits(s, r, turn, wide(s.x), wide(s.y)):
            s.turn = turn

    if descends(s, r, held, pressed):
        s.fall_timer = 0
        if descend(s, r) and rarely(s.level >= r.two_rows_level):
            descend(s, r)


@inner
def descend(s: State, r: Rules) -> bool:
    """Move the piece down a row, or begin its lock. Gives whether it moved."""
    if fits(s, r, wide(s.turn), wide(s.x), s.y + 1):
        s.y += 1
        return True
    s.phase = LOCK
    s.redraw = min(s.redraw, max(s.y - 2, 0))
    land(s)
    return False


@inner
def descends(s: State, r: Rules, held: int, pressed: int) -> bool:
    """Whether soft drop or gravity moves the piece on this frame."""
    if rarely(s.soft_drop < 0):  # the first piece hangs until Down is pressed
        if not pressed & DOWN:
            s.soft_drop += 1
            return False
        s.soft_drop = 0
    if s.soft_drop == 0:
        if (pressed & DIRECTIONS) == DOWN and not held & (LEFT | RIGHT):
            s.soft_drop = 1
    elif (held & DIRECTIONS) != DOWN:
        s.soft_drop = s.drop_points = 0
    elif s.soft_drop == 1:
        s.soft_drop = 2
    else:
        s.soft_drop = 1
        s.drop_points = (s.drop_points + 1) & 255
        return True
    return s.fall_timer >= row_frames(s, r)


@inner
def lock(s: State, r: Rules, log: Log) -> None:
    # Nothing moves while it waits for the redraw, so the first frame's test holds for the rest.
    if s.fall_timer == 1 and rarely(not fits(s, r, wide(s.turn), wide(s.x), wide(s.y))):
        s.phase, s.animation, s.over = CURTAIN, CURTAIN_START, 1
        note(log, TOP_OUT)
    elif s.redraw == COPIED:
        write_piece(s, r)
        s.redraw = max(s.y - 2, 0)
        s.phase, s.scanned = SCAN, 0


@inner
def scan(s: State, r: Rules, log: Log) -> None:
    """Examine one of the four rows round the piece. Full rows elsewhere go unnoticed."""
    row = min(max(s.y - 2, 0) + s.scanned, HEIGHT)
    s.gone_rows[at(s.scanned)] = 0
    if rarely(s.rows[at(row + ABOVE)] == FULL_ROW):
        s.cleared = (s.cleared + 1) & 255
        s.shown = 0
        clear_row(s, r, row, log)
    s.scanned = (s.scanned + 1) & 3
    if s.scanned == 0:
        s.redraw = s.animation = 0
        s.phase = CLEAR if s.cleared else SCORE


@inner
def check_goal(s: State, r: Rules, held: int, log: Log) -> None:
    cheating = r.select_cheat != 0 and (held & SELECT) != 0  # quirk: pal-select
    if s.game_type == B_TYPE and (s.lines == 0 or cheating):
        for row in BANNER_ROWS:
            cover_row(s, row)
        s.screen, s.task, s.wait = ENDING, BEFORE_ENDING, BANNER_FRAMES
        s.redraw, s.over = 0, 1
        note(log, WON)
        return
    if cheating:
        pay_select_cheat(s, log)
    s.phase = GAP
    if rarely(r.line_cap) and ends_at_line_cap(s, r, log):
        s.phase, s.animation = CURTAIN, CURTAIN_START


@inner
def spawn(s: State, piece: int) -> None:
    """Put a piece in play. Whether it fits is not tested."""
    s.piece, s.turn, s.x, s.y = piece, 0, SPAWN_X, 0
    s.statistics[at(piece)] += 1
    s.fall_timer = s.soft_drop = 0
    s.shown = s.active = 1
    s.phase = FALLING


@inner
def enter_next(s: State, r: Rules) -> None:
    """Put the next piece in play, and choose the one after it."""
    spawn(s, wide(s.next))
    s.next = choose_piece(s, r)


@inner
def lower_curtain(s: State, r: Rules, pressed: int) -> None:
    if s.animation < HEIGHT:
        if (s.frame_counter & 3) == 0:
            if s.animation >= 0:
                cover_row(s, wide(s.animation))
                s.redraw, s.shown = s.animation, 0
            s.animation += 1
    elif s.score_digits >= ENDING_DIGITS:
        s.screen, s.task, s.wait = ENDING, BEFORE_ENDING, r.ending_waits[0]
    elif pressed == START:
        s.phase = OVER


@inner
def act(s: State, r: Rules, held: int, pressed: int, log: Log) -> None:
    """Let the present phase act, once."""
    phase = s.phase
    if not rarely(phase != FALLING):
        control(s, r, held, pressed)
    elif phase == LOCK:
        lock(s, r, log)
    elif phase == SCAN:
        if s.redraw == COPIED:
            scan(s, r, log)
    elif phase == SCORE:
        score_piece(s, r, log)
        s.phase = GOAL
    elif phase == GOAL:
        check_goal(s, r, held, log)
    elif phase == GAP:
        s.phase = SPAWN
    elif phase == SPAWN:
        if s.redraw == COPIED:
            enter_next(s, r)
    elif phase == CURTAIN:
        lower_curtain(s, r, pressed)
    elif phase == OVER:
        leave_game(s)

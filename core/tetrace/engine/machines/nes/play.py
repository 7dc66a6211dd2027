"""The phases of a piece after its fall: locking, clearing rows, and the ARE before the next one."""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.nes.endings import leave_game
from tetrace.engine.machines.nes.falling import control
from tetrace.engine.machines.nes.field import clear_row, cover_row, write_piece
from tetrace.engine.machines.nes.randomizer import choose_piece
from tetrace.engine.machines.nes.rules import Rules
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
from tetrace.engine.parts.board import fits
from tetrace.engine.parts.buttons import SELECT, START
from tetrace.engine.parts.ledger import TOP_OUT, WON, Log, note

CURTAIN_START = -16
ENDING_DIGITS = 0x030000  # a lost game with this score still gets its ending
BANNER_ROWS = (7, 8, 9)
BANNER_FRAMES = 148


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

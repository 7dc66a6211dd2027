"""One frame: buttons and game logic, the countdowns, and then the display interval.

A pause stops only the logic, which is the root of most of this game's bugs.
"""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.gameboy.divider import choose_piece
from tetrace.engine.machines.gameboy.play import (
    can_steer,
    check_rows,
    collapse,
    descends,
    rotate,
    shift,
    spawn,
    step_down,
)
from tetrace.engine.machines.gameboy.rules import Rules
from tetrace.engine.machines.gameboy.scoring import (
    DROPS,
    award,
    check_level,
    pay_tally,
    unpaid,
    win,
)
from tetrace.engine.machines.gameboy.state import (
    A_TYPE,
    B_TYPE,
    B_TYPE_LINES,
    CELEBRATION,
    COLLAPSE,
    ENTRY,
    FALLING,
    FINISHED,
    FLASH,
    HEIGHT,
    LOCKED,
    MUSIC_OFF,
    REDRAW,
    RESET,
    TALLY,
    WON,
    State,
)
from tetrace.engine.parts.buttons import SELECT, START, A, B
from tetrace.engine.parts.ledger import Log, note, reason

RESET_COMBINATION = A | B | SELECT | START
BLINKS, BLINK_FRAMES, LAST_BLINK_FRAMES = 7, 10, 13
AWARD_STEP, LEVEL_STEP = 3, 15  # rows redrawn by then
CELEBRATED_LEVEL = 9
DANCE_FRAMES = (214, 214, 214, 214, 358, 742)  # by height: what a celebration waits for its tune
BEFORE_TALLY_FRAMES, CLEAR_TICK_FRAMES, HEADING_FRAMES = 128, 5, 33

CONSOLE_RESET = reason("reset", kind="end")
REVIVED = reason("unpausing revives the locked piece", kind="quirk", quirk="revived-piece")
PAUSED_SPAWN = reason("a piece spawns during the pause", kind="quirk", quirk="pause-runs-on")
PAUSED_WIN = reason(
    "won while paused: on level 9 the celebration never ends", kind="quirk", quirk="paused-win"
)


@inner
def toggle_pause(s: State, r: Rules, log: Log) -> None:
    s.paused ^= 1
    # quirk: revived-piece (unpausing shows the piece again, even one that has locked)
    s.awake = 0 if s.paused else s.active | r.revived_piece_bug
    if s.awake and not s.active:
        note(log, REVIVED)


@inner
def run_logic(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    """The part of a frame that a pause stops."""
    if can_steer(s, r):
        rotate(s, r, pressed)
        shift(s, r, keys, pressed, log)
    if descends(s, r, keys, pressed) and step_down(s, r, log):
        return
    if rarely(s.phase == LOCKED):
        check_rows(s, r, log)
    elif rarely(s.phase == COLLAPSE) and s.timer == 0:
        collapse(s, r, log)


@inner
def count_down(s: State) -> None:
    s.timer = max(s.timer - 1, 0)
    s.drop_timer = max(s.drop_timer - 1, 0)


@inner
def redraw_row(s: State, r: Rules, log: Log) -> bool:
    """Repaint one row after a clear. Returns whether the next piece is due."""
    if s.mode == A_TYPE and s.step == AWARD_STEP:
        award(s, r, log)
    s.step += 1
    if s.mode == A_TYPE and s.step == LEVEL_STEP:
        check_level(s, r)
    if s.step < HEIGHT:
        return False
    s.down_latch = 1
    if s.mode == B_TYPE and s.lines == 0:
        win(s, log)
        if s.paused:
            note(log, PAUSED_WIN)
        return False
    return True


@inner
def run_delay(s: State, r: Rules, log: Log) -> bool:
    """The display interval, between pieces. Returns whether the next piece is due."""
    if s.phase == FLASH and s.timer == 0:
        s.step += 1
        s.timer = BLINK_FRAMES
        if s.step >= BLINKS:
            s.phase, s.step, s.timer = COLLAPSE, 0, LAST_BLINK_FRAMES
        return False
    return (s.phase == ENTRY and s.timer == 0) or (s.phase == REDRAW and redraw_row(s, r, log))


@inner
def begin_fall(s: State, log: Log) -> None:
    """After a spawn."""
    s.phase, s.step = FALLING, 0
    if s.paused:
        note(log, PAUSED_SPAWN)


@inner
def begin_tally(s: State) -> None:
    s.phase, s.lines, s.timer = TALLY, B_TYPE_LINES, BEFORE_TALLY_FRAMES


@inner
def tally_tick(s: State, r: Rules, log: Log) -> None:
    """Pay one clear or one point of soft drop, or go on to the next heading."""
    if unpaid(s, wide(s.step)):
        pay_tally(s, r, wide(s.step), 1, log)
        s.timer = CLEAR_TICK_FRAMES - 1 if s.step < DROPS else 0
    else:
        s.step += 1
        s.timer = HEADING_FRAMES
        if s.step > DROPS:
            s.phase = FINISHED


@inner
def run_ending(s: State, r: Rules, log: Log) -> None:
    """One frame after a B-type win."""
    tick = s.phase == TALLY and s.timer == 0
    if s.phase == WON and s.timer == 0 and s.level == CELEBRATED_LEVEL:
        s.phase, s.lines = CELEBRATION, B_TYPE_LINES
        s.celebration = r.celebration_frames[at(r.height)]
        if s.paused and r.music == MUSIC_OFF:
            s.celebration = max(s.celebration - DANCE_FRAMES[at(r.height)], 0)
    elif s.phase == WON and s.timer == 0:
        begin_tally(s)
    elif s.phase == CELEBRATION and (not s.paused or r.music == MUSIC_OFF):
        # quirk: paused-win (the dancers wait for the music to end, and a pause holds it)
        s.celebration = max(s.celebration - 1, 0)
        if s.celebration == 0:
            begin_tally(s)
    s.timer = max(s.timer - 1, 0)
    if tick:
        tally_tick(s, r, log)


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame."""
    if rarely(s.phase >= FINISHED):
        return
    if rarely((keys & RESET_COMBINATION) == RESET_COMBINATION):
        if not s.over:
            note(log, CONSOLE_RESET)
        s.phase, s.active, s.over = RESET, 0, 1
        return
    if rarely(s.phase >= WON):
        run_ending(s, r, log)
        return

    pressed = keys & ~s.buttons
    if rarely(pressed & START):
        toggle_pause(s, r, log)
    elif pressed & SELECT:
        s.preview_hidden ^= 1
    if not s.paused:
        run_logic(s, r, keys, pressed, log)
    count_down(s)
    if rarely(s.phase >= ENTRY) and run_delay(s, r, log):  # quirk: pause-runs-on (paused or not)
        spawn(s, r)
        s.queued = choose_piece(s, r, log)
        begin_fall(s, log)

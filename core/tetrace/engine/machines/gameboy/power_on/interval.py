"""The cycles of the display interval, in which the game writes to the screen and spawns pieces."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.gameboy.divider import (
    AFTER_CLEAR,
    line_count_cycles,
    pick,
    printing_cycles,
)
from tetrace.engine.machines.gameboy.frame import (
    CELEBRATED_LEVEL,
    LEVEL_STEP,
    begin_fall,
    run_delay,
    tally_tick,
)
from tetrace.engine.machines.gameboy.play import spawn
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.rules import WON_TUNE, Rules
from tetrace.engine.machines.gameboy.power_on.sprites import draw_preview
from tetrace.engine.machines.gameboy.power_on.state import (
    DANCE_SETUP,
    DEMO_A,
    ENDED,
    NOISE,
    PLAY,
    PULSE,
    WON_SCREEN,
    State,
)
from tetrace.engine.machines.gameboy.rules import VERSION_1_0
from tetrace.engine.machines.gameboy.scoring import (
    DROPS,
    FIRST_LONG_LEVEL,
    LEVELS_STOP_AT_LINES,
    LINES_A_LEVEL,
    level_is_done,
    unpaid,
    worth,
)
from tetrace.engine.machines.gameboy.state import (
    B_TYPE,
    COLLAPSE,
    ENTRY,
    FLASH,
    HEIGHT,
    REDRAW,
    TOP_LEVEL,
    WON,
)
from tetrace.engine.parts.ledger import Log
from tetrace.engine.parts.supply import PIECE_LIST, take

DEMO_A_PIECES, DEMO_B_PIECES = "ZTLJILJIILJSZIZZ", "TSLOJTLSSIJJ"
DEMO_PIECES = tuple(PIECES.index(letter) for letter in DEMO_A_PIECES + DEMO_B_PIECES)
DEMO_LENGTHS = (0, len(DEMO_A_PIECES), len(DEMO_B_PIECES))  # by `demo`
SCORE_DIGITS = 6
ROWS_FALL_STEP = 7  # of a redraw

# Cycles. A pair is by mode, unless it says otherwise.
INTERVAL = 2336
BEFORE_PICK, AFTER_PICK, DEMO_PICK, AFTER_PREVIEW = 164, 104, 232, 60
DELAY_RUNS, ENTRY_ENDS, ENTRY_TO_SPAWN = 24, 144, 292
ODD_BLINK, EVEN_BLINK, LAST_BLINK = (148, 348), (144, 800), (204, 352)  # once, and for each row
ROW, ROW_WITH_SOUND, ROW_WITHOUT_SOUND, ROW_WITH_LEVEL = 500, 572, 544, 524
ROW_WITH_SCORE, ROW_WITH_SCORE_AGAIN = 556, 536
LAST_ROW, LAST_ROW_OF_WIN, LAST_ROW_OF_TOP_WIN, LAST_ROW_OF_CLEAR = 576, 1112, 1116, (724, 776)
NOT_IN_PLAY, NOT_A_TYPE, SCORE_IS_FRESH, SCORE_IS_STALE = 36, 64, 140, 136
LEVEL_STAYS_AT_TOP, TOO_MANY_LINES, LINES_EQUAL, LINES_SHORT = 100, 156, 232, 224
LEVEL_ZERO, LEVEL_ABOVE_ZERO, A_LEVEL = 36, 40, 36  # it turns a level into decimal by counting
RISE, NEW_SPEED, NEW_HEART_SPEED, TOP_HEART_SPEED, SECOND_DIGIT = 392, 120, 152, 156, 132
OLD_STAYS, OLD_STAYS_LONG, OLD_RISE, OLD_RISE_LONG, OLD_RISE_AT_TOP = 128, 132, 320, 16, 8  # 1.0
HEADING = (112, 164, 216, 248)  # of the tally, by the kind of clear
PAY_CLEAR, PAY_A_LEVEL, TENTH_CLEAR, AFTER_PAYING, NO_CLEARS = 380, 368, 4, 152, 188
PAY_DROP, NO_DROPS = 680, 236
COPY_TABLE = 1872
DROP_WAITS, DROP_SHOWN = 28, 136


@seldom
def deal(s: State, r: Rules, time: int) -> int:
    """A spawn that begins at this time. Returns its cycles."""
    spawn(s, r)
    if s.demo:
        first = 0 if s.demo == DEMO_A else DEMO_LENGTHS[DEMO_A]
        s.demo_pieces = min(s.demo_pieces + 1, DEMO_LENGTHS[at(s.demo)])
        s.next = DEMO_PIECES[first + s.demo_pieces - 1]
        cycles = DEMO_PICK
    else:
        counter = s.divider + time
        s.queued, after = pick(s, r, counter + BEFORE_PICK)
        if r.supplied[PIECE_LIST]:
            s.queued = take(s, r, PIECE_LIST)
        cycles = after - counter + AFTER_PICK
    return cycles + draw_preview(s, r) + AFTER_PREVIEW


@seldom
def print_number(s: State, number: int, digits: int) -> int:
    """Returns cycles. Any printing counts as printing the score."""
    s.score_stale = 0
    return printing_cycles(number, digits)


@inner
def show_score(s: State) -> int:
    """Returns cycles."""
    if s.screen != PLAY:
        return NOT_IN_PLAY
    if s.mode == B_TYPE:
        return NOT_A_TYPE
    if not s.score_stale:
        return SCORE_IS_FRESH
    return SCORE_IS_STALE + print_number(s, s.score, SCORE_DIGITS)


@inner
def decimal_cycles(level: int) -> int:
    return LEVEL_ABOVE_ZERO + A_LEVEL * level if level else LEVEL_ZERO


@inner
def level_check_cycles(s: State, r: Rules) -> int:
    """For the check that is about to be made. A rise asks for its sound."""
    level, old_version = wide(s.level), r.program_version == VERSION_1_0
    if s.screen != PLAY:
        return NOT_IN_PLAY
    if s.mode == B_TYPE:
        return NOT_A_TYPE
    if not level_is_done(s, r):
        if old_version:
            return OLD_STAYS if level < FIRST_LONG_LEVEL else OLD_STAYS_LONG
        if level == TOP_LEVEL:
            return LEVEL_STAYS_AT_TOP
        if s.lines >= LEVELS_STOP_AT_LINES:
            return decimal_cycles(level) + TOO_MANY_LINES
        equal = s.lines // LINES_A_LEVEL == level
        return decimal_cycles(level) + (LINES_EQUAL if equal else LINES_SHORT)

    new = min(level + 1, TOP_LEVEL)
    cycles = NEW_SPEED
    if s.heart:
        cycles = TOP_HEART_SPEED if new + r.heart_levels > TOP_LEVEL else NEW_HEART_SPEED
    cycles += SECOND_DIGIT if new >= 10 else 0
    s.effect_requests[PULSE] = effects.CONFIRM if old_version else effects.LEVEL_UP
    if not old_version:
        return cycles + RISE + decimal_cycles(level) + decimal_cycles(new)
    cycles += OLD_RISE + A_LEVEL * new + (OLD_RISE_LONG if level >= FIRST_LONG_LEVEL else 0)
    return cycles + (OLD_RISE_AT_TOP if level == TOP_LEVEL else 0)


@seldom
def row_cycles(s: State, r: Rules, step: int) -> int:
    """For any step of a redraw but the last."""
    if step == ROWS_FALL_STEP:
        if s.screen != PLAY:
            return ROW_WITHOUT_SOUND
        s.effect_requests[NOISE] = effects.ROWS_FALL
        return ROW_WITH_SOUND
    if step == LEVEL_STEP:
        return ROW_WITH_LEVEL + level_check_cycles(s, r)
    if step < LEVEL_STEP:
        return ROW
    cycles = show_score(s)
    if step > LEVEL_STEP + 1:
        return ROW_WITH_SCORE_AGAIN + cycles
    s.score_stale = 1  # the pause screen has a copy of the score, which is printed next
    return ROW_WITH_SCORE + cycles


@inner
def redraw_outside_play(s: State, r: Rules) -> int:
    """A step of the redraw with which an ending changes the field. Returns cycles."""
    if s.redraw == HEIGHT:
        s.redraw, s.down_latch = 0, 1
        return LAST_ROW
    s.redraw += 1
    return row_cycles(s, r, s.redraw - 1)


@inner
def run_between_pieces(s: State, r: Rules, began: int, log: Log) -> int:
    """The rules of the interval in `entry`, `flash` and `redraw`. Returns their cycles."""
    phase, cycles = wide(s.phase), 0
    if phase != REDRAW and s.timer:
        return DELAY_RUNS
    if phase == REDRAW and s.step + 1 < HEIGHT:
        cycles = row_cycles(s, r, s.step + 1)

    if run_delay(s, r, log):
        delay, cycles = ENTRY_TO_SPAWN, ENTRY_ENDS
        if phase == REDRAW:
            printing, s.score_stale = line_count_cycles(s), 0
            delay += AFTER_CLEAR[at(s.mode)] + printing
            cycles = LAST_ROW_OF_CLEAR[at(s.mode)] + printing
        cycles += deal(s, r, began + delay)
        begin_fall(s, log)
    elif phase == FLASH:
        once, a_row = LAST_BLINK if s.phase == COLLAPSE else ODD_BLINK if s.step & 1 else EVEN_BLINK
        cycles = once + a_row * s.cleared
    elif s.phase == WON:
        s.score_stale, s.tune_request = 0, WON_TUNE
        s.screen, cycles = WON_SCREEN, LAST_ROW_OF_WIN
        if s.level == CELEBRATED_LEVEL:
            s.screen, cycles = DANCE_SETUP, LAST_ROW_OF_TOP_WIN
    return cycles


@inner
def run_tally(s: State, r: Rules, log: Log) -> int:
    """A tick, or the printing that follows one. Returns cycles. `count` is of what is paid."""
    heading = min(wide(s.step), DROPS)
    cycles = HEADING[heading] if heading < DROPS else 0
    if s.tally_printing:
        s.tally_printing, s.effect_requests[PULSE] = 0, effects.CONFIRM
        return cycles + AFTER_PAYING + print_number(s, s.score, SCORE_DIGITS)
    s.tick_due = 0
    s.count = s.count + 1 if unpaid(s, heading) else 0
    tally_tick(s, r, log)
    if heading == DROPS:
        if not s.count:
            s.screen = ENDED
            return NO_DROPS
        s.effect_requests[PULSE] = effects.CONFIRM
        cycles = PAY_DROP + print_number(s, s.count, SCORE_DIGITS)
        return cycles + print_number(s, s.score, SCORE_DIGITS)
    if not s.count:
        return cycles + NO_CLEARS
    cycles += PAY_CLEAR + PAY_A_LEVEL * (s.level + 1) + (TENTH_CLEAR if s.count >= 10 else 0)
    cycles += print_number(s, s.count * worth(s, r, heading + 1), SCORE_DIGITS)
    s.score_stale = s.tally_printing = 1
    return cycles


@seldom
def run_interval(s: State, r: Rules, began: int, log: Log) -> int:
    """The interval that begins at this time. Returns its cycles."""
    cycles = INTERVAL
    if ENTRY <= s.phase <= REDRAW and s.phase != COLLAPSE:
        cycles += run_between_pieces(s, r, began, log)
    if s.redraw:
        cycles += redraw_outside_play(s, r)
    if s.tick_due or s.tally_printing:
        cycles += run_tally(s, r, log)
    if s.table_due:
        s.table_due = 0
        cycles += COPY_TABLE
    if s.dropped and ENTRY <= s.phase <= FLASH:
        cycles += DROP_SHOWN + show_score(s)
        s.score_stale, s.dropped = 1, 0
        cycles += show_score(s)
    elif s.dropped:
        cycles += DROP_WAITS
    s.piece_shown, s.preview_shown = s.piece_drawn, s.preview_drawn
    return cycles

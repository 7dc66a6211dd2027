"""The cycles of a frame of play. Each step calls its rule, and counts by what the rule did."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.contract.common import TURNS
from tetrace.engine.machines.gameboy import play as rule
from tetrace.engine.machines.gameboy.frame import AWARD_STEP, toggle_pause
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.clock import catch_up, link_time, write_tile
from tetrace.engine.machines.gameboy.power_on.interval import DEMO_LENGTHS
from tetrace.engine.machines.gameboy.power_on.rules import NO_CHANGE, Rules
from tetrace.engine.machines.gameboy.power_on.sound import silence
from tetrace.engine.machines.gameboy.power_on.sprites import (
    draw_piece,
    draw_preview,
    failed_cycles,
    passed_cycles,
)
from tetrace.engine.machines.gameboy.power_on.state import (
    CURTAIN_SETUP,
    DEMO_FRAMES,
    NOISE,
    PLAY,
    PULSE,
    TITLE_SETUP,
    WAVE,
    State,
)
from tetrace.engine.machines.gameboy.scoring import forfeit_bank, kind_to_pay
from tetrace.engine.machines.gameboy.state import (
    A_TYPE,
    ABOVE,
    B_TYPE,
    CAP,
    COLLAPSE,
    ENTRY,
    FALLING,
    FLASH,
    FULL_ROW,
    GAME_OVER,
    HEIGHT,
    KINDS,
    LOCKED,
    MOST_LINES,
    REDRAW,
    RESET,
    SPAWN_X,
    SPAWN_Y,
)
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, A, B
from tetrace.engine.parts.ledger import Log, note, reason

CELLS = 4  # of a piece, and tiles in the line count of the pause screen

# Cycles. For a tile, a pair is the work before and after its wait.
NO_BUTTONS, DEMO_NO_BUTTONS, PAUSED = 148, 100, 36
PAUSING, PAUSE_TILE, AFTER_PAUSING = 264, (0, 40), 52
UNPAUSING, SELECTING = (316, 312), (236, 224)  # by `preview_hidden`
NO_DEMO_CYCLES, DEMO, DEMO_LEFT, AFTER_LINK = 204, 5200, 48, 36
DEMO_GOES_ON, DEMO_RUNS_OUT, DEMO_SAME_BUTTONS, DEMO_NEW_BUTTONS = (96, 100), 24, 296, 412
NO_STEERING, STEERING = 72, (112, 80)  # by version
NO_TURN, TURNED, NOT_TURNED = 28, 12, 60
TURN_A, TURN_B = (116, 100, 100, 100), (96, 100, 96, 96)  # by orientation
NO_DIRECTION, SHIFTED = 180, 20
TAP, DAS_FIRES, DAS_WAITS, NOT_SHIFTED = (156, 200), (212, 256), (152, 196), (96, 108)  # R, L
DOWN_COUNTS, NO_DOWN, DOWN_LATCHED = (96, 148), 60, 132  # the pair is by `down_latch`
DROP_WAITS, DROP_IN_DELAY, DROP_IN_CLEAR = 44, 68, 92
FALL_WAITS, FALL_IN_DELAY, FALL_IN_CLEAR = 80, 92, 116
STEP, STEPPED, LOCK = 128, 72, 144
NO_DROP, BANK_DROP, PAY_DROP, PAY_A_ROW = 12, 152, 164, 32
NOT_AT_TOP, NOT_AT_SPAWN, FORGIVEN, TOP_OUT = 44, 76, 132, 508
ADD_POINTS, ADD_TO_CAP = 116, 152
NO_CHECK, CHECK, CHECK_FULL_ROW, CHECK_ROW, CHECK_A_CELL = 64, 192, 604, 144, 44
COUNT_CLEAR = (140, 176, 212, 236)  # by kind
ADD_LINES, ADD_TO_MOST_LINES, ADD_LEVEL_LINES = 72, 112, (0, 28)  # the pair is by version
LINES_LEFT, LINES_DONE, LINES_OVERDONE = 80, 68, 76
NO_STORE, STORE, STORE_TILE, AFTER_STORE = 64, 72, (1120, 68), 56
TIMER_RUNS, NO_COLLAPSE, COLLAPSING, REMOVE_ROW, MOVE_A_ROW = 60, 88, 668, 128, 504
NO_AWARD_IN_B, NO_AWARD_AFTER_PLAY, NO_AWARD_YET, NOTHING_TO_AWARD = 64, 88, 116, 292
AWARD, AWARD_A_LEVEL = (208, 248, 288, 324), 108  # by kind
FINISH, DEMO_FINISH = 76, 128

DEMO_OVER = reason("demo over", kind="end")


@inner
def leave_game(s: State, code: int, log: Log) -> None:
    """End the game, if one is going on, with no top-out or win."""
    if not s.over and not s.in_menus:
        s.over = 1
        note(log, code)
    s.active = s.shown = 0
    forfeit_bank(s, log)


@inner
def start_and_select(s: State, r: Rules, pressed: int, log: Log) -> None:
    if pressed & START:
        toggle_pause(s, r, log)
        if s.paused:
            s.clock += PAUSING
            for _ in range(CELLS):
                write_tile(s, r, PAUSE_TILE, log)
            s.clock += AFTER_PAUSING
            s.preview_off = 1
        else:
            s.clock += UNPAUSING[at(s.preview_hidden)]
            s.preview_off &= s.preview_hidden
        s.clock += draw_piece(s, r) + draw_preview(s, r)
    elif pressed & SELECT:
        s.preview_off = s.preview_hidden = s.preview_hidden ^ 1
        s.clock += SELECTING[at(s.preview_hidden)] + draw_preview(s, r)
    else:
        s.clock += NO_BUTTONS


@inner
def run_demo(s: State, r: Rules, pressed: int) -> tuple[int, int]:
    """See whether the demo ends. Returns the buttons that it holds and presses."""
    s.clock += DEMO_NO_BUTTONS + DEMO
    if pressed & START:
        s.clock += DEMO_LEFT
        s.link_due, s.screen = link_time(s), TITLE_SETUP
        s.clock += AFTER_LINK
    else:
        s.clock += DEMO_GOES_ON[at(s.mode)]
        if s.demo_pieces >= DEMO_LENGTHS[at(s.demo)]:
            s.clock += DEMO_RUNS_OUT
            s.screen = TITLE_SETUP
    before, listed = wide(s.demo_held), r.demo_buttons[at(s.demo), at(s.demo_frame)]
    s.demo_frame = min(s.demo_frame + 1, DEMO_FRAMES - 1)
    s.clock += DEMO_SAME_BUTTONS if listed == NO_CHANGE else DEMO_NEW_BUTTONS
    if listed != NO_CHANGE:
        s.demo_held = listed
    return wide(s.demo_held), s.demo_held & ~before


@inner
def rotate(s: State, r: Rules, pressed: int) -> None:
    if not pressed & (A | B):
        s.clock += NO_TURN
        return
    before = wide(s.turn)
    s.clock += TURN_B[before % TURNS] if pressed & B else TURN_A[before % TURNS]
    rule.rotate(s, r, pressed)
    if s.turn != before:
        s.clock += passed_cycles(s, r) + TURNED
        s.effect_requests[PULSE] = effects.TURN
    else:
        s.clock += failed_cycles(s, r, rule.turned(s, pressed), wide(s.x), wide(s.y)) + NOT_TURNED
        s.effect_requests[PULSE] = 0


@inner
def shift(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    direction, before = rule.direction_of(keys), wide(s.x)
    side = wide(direction == LEFT)
    tried = rule.shift(s, r, keys, pressed, log)
    if not tried:
        s.clock += DAS_WAITS[side] if direction else NO_DIRECTION
        return
    s.clock += TAP[side] if pressed & direction else DAS_FIRES[side]
    if s.x != before:
        s.clock += passed_cycles(s, r) + SHIFTED
        s.effect_requests[PULSE] = effects.SHIFT
    else:
        s.clock += failed_cycles(s, r, wide(s.turn), before + tried, wide(s.y)) + NOT_SHIFTED[side]
        s.effect_requests[PULSE] = 0


@inner
def before_descent(s: State, r: Rules, keys: int, pressed: int) -> int:
    """The cycles of deciding whether the piece steps down."""
    in_delay = s.phase <= FLASH
    if rule.down_counts(s, keys, pressed):
        cycles = DOWN_COUNTS[at(s.down_latch)]
        if s.drop_timer:
            return cycles + DROP_WAITS + draw_piece(s, r)
        if s.phase == FALLING:
            return cycles + STEP
        return cycles + (DROP_IN_DELAY if in_delay else DROP_IN_CLEAR) + draw_piece(s, r)
    cycles = DOWN_LATCHED if (keys & (DOWN | LEFT | RIGHT)) == DOWN else NO_DOWN
    if s.fall_timer:
        return cycles + FALL_WAITS + draw_piece(s, r)
    return cycles + (STEP if s.phase < ENTRY else FALL_IN_DELAY if in_delay else FALL_IN_CLEAR)


@inner
def add_points(s: State, total: int) -> None:
    """An addition to the score that comes to `total`."""
    s.clock += ADD_TO_CAP if total > CAP else ADD_POINTS
    s.score_stale = 1


@inner
def step_down(s: State, r: Rules, log: Log) -> bool:
    """Returns whether the piece locked."""
    soft_drop, score = wide(s.soft_drop), s.score
    if rule.is_resting(s, r):
        s.clock += failed_cycles(s, r, wide(s.turn), wide(s.x), s.y + 1)
        catch_up(s, r, log)
    if not rule.step_down(s, r, log):
        s.clock += passed_cycles(s, r) + STEPPED
        return False

    s.clock += LOCK
    if not soft_drop:
        s.clock += NO_DROP
    elif s.mode == B_TYPE:
        s.clock += BANK_DROP
    else:
        s.clock += PAY_DROP + PAY_A_ROW * (soft_drop - 1)
        add_points(s, score + soft_drop - 1)
        s.dropped = 1
    if s.phase != GAME_OVER:
        s.clock += NOT_AT_TOP if s.y != SPAWN_Y else NOT_AT_SPAWN if s.x != SPAWN_X else FORGIVEN
    else:
        s.clock += TOP_OUT
        silence(s)
        s.effect_requests[WAVE] = effects.TOP_OUT
        s.screen = TITLE_SETUP if s.demo else CURTAIN_SETUP
    return True


@inner
def check_rows(s: State, r: Rules, log: Log) -> None:
    lines = wide(s.lines)
    rule.check_rows(s, r, log)
    s.effect_requests[NOISE] = effects.LAND
    s.clock += CHECK
    for row in range(ABOVE + rule.UNCHECKED_ROWS, ABOVE + HEIGHT):
        solid = 0
        while (s.rows[row] >> solid) & 1:
            solid += 1
        s.clock += CHECK_FULL_ROW if s.rows[row] == FULL_ROW else CHECK_ROW + CHECK_A_CELL * solid
    if s.phase != FLASH:
        return
    s.effect_requests[PULSE] = effects.TETRIS if s.cleared >= KINDS else effects.CLEAR
    s.clock += COUNT_CLEAR[at(min(s.cleared, KINDS) - 1)]
    if s.mode == A_TYPE:
        s.clock += ADD_TO_MOST_LINES if lines + s.cleared > MOST_LINES else ADD_LINES
        s.clock += ADD_LEVEL_LINES[at(r.program_version)]
    else:
        s.clock += LINES_LEFT if s.lines else LINES_DONE if lines == s.cleared else LINES_OVERDONE


@inner
def collapse(s: State, r: Rules, log: Log) -> None:
    if s.timer or s.phase != COLLAPSE:
        s.clock += TIMER_RUNS if s.timer else NO_COLLAPSE
        return
    s.clock += COLLAPSING
    for row in range(rule.first_checked(r), ABOVE + HEIGHT):
        if s.rows[at(row)] == FULL_ROW:
            s.clock += REMOVE_ROW + MOVE_A_ROW * (row - ABOVE)
    rule.collapse(s, r, log)


@inner
def count_award(s: State, r: Rules) -> None:
    """The cycles of the award that the rules will pay at the end of this frame."""
    kind = kind_to_pay(s, KINDS)
    if s.mode == B_TYPE:
        s.clock += NO_AWARD_IN_B
    elif s.screen != PLAY:
        s.clock += NO_AWARD_AFTER_PLAY
    elif s.phase != REDRAW or s.step != AWARD_STEP:
        s.clock += NO_AWARD_YET
    elif not s.clears[at(kind - 1)]:
        s.clock += NOTHING_TO_AWARD
    else:
        s.clock += AWARD[at(kind - 1)]
        for times in range(1, s.level + 2):  # it multiplies by adding
            s.clock += AWARD_A_LEVEL
            add_points(s, s.score + times * r.line_points[at(kind - 1)])


@seldom
def run_play(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    """The work of the screen `play`."""
    if s.demo:
        keys, pressed = run_demo(s, r, pressed)
    else:
        start_and_select(s, r, pressed, log)
        s.clock += PAUSED if s.paused else NO_DEMO_CYCLES
        if s.paused:
            return

    if rule.can_steer(s, r):
        s.clock += STEERING[at(r.program_version)]
        rotate(s, r, pressed)
        shift(s, r, keys, pressed, log)
    else:
        s.clock += NO_STEERING
    s.clock += before_descent(s, r, keys, pressed)
    if rule.descends(s, r, keys, pressed) and step_down(s, r, log):
        s.clock += NO_CHECK + STORE
        for _ in range(CELLS):
            write_tile(s, r, STORE_TILE, log)
        s.clock += AFTER_STORE
    elif s.phase == LOCKED:
        check_rows(s, r, log)
        s.clock += NO_STORE
    else:
        s.clock += NO_CHECK + NO_STORE
    collapse(s, r, log)
    count_award(s, r)
    s.clock += DEMO_FINISH if s.demo else FINISH

    if s.screen == TITLE_SETUP:
        leave_game(s, DEMO_OVER, log)
        if s.phase == REDRAW:  # it runs on, but no longer as a part of play
            s.phase, s.redraw = RESET, min(s.step + 1, HEIGHT)

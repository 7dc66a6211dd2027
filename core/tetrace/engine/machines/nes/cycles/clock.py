"""The length of a frame in cycles, and the tick with its cost."""

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes.cycles.sound import TETRIS_FLASH
from tetrace.engine.machines.nes.cycles.state import (
    CLOCK_PERIOD,
    JITTERS,
    STALE_LEVEL,
    STALE_LINES,
    STALE_SCORE,
    STALE_STATISTICS,
)
from tetrace.engine.machines.nes.frame import CLEAR_STEPS, ROWS_A_FRAME, tick
from tetrace.engine.machines.nes.rules import FIRST_GLITCHED_LEVEL, Rules
from tetrace.engine.machines.nes.scoring import line_digits
from tetrace.engine.machines.nes.state import CLEAR, GAME, HEIGHT, TYPE_MENU, State

_FRAME_DOTS = (89_342, 106_392)  # NTSC and PAL; every second frame is a dot shorter
_CYCLES_A_DOT = ((1, 3), (5, 16))
_TICK_DOT = 353  # after the last visible line, which is where a trace's row is taken


def _moments(dot: int) -> np.ndarray:
    """The cycle on which this dot of each frame falls, by region and frame."""
    frames = np.arange(CLOCK_PERIOD + 1)
    dots = [length * frames - frames // 2 + 1 + dot for length in _FRAME_DOTS]
    return np.array([-(-d * n // m) for d, (n, m) in zip(dots, _CYCLES_A_DOT, strict=True)])


_DUE = _moments(_TICK_DOT)
LENGTHS = np.diff(_DUE)
SAMPLES = _moments(0)[:, 1:] - _DUE[:, :-1]

NO_LEFTOVER = -1
DARK_TICK, MENU_TICK = 1681, 1685  # with no board to draw
CLEAR_TICK, PLAY_TICK = 1844, 1862
ROW_COPY = 217
FIRST_FAR_ROW = 11  # from here a row's address lies across a page, which costs 2 more
LINES_DISPLAY, LEVEL_DISPLAY, SCORE_DISPLAY, STATISTICS_DISPLAY = 77, 234, 142, 613


@inner
def frame_length(s: State, r: Rules) -> int:
    """The cycles from the last tick's due time to the next one's."""
    return wide(LENGTHS[at(r.pal), at(s.clock)])


@inner
def row_is_taken(s: State, r: Rules) -> bool:
    """Whether this frame's row of a trace has been taken, some 118 cycles before the next tick."""
    return bool(s.cycles >= SAMPLES[at(r.pal), at(s.clock)])


@inner
def await_tick(s: State, r: Rules) -> None:
    """Go round the waiting loop, from the last frame's finish. That leaves this frame's jitter."""
    s.cycles = (s.cycles - frame_length(s, r)) % JITTERS


@inner
def set_jitter(s: State, r: Rules, frame: int, jitter: int) -> None:
    """Make the coming frame, which has this number from power-on, begin with this jitter."""
    s.clock = (frame - 1) % CLOCK_PERIOD
    s.cycles = frame_length(s, r) + jitter


@inner
def next_clock(s: State) -> None:
    s.clock = (s.clock + 1) % CLOCK_PERIOD


@inner
def board_cost(s: State) -> int:
    """The tick's copy of the board, or its step of the clear's animation."""
    if s.phase != CLEAR:
        cost = PLAY_TICK
        for row in range(s.redraw, min(s.redraw + ROWS_A_FRAME, HEIGHT)):
            cost += ROW_COPY + 2 * (row >= FIRST_FAR_ROW) + 4 * (row == HEIGHT - 1)
        return cost
    if s.frame_counter & 3:
        return CLEAR_TICK
    step = wide(s.animation) + 1
    cost = CLEAR_TICK + 108 + 4 * (step == CLEAR_STEPS)
    for scan in range(4):
        row = wide(s.gone_rows[scan]) - 1
        if row > 0:
            cost += 94 + 2 * (row >= FIRST_FAR_ROW) + (step >= 3)
    return cost


@inner
def draw_displays(s: State) -> int:
    """Spend what the stale displays cost. Gives the number that drawing them leaves behind."""
    leftover, level = NO_LEFTOVER, wide(s.level)
    if s.stale & STALE_LINES:
        s.cycles += LINES_DISPLAY
        leftover = line_digits(wide(s.lines)) & 255
    if s.stale & STALE_LEVEL:
        palette = 11 * (level // 10) if level < FIRST_GLITCHED_LEVEL else 8 * (level % 64 >= 45)
        s.cycles += LEVEL_DISPLAY + (level >= 72) + palette
        leftover = 32
    if s.stale & STALE_SCORE:
        s.cycles += SCORE_DISPLAY
        leftover = s.score_digits & 255
    if s.stale & STALE_STATISTICS:
        s.cycles += STATISTICS_DISPLAY
    s.stale = 0
    return leftover


@inner
def flash_tetris(s: State) -> None:
    if s.frame_counter & 3:
        s.cycles += 7
    elif s.frame_counter & 4:
        s.cycles += 16
    else:
        s.cycles += 21
        s.effect_request = TETRIS_FLASH


@inner
def spend_tick(s: State, cleared: int) -> int:
    """Spend what the coming tick costs, but for its step of the LFSR. Gives its leftover."""
    if not s.live:
        s.cycles += MENU_TICK if TYPE_MENU <= s.screen < GAME else DARK_TICK
        return NO_LEFTOVER
    s.cycles += board_cost(s)
    if cleared == 4:
        flash_tetris(s)
    return draw_displays(s)


@inner
def carry_cost(register: int) -> int:
    """A step of the LFSR takes a cycle more if it shifts in a 1. `register` is the result."""
    return wide(register) >> 15


@inner
def timed_tick(s: State, keys: int, cleared: int) -> int:
    """Begin the next frame with its tick and controller read. Gives the tick's leftover.

    The tick keeps its numbers in the same few bytes as the work, so one that interrupts the work
    leaves it a wrong count.
    """
    next_clock(s)
    leftover = spend_tick(s, cleared)
    tick(s, wide(s.live))
    s.cycles += carry_cost(s.rng) + s.tick_extra
    s.pressed, s.held = keys & ~s.held, keys
    return leftover

"""One frame from power-on: a turn of the program's main loop, from one read of the buttons on.

Most take one picture's time. One that loads a screen takes several.
"""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.contract.common import L
from tetrace.engine.machines.gameboy.divider import COUNTER_MASK
from tetrace.engine.machines.gameboy.frame import CONSOLE_RESET, RESET_COMBINATION, count_down
from tetrace.engine.machines.gameboy.power_on import clock
from tetrace.engine.machines.gameboy.power_on.endings import run_endings
from tetrace.engine.machines.gameboy.power_on.high_scores import run_name
from tetrace.engine.machines.gameboy.power_on.interval import INTERVAL
from tetrace.engine.machines.gameboy.power_on.launch import run_launch
from tetrace.engine.machines.gameboy.power_on.menus import run_menus
from tetrace.engine.machines.gameboy.power_on.new_game import set_up_game
from tetrace.engine.machines.gameboy.power_on.play import leave_game, run_play
from tetrace.engine.machines.gameboy.power_on.rows import count_picture, row_at
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.sound import drop_requests, run_sound, silence
from tetrace.engine.machines.gameboy.power_on.state import (
    COPYRIGHT_SETUP,
    GAME_SETUP,
    LAUNCH_WAIT,
    NAME,
    PLAY,
    TITLE,
    State,
)
from tetrace.engine.machines.gameboy.power_on.title import run_first_screens
from tetrace.engine.machines.gameboy.state import A_TYPE, B_TYPE, RESET
from tetrace.engine.parts.ledger import Log

FIRST_FRAMES = (  # for each of `BOOTS`: the clock, the divider's counter and the movie's row
    (23_937_644, 17_012, 342),
    (13_553_444, 53_036, 194),
    (14_525_064, 53_040, 208),
    (497_320, 17_012, 8),
    (501_672, 50_760, 8),
    (501_672, 50_764, 8),
)

# Cycles. A pair is by version.
FIRST_VBLANK, INTO_FIRST_ROW = 63_268, 6568
READ_BUTTONS, TO_DIRECTIONS, TO_OTHER_BUTTONS = (504, 432), (80, 56), (244, 172)
RESTART_IN_PLAY, RESTART_ELSEWHERE = 68, 44
BEFORE_RESTART, RESTART_LINE, RESTART_OFF, WIPE_MEMORY, AFTER_RESTART = 132, 1812, 48, 357_116, 2392
COUNTDOWNS, A_COUNTDOWN, TWO_PLAYERS, LOOP_BACK = 172, 8, 16, 56


@inner
def wipe(s: State) -> None:
    """What power-on and a restart leave. Score, lines and level stay, to be read, until a game."""
    s.screen, s.phase, s.queued = COPYRIGHT_SETUP, RESET, L
    s.held = s.two_players = s.demo = s.link_due = s.link_seen = s.timer = s.drop_timer = 0
    s.mode = s.music = s.menu_levels[A_TYPE] = s.menu_levels[B_TYPE] = s.height = s.heart = 0
    s.das = s.soft_drop = s.down_latch = s.paused = s.preview_hidden = s.score_waits = 0
    s.table_due = s.score_stale = s.dropped = s.redraw = s.tick_due = s.tally_printing = 0
    s.jingle = 0
    silence(s)
    drop_requests(s)


@inner
def switch_on(s: State, r: Rules) -> None:
    """The state in which the boot program hands over."""
    time, counter, s.row = FIRST_FRAMES[at(r.boot)]
    if r.first_frame_clock[0]:
        time, counter = r.first_frame_clock[0], r.first_frame_clock[1]
        s.row = r.first_frame_clock[2]
    s.clock, s.vblank, s.row_began = time, time + FIRST_VBLANK, max(time - INTO_FIRST_ROW, 0)
    s.divider, s.in_menus = (counter - time) & COUNTER_MASK, 1
    wipe(s)


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """Every game of this machine begins at power-on, and has no seed."""
    switch_on(s, r)


@seldom
def restart(s: State, log: Log) -> None:
    """A, B, Select and Start. The divider runs on, and the high scores survive."""
    s.clock += BEFORE_RESTART
    clock.spin(s, clock.DISPLAY_LOOP, s.vblank + RESTART_LINE)
    count_picture(s, s.vblank)
    s.interrupt_cycles += INTERVAL
    off = s.clock + RESTART_OFF
    s.clock = off + WIPE_MEMORY
    clock.display_on(s, off)
    s.clock += AFTER_RESTART
    leave_game(s, CONSOLE_RESET, log)
    wipe(s)


@inner
def run_screen(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    if s.screen == PLAY:
        run_play(s, r, keys, pressed, log)
        return
    s.piece_drawn = s.preview_drawn = s.piece_shown = s.preview_shown = 0
    if s.screen <= TITLE:
        run_first_screens(s, r, keys, pressed, log)
    elif s.screen < NAME:
        run_menus(s, r, pressed, log)
    elif s.screen == NAME:
        run_name(s, r, keys, pressed, log)
    elif s.screen == GAME_SETUP:
        set_up_game(s, r, log)
    elif s.screen < LAUNCH_WAIT:
        run_endings(s, r, pressed)
    else:
        run_launch(s, r, log)


@inner
def finish_frame(s: State, r: Rules, log: Log) -> None:
    """The countdowns, and the wait for the display unless it has had its turn already."""
    s.clock += COUNTDOWNS + TWO_PLAYERS * s.two_players
    s.clock += A_COUNTDOWN * (wide(s.timer != 0) + wide(s.drop_timer != 0))
    count_down(s)
    clock.catch_up(s, r, log)
    if s.link_due:
        clock.serve_link(s, clock.LINK_INTERRUPT)
    if not s.interrupted:
        clock.wait_for_vblank(s, r, log)
    s.clock += LOOP_BACK


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame."""
    began, version = s.clock, at(r.program_version)
    s.direction_row = row_at(s, r, began + TO_DIRECTIONS[version])
    s.movie_row = row_at(s, r, began + TO_OTHER_BUTTONS[version])
    s.clock += READ_BUTTONS[version]
    s.interrupted = s.interrupt_cycles = s.sound_cycles = 0
    pressed, s.held = keys & ~s.held, keys
    restarts = (keys & RESET_COMBINATION) == RESET_COMBINATION

    if restarts and s.screen == PLAY:
        s.clock += RESTART_IN_PLAY
        s.logic_cycles = s.clock - began
    else:
        run_screen(s, r, keys, pressed, log)
        clock.catch_up(s, r, log)
        s.logic_cycles = s.clock - began - s.interrupt_cycles
        s.sound_cycles = run_sound(s, r)
        s.clock += s.sound_cycles
        if restarts:
            s.clock += RESTART_ELSEWHERE
            clock.catch_up(s, r, log)
        else:
            finish_frame(s, r, log)
    if restarts:
        restart(s, log)
    s.cycles = s.clock - began

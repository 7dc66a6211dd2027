"""After a game: the curtain of a top-out, and the dancers and the tally of a B-type win."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.machines.gameboy.frame import CELEBRATED_LEVEL, CLEAR_TICK_FRAMES, begin_tally
from tetrace.engine.machines.gameboy.power_on.rules import FIRST_DANCE, GAME_OVER_TUNE, Rules
from tetrace.engine.machines.gameboy.power_on.sound import silence
from tetrace.engine.machines.gameboy.power_on.sprites import draw_cycles
from tetrace.engine.machines.gameboy.power_on.state import (
    CURTAIN,
    CURTAIN_SETUP,
    DANCE,
    DANCE_SETUP,
    ENDED,
    LARGE_ROCKET,
    LAUNCH_SETUP,
    LAUNCH_WAIT,
    LEVEL_SETUP,
    SHUTTLE,
    TALLY_SCREEN,
    WON_SCREEN,
    State,
)
from tetrace.engine.machines.gameboy.state import B_TYPE, B_TYPE_LINES, CELEBRATION, TOP_HEIGHT
from tetrace.engine.parts.buttons import START, A

CURTAIN_FRAMES, BEFORE_ROCKET_FRAMES = 70, 144
SMALL_ROCKET_SCORE, A_LARGER_ROCKET = (100_000, 50_000), 50_000  # the pair is by version
BEFORE_DANCE_FRAMES, DANCERS_APPEAR, MOST_DANCERS = 27, 20, 10
DANCE_PERIODS = (15, 24, 28, 29, 30, 32, 40, 43, 50)  # frames between each dancer's poses
JUMP_PERIOD, SLOWEST_PERIOD = 38, 50

# Cycles.
WAITING = 36  # of any screen that waits for `timer`
LOWER_CURTAIN, LEFTOVER_SAVING = 5852, 136
GAME_OVER_B, GAME_OVER_A, GAME_OVER_ROCKET = 11_140, 11_220, (11_260, 11_240, 11_220)
ON_A, ON_START, IF_B_TYPE, ON_NOTHING = 148, 160, 4, 56
SCOREBOARD = (12_400, 15_664, 16_336, 17_016, 17_688, 18_360, 19_032, 19_704, 20_376, 21_056)
HIDE_DANCERS, HIDE_SHUTTLE = 6416, 23_236
TICK = 84
LOAD_DANCE, LOAD_A_DANCER, LOAD_EVERYBODY = 20_136, 32, 4
DRAW_DANCERS, A_DANCER_SHOWN, SLOWEST_POSE = 31_060, -44, 160
APPEARING, BEFORE_DANCE, DANCING, NEW_POSE, JUMP = 80, 52, 880, 96, (116, 132)
DANCE_GOES_ON, DANCE_ENDS, TO_SHUTTLE = 20, 3980, 3976


@inner
def hiding_cycles(s: State) -> int:
    """For hiding the piece and the preview."""
    return draw_cycles(wide(s.piece), wide(s.turn), True) + draw_cycles(wide(s.next), 0, True)


@inner
def show_game_over(s: State, r: Rules) -> None:
    surplus = s.score - SMALL_ROCKET_SCORE[at(r.program_version)]
    s.screen, s.redraw, s.tune_request = ENDED, 1, GAME_OVER_TUNE
    if s.mode == B_TYPE or surplus < 0:
        s.clock += GAME_OVER_B if s.mode == B_TYPE else GAME_OVER_A
    else:
        s.craft = min(surplus // A_LARGER_ROCKET, LARGE_ROCKET)
        s.clock += GAME_OVER_ROCKET[at(s.craft)]
        s.screen, s.timer = LAUNCH_WAIT, BEFORE_ROCKET_FRAMES


@inner
def show_scoreboard(s: State) -> None:
    s.clock += SCOREBOARD[at(min(s.level, CELEBRATED_LEVEL))]
    if s.level == CELEBRATED_LEVEL:
        s.clock += HIDE_SHUTTLE if s.height == TOP_HEIGHT else HIDE_DANCERS
    else:
        s.clock += hiding_cycles(s)
    if s.level:
        s.score_stale = 1
    silence(s)
    begin_tally(s)
    s.screen, s.redraw, s.count = TALLY_SCREEN, 1, 0


@inner
def dancers(s: State) -> int:
    return MOST_DANCERS if s.height == TOP_HEIGHT else s.height + 1


@inner
def dancer_cycles(s: State) -> int:
    pose = (s.count // SLOWEST_PERIOD) & 1
    return DRAW_DANCERS + A_DANCER_SHOWN * dancers(s) + SLOWEST_POSE * pose


@inner
def begin_dance(s: State) -> None:
    s.clock += LOAD_DANCE + LOAD_A_DANCER * dancers(s)
    s.clock += LOAD_EVERYBODY if s.height == TOP_HEIGHT else 0
    s.screen, s.redraw, s.count, s.timer = DANCE, 1, 0, BEFORE_DANCE_FRAMES
    s.phase, s.lines, s.tune_request = CELEBRATION, B_TYPE_LINES, FIRST_DANCE + s.height


@inner
def dance(s: State) -> None:
    """It lasts as long as there is a tune. `count` is its frames so far."""
    if s.timer:
        s.clock += APPEARING + dancer_cycles(s) if s.timer == DANCERS_APPEAR else BEFORE_DANCE
        return
    s.count += 1
    s.clock += DANCING + dancer_cycles(s)
    for period in DANCE_PERIODS:
        s.clock += 0 if s.count % period else NEW_POSE
    s.clock += 0 if s.count % JUMP_PERIOD else JUMP[(s.count // JUMP_PERIOD) & 1]
    if s.tune:
        s.clock += DANCE_GOES_ON
    elif s.height == TOP_HEIGHT:
        s.clock += TO_SHUTTLE
        s.screen, s.craft = LAUNCH_SETUP, SHUTTLE
    else:
        s.clock += DANCE_ENDS
        s.screen = WON_SCREEN


@seldom
def run_endings(s: State, r: Rules, pressed: int) -> None:
    """The work of the screens from `curtain_setup` to `dance`."""
    if s.screen == CURTAIN_SETUP:
        s.clock += LOWER_CURTAIN + hiding_cycles(s)
        s.leftover = draw_cycles(wide(s.next), 0, True) - LEFTOVER_SAVING
        s.screen, s.redraw, s.timer = CURTAIN, 1, CURTAIN_FRAMES
    elif s.screen == ENDED and pressed & (A | START):
        s.clock += (ON_A if pressed & A else ON_START) + IF_B_TYPE * s.mode
        s.screen, s.redraw = LEVEL_SETUP, 0
    elif s.screen == ENDED:
        s.clock += ON_NOTHING
    elif s.screen == DANCE:
        dance(s)
    elif s.timer:
        s.clock += WAITING
    elif s.screen == CURTAIN:
        show_game_over(s, r)
    elif s.screen == WON_SCREEN:
        show_scoreboard(s)
    elif s.screen == DANCE_SETUP:
        begin_dance(s)
    else:
        s.clock += TICK
        s.timer, s.tick_due = CLEAR_TICK_FRAMES, 1

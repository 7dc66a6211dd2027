"""The cost of each frame from the legal screen to a first A-type game. No other way is counted."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes.cycles import sound
from tetrace.engine.machines.nes.cycles.clock import (
    await_tick,
    carry_cost,
    frame_length,
    next_clock,
    set_jitter,
    spend_tick,
)
from tetrace.engine.machines.nes.cycles.phases import second_try_cost
from tetrace.engine.machines.nes.cycles.sound import silence, update_sound
from tetrace.engine.machines.nes.cycles.state import ALL_STALE, COUNTED, UNKNOWN
from tetrace.engine.machines.nes.cycles.work import BEFORE_WAIT, IN_WAIT
from tetrace.engine.machines.nes.randomizer import lfsr_step
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.screens import LOAD_FRAMES
from tetrace.engine.machines.nes.state import (
    A_TYPE,
    GAME_LOAD,
    LEGAL,
    LEVEL_MENU,
    TITLE,
    TYPE_MENU,
    State,
)
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, START, UP, A, B

FIRST_JITTER = (5, 3)  # NTSC and PAL, on the first frame that takes Start
# The first frame of a load, for the title, the two menus and the game, on NTSC and PAL.
FIRST_LOAD_FRAME = ((23_333, 23_364), (23_336, 23_402), (36_310, 36_318), (23_735, 23_744))


@inner
def begin_count(s: State, r: Rules) -> None:
    """Start counting, before the first frame on which the buttons matter."""
    s.count = COUNTED
    set_jitter(s, r, s.frame, FIRST_JITTER[at(r.pal)])


@inner
def cursor_cost(pressed: int, right: int, left: int, down: int, up: int) -> int:
    if pressed == RIGHT:
        return right
    return left if pressed == LEFT else down if pressed == DOWN else up if pressed == UP else 0


@inner
def blinks(s: State, r: Rules) -> bool:
    """Whether the menu's cursor is left undrawn on this frame."""
    return s.frame_counter % (2 if r.pal else 4) == 0


@inner
def type_menu_cost(s: State, r: Rules, pressed: int, music: int) -> int:
    if pressed == START:
        silence(s)
        return 6138
    if s.music != music:
        s.tune_restart = 1
        return 6322 - 160 * blinks(s, r) + cursor_cost(pressed, 0, 0, 48, 46)
    return 6322 - 160 * blinks(s, r) + cursor_cost(pressed, 5, 10, 5, 11)


@inner
def level_menu_cost(s: State, r: Rules, pressed: int, start_level: int, register: int) -> int:
    if pressed == START:
        return 3599 - 416 * blinks(s, r) + 9 * (s.held == (A | START))
    cost = 3439 - 416 * blinks(s, r)
    if s.start_level != start_level:
        cost += cursor_cost(pressed, 25, 23, 26, 27)
    else:
        cost += cursor_cost(pressed, 18, 16, 17, 18)
    while register != s.rng:  # the digits that are drawn and thrown away
        register = lfsr_step(register)
        cost += 74 + carry_cost(register)
    return cost


@inner
def set_up_cost(s: State, register: int) -> int:
    first, offset, register = second_try_cost(register, wide(s.spawn_count) - 1, 0)
    register = lfsr_step(register)
    s.stale = ALL_STALE
    return 6468 + first + carry_cost(register) + second_try_cost(register, s.spawn_count, offset)[0]


Before = tuple[int, int, int, int, int, int, int, int]


@inner
def before_menu_frame(s: State, r: Rules) -> Before:
    """Spend the tick of a frame that the plain step is about to play, and note what it changes."""
    lagging = wide(s.lags) & 1
    if not lagging:
        await_tick(s, r)
    next_clock(s)
    register = lfsr_step(s.rng)
    if not lagging:
        spend_tick(s, 0)
        s.cycles += carry_cost(register)
    screen, wait, timer, held = wide(s.screen), wide(s.wait), wide(s.timer), wide(s.held)
    return lagging, screen, wait, timer, held, register, wide(s.music), wide(s.start_level)


@inner
def after_menu_frame(s: State, r: Rules, before: Before) -> None:
    """Spend the rest of that frame, or give the count up if the game has gone another way."""
    lagging, screen, wait, timer, held, register, music, start_level = before
    pressed = s.held & ~held
    if lagging:
        pass
    elif screen == LEGAL:
        s.cycles += 4 * wait + (3189 if timer == 0 else 3198 if pressed == START else 2898)
    elif wait == LOAD_FRAMES:
        s.cycles += FIRST_LOAD_FRAME[at(min(screen, GAME_LOAD) - TITLE)][at(r.pal)]
        if screen == LEVEL_MENU:  # it runs on through the lag frame
            s.cycles -= frame_length(s, r)
            return
    elif wait > 1:
        s.cycles += 67 if wait == 2 else 2901 if screen == LEVEL_MENU else 2889
    elif screen == TITLE:
        s.cycles += 5754 if wait else 3044 if pressed == START else 2900
    elif screen == TYPE_MENU:
        s.tune_restart |= wait
        s.cycles += 28 * wait + type_menu_cost(s, r, pressed, music)
    elif screen == LEVEL_MENU:
        s.cycles += 13 * wait + level_menu_cost(s, r, pressed, start_level, register)
    else:
        s.cycles += set_up_cost(s, register)

    in_menu = TYPE_MENU <= screen <= LEVEL_MENU and wait <= 1 and not lagging
    if s.screen != screen and screen != LEGAL:
        s.effect_request = sound.MENU_LEFT
    elif in_menu and cursor_cost(pressed, 1, 1, 1, 1):
        s.effect_request = sound.CURSOR
    s.cycles += update_sound(s, r) + BEFORE_WAIT + IN_WAIT
    if (in_menu and pressed == B) or s.in_demo or (s.screen == GAME_LOAD and s.game_type != A_TYPE):
        s.count = UNKNOWN

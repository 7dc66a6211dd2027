"""The menus: game type and music, then level and height."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.clock import load_screen
from tetrace.engine.machines.gameboy.power_on.high_scores import begin_name, show_table
from tetrace.engine.machines.gameboy.power_on.rules import NAME_TUNE, Rules
from tetrace.engine.machines.gameboy.power_on.sound import request_music
from tetrace.engine.machines.gameboy.power_on.state import (
    GAME_SETUP,
    HEIGHT_MENU,
    LEVEL_MENU,
    LEVEL_SETUP,
    MENU_HEIGHTS,
    MENU_LEVELS,
    MUSIC_MENU,
    OPTIONS_SETUP,
    PULSE,
    TYPE_MENU,
    State,
)
from tetrace.engine.machines.gameboy.state import A_TYPE, B_TYPE, MUSIC_OFF
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, START, UP, A, B
from tetrace.engine.parts.ledger import Log

BUTTONS = (START, A, B, RIGHT, LEFT, UP, DOWN)  # a menu heeds only the first that is pressed
ON_START, ON_A, ON_B, ON_RIGHT, ON_LEFT, ON_UP, ON_DOWN, ON_NOTHING = range(8)
BLINK_FRAMES = 16
MUSIC_COLUMNS = 2

# Cycles. A row of eight is by button, as above; a pair is by mode.
TEST_BLINK, BLINK = 116, 48
DRAW_OPTIONS, A_HIDDEN_OPTION, DRAW_LEVELS, A_HIDDEN_LEVEL = 8508, 52, (1448, 2748), 32
BEFORE_OPTIONS, LOAD_OPTIONS, AFTER_OPTIONS, OPTIONS_LEFTOVER = 60, 232_544, 36, 4232
IF_B_TYPE = IF_SILENT = 4
TYPE_STAYS = (112, 84, 0, 72, 84, 0, 0, 68)
TYPE_CHANGES = (0, 0, 0, 172, 196, 0, 0, 0)
MUSIC_STAYS = (116, 136, 164, 92, 108, 124, 140, 124)
MUSIC_CHANGES = (0, 0, 0, 428, 444, 448, 452, 0)
IN_LOWER_ROW = 16
LOAD_LEVELS, TO_NAME, TO_LEVELS = (23_976, 23_272), 84, 156
LEAVE_LEVELS = ((40, 56, 80, 64), (52, 76, 100, 72))  # Start, A, B, or none of them
LEAVE_HEIGHTS = (52, 68, 92, 64)
GRID_STAYS = (0, 0, 0, 32, 44, 64, 76, 60)
GRID_CHANGES = (0, 0, 0, 296, 320, 344, 356, 0)


@inner
def first_pressed(pressed: int) -> int:
    for choice in range(ON_NOTHING):
        if pressed & BUTTONS[choice]:
            return choice
    return ON_NOTHING


@inner
def moved(value: int, choice: int, size: int) -> int:
    """A cursor's place after a press, in a grid of two rows. Right and Left go on between rows."""
    step = 0
    if ON_RIGHT <= choice <= ON_DOWN:
        step = (1, -1, -size // 2, size // 2)[choice - ON_RIGHT]
    return value + step if 0 <= value + step < size else value


@inner
def blink(s: State, cursor: int) -> None:
    s.clock += TEST_BLINK
    if not s.timer:
        s.clock += BLINK
        s.timer = BLINK_FRAMES
        s.cursors_hidden[cursor] ^= 1


@inner
def level_cursor_cycles(s: State) -> int:
    hidden = s.cursors_hidden[0] + s.cursors_hidden[1]
    leftover = s.leftover if s.mode == A_TYPE else 0
    return DRAW_LEVELS[at(s.mode)] + A_HIDDEN_LEVEL * hidden + leftover


@inner
def silent_cycles(s: State) -> int:
    return IF_SILENT if s.music == MUSIC_OFF else 0


@inner
def confirm_options(s: State) -> None:
    s.clock += IF_B_TYPE * s.mode
    s.screen, s.effect_requests[PULSE] = LEVEL_SETUP, effects.CONFIRM


@inner
def choose_type(s: State, choice: int) -> None:
    if choice == (ON_RIGHT if s.mode == A_TYPE else ON_LEFT):
        s.clock += TYPE_CHANGES[choice]
        s.mode ^= 1
        s.effect_requests[PULSE] = effects.CURSOR
        return
    s.clock += TYPE_STAYS[choice]
    if choice == ON_START:
        confirm_options(s)
    elif choice == ON_A:
        s.screen = MUSIC_MENU


@inner
def choose_music(s: State, choice: int) -> None:
    music, sideways = moved(wide(s.music), choice, MUSIC_OFF + 1), ON_RIGHT <= choice <= ON_LEFT
    row = s.music // MUSIC_COLUMNS
    if music != s.music and not (sideways and music // MUSIC_COLUMNS != row):
        s.music, s.effect_requests[PULSE] = music, effects.CURSOR
        s.clock += MUSIC_CHANGES[choice] + silent_cycles(s)
        request_music(s)
        return
    s.clock += MUSIC_STAYS[choice] + (IN_LOWER_ROW * row if sideways else 0)
    if choice <= ON_A:
        confirm_options(s)
    elif choice == ON_B:
        s.screen = TYPE_MENU


@inner
def run_options(s: State, pressed: int) -> None:
    screen, cursor = wide(s.screen), wide(s.screen == MUSIC_MENU)
    blink(s, cursor)
    if screen == MUSIC_MENU:
        choose_music(s, first_pressed(pressed))
    else:
        choose_type(s, first_pressed(pressed & ~(B | UP | DOWN)))
    if s.screen != screen:
        s.cursors_hidden[cursor] = 0
    s.clock += DRAW_OPTIONS + A_HIDDEN_OPTION * (s.cursors_hidden[0] + s.cursors_hidden[1])


@inner
def run_levels(s: State, pressed: int) -> None:
    on_heights, choice = s.screen == HEIGHT_MENU, first_pressed(pressed)
    blink(s, wide(on_heights))
    costs = LEAVE_HEIGHTS if on_heights else LEAVE_LEVELS[at(s.mode)]
    s.clock += costs[min(choice, ON_B + 1)]
    if choice <= ON_B:
        s.cursors_hidden[wide(on_heights)] = 0
        if choice == ON_B:
            s.screen = LEVEL_MENU if on_heights else OPTIONS_SETUP
        else:
            to_heights = choice == ON_A and s.mode == B_TYPE and not on_heights
            s.screen = HEIGHT_MENU if to_heights else GAME_SETUP
        return

    before = wide(s.height if on_heights else s.menu_levels[at(s.mode)])
    after = moved(before, choice, MENU_HEIGHTS if on_heights else MENU_LEVELS)
    if on_heights:
        s.height = after
    else:
        s.menu_levels[at(s.mode)] = after
    if after != before:
        s.clock += GRID_CHANGES[choice] + show_table(s)
        s.table_due, s.effect_requests[PULSE] = 1, effects.CURSOR
    else:
        s.clock += GRID_STAYS[choice]
    s.clock += level_cursor_cycles(s)


@inner
def load_menu(s: State, r: Rules, log: Log) -> None:
    s.cursors_hidden[0] = s.cursors_hidden[1] = 0
    if s.screen == OPTIONS_SETUP:
        loading = LOAD_OPTIONS + IF_B_TYPE * s.mode + silent_cycles(s)
        load_screen(s, r, (BEFORE_OPTIONS, loading, AFTER_OPTIONS), log)
        s.screen, s.leftover = TYPE_MENU, OPTIONS_LEFTOVER
    else:
        loading = LOAD_LEVELS[at(s.mode)] + level_cursor_cycles(s) + show_table(s)
        after = TO_NAME if s.score_place else TO_LEVELS + silent_cycles(s)
        load_screen(s, r, (0, loading, after), log)
        s.screen = LEVEL_MENU
    s.effect_requests[PULSE] = effects.CURSOR
    request_music(s)
    if s.screen == LEVEL_MENU and s.score_place:
        begin_name(s)
        s.tune_request = NAME_TUNE


@seldom
def run_menus(s: State, r: Rules, pressed: int, log: Log) -> None:
    """The work of the screens from `options_setup` to `height`."""
    if s.screen >= LEVEL_MENU:
        run_levels(s, pressed)
    elif TYPE_MENU <= s.screen <= MUSIC_MENU:
        run_options(s, pressed)
    else:
        load_menu(s, r, log)

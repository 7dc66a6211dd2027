"""From power-on to a game: the legal screen, the title and the two menus."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.machines.nes.cycles.state import MUSIC_OFF
from tetrace.engine.machines.nes.randomizer import draw_digit
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.screens import enter_legal, enter_title, load
from tetrace.engine.machines.nes.setup import (
    GARBAGE_ROWS,
    deal_opening,
    make_garbage_row,
    trim_garbage,
    wipe,
)
from tetrace.engine.machines.nes.state import (
    A_TYPE,
    B_TYPE,
    BEFORE_DEMO,
    BOOTED,
    DEMO,
    DEMO_ENDED,
    GAME,
    GAME_LOAD,
    GAME_LOADED,
    GAME_RESET,
    LEVEL_MENU,
    LEVEL_MENU_LOADED,
    MAKING_GARBAGE,
    NOTHING_PLAYED,
    ON_LEGAL,
    ON_LEVEL_MENU,
    ON_TITLE,
    ON_TYPE_MENU,
    PLAY,
    TITLE_LOADED,
    TYPE_MENU,
    State,
)
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, START, UP, A, B
from tetrace.engine.parts.ledger import Log

DEMO_TIME = 5  # in the upper byte of `frame_counter`


@inner
def moved_on_grid(choice: int, columns: int, pressed: int) -> int:
    """The cursor on a grid of two rows."""
    if pressed == RIGHT:
        return min(choice + 1, 2 * columns - 1)
    if pressed == LEFT:
        return max(choice - 1, 0)
    if pressed == DOWN and choice < columns:
        return choice + columns
    if pressed == UP and choice >= columns:
        return choice - columns
    return choice


@inner
def on_level_menu(s: State, held: int, pressed: int, after_demo: int) -> None:
    if pressed == B:
        load(s, TYPE_MENU, ON_TYPE_MENU, after_demo)
    elif pressed == START:
        if held == (A | START):
            s.start_level = s.start_level % 10 + 10
        load(s, GAME_LOAD, GAME_LOADED, 0)
    else:
        if pressed == A and s.game_type == B_TYPE:
            s.on_height_grid ^= 1
        elif s.on_height_grid:
            s.height = moved_on_grid(wide(s.height), 3, pressed)
        else:
            s.start_level = moved_on_grid(wide(s.start_level), 5, pressed)
        for _ in range(2):  # thrown away, but they step the LFSR
            draw_digit(s)


@inner
def run_menus(s: State, r: Rules, held: int, pressed: int, log: Log) -> None:
    """Do the task that is due, from BOOTED to MAKING_GARBAGE."""
    task = s.task
    after_demo = wide(s.history == DEMO_ENDED)
    if task == BOOTED:
        enter_legal(s, r)
    elif task == ON_LEGAL:
        if pressed == START or s.timer == 0:
            enter_title(s, 0)
        else:
            s.timer -= 1
    elif task == TITLE_LOADED:
        s.frame_counter &= 255
        s.task = ON_TITLE
    elif task == ON_TITLE and pressed == START:
        load(s, TYPE_MENU, ON_TYPE_MENU, after_demo)
    elif task == ON_TITLE and (s.frame_counter >> 8) != DEMO_TIME:
        pass
    elif task == ON_TITLE and s.history == GAME_RESET:
        s.task = BEFORE_DEMO
    elif task <= BEFORE_DEMO:
        s.game_type, s.start_level, s.in_demo = A_TYPE, 0, 1
        load(s, GAME_LOAD, GAME_LOADED, 0)
    elif task == ON_TYPE_MENU:
        if pressed == LEFT or pressed == RIGHT:  # noqa: SIM109
            s.game_type = A_TYPE if pressed == LEFT else B_TYPE
        elif pressed == UP or pressed == DOWN:  # noqa: SIM109
            s.music = max(s.music - 1, 1) if pressed == UP else min(s.music + 1, MUSIC_OFF)
        elif pressed == START:
            load(s, LEVEL_MENU, LEVEL_MENU_LOADED, after_demo)
        elif pressed == B:
            s.frame_counter &= 255
            enter_title(s, wide(s.history == NOTHING_PLAYED))
    elif task <= ON_LEVEL_MENU:
        if task == LEVEL_MENU_LOADED:
            s.start_level %= 10
            s.on_height_grid, s.task = 0, ON_LEVEL_MENU
        on_level_menu(s, held, pressed, after_demo)
    elif task == GAME_LOADED:
        wipe(s, log)
        deal_opening(s, r, log)
        s.task, s.timer = MAKING_GARBAGE, 0
    elif s.game_type == B_TYPE and s.timer < GARBAGE_ROWS:
        make_garbage_row(s, wide(s.timer))
        s.timer += 1
    else:
        if s.game_type == B_TYPE:
            trim_garbage(s)
        s.screen, s.task = DEMO if s.in_demo else GAME, PLAY

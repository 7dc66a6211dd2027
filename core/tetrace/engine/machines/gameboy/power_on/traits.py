"""What the tools may rely on and may try in a Game Boy game from power-on."""

from dataclasses import replace

from tetrace.engine.compile.records import annotations
from tetrace.engine.contract.traits import AT_THE_LOCK, Menu, Movement
from tetrace.engine.machines.gameboy import state as play_state
from tetrace.engine.machines.gameboy import traits as in_play
from tetrace.engine.machines.gameboy.power_on import state
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.state import State
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, START, UP, A, B

# The clock, the sound and the menus change the pieces to come, but not the way of the one in play.
_OF_THE_CONSOLE = tuple(
    name
    for name in annotations(State)
    if name not in annotations(play_state.State) and name not in ("screen", "held")
)
_ARROWS = (RIGHT, LEFT, DOWN, UP)


def movement(r: Rules) -> Movement:
    plain = in_play.movement(r)
    return plain._replace(ignored=plain.ignored + _OF_THE_CONSOLE)


def menu(s: State, r: Rules, level: int) -> Menu:
    """The buttons that lead towards the mode, height, heart and music that the rules name."""
    levels = (int(s.menu_levels[0]), int(s.menu_levels[1]))
    waiting = s.timer if s.screen == state.COPYRIGHT else 0
    place = (s.screen, waiting, s.held, s.two_players, s.mode, s.music, s.heart, s.height, levels)
    on_options = s.mode == r.mode and s.music == r.music
    on_level = on_options and levels[s.mode] == level
    on_height = s.mode == play_state.A_TYPE or s.height == r.height
    keys: tuple[int, ...] = ()
    if s.screen >= state.GAME_SETUP:
        return Menu(place, (), bool(on_level and on_height and s.heart == r.heart and not s.demo))
    if s.screen == state.TITLE:
        keys = (LEFT,) if s.two_players else (START | DOWN,) if r.heart else (START,)
    elif s.screen == state.TYPE_MENU:
        keys = (START,) if on_options else (RIGHT, LEFT) if s.mode != r.mode else (A,)
    elif s.screen == state.MUSIC_MENU:
        keys = (START, A) if on_options else (*_ARROWS, B)
    elif s.screen == state.LEVEL_MENU:
        keys = (B,) if not on_options else _ARROWS if not on_level else (START, A)
    elif s.screen == state.HEIGHT_MENU:
        keys = (B,) if not on_level else (START, A) if on_height else _ARROWS
    elif s.screen in (state.COPYRIGHT_SKIP, state.NAME):
        keys = (START,)
    return Menu(place, (0, *keys))


TRAITS = replace(
    in_play.TRAITS,
    movement=movement,
    # A pause holds back the row check, on the frame after a lock, but not the delays that follow.
    lead=AT_THE_LOCK,
    levels=(9,),
    chosen=("mode", "height", "heart", "music"),
    menu=menu,
)

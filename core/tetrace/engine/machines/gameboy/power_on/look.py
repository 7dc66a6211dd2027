"""The picture of a frame from power-on. Outside a game it names the screen and the choices."""

from dataclasses import replace
from typing import Any

import numpy as np

from tetrace.engine.contract.scene import Scene
from tetrace.engine.machines.gameboy import look
from tetrace.engine.machines.gameboy.power_on import state
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.state import B_TYPE, MODES, MUSICS

_BANNERS = (  # each from its first screen on
    (state.COPYRIGHT_SETUP, "COPYRIGHT"),
    (state.TITLE_SETUP, "TITLE"),
    (state.OPTIONS_SETUP, "GAME TYPE"),
    (state.MUSIC_MENU, "MUSIC"),
    (state.LEVEL_SETUP, "LEVEL"),
    (state.HEIGHT_MENU, "HEIGHT"),
    (state.NAME, "NAME"),
    (state.GAME_SETUP, "READY"),
)


def scene(s: Any, r: Rules) -> Scene:
    """The frame's picture."""
    game = look.scene(s, r)
    if s.screen >= state.PLAY:
        return replace(game, banner="DEMO") if s.demo else game
    counters = {
        "TYPE": MODES[s.mode],
        "LEVEL": f"{s.menu_levels[s.mode]}{' H' if s.heart else ''}",
        "MUSIC": MUSICS[s.music].upper(),
    }
    if s.mode == B_TYPE:
        counters["HEIGHT"] = str(s.height)
    return replace(
        game,
        field=np.zeros_like(game.field),
        piece=None,
        previews=(None,),
        counters=counters,
        banner=[banner for first, banner in _BANNERS if s.screen >= first][-1],
    )

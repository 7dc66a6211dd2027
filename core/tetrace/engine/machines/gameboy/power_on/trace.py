"""The columns of a trace from power-on: those of play, empty outside a game, and the menus'."""

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.contract import columns as text
from tetrace.engine.machines.gameboy import trace as play
from tetrace.engine.machines.gameboy.divider import FRAME_CYCLES
from tetrace.engine.machines.gameboy.power_on import state
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.state import LAUNCH_WAIT, SCREENS, State
from tetrace.engine.machines.gameboy.rules import NO_ROWS
from tetrace.engine.machines.gameboy.state import (
    CELEBRATION,
    FINISHED,
    MODES,
    MUSICS,
    RESET,
    TALLY,
    WON,
)
from tetrace.errors import TetraceError

CYCLES_A_SECOND = 1 << 22

_SCREEN_NAMES = (
    *SCREENS[:LAUNCH_WAIT],
    *(f"{craft}_{name}" for craft in ("rocket", "shuttle") for name in SCREENS[LAUNCH_WAIT:]),
)
_CYCLES = ("cycles", "logic_cycles", "sound_cycles", "interrupt_cycles")


def _screen_numbers(states: Records) -> Records:
    """Each state's screen, as an index of the names that tell a rocket from the shuttle."""
    of_shuttle = (states["screen"] >= LAUNCH_WAIT) & (states["craft"] == state.SHUTTLE)
    return np.asarray(states["screen"] + of_shuttle * (len(SCREENS) - LAUNCH_WAIT))


def _in_game(states: Records) -> Records:
    """Whether a game or a demo has been set up, and has not had its last row."""
    return np.asarray((states["phase"] < FINISHED) & (states["screen"] >= state.PLAY))


def _play_columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    # The endings and a restart use the game's memory for other things, which a trace leaves out.
    shown, earlier = clone(history), clone(before)
    restarted = history["phase"] == RESET
    as_int64(shown)[restarted] = as_int64(earlier)[restarted]
    shown["timer"][shown["phase"] == CELEBRATION] = 0
    shown["drop_timer"][(shown["phase"] > WON) & (shown["phase"] <= TALLY)] = 0
    shown["phase"] = history["phase"]
    earlier["rows"][~_in_game(before)] = -1  # so that a game's first row has its board
    listed = _in_game(history) | (_in_game(before) & (history["screen"] != state.TITLE_SETUP))
    return {
        name: text.only(listed, column) for name, column in play.columns(shown, earlier, r).items()
    }


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    levels = history["menu_levels"][np.arange(len(history)), history["mode"]]
    plain = ("height", "heart", *_CYCLES, *(() if r.frame_length == NO_ROWS else ("movie_row",)))
    return {
        **_play_columns(history, before, r),
        "screen": text.named(_screen_numbers(history), _SCREEN_NAMES),
        "demo": text.named(history["demo"], state.DEMOS),
        "mode": text.named(history["mode"], MODES),
        "music": text.named(history["music"], MUSICS),
        "menu_level": text.spell(levels),
        **{name: text.spell(history[name]) for name in plain},
    }


def seconds(states: Records) -> NDArray[np.float64]:
    """The time since power-on."""
    return np.asarray(states["clock"] / CYCLES_A_SECOND, np.float64)


def check(s: State, r: Rules) -> None:
    """Refuse what the console cannot reach and the engine should not run."""
    if not 0 < s.vblank - s.clock <= FRAME_CYCLES or s.row_began > s.clock:
        raise TetraceError("clock disagrees with vblank or row_began")
    if s.screen == state.PLAY:
        if s.phase >= WON:
            raise TetraceError("the screen is play, but the game has ended")
        play.check_play(s, r)

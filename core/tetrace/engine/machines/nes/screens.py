"""Changing screen, which takes the frames of a load."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import (
    LEGAL,
    LEVEL_MENU,
    NAME_ENTRY,
    ON_LEGAL,
    TITLE,
    TITLE_LOADED,
    State,
)

LOAD_FRAMES = 4


@inner
def load(s: State, screen: int, task: int, extra: int) -> None:
    """Change screen. `task` runs on the last frame of the load, which begins `extra` frames on."""
    s.screen, s.task, s.wait = screen, task, LOAD_FRAMES + extra
    if screen == LEVEL_MENU or screen == NAME_ENTRY:  # noqa: SIM109 (numba compiles `in` slowly)
        s.lags = 2 << extra


@inner
def enter_legal(s: State, r: Rules) -> None:
    load(s, LEGAL, ON_LEGAL, wide(r.legal_wait))
    s.timer = r.legal_wait


@inner
def enter_title(s: State, extra: int) -> None:
    s.preview = 1
    load(s, TITLE, TITLE_LOADED, extra)

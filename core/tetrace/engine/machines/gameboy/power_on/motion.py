"""How the piece in play moves, for the placement finder."""

from tetrace.engine.compile.jit import inner
from tetrace.engine.contract.motion import Motion, no_motion
from tetrace.engine.machines.gameboy.motion import motion as motion_in_play
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.state import PLAY, State


@inner
def motion(s: State, r: Rules) -> Motion:
    return motion_in_play(s, r) if s.screen == PLAY and not s.demo else no_motion(s, r)

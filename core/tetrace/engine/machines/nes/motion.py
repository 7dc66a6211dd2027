"""How the piece in play moves, for the placement finder."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.contract.motion import Motion, no_motion
from tetrace.engine.machines.nes.falling import row_frames
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import FALLING, PLAY, State


@inner
def motion(s: State, r: Rules) -> Motion:
    hang, gravity = max(-wide(s.soft_drop), 0), row_frames(s, r)
    wraps = max(s.fall_timer + hang, wide(r.das_delay), wide(s.das)) >= 255  # they are bytes
    if (
        s.task != PLAY
        or s.stage
        or s.in_demo
        or s.phase != FALLING
        or wraps
        or s.level >= r.two_rows_level
    ):
        return no_motion(s, r)
    return Motion(
        fall_wait=max(hang + 1, gravity - s.fall_timer),
        row_frames=gravity,
        das_wait=max(wide(r.das_delay) - s.das, 1),
        das_delay=wide(r.das_delay),
        das_repeat=wide(r.das_repeat),
        das_kept=1,
        soft_frames=0,
        soft_wait=0,
        soft_armed=0,
        turns_first=0,
    )

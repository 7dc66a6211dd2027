"""How the piece in play moves, for the placement finder."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.contract.motion import Motion, no_motion
from tetrace.engine.machines.gameboy.rules import Rules
from tetrace.engine.machines.gameboy.scoring import row_frames
from tetrace.engine.machines.gameboy.state import FALLING, State


@inner
def motion(s: State, r: Rules) -> Motion:
    if s.phase != FALLING or s.paused or not s.awake:
        return no_motion(s, r)
    return Motion(
        fall_wait=wide(s.fall_timer) + 1,
        row_frames=row_frames(s, r),
        das_wait=((wide(s.das) - 1) & 255) + 1,
        das_delay=wide(r.das_delay),
        das_repeat=wide(r.das_repeat),
        das_kept=0,
        soft_frames=wide(r.soft_drop_frames),
        soft_wait=wide(s.drop_timer),
        soft_armed=1 - wide(s.down_latch),
        turns_first=1,
    )

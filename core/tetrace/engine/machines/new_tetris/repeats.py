"""The repeats of Left, Right, A and B.

The four timers share one number, so that a frame counts them all with no branch: held buttons
mislead the processor's guesses, and this is most of an ordinary frame. Copies of the buttons' byte
are laid 10 bits apart, and each timer takes the 9 bits from its own button in its own copy.
"""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.records import Int
from tetrace.engine.parts.buttons import LEFT, RIGHT, A, B

COPIES = 1 | 1 << 10 | 1 << 20 | 1 << 30
TURN_TIMERS, SHIFT_TIMERS = A | B << 10, LEFT << 20 | RIGHT << 30  # the lowest bit of each
TIMERS = TURN_TIMERS | SHIFT_TIMERS
PACKED = Int(0, TIMERS * 255)


def packed(turn_frames: int, shift_frames: int) -> int:
    """All four timers, set to run out after so many frames."""
    return TURN_TIMERS * (int(turn_frames) - 1) + SHIFT_TIMERS * (int(shift_frames) - 1)


@inner
def count_down(timers: int, keys: int, pressed: int, first: int, later: int) -> tuple[int, int]:
    """The timers a frame on, and the buttons that act. A press sets `first`, a repeat `later`."""
    held, fresh = wide(keys) * COPIES & TIMERS, wide(pressed) * COPIES & TIMERS
    counted = (timers | TIMERS << 8) - TIMERS
    due = ~counted >> 8 & held | fresh  # a timer at 0 has borrowed its ninth bit
    timers = counted & (held ^ due) * 255 | first & fresh * 255 | later & (due ^ fresh) * 255
    return timers, (due | due >> 10 | due >> 20 | due >> 30) & 255

"""What a player's hands can do. One thumb has the directions, and the other has the rest."""

from typing import Protocol

from tetrace.engine.compile.jit import inner
from tetrace.engine.parts.buttons import LEFT, RIGHT

BEAT = 8  # a thumb's wait is counted in eighths of a frame, so that rates such as 13.5 are kept
SHIFTS = LEFT | RIGHT


class Limits(Protocol):
    """See `Batch.placements`."""

    tap_beats: int  # between two presses of one thumb; 0 for no limit
    das: int  # Left and Right may each be pressed once
    reaction: int
    hold: int
    drop: int


@inner
def waited(wait: int, pressing: int, tap_beats: int) -> int:
    """A thumb's wait after one frame; it may press unless that is positive.

    Taps in a row carry over the part of a frame.
    """
    if pressing and tap_beats:
        return wait + tap_beats - BEAT
    return wait - BEAT if wait > 0 else 0

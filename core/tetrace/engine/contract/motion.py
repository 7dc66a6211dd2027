"""The timers of a piece in play, for the machines whose placements are found without stepping."""

from typing import NamedTuple

from tetrace.engine.compile.jit import inner
from tetrace.engine.contract.common import Rules, State


class Motion(NamedTuple):
    """How a piece moves in a game with no kicks, no hold and no lock delay.

    Each frame may shift the piece and turn it on the spot, and then gravity moves it one row or
    locks it. A direction shifts when it is pressed, and again while it is held (DAS); a shift that
    is blocked is tried again on every frame (wall charge). Away from the top of the field, a clear
    only removes the full rows. A wait of 1 means the coming frame, and none is over 256.

    Attributes:
        fall_wait: Frames until gravity next acts; 0 if the piece does not move like this now.
        row_frames: Frames between its later steps.
        das_wait: Frames until a direction that is held now would shift.
        das_delay: Frames from a press to its first repeat.
        das_repeat: Frames between the later ones.
        das_kept: Whether DAS keeps its charge while no direction is held.
        soft_frames: Frames a row of a soft drop that stops gravity's count, and so can give a piece
            more time on a row. 0 if a soft drop only ever hurries the piece.
        soft_wait: Frames for which Down would stop that count without moving the piece.
        soft_armed: Whether a Down that is held now acts without a new press.
        turns_first: Whether a frame's turn comes before its shift.
    """

    fall_wait: int
    row_frames: int
    das_wait: int
    das_delay: int
    das_repeat: int
    das_kept: int
    soft_frames: int
    soft_wait: int
    soft_armed: int
    turns_first: int


@inner
def no_motion(s: State, r: Rules) -> Motion:
    """For a piece that moves in some other way. Its placements are found by stepping the engine."""
    return Motion(0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

"""How a piece handles: what each input does to it, as a small graph measured on the engine.

An *input state* is all that the game remembers of the buttons and of the fall: the DAS and gravity
timers, what is held, a soft drop under way. An *input* is up to three frames of buttons. It shifts
the piece, lets it fall, and leads from one input state to another.
"""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import Int, Ints

INPUT_STATES = 64
INPUTS = 8  # from each input state
INPUT_FRAMES = 3
ROWS = 48  # that a piece can fall
SIDEWAYS = 16  # columns that it can go each way
NEVER = 1 << 14  # frames

_EACH = Int(shape=(INPUT_STATES, INPUTS))


class Handling(Protocol):
    """The graph. A piece begins in input state 0."""

    inputs: Annotated[Ints, Int(shape=(INPUT_STATES,))]  # how many each has; and for each of them:
    leads_to: Annotated[Ints, _EACH]
    frames: Annotated[Ints, _EACH]
    shift: Annotated[Ints, _EACH]  # -1, 0 or 1
    fall: Annotated[Ints, _EACH]
    turns: Annotated[Ints, _EACH]  # whether a turn can go with it
    keys: Annotated[Ints, _EACH]  # one byte a frame, the first lowest
    # With nothing in the way, the fewest frames to lock so many rows down and columns across.
    soonest: Annotated[Ints, Int(shape=(ROWS, 2 * SIDEWAYS), bits=16)]
    row_frames: int  # that gravity takes for a row

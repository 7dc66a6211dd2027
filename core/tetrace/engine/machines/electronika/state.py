"""The Electronika 60 game's state."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import COUNT, FLAG, Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.parts import board

WIDTH, HEIGHT = 10, 20
RNG_STATES = 1 << 15


class State(common.State, Protocol):
    """One game. The program's running total is `score` less what `falls` and `previews` cost."""

    odd: Annotated[int, FLAG]  # the coming tick is the one that can lock, not the one that falls
    landed: Annotated[int, FLAG]  # the piece locks on the next odd tick, unless it is moved
    preview: Annotated[int, FLAG]
    falls: Annotated[int, COUNT]  # attempts to fall since the score was last shown
    previews: Annotated[int, COUNT]  # times that the preview was charged for since then
    rng: Annotated[int, Int(0, RNG_STATES - 1)]

    rows: Annotated[Ints, board.rows_field(HEIGHT)]

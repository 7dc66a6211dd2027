"""What a machine gives if its original's work can outlast a frame.

Such a machine has a second step function on the same state and rules, which counts processor
cycles. Loops are compiled for it only when a game needs it: the plain step sets `timed` in good
time, and from then on the game is played by the timed step.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from tetrace.engine.compile.records import Records
from tetrace.engine.parts.ledger import Log


class Clear(NamedTuple):
    """One piece's scoring, with all that decides how long it takes."""

    level: int  # after the clear
    rows: int
    level_up: bool
    soft_drop: int
    preview: bool
    tenth: bool  # whether it is the 10th, 20th... clear of its size


# (state, rules, clear) The chance of each outcome by its name. Both are arrays of one record.
Odds = Callable[[Records, Records, Clear], dict[str, float]]


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The timed step, and what the runtime and the tools ask about it.

    Attributes:
        step: () Imports and gives the timed step, which may have tables to load.
        plain_frames: (states, r) For how many frames the plain step is sure to be right for all
            these games; 0 if they need the timed step now.
        countable: (s) Whether playing its input again from power-on with the timed step would give
            this game a cycle count that it lacks.
        give: (s, r, timing) Checks the keyword `timing`, and starts the count from it.
        clears_now: (s, soft_drop) Each clear that the piece in play might make.
        position_odds: The odds for one of those.
        typical_odds: The odds for any clear on a low stack, with the state's score.
    """

    step: Callable[[], Callable[[Any, Any, int, Log], None]]
    plain_frames: Callable[[Records, Any], int]
    countable: Callable[[Any], bool]
    give: Callable[[Any, Any, Any], None]
    clears_now: Callable[[Any, int], Iterable[Clear]]
    position_odds: Odds
    typical_odds: Odds

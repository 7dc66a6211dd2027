"""What the tools may rely on in the Electronika 60 game."""

from tetrace.engine.contract.traits import NO_LIMIT, Loophole, Movement, Scoring, Traits
from tetrace.engine.machines.electronika.rules import Rules

STALLING = Loophole("a piece kept in play, or the preview switched on again", loss=NO_LIMIT)
WRAPPING = Loophole("a total that wraps round", NO_LIMIT, NO_LIMIT)


def movement(r: Rules) -> Movement:
    return Movement(ignored=("falls", "previews"), diagonals=False, turns_held=True)


def scoring(r: Rules) -> Scoring:
    loopholes = (
        STALLING,
        Loophole("drops on odd ticks", gain_a_piece=int(r.fall_cost)),
        Loophole("the key that raises the level", gain_a_piece=int(r.level_points * r.last_level)),
        *([WRAPPING] if r.score_underflow or r.score_overflow else []),
    )
    return Scoring(("falls", "previews"), loopholes)


TRAITS = Traits(movement=movement, scoring=scoring)

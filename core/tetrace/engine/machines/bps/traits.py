"""What the tools may rely on in the Famicom game."""

from tetrace.engine.contract.traits import NO_LIMIT, Loophole, Movement, Scoring, Traits
from tetrace.engine.machines.bps.rules import Rules

STAGES = Loophole("points left in the bank, or a new stage or life", NO_LIMIT, NO_LIMIT)


def movement(r: Rules) -> Movement:
    return Movement(ignored=("just_released",), diagonals=False)


def scoring(r: Rules) -> Scoring:
    return Scoring(("total", "subtotal", "digits_due"), (STAGES,))


TRAITS = Traits(movement=movement, scoring=scoring)

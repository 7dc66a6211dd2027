"""What the tools may rely on in Blox."""

from tetrace.engine.contract.traits import NO_LIMIT, Loophole, Movement, Scoring, Traits
from tetrace.engine.machines.blox.rules import Rules

DROPS = Loophole("a piece dropped again after a kick or a hold", gain=NO_LIMIT)


def movement(r: Rules) -> Movement:
    return Movement()


def scoring(r: Rules) -> Scoring:
    return Scoring(loopholes=(DROPS,))


TRAITS = Traits(movement=movement, scoring=scoring)

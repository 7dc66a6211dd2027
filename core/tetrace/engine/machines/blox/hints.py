"""What the research tools may rely on in Blox."""

from tetrace.engine.hints import NO_LIMIT, Loophole, Scoring, Steering
from tetrace.engine.machines.blox.records import Rules

DROPS = Loophole("a piece dropped again after a kick or a hold", gain=NO_LIMIT)


def steering(r: Rules) -> Steering:
    return Steering()


def scoring(r: Rules) -> Scoring:
    return Scoring(loopholes=(DROPS,))

"""What the research tools may rely on in the Famicom game."""

from tetrace.engine.hints import NO_LIMIT, Loophole, Scoring, Steering
from tetrace.engine.machines.bps.records import Rules

STAGES = Loophole("points left in the bank, or a new stage or life", NO_LIMIT, NO_LIMIT)


def steering(r: Rules) -> Steering:
    return Steering(ignored=("just_released",), chords=False)


def scoring(r: Rules) -> Scoring:
    return Scoring(("total", "subtotal", "digits_due"), (STAGES,))

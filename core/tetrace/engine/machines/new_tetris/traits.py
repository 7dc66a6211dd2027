"""What the tools may rely on in The New Tetris."""

from tetrace.engine.contract.traits import Movement, Scoring, Traits
from tetrace.engine.machines.new_tetris.rules import Rules


def movement(r: Rules) -> Movement:
    return Movement(
        das_fields=("repeat_timers", "requests"), taps_suffice=min(r.das_delay, r.das_repeat) >= 2
    )


def scoring(r: Rules) -> Scoring:
    return Scoring(score_is_lines=True)


TRAITS = Traits(movement=movement, scoring=scoring)

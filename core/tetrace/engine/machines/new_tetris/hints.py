"""What the research tools may rely on in The New Tetris."""

from tetrace.engine.hints import Scoring, Steering
from tetrace.engine.machines.new_tetris.records import Rules


def steering(r: Rules) -> Steering:
    return Steering(
        das_fields=("repeat_timers", "requests"), taps_suffice=min(r.das_delay, r.das_repeat) >= 2
    )


def scoring(r: Rules) -> Scoring:
    return Scoring(score_is_lines=True)

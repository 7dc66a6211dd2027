"""What the research tools may rely on in Tetris Friends."""

from tetrace.engine.hints import NO_LIMIT, Loophole, Scoring, Steering
from tetrace.engine.machines.friends.records import Rules

EXTRAS = Loophole("combos, spins with no rows, or a piece dropped again", gain=NO_LIMIT)


def steering(r: Rules) -> Steering:
    return Steering(
        ignored=("last_move",),
        das_fields=("das", "direction"),
        taps_suffice=min(r.das_ms, r.repeat_ms) >= 2 * r.frame_ms,
    )


def scoring(r: Rules) -> Scoring:
    return Scoring(("spin", "back_to_back"), (EXTRAS,))

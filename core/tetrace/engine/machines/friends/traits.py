"""What the tools may rely on in Tetris Friends."""

from tetrace.engine.contract.traits import NO_LIMIT, Loophole, Movement, Scoring, Traits
from tetrace.engine.machines.friends.rules import Rules

EXTRAS = Loophole("combos, spins with no rows, or a piece dropped again", gain=NO_LIMIT)


def movement(r: Rules) -> Movement:
    return Movement(
        ignored=("last_move",),
        das_fields=("das", "direction"),
        taps_suffice=min(r.das_ms, r.repeat_ms) >= 2 * r.frame_ms,
    )


def scoring(r: Rules) -> Scoring:
    return Scoring(("spin", "back_to_back"), (EXTRAS,))


TRAITS = Traits(movement=movement, scoring=scoring)

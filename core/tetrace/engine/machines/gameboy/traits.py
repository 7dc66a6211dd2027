"""What the tools may rely on in the Game Boy game."""

from tetrace.engine.contract.traits import NO_LIMIT, Loophole, Movement, Scoring, Traits
from tetrace.engine.machines.gameboy.rules import Rules
from tetrace.engine.machines.gameboy.state import B_TYPE

MISSED_AWARD = Loophole("a pause that skips an award (missed_award_bug)", loss=NO_LIMIT)
TALLY = Loophole("a B-type tally that is lost or unfinished", loss=NO_LIMIT)


def movement(r: Rules) -> Movement:
    return Movement(
        ignored=("soft_drop", "timer"),
        das_fields=("das",),
        diagonals=False,
        taps_suffice=min(r.das_delay, r.das_repeat) >= 2,
    )


def scoring(r: Rules) -> Scoring:
    if r.mode == B_TYPE:
        return Scoring(("cleared",), (TALLY,))
    return Scoring(("cleared",), (MISSED_AWARD,) if r.missed_award_bug else ())


TRAITS = Traits(movement=movement, scoring=scoring, last_chosen="queued")

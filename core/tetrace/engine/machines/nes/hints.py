"""What the research tools may rely on in the NES game."""

from tetrace.engine.hints import Loophole, Scoring, Steering
from tetrace.engine.machines.nes.records import B_TYPE, Rules

SELECT_CHEAT = Loophole("Select held as pieces lock (select_cheat)", gain_a_piece=10_000)
BONUS = Loophole("the B-type bonus, which depends on the height", loss=14_000, gain=14_000)


def steering(r: Rules) -> Steering:
    return Steering(
        ignored=("frame_counter", "rng", "held", "drop_points", "redraw"),
        das_fields=("das",),
        chords=False,
        taps_suffice=r.das_repeat >= 2,
    )


def scoring(r: Rules) -> Scoring:
    if r.mode == B_TYPE:
        return Scoring(("score_digits",), (BONUS,))
    return Scoring(("score_digits",), (SELECT_CHEAT,) if r.select_cheat else ())

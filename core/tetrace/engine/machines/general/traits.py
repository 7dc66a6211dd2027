"""What the tools may rely on in the general machine's games."""

from tetrace.engine.contract.traits import NO_LIMIT, Loophole, Movement, Scoring, Traits
from tetrace.engine.machines.general.choices import (
    HeldTurn,
    LevelRule,
    LineCount,
    PerfectClear,
    SoftPoints,
)
from tetrace.engine.machines.general.kinds import LEVELS
from tetrace.engine.machines.general.rules import Rules


def movement(r: Rules) -> Movement:
    quickest = min(r.das_delay, *(r.das_repeat[level] for level in range(len(r.das_repeat))))
    ignored = ("kick", "fall_rows", "soft_rows", "hard_rows")
    return Movement(
        ignored=ignored if r.lock_moves else (*ignored, "moves", "lowest"),
        das_fields=("heading", "das", "turn_timer"),
        taps_suffice=quickest >= 2,
        turns_held=r.held_turn == HeldTurn.RETRIES,
    )


def scoring(r: Rules) -> Scoring:
    hot = any(r.hot_lines[row] for row in range(r.field_height))
    redropped = r.soft_points == SoftPoints.EACH_ROW and (r.hold or r.kick_tests > 1)
    gains = {
        "T-spins that clear no rows": r.spins,
        "combos": r.combo_points,
        "hot lines": hot,
        "squares": r.squares,
        "a piece dropped again after a kick or a hold": redropped,
        "levels that rise with time": r.levels == LevelRule.LINES_OR_TIMER,
        "rising garbage": r.rising_garbage,
    }
    either = {
        "points left in the bank": r.deferred,
        "a new stage or life": r.stages or r.lives > 1,
        "rows that clear with no piece": r.cascade or r.avalanche,
        "lines that are counted for more than rows": r.line_count != LineCount.ROWS,
        "an award that wraps round": r.award_wrap and any(gains.values()),
        "garbage in place of pieces": r.rising_garbage and r.piece_points,
    }
    loopholes = [Loophole(text, gain=NO_LIMIT) for text, applies in gains.items() if applies]
    loopholes += [Loophole(text, NO_LIMIT, NO_LIMIT) for text, applies in either.items() if applies]
    if r.level_key:
        most = max(int(r.piece_level_points[level]) for level in range(LEVELS))
        loopholes += [
            Loophole("the key that raises the level", 0, NO_LIMIT if r.multiplier else 0, most)
        ]
    by_chain = r.perfect_clear in (PerfectClear.FLAT, PerfectClear.MULTIPLIED)
    read = {  # a field that these rules never read only multiplies the states of a proof
        "back_to_back": False,
        "progress": r.levels in (LevelRule.GOAL, LevelRule.LINES_OR_TIMER),
        "chain": r.back_to_back or r.line_count == LineCount.CREDITS or by_chain,
    }
    return Scoring(tuple(name for name, used in read.items() if not used), tuple(loopholes))


TRAITS = Traits(movement=movement, scoring=scoring)

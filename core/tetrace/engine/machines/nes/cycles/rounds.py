"""The first part of the `score` frame: lines, soft-drop points, and a round for each level."""

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes import scoring
from tetrace.engine.machines.nes.cycles import sound
from tetrace.engine.machines.nes.cycles.clock import NO_LEFTOVER, frame_length
from tetrace.engine.machines.nes.cycles.sound import check_tempo
from tetrace.engine.machines.nes.cycles.state import (
    AFTER_ROUND,
    CHANGED_ROUNDS,
    NOTE_STALE,
    ON_TIME,
    STALE_LEVEL,
    STALE_LINES,
    STALE_SCORE,
)
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.scoring import add_lines, add_soft_drop, play_round, tally_clear
from tetrace.engine.machines.nes.state import State

BEFORE_ROUNDS, ROUND, NEXT_ROUND, AFTER_ROUNDS = 16, 75, 8, 24


def _costs(by_correction: dict[int, int]) -> np.ndarray:
    """The cost of each set of corrections."""
    sets = range(2 * scoring.CAPPED)
    return np.array([sum(c for bit, c in by_correction.items() if each & bit) for each in sets])


DROP_CORRECTIONS = _costs({scoring.LOW_DIGIT: 9, scoring.LOW_CARRY: 11})
ROUND_CORRECTIONS = _costs(
    {
        scoring.LOW_CARRY: 11,
        scoring.MIDDLE_DIGIT: 9,
        scoring.MIDDLE_CARRY: 14,
        scoring.HIGH_DIGIT: 9,
        scoring.CAPPED: 10,
    }
)


@inner
def count_lines(s: State) -> None:
    rows = wide(s.cleared)
    s.new_lines, s.new_level = add_lines(wide(s.lines), wide(s.level), rows)
    if not rows:
        return
    s.stale |= STALE_LINES
    tally_clear(s, rows)
    s.cycles += 37 + 28 * rows + 11 * (s.tally[at(rows - 1)] == 0)
    if s.new_lines % 10 < rows:
        s.cycles += 79 + 12 * (s.new_lines % 100 < rows)
    if s.new_level != s.level:
        s.cycles += 18
        s.stale |= STALE_LEVEL
        s.effect_request = sound.LEVEL_UP


@inner
def begin_score(s: State, r: Rules) -> None:
    """Do all that comes before the rounds, on the frame's own copies."""
    s.cycles += check_tempo(s) + 22
    s.new_cleared = s.paid_rows = s.cleared
    s.old_level, s.dropped = s.level, max(s.drop_points - 1, 0)
    count_lines(s)
    s.after_drop = s.score_digits
    if s.dropped:
        s.after_drop, corrections = add_soft_drop(r, s.score_digits, wide(s.dropped))
        s.cycles += 37 + DROP_CORRECTIONS[at(corrections)]
        s.stale |= STALE_SCORE


@inner
def paid_level(s: State, r: Rules) -> int:
    return wide(s.new_level if r.level_after_clear else s.old_level)


@inner
def do_round(s: State, r: Rules) -> None:
    """Play a round, and up to its checkpoint."""
    digits, corrections = play_round(r, s.new_digits, wide(r.round_digits[at(s.paid_rows)]))
    cost = ROUND + ROUND_CORRECTIONS[at(corrections)]
    s.cycles += cost
    s.rounds_done += 1
    s.hit_cap |= (corrections & scoring.CAPPED) != 0
    if digits == s.new_digits:  # the later rounds are the same, so skip all those that fit
        same = min(s.turns - 1, (frame_length(s, r) - 1 - s.cycles) // (cost + NEXT_ROUND))
        if same > 0:
            s.turns -= same
            s.rounds_done += same
            s.cycles += same * (cost + NEXT_ROUND)
    s.new_digits, s.stage = digits, AFTER_ROUND


@inner
def begin_rounds(s: State, r: Rules) -> None:
    s.outcome, s.unpaid, s.rounds_done, s.hit_cap = ON_TIME, 1, 0, 0
    s.jump = 0
    s.new_cleared, s.new_digits, s.turns = s.paid_rows, s.after_drop, paid_level(s, r) + 1
    s.cycles += BEFORE_ROUNDS
    do_round(s, r)


@inner
def after_round(s: State, r: Rules, leftover: int) -> None:
    if leftover != NO_LEFTOVER:  # the tick has overwritten the count of rounds
        s.turns, s.outcome = leftover if leftover else 256, CHANGED_ROUNDS
    s.turns -= 1
    if s.turns > 0:
        s.cycles += NEXT_ROUND
        do_round(s, r)
    else:
        s.cycles += NEXT_ROUND - 1
        s.turns, s.stage = 0, NOTE_STALE


@inner
def idle_rounds_cost(s: State, r: Rules) -> int:
    """The rounds again, for no rows, on a copy of the score that is thrown away."""
    middle = ((s.new_digits >> 8) + 1) & 255
    digits = (s.new_digits >> 16 << 16) | (middle << 8) | 0xFC
    cost = BEFORE_ROUNDS - 1 + AFTER_ROUNDS
    for _ in range(paid_level(s, r) + 1):
        digits, corrections = play_round(r, digits, 0)
        cost += ROUND + ROUND_CORRECTIONS[at(corrections)] + NEXT_ROUND
    return cost

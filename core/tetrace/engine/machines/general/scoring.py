"""Points for a clear: the table's value, then each thing that a game does to it, entry by entry."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.general.choices import (
    Deferral,
    Multiplier,
    PerfectClear,
)
from tetrace.engine.machines.general.levels import clear_kind, count_lines, level_index
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.state import MAX_WAVES, State
from tetrace.engine.parts.clears import TETRIS, combo_value, earn, pay_clear
from tetrace.engine.parts.ledger import Log, count_clear, pay, pay_from_bank, reason

HOT_LINES = reason("hot lines x {a}")
WAVE = reason("wave {a} of a cascade x {b}")
SQUARES = reason("{a:row} of gold squares and {b} of silver")
AFTER_CLEAR = reason("paid at level {a}, the level after the clear", quirk="level-after-clear")
MULTIPLIER_CAP = reason("the multiplier stops at {a}", quirk="multiplier-cap")
OVERFLOW = reason("an award wraps round at {a:,}", quirk="award-overflow")
PERFECT_CLEAR = reason("perfect clear", quirk="perfect-clear")
COMBO_PAID = reason("a run of {a} is paid")
COMBO_BONUS = reason("half as much again for each clear after the first", quirk="deferred-combo")
TALLY = reason("the bank is paid", quirk="deferred-total")


@inner
def multiplier_of(s: State, r: Rules) -> int:
    """The present level's multiplier, before its cap."""
    if r.multiplier == Multiplier.LEVEL:
        return wide(s.level) - r.first_level + 1
    if r.multiplier == Multiplier.LEVEL_AND_HEIGHT:
        return wide(s.level) - r.first_level + 1 + s.height
    return wide(r.multipliers[at(level_index(s, r))]) if r.multiplier == Multiplier.TABLE else 1


@inner
def capped(r: Rules, multiplier: int) -> int:
    return min(multiplier, wide(r.multiplier_cap)) if r.multiplier_cap else multiplier


@inner
def pay_bank(s: State, r: Rules, log: Log) -> None:
    """Move all that waits into the score."""
    waiting, combo = s.banked, r.deferred == Deferral.TO_COMBO_END
    # quirk: deferred-total
    pay_from_bank(s, log, COMBO_PAID if combo else TALLY, waiting, wide(s.run))
    if combo:
        # quirk: deferred-combo
        pay(s, log, COMBO_BONUS, waiting * max(s.run - 1, 0) // 2)


@inner
def count_wave(s: State, locking: bool) -> None:
    """A piece's own clear is the first wave, and each clear by what then falls is the next."""
    s.waves = 0 if locking else min(s.waves + 1, MAX_WAVES)


@inner
def score_clear(
    s: State, r: Rules, log: Log, full: int, spin: int, gold: int, silver: int, perfect: bool
) -> int:
    """Score and count one lock, or one wave of a cascade. Returns what that brings about.

    `full` has a bit for each row that cleared, and `gold` and `silver` count their squares.
    """
    rows = hot = 0
    if full:
        floor = wide(r.hidden_rows) + r.field_height
        for height in range(floor):
            if full >> (floor - 1 - height) & 1:
                rows += 1
                # quirk: hot-lines
                hot += r.hot_lines[at(height)] if height < r.field_height else 0
        count_clear(s, log, rows)
    elif r.deferred == Deferral.TO_COMBO_END:
        pay_bank(s, r, log)

    deferred, multiplier = r.deferred != 0, multiplier_of(s, r)
    value = pay_clear(s, r, log, rows, spin, multiplier, deferred)
    if rows and r.wave_points:
        bonus = wide(r.wave_points) * (s.waves + max(rows - TETRIS, 0))
        earn(s, log, deferred, WAVE, bonus * multiplier, s.waves + 1, multiplier)
        value += bonus
    metal = silver * wide(r.square_points[0]) + gold * wide(r.square_points[1])
    earn(s, log, deferred, HOT_LINES, hot * multiplier, multiplier, 0)
    earn(s, log, deferred, SQUARES, metal * multiplier, gold, silver)
    outcome = count_lines(s, r, rows, value + hot + metal)
    if not rows and not value:
        return outcome

    value += hot + metal + combo_value(s, r)
    # quirk: level-after-clear
    uncapped = multiplier_of(s, r) if r.level_after_clear else multiplier
    earn(s, log, deferred, AFTER_CLEAR, value * (uncapped - multiplier), wide(s.level), 0)
    # quirk: multiplier-cap
    multiplier = capped(r, uncapped)
    earn(s, log, deferred, MULTIPLIER_CAP, value * (multiplier - uncapped), multiplier, 0)
    award = value * multiplier
    # quirk: award-overflow
    if r.award_wrap:
        earn(s, log, deferred, OVERFLOW, award % r.award_wrap - award, r.award_wrap, 0)
        award %= r.award_wrap
    if perfect:
        # quirk: million-clear
        bonus = wide(r.perfect_clear_points[at(clear_kind(s, rows))])
        if r.perfect_clear == PerfectClear.MULTIPLIED:
            bonus *= multiplier
        elif r.perfect_clear == PerfectClear.FACTOR:
            # quirk: perfect-clear
            bonus = award * (r.perfect_clear_factor - 1)
        earn(s, log, deferred, PERFECT_CLEAR, bonus, 0, 0)
    return outcome

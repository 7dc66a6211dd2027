"""The game behind a capture's counters: the history that the rules allow and that fits best.

Any reading may be wrong, so no reading is trusted alone. A few histories are followed at once,
each paying for every record that disagrees with it, and the cheapest at the end is the game.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tetrace.errors import TetraceError
from tetrace.formats.ngf import NOT_READ
from tetrace.tools.calculator.calculator import score

# The six characters of an uncapped display run from 000000 to F99999. TetrisGYM's seven digits
# run to 9999999.
WRAPS = (1_600_000, 10_000_000)
CAP = 999_999
CLEARS = ("none", "single", "double", "triple", "tetris")
MAX_DOUBTS = 5_000

_MOST_SOFT_ROWS = 19
_QUICKEST_PIECE = 200  # milliseconds
_SHORTEST_GAP = 400  # milliseconds unseen that could hide a whole piece and its clear
_LONGEST_GAP = 200  # lines
_HISTORIES, _STARTS = 6, 4
# Costs are in records. A long run counts as a short one: it repeats one reading, right or wrong.
_LONGEST_RUN, _PIECE_COST, _GAP_COST, _HOPELESS = 8, 0.25, 3, 60


class Counters(NamedTuple):
    """Score, lines and level, as shown or as they truly are."""

    score: int
    lines: int
    level: int


class Run(NamedTuple):
    """Records that show the same counters."""

    record: int
    length: int
    shown: Counters
    unseen: int  # milliseconds since the counters were last read in full


class Step(NamedTuple):
    """The game during one run, and how it got there from the run before."""

    true: Counters
    cleared: int = 0
    soft_drop: int = 0  # points
    gap: bool = False  # several pieces were missed, so the counters are taken as shown


class _History(NamedTuple):
    cost: float
    step: Step
    before: "_History | None"


def agrees(field: str, shown: int, true: int) -> bool:
    """Whether a counter could show `shown`. A score display stops, wraps or has digits enough."""
    if shown in (NOT_READ, true):
        return True
    return field == "score" and (
        shown == min(true, CAP) or any(shown == true % wrap for wrap in WRAPS)
    )


@functools.lru_cache(maxsize=1 << 16)
def _scored(variant: str, cleared: int, lines: int, level: int) -> tuple[int, int]:
    result = score(variant, [CLEARS[cleared]], level=level, lines=lines)
    return result.score, result.level


def _clear(variant: str, cleared: int, lines: int, level: int) -> Counters:
    """One piece by the engine's scorer: its points, then the lines and level after it."""
    if not cleared:
        return Counters(0, lines, level)
    # The line count matters only as it passes a ten, so most clears can share one answer.
    passes_ten = lines % 10 + cleared >= 10
    points, level = _scored(variant, cleared, lines if passes_ten else 0, level)
    return Counters(points, lines + cleared, level)


@functools.cache
def _soft_drop(variant: str, last_digits: int, rows: int) -> int:
    """What the scorer adds for a soft drop. The carry bug depends on the last two digits alone."""
    return score(variant, [f"none+soft={rows}"], score=last_digits).score - last_digits


def _can_soft_drop(variant: str, before: int, points: int) -> bool:
    likeliest = sorted(range(_MOST_SOFT_ROWS + 1), key=lambda rows: abs(rows - points))
    return 0 <= points <= 2 * _MOST_SOFT_ROWS and any(
        _soft_drop(variant, before % 100, rows) == points for rows in likeliest
    )


def _gains(before: int, shown: int) -> list[int]:
    """The points that may have taken a score from `before` to what a display now shows."""
    return sorted({(shown - before) % wrap for wrap in WRAPS})


def _pieces(variant: str, true: Counters, last: Counters, shown: Counters) -> Iterator[Step]:
    """Each single piece that the lines or the score suggest."""
    # A counter that has gone wrong for good may still move by the right amounts.
    origins = {true.score, last.score} - {NOT_READ, shown.score} if shown.score >= 0 else set()
    for cleared in range(len(CLEARS)):
        by_lines = shown.lines >= 0 and shown.lines - cleared in (true.lines, last.lines)
        if not by_lines and not origins:
            continue
        after = _clear(variant, cleared, true.lines, true.level)
        drops = {0} if by_lines else set()
        for origin in origins:
            for gain in _gains(origin, shown.score):
                if _can_soft_drop(variant, origin, gain - after.score):
                    drops.add(gain - after.score)
        for points in sorted(drops):
            if cleared or points:
                yield Step(after._replace(score=true.score + after.score + points), cleared, points)


def _gap(variant: str, true: Counters, run: Run) -> Iterator[Step]:
    """The shown counters, if the pieces of an unseen stretch could have led to them."""
    lines, pieces = run.shown.lines - true.lines, run.unseen // _QUICKEST_PIECE + 1
    if run.unseen < _SHORTEST_GAP or NOT_READ in run.shown:
        return
    if not 0 <= lines <= min(_LONGEST_GAP, pieces):
        return
    least = true._replace(score=0)  # all singles
    for _ in range(lines):
        after = _clear(variant, 1, least.lines, least.level)
        least = after._replace(score=least.score + after.score)
    most = (
        _clear(variant, 4, least.lines, least.level).score * lines // 4
        + 2 * _MOST_SOFT_ROWS * pieces
    )
    gains = [least.score] if run.shown.score == CAP else _gains(true.score, run.shown.score)
    for gain in gains:
        if least.level == run.shown.level and least.score <= gain <= most and gain:
            yield Step(least._replace(score=true.score + gain), gap=True)


def _misfit(run: Run, true: Counters, last: Counters, was: Counters) -> float:
    """What a run's disagreement costs. An error carried over from the last run costs half."""
    wrong = sum(
        0.5 if 0 in _gains(now + shown_before, shown + before) else 1
        for field, shown, now, shown_before, before in zip(
            Counters._fields, run.shown, true, last, was, strict=True
        )
        if not agrees(field, shown, now)
    )
    return wrong * min(run.length, _LONGEST_RUN)


def rebuild(variant: str, runs: Sequence[Run]) -> list[Step]:
    """The game at its start, then during each run."""
    starts = [run.shown for run in runs if NOT_READ not in run.shown][:_STARTS]
    if not starts:
        raise TetraceError("no record has its score, lines and level all read")
    if starts[0].score == starts[0].lines == 0:  # a new game: only its level is in doubt
        starts = [Counters(0, 0, start.level) for start in starts]
    histories = [_History(i * _PIECE_COST * 2, Step(start), None) for i, start in enumerate(starts)]
    last, doubts = Counters(NOT_READ, NOT_READ, NOT_READ), 0
    for run in runs:
        found: dict[Counters, _History] = {}
        for history in histories:
            was = history.step.true
            steps = [Step(was)]
            if history.before:  # nothing happens before the first record
                steps += [*_pieces(variant, was, last, run.shown), *_gap(variant, was, run)]
            for step in steps:
                cost = history.cost + _misfit(run, step.true, last, was)
                cost += _GAP_COST if step.gap else _PIECE_COST * (step.true != was)
                if step.true not in found or cost < found[step.true].cost:
                    found[step.true] = _History(cost, step, history)
        best = sorted(found.values(), key=lambda history: history.cost)[:_HISTORIES]
        doubts += best[0].cost - histories[0].cost > _PIECE_COST
        if doubts > MAX_DOUBTS:
            raise TetraceError(
                f"record {run.record}: over {MAX_DOUBTS:,} readings so far break the rules, so "
                "this is no capture of an A-type game"
            )
        histories = [history for history in best if history.cost <= best[0].cost + _HOPELESS]
        last = run.shown
    return list(_steps(histories[0]))[::-1]


def _steps(history: _History | None) -> Iterator[Step]:
    while history:
        yield history.step
        history = history.before

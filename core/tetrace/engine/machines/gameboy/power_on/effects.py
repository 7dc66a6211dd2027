"""The sound effects, and the cycles that each takes in each call of the sound routine."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

CURSOR, CONFIRM, SHIFT, TURN, CLEAR, TETRIS, LEVEL_UP = range(1, 8)  # pulse effects
LAND, ROWS_FALL, PUFF, ENGINE = range(8, 12)  # noise
FANFARE, TOP_OUT = range(12, 14)  # wave


class Effect(NamedTuple):
    """An effect's costs. Call 0 starts it, and the highest call that is listed ends it."""

    usual: int
    calls: Mapping[int, int]
    in_1_0: Mapping[int, int] = {}  # where version 1.0 differs


def _each(calls: Iterable[int], cycles: int) -> dict[int, int]:
    return dict.fromkeys(calls, cycles)


_EFFECTS = {
    CURSOR: Effect(328, {0: 632, 5: 652, 10: 496}, {5: 656, 10: 500}),
    CONFIRM: Effect(328, {0: 632, 3: 444}),
    SHIFT: Effect(328, {0: 920, 2: 444}, {0: 848}),
    TURN: Effect(328, {0: 920, **_each(range(3, 18, 3), 536), 18: 532}, {0: 848}),
    CLEAR: Effect(328, {0: 848, **_each(range(6, 66, 6), 524), 66: 532}, {0: 776}),
    TETRIS: Effect(304, {0: 624, 4: 516, 11: 532, 15: 548, 24: 452}),
    LEVEL_UP: Effect(328, {0: 704, 7: 668, 14: 684, 21: 700, 28: 704, 35: 564}),
    LAND: Effect(328, {0: 616, 18: 432}),
    ROWS_FALL: Effect(328, {0: 616, 32: 432}),
    PUFF: Effect(328, {0: 616, 48: 432}),
    ENGINE: Effect(328, {0: 616, **_each(range(48, 1776, 48), 536), 1776: 480}),
    FANFARE: Effect(
        308,
        {0: 1424, 9: 496, 19: 512, 23: 528, 32: 1188}
        | _each(range(10, 19), 228)
        | _each(range(24, 32), 312),
        {32: 1156},
    ),
    TOP_OUT: Effect(276, {0: 1436, **_each(range(14, 30), 324), 30: 1220}, {30: 1188}),
}


def cycles_by_call(version: str) -> list[list[int]]:
    """For each effect by its number, the cost of each of its calls."""
    table = [[0]]
    for effect in _EFFECTS.values():
        listed = {**effect.calls, **(effect.in_1_0 if version == "1.0" else {})}
        table.append([listed.get(call, effect.usual) for call in range(max(listed) + 1)])
    return table

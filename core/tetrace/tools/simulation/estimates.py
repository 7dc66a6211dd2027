"""Statistics that are gathered a chunk at a time, with 95% confidence intervals.

They add up whole numbers only, so the results do not depend on how the games were chunked.
"""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Z = 1.959963984540054  # standard deviations on each side that hold 95%

Numbers = NDArray[np.integer[Any]]


class Estimate(NamedTuple):
    """A figure with its 95% confidence interval, which is None where one game cannot give it."""

    value: float
    low: float | None
    high: float | None


class Spread(NamedTuple):
    """A quantity's distribution over the games."""

    mean: Estimate
    median: Estimate
    percentiles: dict[int, float]  # 0 is the least value, and 100 the greatest


class Distribution:
    """How often each whole value has come."""

    def __init__(self, unit: float = 1) -> None:
        self.counts: Counter[int] = Counter()
        self.unit = unit

    def add(self, values: Numbers) -> None:
        distinct, counts = np.unique(values, return_counts=True)
        self.counts.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def mean(self) -> Estimate:
        """By the normal approximation."""
        n = self.counts.total()
        total = sum(value * count for value, count in self.counts.items())
        squares = sum(value * value * count for value, count in self.counts.items())
        error = math.sqrt((n * squares - total**2) / (n - 1)) / n if n > 1 else None
        return _around(total / max(n, 1) * self.unit, error and error * self.unit)

    def spread(self) -> Spread:
        """The median's interval lies between two of the ranked values, whatever their shape."""
        values = sorted(self.counts) or [0]
        reached = np.cumsum([self.counts[value] for value in values])
        n = int(reached[-1])

        def ranked(rank: int) -> float:
            return values[int(np.searchsorted(reached, min(max(rank, 1), n)))] * self.unit

        margin = Z * math.sqrt(n) / 2
        low, high = math.floor(n / 2 - margin), math.ceil(n / 2 + margin) + 1
        middle = (ranked((n + 1) // 2) + ranked(n // 2 + 1)) / 2
        bounds = (ranked(low), ranked(high)) if low >= 1 else (None, None)
        shares = (0, 5, 25, 50, 75, 95, 100)
        percentiles = {share: ranked(math.ceil(n * share / 100)) for share in shares}
        return Spread(self.mean(), Estimate(middle, *bounds), percentiles)


class Share:
    """A ratio of two sums over games. Its interval allows for a game's pieces being related."""

    def __init__(self) -> None:
        self.games = self.part = self.whole = 0
        self.part_part = self.part_whole = self.whole_whole = 0  # sums of products

    def add(self, parts: Numbers, wholes: Numbers) -> None:
        parts, wholes = parts.astype(np.int64), wholes.astype(np.int64)
        self.games += len(parts)
        self.part += int(parts.sum())
        self.whole += int(wholes.sum())
        self.part_part += int(parts @ parts)
        self.part_whole += int(parts @ wholes)
        self.whole_whole += int(wholes @ wholes)

    def estimate(self) -> Estimate:
        if not self.whole:
            return Estimate(0.0, None, None)
        p, w, n = self.part, self.whole, self.games
        scatter = self.part_part * w * w - 2 * p * w * self.part_whole + p * p * self.whole_whole
        error = math.sqrt(scatter * n / (n - 1)) / w**2 if n > 1 else None
        return _around(p / w, error)


def _around(value: float, error: float | None) -> Estimate:
    if error is None:
        return Estimate(value, None, None)
    return Estimate(value, value - Z * error, value + Z * error)

"""The cost of finding placements on one core: python bench/placements.py

The positions are the 1,800 of golden/recorded/placements/, at their own tap rates. Each figure is
CPU time a position, the best of interleaved passes, through the public calls. It is also given in
frames of the yardstick (see ratios.py), where that is at hand.
"""

import csv
import lzma
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ratios import SHARED, yardstick

import tetrace

POSITIONS = Path(__file__).parents[1] / "golden/recorded/placements/betatetris/nes.csv.xz"
PASSES = 15

WORK: dict[str, Callable[[tetrace.Batch, int], object]] = {
    "the placements": lambda batch, rate: batch.placements(tap_rate=rate).mask,
    "with their cells": lambda batch, rate: batch.placements(tap_rate=rate).cells,
    "with their features": lambda batch, rate: batch.placements(tap_rate=rate).features,
    "reaction=6": lambda batch, rate: batch.placements(tap_rate=rate, reaction=6).mask,
    "tap_rate=13.5": lambda batch, rate: batch.placements(tap_rate=13.5).mask,
    "das=True": lambda batch, rate: batch.placements(tap_rate=rate, das=True).mask,
}


def batches() -> dict[int, tetrace.Batch]:
    """The positions, by tap rate."""
    games = defaultdict(list)
    with lzma.open(POSITIONS, "rt") as file:
        for row in csv.DictReader(file):
            start = {
                "phase": "falling",
                "soft_drop": 0,
                "fall_timer": 0,
                "level": int(row["level"]),
            }
            start |= {"board": row["board"], "piece": row["piece"]}
            games[int(row["tap_rate"])].append(tetrace.new("nes", start=start))
    by_rate = {rate: tetrace.Batch("nes", games=len(games[rate]), threads=1) for rate in games}
    for rate, batch in by_rate.items():
        for index, game in enumerate(games[rate]):
            batch[index] = game
    return by_rate


def main() -> None:
    """Print the table."""
    by_rate, ruler = batches(), yardstick() if (SHARED / "yardstick").is_dir() else lambda: 0.0
    positions, frames_a_second = sum(map(len, by_rate.values())), 0.0
    best = dict.fromkeys(WORK, float("inf"))
    for _ in range(PASSES):
        frames_a_second = max(frames_a_second, ruler())
        for name, work in [each for each in WORK.items() for _ in range(3)]:
            began = time.process_time()
            for rate, batch in by_rate.items():
                work(batch, rate)
            best[name] = min(best[name], (time.process_time() - began) / positions)
    for name, seconds in best.items():
        frames = f"{seconds * frames_a_second:7,.0f} yardstick frames" if frames_a_second else ""
        print(f"{name:22}{seconds * 1e6:7.2f} µs {frames}")


if __name__ == "__main__":
    main()

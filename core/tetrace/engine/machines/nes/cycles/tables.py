"""The measured tables, read from the files beside this one. The first index is `r.pal`."""

import csv
import lzma
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_FOLDER = Path(__file__).parent
_VARIANTS = ("nes-ntsc", "nes-pal")


def _read_music() -> tuple[NDArray[np.int16], NDArray[np.int16], NDArray[np.int32]]:
    with lzma.open(_FOLDER / "music.csv.xz", "rt", encoding="ascii") as file:
        rows = list(csv.DictReader(file))
    spans = np.zeros((2, 3, 2, 2), np.int32)
    for number, row in enumerate(rows):
        tune, position = (int(row["music"]) - 1, int(row["fast"])), int(row["position"])
        spans[_VARIANTS.index(row["variant"])][tune] = number - position, position + 1
    pairs = np.array([(row["alone"], row["under_effect"]) for row in rows], np.int16)
    costs, updates = np.unique(pairs, axis=0, return_inverse=True)
    return costs, updates.ravel().astype(np.int16), spans


def _read_confetti() -> NDArray[np.int64]:
    stops = np.zeros((2, 128), np.uint64)
    with (_FOLDER / "confetti.csv").open(encoding="ascii", newline="") as file:
        for row in csv.DictReader(file):
            items = sum(1 << int(item) for item in row["stops"].split())
            stops[_VARIANTS.index(row["variant"]), int(row["source"], 16) - 128] = items
    return stops.view(np.int64)


# Each update of each tune names a row of costs: alone, and while an effect plays. The rows are few,
# and kept so the tables fit a GPU's 64 KB of constants. TUNE_SPANS[pal, music - 1, fast] is
# a tune's first update and its length.
TUNE_COSTS, TUNE_UPDATES, TUNE_SPANS = _read_music()
TUNE_LOOPS = np.array([[[1, 1], [1, 1], [17, 11]], [[1, 1], [1, 1], [14, 9]]])

# CONFETTI_STOPS[pal, source - 128] has a bit for each item at which preview confetti ends.
CONFETTI_STOPS = _read_confetti()

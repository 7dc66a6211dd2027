"""The measured tables, read from the files beside this one. The first index is `r.pal`."""

import csv
import lzma
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_FOLDER = Path(__file__).parent
_VARIANTS = ("nes-ntsc", "nes-pal")


def _read_music() -> tuple[NDArray[np.int16], NDArray[np.int8], NDArray[np.int32]]:
    with lzma.open(_FOLDER / "music.csv.xz", "rt", encoding="ascii") as file:
        rows = list(csv.DictReader(file))
    spans = np.zeros((2, 3, 2, 2), np.int32)
    for number, row in enumerate(rows):
        tune, position = (int(row["music"]) - 1, int(row["fast"])), int(row["position"])
        spans[_VARIANTS.index(row["variant"])][tune] = number - position, position + 1
    alone, under = ([int(row[name]) for row in rows] for name in ("alone", "under_effect"))
    return np.array(alone, np.int16), np.subtract(alone, under).astype(np.int8), spans


def _read_confetti() -> NDArray[np.int64]:
    stops = np.zeros((2, 128), np.uint64)
    with (_FOLDER / "confetti.csv").open(encoding="ascii", newline="") as file:
        for row in csv.DictReader(file):
            items = sum(1 << int(item) for item in row["stops"].split())
            stops[_VARIANTS.index(row["variant"]), int(row["source"], 16) - 128] = items
    return stops.view(np.int64)


# The cost of each update of each tune, and how much less it is while an effect plays. Kept so,
# they fit a GPU's 64 KB of constants. TUNE_SPANS[pal, music - 1, fast] is a start and a length.
TUNE_COSTS, TUNE_SAVINGS, TUNE_SPANS = _read_music()
TUNE_LOOPS = np.array([[[1, 1], [1, 1], [17, 11]], [[1, 1], [1, 1], [14, 9]]])

# CONFETTI_STOPS[pal, source - 128] has a bit for each item at which preview confetti ends.
CONFETTI_STOPS = _read_confetti()

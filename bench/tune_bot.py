"""Learn a bot's weights from nothing by the cross-entropy method: python bench/tune_bot.py"""

import numpy as np
from numpy.typing import NDArray

import tetrace

FEATURES = ("landing_height", "eroded_cells", "row_transitions", "column_transitions")
FEATURES += ("holes", "wells", "bumpiness")  # type: ignore[assignment]
ROUNDS, CANDIDATES, KEPT, GAMES = 6, 30, 5, 8


def lines(weights: NDArray[np.float64], seed: int, games: int = GAMES) -> float:
    """The mean lines of NES games from level 18, at 12 taps a second."""
    bot = tetrace.Bot(weights=dict(zip(FEATURES, weights, strict=True)), tucks=True)
    return float(
        tetrace.simulate("nes", games, level=18, player=bot, seed=seed).rows["lines"].mean()
    )


def main() -> None:
    """Draw candidates, keep the best, and draw the next ones around those."""
    random = np.random.default_rng(0)
    mean, spread = np.zeros(len(FEATURES)), np.ones(len(FEATURES))
    for turn in range(ROUNDS):
        tried = random.normal(mean, spread, (CANDIDATES, len(FEATURES)))
        merits = [lines(weights, turn * GAMES) for weights in tried]
        kept = tried[np.argsort(merits)[-KEPT:]]
        mean, spread = kept.mean(axis=0), kept.std(axis=0) + 0.2  # the noise keeps it searching
        print(f"round {turn}: the median candidate clears {np.median(merits):.0f}", flush=True)
    print(dict(zip(FEATURES, mean.round(2).tolist(), strict=True)))
    print(f"{lines(mean, 1000, 100):.0f} lines on average in 100 new games")


if __name__ == "__main__":
    main()

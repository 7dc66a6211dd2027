"""Find the bot's weights by a cross-entropy search on NES games: python bench/tune_bot.py"""

import numpy as np
from numpy.typing import NDArray

from tetrace import Batch, Bot
from tetrace.players import new_players, strategy_of
from tetrace.runtime.batch import batch_stepper_of

ROUNDS, CANDIDATES, KEPT, GAMES = 22, 36, 8, 24
FRAMES = 60_000

Weights = NDArray[np.float64]


def play(bot: Bot, weights: tuple[Weights, Weights], turn: int) -> Batch:
    """One round's games, the same for every candidate."""
    seeds = 2 + np.arange(GAMES) * 977 + turn * 31
    batch = Batch("nes", seeds.tolist(), level=18, threads=1)
    strategies = strategy_of(bot, batch.variant)
    strategies[0].weights = weights
    batch_stepper_of(batch).play(strategies, new_players(seeds), FRAMES, None, False)
    return batch


def merit(mode: int, weights: tuple[Weights, Weights], turn: int) -> float:
    """Digging is judged by lines, with slow hands; building by score, if it lives long enough."""
    if mode:
        bots = Bot(das=True), Bot(reaction=12), Bot(tap_rate=8)
        return sum(float(play(bot, weights, turn).lines.mean()) for bot in bots) / len(bots)
    batch = play(Bot(style="tetris"), weights, turn)
    return float(batch.score.mean() + 1500 * batch.lines.mean())


def main() -> None:
    """Improve the digging weights, and then the building ones."""
    random = np.random.default_rng(0)
    best = list(strategy_of(Bot(style="tetris"), Batch("nes", games=1).variant)[0].weights * 1.0)
    for mode, name in ((1, "_SURVIVAL"), (0, "_TETRIS")):
        spread = abs(best[mode]) / 2 + 60
        for turn in range(ROUNDS):
            tried = random.normal(best[mode], spread, (CANDIDATES, len(spread)))
            merits = [merit(mode, (each, each if mode else best[1]), turn) for each in tried]
            kept = tried[np.argsort(merits)[-KEPT:]]
            best[mode], spread = kept.mean(axis=0), (spread + kept.std(axis=0)) / 2
            print(f"{name} round {turn}: {np.median(merits):,.0f}", flush=True)
        print(name, "=", tuple(best[mode].round().astype(int).tolist()), flush=True)


if __name__ == "__main__":
    main()

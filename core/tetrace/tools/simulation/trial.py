"""Playing the games of a simulation. A game depends on its seed alone, wherever it is played."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace import variants
from tetrace.batch import Batch
from tetrace.engine.compile.records import Records, as_int64, dtype_of
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts import ledger, rng
from tetrace.engine.players.autoplay import autoplay_many
from tetrace.engine.players.state import Tally
from tetrace.formats.movie import Movie
from tetrace.players import Player, new_players, strategy_of
from tetrace.progress import Progress
from tetrace.runtime.batch import batch_stepper_of

Numbers = NDArray[np.int64]
_FIELDS = ("banked", "lines", "rows_cleared", "level", "over", "warned")


class Results(NamedTuple):
    """The results of some games."""

    columns: dict[str, Numbers]  # one value a game; these are the CSV's
    quirks: dict[str, Numbers]  # points by game, for each quirk that moved any
    pairs: NDArray[np.int32]  # by game, piece and the piece after it
    droughts: Numbers  # how many of each length


@dataclass(frozen=True)
class Trial:
    """All but the seeds, as plain values that can be sent to another machine."""

    variant: str
    variant_file: str | None  # the text of a user's variant, which other machines cannot open
    position: Mapping[str, Any]  # level, score, lines and board
    settings: Mapping[str, Any]  # and supplied lists
    player: Player
    max_frames: int
    device: str = "cpu"
    threads: int | None = None

    def _begin(self, seeds: Numbers, device: str) -> tuple[Batch, Records, Records, Numbers]:
        text = self.variant_file
        variant = (
            variants.find(self.variant) if text is None else variants.from_text(text, self.variant)
        )
        valid = variant.machine.seeds
        own_seeds = valid.start + rng.scramble_all(seeds) % len(valid) * valid.step
        batch = Batch(
            variant,
            own_seeds,
            device=device,
            threads=self.threads,
            settings=self.settings,
            **self.position,
        )
        return batch, strategy_of(self.player, batch.variant), new_players(seeds), own_seeds

    def play(self, first_seed: int, games: int, progress: Progress = False) -> Results:
        """Play the games with these seeds."""
        seeds = np.arange(first_seed, first_seed + games, dtype=np.int64)
        batch, strategies, players, _ = self._begin(seeds, self.device)
        tallies = np.zeros(games, dtype_of(Tally))
        stepper = batch_stepper_of(batch)
        stepper.play(strategies, players, self.max_frames, tallies, progress)
        counted = {name: tallies[name] for name in ("pieces", "tetrises", "longest_drought")}
        counted |= {letter: tallies["counts"][:, piece] for piece, letter in enumerate(PIECES)}
        columns = {
            "seed": seeds,
            "frames": batch.frame,
            "score": batch.score,
            "uncapped_score": batch.uncapped_score,
            **{name: stepper.field(name) for name in _FIELDS},
            **{name: values.astype(np.int64) for name, values in counted.items()},
        }
        droughts = tallies["droughts"].sum(axis=0, dtype=np.int64)
        return Results(columns, _by_quirk(tallies), tallies["pairs"].copy(), droughts)

    def movie(self, seed: int) -> Movie:
        """The game with this seed, as the buttons that its player pressed."""
        batch, strategies, players, own_seeds = self._begin(np.array([seed], np.int64), "cpu")
        buttons = record_player(batch, strategies, players, self.max_frames)
        setup = batch_stepper_of(batch).setup
        return Movie(
            buttons,
            self.variant,
            start={"seed": int(own_seeds[0]), **self.position},
            settings=setup.variant.settings,
            supplied=setup.supplied,
            comments=(f"simulated with seed {seed} by {self.player}",),
            source=f"the game with seed {seed}",
        )


def record_player(
    batch: Batch, strategies: Records, players: Records, frames: int
) -> NDArray[np.uint8]:
    """Play the first game of a batch on the CPU, a frame at a time, and give its buttons."""
    stepper = batch_stepper_of(batch)
    states, rules = stepper.device.states()[:1], stepper.setup.rules
    players["frames_left"] = frames
    unused, logs = np.zeros(1, dtype_of(Tally)), ledger.new_logs(wanted=False)
    words, blank, held = as_int64(states), as_int64(stepper.setup.blank)[0], states["buttons"]
    buttons = bytearray()
    while autoplay_many(states, rules, strategies, players, unused, logs, words, blank, 1)[1]:
        buttons.append(held[0])
    return np.frombuffer(buttons, np.uint8)


def _by_quirk(tallies: Records) -> dict[str, Numbers]:
    codes, points = tallies["quirk_codes"], tallies["quirk_points"]
    quirks: dict[str, Numbers] = {}
    for code in np.unique(codes[codes != 0]).tolist():
        name = str(ledger.REASONS[code].quirk)
        quirks[name] = quirks.get(name, 0) + (points * (codes == code)).sum(axis=1)
    return quirks

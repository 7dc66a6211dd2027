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
from tetrace.engine.players.records import Tally
from tetrace.formats.movie import Movie
from tetrace.players import Player, new_minds, style_of
from tetrace.progress import Progress
from tetrace.runtime.batch import batch_stepper_of

Numbers = NDArray[np.int64]


class Chunk(NamedTuple):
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
    keywords: Mapping[str, Any]  # of `tetrace.new`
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
        batch = Batch(variant, own_seeds, device=device, threads=self.threads, **self.keywords)
        return batch, style_of(self.player, batch.variant), new_minds(seeds), own_seeds

    def play(self, first_seed: int, games: int, progress: Progress = False) -> Chunk:
        """Play the games with these seeds."""
        seeds = np.arange(first_seed, first_seed + games, dtype=np.int64)
        batch, styles, minds, _ = self._begin(seeds, self.device)
        tallies = np.zeros(games, dtype_of(Tally))
        batch_stepper_of(batch).play(styles, minds, self.max_frames, tallies, progress)
        counted = {name: tallies[name] for name in ("pieces", "tetrises", "longest_drought")}
        counted |= {letter: tallies["counts"][:, piece] for piece, letter in enumerate(PIECES)}
        columns = {
            "seed": seeds,
            "frames": batch.frame,
            "score": batch.score,
            "uncapped_score": batch.uncapped_score,
            **{
                name: batch_stepper_of(batch).field(name)
                for name in ("banked", "lines", "rows_cleared", "level")
            },
            **{name: batch_stepper_of(batch).field(name) for name in ("over", "warned")},
            **{name: values.astype(np.int64) for name, values in counted.items()},
        }
        droughts = tallies["droughts"].sum(axis=0, dtype=np.int64)
        return Chunk(columns, _by_quirk(tallies), tallies["pairs"].copy(), droughts)

    def movie(self, seed: int) -> Movie:
        """The game with this seed, as the buttons that its player pressed."""
        batch, styles, minds, own_seeds = self._begin(np.array([seed], np.int64), "cpu")
        buttons = record_player(batch, styles, minds, self.max_frames)
        opening = batch_stepper_of(batch).setup
        position = {
            k: v for k, v in self.keywords.items() if k in ("level", "score", "lines", "board")
        }
        return Movie(
            buttons,
            self.variant,
            start={"seed": int(own_seeds[0]), **position},
            settings=opening.variant.settings,
            supplied=opening.supplied,
            comments=(f"simulated with seed {seed} by {self.player}",),
            source=f"the game with seed {seed}",
        )


def record_player(batch: Batch, styles: Records, minds: Records, frames: int) -> NDArray[np.uint8]:
    """Play the first game of a batch on the CPU, a frame at a time, and give its buttons."""
    states, rules = batch_stepper_of(batch).device.states()[:1], batch_stepper_of(batch).setup.rules
    minds["frames_left"] = frames
    unused, logs = np.zeros(1, dtype_of(Tally)), ledger.new_logs(wanted=False)
    own, blank, held = (
        as_int64(states),
        as_int64(batch_stepper_of(batch).setup.blank)[0],
        states["buttons"],
    )
    buttons = bytearray()
    while autoplay_many(states, rules, styles, minds, unused, logs, own, blank, 1)[1]:
        buttons.append(held[0])
    return np.frombuffer(buttons, np.uint8)


def _by_quirk(tallies: Records) -> dict[str, Numbers]:
    codes, points = tallies["quirk_codes"], tallies["quirk_points"]
    quirks: dict[str, Numbers] = {}
    for code in np.unique(codes[codes != 0]).tolist():
        name = str(ledger.REASONS[code].quirk)
        quirks[name] = quirks.get(name, 0) + (points * (codes == code)).sum(axis=1)
    return quirks

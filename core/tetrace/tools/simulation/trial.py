"""Playing the games of a simulation. A game depends on its seed alone, wherever it is played."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.batch import Batch
from tetrace.engine.compile.records import Records, as_int64, dtype_of
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts import ledger, rng
from tetrace.engine.players.autoplay import autoplay_many
from tetrace.engine.players.state import Tally
from tetrace.formats.movie import Movie, under
from tetrace.players import Player, new_players, policy_of, strategy_of
from tetrace.progress import Progress
from tetrace.runtime.batch import batch_stepper_of
from tetrace.runtime.batch_finder import Hands
from tetrace.variants import Variant

Numbers = NDArray[np.int64]
_FIELDS = ("banked", "lines", "rows_cleared", "level", "over", "warned")


class Results(NamedTuple):
    """The results of some games."""

    columns: dict[str, Numbers]  # one value a game; these are the CSV's
    quirks: dict[str, Numbers]  # points by game, for each quirk that moved any
    pairs: NDArray[np.int32]  # by game, piece and the piece after it
    droughts: Numbers  # how many of each length
    choices: list[bytes]  # a policy's, by game; empty for the other players


@dataclass(frozen=True)
class Trial:
    """All but the seeds, as values that can be sent to another machine."""

    variant: Variant
    position: Mapping[str, Any]  # level, score, lines and board
    supplied: Mapping[str, Any]
    player: Player
    hands: Hands  # a policy's
    max_frames: int
    device: str = "cpu"
    threads: int | None = None

    def _begin(self, seeds: Numbers, device: str) -> tuple[Batch, Numbers]:
        valid = self.variant.machine.seeds
        own_seeds = valid.start + rng.scramble_all(seeds) % len(valid) * valid.step
        hardware: dict[str, Any] = {"device": device, "threads": self.threads}
        batch = Batch(self.variant, own_seeds, settings=self.supplied, **hardware, **self.position)
        return batch, own_seeds

    def play(self, first_seed: int, games: int, progress: Progress = False) -> Results:
        """Play the games with these seeds."""
        seeds = np.arange(first_seed, first_seed + games, dtype=np.int64)
        batch, _ = self._begin(seeds, self.device)
        stepper, tallies = batch_stepper_of(batch), np.zeros(games, dtype_of(Tally))
        policy = policy_of(self.player, stepper.setup, self.hands, stepper.threads)
        if policy and callable(self.player):
            policy.choices = []
        strategies, players = strategy_of(self.player, self.variant), new_players(seeds)
        stepper.play(strategies, players, self.max_frames, tallies, progress, policy)
        counted = {name: tallies[name] for name in ("pieces", "tetrises", "longest_drought")}
        counted |= {letter: tallies["counts"][:, piece] for piece, letter in enumerate(PIECES)}
        columns = {
            "seed": seeds,
            "frames": batch.frame,
            "score": batch.score,
            "uncapped_score": batch.uncapped_score,
            **{name: stepper.field(name) for name in _FIELDS},
            **{name: values.astype(np.int64) for name, values in counted.items()},
            "crash": batch.crash,
        }
        droughts = tallies["droughts"].sum(axis=0, dtype=np.int64)
        choices = _by_game(policy.choices, games) if policy and policy.choices is not None else []
        return Results(columns, _by_quirk(tallies), tallies["pairs"].copy(), droughts, choices)

    def movie(self, seed: int, choices: bytes | None = None) -> Movie:
        """The game with this seed, as the buttons that its player pressed.

        A policy is not asked again, as it may answer differently: its `choices` are played.
        """
        seeds = np.array([seed], np.int64)
        batch, own_seeds = self._begin(seeds, "cpu")
        stepper, made = batch_stepper_of(batch), iter(choices or b"")
        player = self.player if choices is None else lambda found: [next(made)]
        strategies, players = strategy_of(player, self.variant), new_players(seeds)
        if policy := policy_of(player, stepper.setup, self.hands, 1):
            policy.played = np.empty(self.max_frames, np.uint8)
            stepper.play(strategies, players, self.max_frames, None, False, policy)
            buttons = policy.played[::-1][: stepper.field("frame")[0]].copy()
        else:
            buttons = record_player(batch, strategies, players, self.max_frames)
        movie = Movie(
            buttons,
            self.variant.reference,
            start={"seed": int(own_seeds[0]), **self.position},
            settings=self.variant.settings,
            supplied=self.supplied,
            comments=(
                f"simulated with seed {seed} by {'a policy' if choices is not None else player}",
            ),
            source=f"the game with seed {seed}",
        )
        return under(movie, self.variant)


def record_player(
    batch: Batch, strategies: Records, players: Records, frames: int
) -> NDArray[np.uint8]:
    """Play the first game of a batch on the CPU, a frame at a time, and give its buttons."""
    stepper = batch_stepper_of(batch)
    states, rules = stepper.states[:1], stepper.setup.rules
    players["frames_left"] = frames
    unused, logs = np.zeros(1, dtype_of(Tally)), ledger.new_logs(wanted=False)
    words, blank, held = as_int64(states), as_int64(stepper.setup.blank)[0], states["buttons"]
    buttons = bytearray()
    while players["frames_left"][0]:
        if autoplay_many(states, rules, strategies, players, unused, logs, words, blank, 1)[1]:
            buttons.append(held[0])
        elif players["frames_left"][0]:
            states = stepper.setup.variant.machine.timed(states)
    return np.frombuffer(buttons, np.uint8)


def _by_game(choices: list[tuple[Numbers, NDArray[np.uint8]]], games: int) -> list[bytes]:
    if not choices:
        return [b""] * games
    owners, indices = map(np.concatenate, zip(*choices, strict=True))
    ends = np.bincount(owners, minlength=games).cumsum()
    return [own.tobytes() for own in np.split(indices[owners.argsort(kind="stable")], ends[:-1])]


def _by_quirk(tallies: Records) -> dict[str, Numbers]:
    codes, points = tallies["quirk_codes"], tallies["quirk_points"]
    quirks: dict[str, Numbers] = {}
    for code in np.unique(codes[codes != 0]).tolist():
        name = str(ledger.REASONS[code].quirk)
        quirks[name] = quirks.get(name, 0) + (points * (codes == code)).sum(axis=1)
    return quirks

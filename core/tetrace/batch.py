"""Many games of one variant, played together on all cores or on a GPU."""

import copy
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrace import variants
from tetrace.engine.compile.records import Records, as_int64, clone
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import to_buttons
from tetrace.engine.parts.ledger import Entry, new_logs
from tetrace.errors import TetraceError, error_context, quote, require_int
from tetrace.game import Game
from tetrace.players import Player, new_players, policy_of, strategy_of
from tetrace.progress import Progress
from tetrace.runtime import trust
from tetrace.runtime.batch import MAX_GAMES, BatchStepper, Numbers
from tetrace.runtime.batch_finder import Hands
from tetrace.runtime.batch_placements import LETTERS, BatchPlacements
from tetrace.runtime.setup import check_seed, prepare
from tetrace.runtime.stepper import Stepper, stepper_of
from tetrace.variants import Variant


def _seeds(variant: Variant, given: Iterable[int]) -> Numbers:
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise TetraceError(f"seeds must be a list, range or array, not {quote(given)}")
    if isinstance(given, range):
        _count(len(given[: MAX_GAMES + 1]))
        for end in (given[0], given[-1]):
            check_seed(variant, end)
        given = np.arange(given.start, given.stop, given.step)
    seeds = np.asarray(given if isinstance(given, np.ndarray | Sequence) else list(given))
    if seeds.ndim != 1:
        raise TetraceError(f"seeds must be one for each game, not of the shape {seeds.shape}")
    _count(len(seeds))
    valid = variant.machine.seeds
    if seeds.dtype.kind not in "iu":
        return np.array([check_seed(variant, seed) for seed in seeds.tolist()])
    for extreme in (seeds.min(), seeds.max()):
        check_seed(variant, extreme)
    numbers = seeds.astype(np.int64)
    check_seed(variant, numbers[((numbers - valid.start) % valid.step).argmax()])
    return numbers


def _count(games: object) -> int:
    return require_int("the number of games", games, 1, MAX_GAMES)


class Batch:
    """Many games of one variant. Results never depend on the threads or the device.

    A batch keeps no ledger. `batch[i]` is a copy of one game, and `batch[i] = game` puts one in.

    Args:
        variant: An id, an alias or the path of a .toml file.
        seeds: One for each game, as `tetrace.new` takes it.
        games: In place of `seeds`: this many games. They take the variant's seeds in turn, or
            are all alike if `start` is given.
        device: "cpu", or "cuda" for an NVIDIA GPU.
        threads: On the CPU; all cores by default.
        settings: The variant's switches, for one whose name a keyword has taken.
        keywords: The others of `tetrace.new`, for every game: `level`, `board`, `start`...
    """

    def __init__(
        self,
        variant: variants.Name,
        seeds: Iterable[int] | None = None,
        *,
        games: int | None = None,
        device: str = "cpu",
        threads: int | None = None,
        settings: Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        if (seeds is None) == (games is None) or "seed" in keywords:
            raise TetraceError("give either seeds, one for each game, or a number of games")
        setup = prepare(variant, {**keywords, "settings": settings})
        self._stepper = BatchStepper(setup, device, threads)
        self._players: Records | None = None
        if setup.start is not None:
            if seeds is not None:
                raise TetraceError("start decides the seed, so give games=N in place of seeds")
            states = np.empty(_count(games), setup.blank.dtype)
            as_int64(states)[:] = as_int64(setup.begin(new_logs(wanted=False)[0]))
            self._stepper.put(0, states)
            self._games = len(states)
            return
        valid = setup.variant.machine.seeds
        if seeds is None:
            numbers = valid.start + np.arange(_count(games)) % len(valid) * valid.step
        else:
            with error_context("seeds"):
                numbers = _seeds(setup.variant, seeds)
        self._games = len(numbers)
        self._stepper.begin(numbers)

    def __len__(self) -> int:
        return self._games

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} games of {self.variant.id}>"

    def __copy__(self) -> "Batch":
        return copy.deepcopy(self)

    def _index(self, index: int) -> int:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no game {index} in a batch of {len(self):,}")
        return int(index % len(self))

    def __getitem__(self, index: int) -> Game:
        at = self._index(index)
        states = clone(self._stepper.states[at : at + 1])
        s = states[0]
        row = max(self.variant.machine.row_after(int(s.frame)), 0)
        totals = {key: int(s[key]) for key in ("banked", "lines", "level")}
        so_far = Entry(row, "played in a batch", int(s.score), kind="start", **totals)  # type: ignore[arg-type]
        return Game(Stepper(self._stepper.setup, states, [so_far]))

    def __iter__(self) -> Iterator[Game]:
        return map(self.__getitem__, range(len(self)))

    def __setitem__(self, index: int, game: Game) -> None:
        if not isinstance(game, Game):
            raise TetraceError(f"only a Game can be put into a batch, not {quote(game)}")
        ours, theirs = self._stepper.setup, stepper_of(game).setup
        if (ours.variant.stored, ours.supplied) != (theirs.variant.stored, theirs.supplied):
            raise TetraceError(
                f"the game ({theirs.variant.id}) must have the variant, settings and supplied "
                f"lists of the batch ({ours.variant.id})"
            )
        self._stepper.put(self._index(index), stepper_of(game).states)

    def run(self, buttons: ArrayLike, *, progress: Progress = False) -> None:
        """Play buttons of the shape (frames,) in every game, or (games, frames).

        `progress` is True for a bar, or a function that is told the share done. After Ctrl-C
        every game is whole, and `frame` tells how far each has come.
        """
        rows = to_buttons(buttons)
        if rows.ndim not in (1, 2) or (rows.ndim == 2 and len(rows) != len(self)):
            raise TetraceError(
                f"buttons must have the shape (frames,) or ({len(self)}, frames), not {rows.shape}"
            )
        if rows.size:
            self._stepper.run(np.atleast_2d(rows), progress)

    def play(
        self,
        player: Player,
        frames: int,
        *,
        seed: int | None = None,
        restart: bool = False,
        progress: Progress = False,
    ) -> None:
        """Let a player press the buttons for `frames` frames, or until a game ends.

        Args:
            player: "random", "bot", a `Bot`, or a policy as `simulate` takes one.
            frames: The most to play of each game.
            seed: Seeds the players' own generator afresh. By default it starts from 0, and goes on
                from one call to the next.
            restart: Replace each finished game at once by a new one with a random seed.
            progress: As for `run`.
        """
        setup = self._stepper.setup
        if restart and not (setup.start is None and setup.timing is None):
            raise TetraceError("games with a given start or timing cannot be restarted")
        if seed is not None or self._players is None:
            first = require_int("seed", seed or 0, 0, (1 << 32) - 1)
            self._players = new_players((first << 32) + np.arange(len(self)))
        stepper = self._stepper
        strategies = strategy_of(player, self.variant, restart=restart)
        policy = policy_of(player, setup, Hands(), stepper.threads)
        stepper.play(strategies, self._players, frames, None, progress, policy)

    def placements(
        self,
        *,
        tap_rate: float | None = None,
        das: bool = False,
        reaction: int = 0,
        hold: bool = False,
        drop: bool = True,
    ) -> BatchPlacements:
        """Where each game's piece, or its coming one, can land: tucks and spins too.

        On the NES and the Game Boy the lists are `complete`, but for rare cases that say so.
        Elsewhere a rare placement may be missing; but each one that is listed has been played.

        Args:
            tap_rate: The most presses a second of each thumb: one has the directions, one the rest.
            das: Left and Right may each be pressed once, and held for as long as needed.
            reaction: Frames of play for which the buttons stay as they are.
            hold: List the placements of the piece that hold would bring, too.
            drop: `place` drops the piece, with a hard drop where the game has one.
        """
        return self._stepper.placements(Hands(tap_rate, das, reaction, hold, drop))

    def place(self, choices: ArrayLike) -> None:
        """Play one of the last `placements` in each game, and on to the next piece's first frame.

        `choices` has one index a game; that of a game with no placements is ignored.
        """
        self._stepper.place(choices)

    @property
    def variant(self) -> Variant:
        """The rules in force."""
        return self._stepper.setup.variant

    @property
    def frame(self) -> Numbers:
        """How many frames each game has played."""
        return self._stepper.field("frame")

    @property
    def score(self) -> Numbers:
        """Each game's score."""
        return self._stepper.field("score")

    @property
    def uncapped_score(self) -> Numbers:
        """Each game's score with what its cap cut off."""
        return self.score + self._stepper.field("capped")

    @property
    def banked(self) -> Numbers:
        """Each game's points that wait for a tally."""
        return self._stepper.field("banked")

    @property
    def lines(self) -> Numbers:
        """Each game's own line count."""
        return self._stepper.field("lines")

    @property
    def level(self) -> Numbers:
        """Each game's level."""
        return self._stepper.field("level")

    @property
    def over(self) -> NDArray[np.bool_]:
        """Whether each game has ended."""
        return self._stepper.field("over").astype(bool)

    @property
    def crash(self) -> Numbers:
        """The frame on which each game's console crashed; -1 where it has not."""
        return self._stepper.crashes()

    @property
    def exact(self) -> NDArray[np.bool_]:
        """For each game, whether it is frame-exact, as `Game.exact` tells."""
        return np.asarray(
            (self._stepper.field("warned") == 0) & trust.exact_rules(self._stepper.setup)
        )

    @property
    def piece(self) -> NDArray[np.str_]:
        """The letter of each game's piece in play; "" while there is none."""
        states = self._stepper.states
        return np.asarray(LETTERS[np.where(states["shown"], states["piece"], -1)])

    @property
    def next(self) -> NDArray[np.str_]:
        """The letter of each game's next piece; "" in the menus before the first game."""
        states = self._stepper.states
        return np.asarray(LETTERS[np.where(states["in_menus"], -1, states["next"])])

    @property
    def board(self) -> NDArray[np.int8]:
        """The locked cells as 0 and 1, of the shape (games, rows, columns)."""
        return board.grid(self._stepper.states.view(np.recarray), self._stepper.setup.rules[0])

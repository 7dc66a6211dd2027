"""Many games by a player, boiled down to distributions as they finish."""

from collections import deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor, Future
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tetrace import variants
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.schema import Choice
from tetrace.engine.players.state import LONGEST_DROUGHT
from tetrace.errors import TetraceError, quote, require_int
from tetrace.files import PathLike, one_job, will_write, writing
from tetrace.formats.movie import MAX_FRAMES, Movie
from tetrace.players import Player, policy_of
from tetrace.progress import Progress, reporting
from tetrace.render.tables import html_table
from tetrace.runtime import trust
from tetrace.runtime.batch_finder import Hands
from tetrace.runtime.devices import open_device
from tetrace.runtime.setup import Setup, prepare
from tetrace.tools.simulation.estimates import Distribution, Estimate, Share, Spread
from tetrace.tools.simulation.trial import Results, Trial

if TYPE_CHECKING:
    from PIL.Image import Image

SEEDS = 1 << 32
DEFAULT_MAX_FRAMES = 216_000  # an hour at 60 frames a second; in some games a bot never loses
MAX_ROWS = 2_000_000  # games whose rows are kept in memory, at about 200 bytes each
MEASURES = ("score", "lines", "level", "frames", "tetris_rate", "longest_drought")

_RATE_STEPS = 1000
_CHUNK_GAMES = {"cpu": 1 << 14, "cuda": 1 << 18}
_FEWEST_TASKS = 64  # for an executor, so that every worker has something to do
_MOST_WAITING = 256
_HISTOGRAM_BARS = 40


class Simulation:
    """What `simulate` found. Every `Estimate` has a `value`, and a 95% interval `low` to `high`.

    Attributes:
        variant: The rules that were played.
        caveat: One line if they rest on an assumption; otherwise None.
        games: How many were played.
        frames: Their frames, in all.
        unfinished: How many were cut off by `max_frames`.
        warned: How many raised a warning, so that the original may have gone another way.
        crashed: How many ended with a crash of the console.
    """

    def __init__(self, trial: Trial, seeds: range, setup: Setup) -> None:
        self.variant, self.caveat = trial.variant, trust.caveat(setup)
        self._exact_rules = trust.exact_rules(setup)
        self.games = self.frames = self.unfinished = self.warned = self.crashed = 0
        self._trial, self._seeds = trial, seeds
        self._rows: list[dict[str, NDArray[Any]]] = []
        self._choices: list[bytes] = []
        self._measures = {name: Distribution() for name in MEASURES}
        self._measures["tetris_rate"].unit = 1 / _RATE_STEPS
        self._shares = {letter: Share() for letter in PIECES}
        self._pairs = {first: {second: Share() for second in PIECES} for first in PIECES}
        self._droughts = np.zeros(LONGEST_DROUGHT + 1, np.int64)
        self._crash_levels = Distribution()
        self._quirks: dict[str, Distribution] = {}

    def __repr__(self) -> str:
        return f"<Simulation of {self.games:,} games of {self.variant.id}>"

    def _repr_html_(self) -> str:
        rows = []
        for name, spread in self.measures.items():
            values = spread.mean.value, *(spread.percentiles[at] for at in (0, 5, 50, 95, 100))
            style = ".1%" if name == "tetris_rate" else ",.1f"
            rows.append([name.replace("_", " "), *(f"{value:{style}}" for value in values)])
        counts = {"were cut off": self.unfinished, "crashed": self.crashed, "warned": self.warned}
        notes = [f"{count:,} games {what}" for what, count in counts.items() if count]
        title = f"{self.variant.id}: {self.games:,} games, {self.frames:,} frames"
        headings = ["", ">Mean", ">Least", ">5%", ">50%", ">95%", ">Most"]
        return html_table(title, headings, rows, notes=[*notes, *filter(None, [self.caveat])])

    def _add(self, results: Results) -> None:
        columns = results.columns
        rows = columns["rows_cleared"]
        rates = (4 * _RATE_STEPS * columns["tetrises"] + rows // 2)[rows > 0] // rows[rows > 0]
        for name, values in (columns | {"lines": rows, "tetris_rate": rates}).items():
            if name in self._measures:
                self._measures[name].add(values)
        for piece, letter in enumerate(PIECES):
            self._shares[letter].add(columns[letter], columns["pieces"])
            after = results.pairs[:, piece].T.astype(np.int64, order="C")
            followed = after.sum(axis=0)
            for counts, share in zip(after, self._pairs[letter].values(), strict=True):
                share.add(counts, followed)
        for name, points in results.quirks.items():
            self._quirks.setdefault(name, Distribution()).add(points[points != 0])
        self._droughts += results.droughts
        self._crash_levels.add(columns["level"][columns["crash"] >= 0])
        self.crashed = self._crash_levels.counts.total()
        self._choices += results.choices
        if len(self._seeds) <= MAX_ROWS:
            self._rows.append(_rows_of(results))
        self.games += len(rows)
        self.frames += int(columns["frames"].sum())
        self.unfinished += int((columns["over"] == 0).sum())
        self.warned += int(columns["warned"].sum())

    @property
    def exact(self) -> bool:
        """Whether every game is frame-exact, as `Game.exact` tells."""
        return self._exact_rules and not self.warned

    @property
    def measures(self) -> dict[str, Spread]:
        """The `mean`, `median` and `percentiles` of score, lines, level, frames, Tetris rate and
        longest drought. Lines are rows cleared; the rate is of the games that cleared any."""
        return {name: values.spread() for name, values in self._measures.items()}

    @property
    def piece_shares(self) -> dict[str, Estimate]:
        """Each piece's share of all those that landed."""
        return {letter: share.estimate() for letter, share in self._shares.items()}

    @property
    def next_piece(self) -> dict[str, dict[str, Estimate]]:
        """`next_piece["T"]["Z"]` is the chance that a T is followed by a Z."""
        return {
            first: {second: share.estimate() for second, share in row.items()}
            for first, row in self._pairs.items()
        }

    @property
    def droughts(self) -> list[int]:
        """How often an I came after 0, 1, 2... other pieces. The last is for 63 or more."""
        return list(self._droughts.tolist())

    @property
    def quirks(self) -> dict[str, Spread]:
        """The points that each quirk gave or took in a game."""
        for points in self._quirks.values():
            points.counts[0] += self.games - points.counts.total()
        return {name: self._quirks[name].spread() for name in sorted(self._quirks)}

    @property
    def crash_levels(self) -> dict[int, int]:
        """How many games crashed on each level, lowest first."""
        return dict(sorted(self._crash_levels.counts.items()))

    @property
    def rows(self) -> dict[str, NDArray[Any]]:
        """The CSV's columns, with one value a game: `pandas.DataFrame(simulation.rows)`."""
        if not self._rows:
            raise TetraceError(f"rows are kept for up to {MAX_ROWS:,} games; for more, give csv=")
        return {name: np.concatenate([part[name] for part in self._rows]) for name in self._rows[0]}

    def movie(self, seed: int) -> Movie:
        """The game with this seed, played again and recorded. A policy's must be one of these."""
        if not callable(self._trial.player):
            return self._trial.movie(require_int("seed", seed, 0, SEEDS - 1))
        seed = require_int("seed", seed, self._seeds[0], self._seeds[-1])
        return self._trial.movie(seed, self._choices[self._seeds.index(seed)])

    def histogram(self, measure: str = "score") -> "Image":
        """A picture of one of the `measures`."""
        from tetrace.render.charts import histogram

        values = self._measures[MEASURES[Choice(*MEASURES).parse("the measure", measure)]]
        seen = np.array(list(values.counts) or [0])
        width = int(seen.max() - seen.min()) // _HISTOGRAM_BARS + 1
        edges = np.arange(seen.min(), seen.max() + width + 1, width)
        counts, _ = np.histogram(seen, edges, weights=list(values.counts.values()) or [0])
        title = f"{self.variant.id}: {measure.replace('_', ' ')} in {self.games:,} games"
        return histogram(counts.tolist(), (edges * values.unit).tolist(), title)


def _play_here(
    trial: Trial, seeds: range, report: Callable[[float], None]
) -> Generator[Results, None, None]:
    size = _CHUNK_GAMES[trial.device]
    for done in range(0, len(seeds), size):
        games = min(size, len(seeds) - done)

        def within(share: float, done: int = done, games: int = games) -> None:
            report((done + share * games) / len(seeds))

        yield trial.play(seeds[done], games, within)


def _play_on(
    executor: Executor, trial: Trial, seeds: range, report: Callable[[float], None]
) -> Generator[Results, None, None]:
    size = min(-(-len(seeds) // _FEWEST_TASKS), _CHUNK_GAMES[trial.device] // 8)
    firsts = range(0, len(seeds), size)
    waiting: deque[Future[Results]] = deque()
    try:
        for number in range(len(firsts)):
            for first in firsts[number + len(waiting) : number + _MOST_WAITING]:
                waiting.append(
                    executor.submit(trial.play, seeds[first], min(size, len(seeds) - first))
                )
            yield waiting[0].result()
            waiting.popleft()
            report((number + 1) / len(firsts))
    finally:
        for future in waiting:
            future.cancel()


def _rows_of(results: Results) -> dict[str, NDArray[Any]]:
    quirks = np.full(len(results.pairs), "", object)
    for name, points in sorted(results.quirks.items()):
        games = np.flatnonzero(points)
        distinct, which = np.unique(points[games], return_inverse=True)
        quirks[games] += np.where(quirks[games] == "", "", " ").astype(object)
        quirks[games] += np.array([f"{name}={each}" for each in distinct], object)[which]
    columns = dict(results.columns)
    crash = columns.pop("crash")  # columns keep their places from release to release
    return {**columns, "quirks": quirks, "crash": crash}


def _write_rows(file: BinaryIO, results: Results, *, heading: bool) -> None:
    rows = _rows_of(results)
    lines = [",".join(rows)] if heading else []
    lines += map(
        ",".join, zip(*(map(str, column.tolist()) for column in rows.values()), strict=True)
    )
    file.write("\n".join([*lines, ""]).encode())


@one_job()
def simulate(
    variant: variants.Name,
    games: int = 1000,
    *,
    player: Player = "bot",
    tap_rate: float | None = None,
    das: bool = False,
    reaction: int = 0,
    hold: bool = False,
    drop: bool = True,
    seed: int = 0,
    max_frames: int = DEFAULT_MAX_FRAMES,
    csv: PathLike | None = None,
    device: str = "cpu",
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress = False,
    settings: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Simulation:
    """Play many games, and gather their statistics. The results depend on no choice of hardware.

    Args:
        variant: An id, an alias or the path of a .toml file.
        games: How many to play.
        player: "bot", "random", a `Bot`, or a policy: a function from what `Batch.placements`
            gives, for some of the games that are going on, to one choice for each of them.
        tap_rate: A policy's limit, as `Batch.placements` takes it; and so are `das`, `reaction`,
            `hold` and `drop`.
        seed: That of the first game; the others count on from it. A game's seed decides both its
            pieces and its player's random choices.
        max_frames: Where a game that is still going is cut off.
        csv: A file for one row a game.
        device: "cpu" or "cuda".
        threads: All cores by default, or one for each task of an executor.
        executor: Any `concurrent.futures` executor to play on, such as a Dask client's.
        progress: True for a bar, or a function that is told the share done.
        settings: The variant's switches, for one whose name a keyword has taken.
        keywords: The others of `tetrace.new`: `level`, `board`, switches...
    """
    first = require_int("seed", seed, 0, SEEDS - 1)
    seeds = range(first, first + require_int("games", games, 1, SEEDS - first))
    keywords = {key: value for key, value in keywords.items() if value is not None}
    for key in sorted(keywords.keys() & {"start", "timing"}):
        raise TetraceError(f"simulated games start in play; give a level or a board, not {key}")
    setup = prepare(variant, {**keywords, "settings": settings})
    will_write(csv)
    hands = Hands(tap_rate, das, reaction, hold, drop)
    policy_of(player, setup, hands, 1)
    if not isinstance(executor, Executor | None):
        raise TetraceError(f"executor must be a concurrent.futures executor, not {quote(executor)}")
    open_device("cpu" if executor and device == "cuda" else device, setup, threads)
    trial = Trial(
        setup.variant,
        {key: keywords[key] for key in ("level", "score", "lines", "board") if key in keywords},
        setup.supplied,
        player,
        hands,
        require_int("max_frames", max_frames, 1, MAX_FRAMES),
        device,
        threads or (1 if executor else None),
    )
    simulation = Simulation(trial, seeds, setup)
    with (
        reporting(progress, "Simulating") as report,
        writing(csv) if csv is not None else nullcontext() as file,
    ):
        chunks = (
            _play_on(executor, trial, seeds, report)
            if executor
            else _play_here(trial, seeds, report)
        )
        with closing(chunks):
            for results in chunks:
                if file:
                    _write_rows(file, results, heading=not simulation.games)
                simulation._add(results)
    return simulation

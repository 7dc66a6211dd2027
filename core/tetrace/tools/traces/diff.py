"""Where two games part: two movies, two traces, or a trace and the engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tetrace.checks import require
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.machine import Machine
from tetrace.engine.parts.buttons import SPELLINGS, Buttons
from tetrace.errors import TetraceError, error_context, unknown
from tetrace.files import PathLike, one_job
from tetrace.formats.movie import Movie, variant_of
from tetrace.formats.movies import read_movie
from tetrace.formats.table import MOVIE_COLUMNS
from tetrace.formats.trace import open_trace
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper
from tetrace.tools.traces.compare import Cells, Pair, first_difference, recorded_cells

if TYPE_CHECKING:
    from PIL.Image import Image

FRAMES_BEFORE = 10
# Machines spell their traces differently, so two machines are compared on what all have.
COMMON = ("piece", "next", "score", "banked", "lines", "level", "over")
_FIELDS_IN_A_CAPTION = 3


def recorded_columns(path: PathLike) -> list[str]:
    """The columns of state in a full trace; none for any other file."""
    with suppress(TetraceError), open_trace(path) as trace:
        return [name for name in trace.columns if name not in MOVIE_COLUMNS]
    return []


@dataclass(frozen=True)
class _Side:
    movie: Movie
    recorded: list[str]  # its columns; none if the engine plays it

    @classmethod
    def read(cls, source: Movie | PathLike) -> "_Side":
        if isinstance(source, Movie):
            return cls(source, [])
        return cls(read_movie(source), recorded_columns(source))

    @property
    def machine(self) -> Machine | None:
        return variant_of(self.movie).machine if self.movie.variant else None

    @property
    def name(self) -> str:
        settings = [f"{name}={value}" for name, value in self.movie.settings.items()]
        how = "as recorded" if self.recorded else " ".join([f"on {self.movie.variant}", *settings])
        return f"{Path(self.movie.source).name} {how}"

    def columns(self) -> list[str]:
        return self.recorded or playback.column_names(playback.begin(self.movie))[2:]

    def rows(self, frames: int) -> range:
        """The numbers of its first `frames` frames."""
        if self.machine:
            return self.machine.rows(frames)
        with open_trace(self.movie.source) as trace:
            first = int(next(trace.chunks(()), {"frame": ["0"]})["frame"][0])
        return range(first, first + frames)

    def buttons(self, frames: int) -> Buttons:
        """The first `frames` buttons. A movie that is too short goes on idle, as in an emulator."""
        return playback.all_buttons(self.movie, max(0, frames - len(self.movie.buttons)))[:frames]

    def cells(self, names: Sequence[str], frames: int, common: bool) -> Iterator[Cells]:
        if self.recorded:
            return recorded_cells(self.movie.source, names)
        spell = _common_columns if common else playback.columns
        return spell(playback.begin(self.movie), self.buttons(frames), self.movie.source)

    def game(self, frames: int) -> Stepper:
        game = playback.begin(self.movie)
        with error_context(self.movie.source):
            game.run(self.buttons(frames))
        return game


def _common_columns(
    stepper: Stepper, buttons: Buttons, source: str
) -> Iterator[dict[str, list[str]]]:
    with error_context(source):
        for history, _ in stepper.record(buttons):
            columns = {name: text.spell(history[name]) for name in COMMON} | {
                "piece": text.only(history["shown"] == 1, text.named(history["piece"], PIECES)),
                "next": text.only(history["in_menus"] == 0, text.named(history["next"], PIECES)),
            }
            yield {name: column.tolist() for name, column in columns.items()}


@dataclass(frozen=True)
class Difference:
    """What `diff` found. In each pair, the first item is A's and the second B's.

    Attributes:
        names: Each side's file, and whether it was recorded or played.
        columns: The columns that were compared.
        frames: How many frames agree.
        frame: The first frame on which the states differ. If they never do, the first on which
            the buttons differ, or else the first that one trace lacks. None if nothing differs.
        fields: The values on that frame, for each column in which they differ.
        buttons: The buttons of that frame and of the ten before it, by frame.
        buttons_frame: The first frame, up to that one, on which the buttons differ; or None.
        warnings: What limits how far the engine's side can be trusted up to there.
        exact: Whether the engine is frame-exact, on each side that it played.
    """

    names: Pair
    columns: tuple[str, ...]
    frames: int
    frame: int | None
    fields: Mapping[str, Pair]
    buttons: Mapping[int, Pair]
    buttons_frame: int | None
    warnings: tuple[str, ...]
    exact: bool
    _sides: tuple[_Side, _Side] = field(repr=False, compare=False)

    @property
    def same(self) -> bool:
        """Whether everything that was compared agrees."""
        return self.frame is None

    def image(self, scale: int = 3) -> "Image":
        """The two games side by side, on the frame on which they part or else on the last.

        The picture of a recording is the engine's for its buttons, with its own counters.
        """
        from tetrace.render.picture import draw
        from tetrace.render.sheets import side_by_side

        images, captions = [], []
        for index, (side, name) in enumerate(zip(self._sides, self.names, strict=True)):
            frames = self.frames + (not self.same)
            values = {column: pair[index] for column, pair in self.fields.items()}
            if side.recorded:
                frames, name = min(frames, len(side.movie.buttons)), f"{name} (redrawn)"
            scene = side.game(frames).scene()
            if side.recorded:
                shown = {key: values.get(key.lower(), was) for key, was in scene.counters.items()}
                scene = replace(scene, counters=shown)
            images.append(draw(scene, scale))
            lines = [
                f"{column}: {excerpts(column, pair, 16)[index]}"
                for column, pair in self.fields.items()
            ]
            captions.append("\n".join([f"{'AB'[index]}: {name}", *lines[:_FIELDS_IN_A_CAPTION]]))
        return side_by_side(images, captions, scale=scale)


def excerpts(column: str, pair: Pair, width: int) -> list[str]:
    """Two values, each cut to `width` characters around the place where they first differ."""
    unequal = (at for at, (a, b) in enumerate(zip(*pair, strict=False)) if a != b)
    agreed = next(unequal, min(map(len, pair)))
    start = max(0, min(agreed - width // 4, max(map(len, pair)) - width))
    return [
        "…" * (start > 0) + value[start : start + width] + "…" * (len(value) > start + width)
        if value
        else "(none)"
        if column == "buttons"
        else "(empty)"
        for value in pair
    ]


def _sides(a: Movie | PathLike, b: Movie | PathLike) -> tuple[_Side, _Side]:
    """Both sides. A recording that names no game is taken to be of the other's."""
    first, second = _Side.read(a), _Side.read(b)

    def named(side: _Side, other: _Side) -> _Side:
        if side.movie.variant or not side.recorded:
            return side
        movie = replace(other.movie, buttons=side.movie.buttons, source=side.movie.source)
        return replace(side, movie=movie)

    return named(first, second), named(second, first)


def _shared_columns(a: _Side, b: _Side, ignore: Sequence[str]) -> list[str]:
    first, second = a.columns(), b.columns()
    if a.machine is not b.machine:
        if a.recorded or b.recorded:
            raise TetraceError(
                f"{a.movie.source} is of {a.movie.variant} and {b.movie.source} of "
                f"{b.movie.variant}, whose traces cannot be compared"
            )
        first = second = list(COMMON)
    for name in ignore:
        if name not in ["buttons", *first, *second]:
            raise unknown("column", name, ["buttons", *first, *second])
    names = [name for name in first if name in second and name not in ignore]
    if not names:
        raise TetraceError(f"{a.movie.source} and {b.movie.source} share no column to compare")
    return names


@one_job()
def diff(
    a: Movie | PathLike,
    b: Movie | PathLike,
    *,
    ignore: Sequence[str] = (),
    extra: int | None = None,
) -> Difference:
    """Find the first frame on which two games differ.

    The path of a full trace stands for what it recorded. Any other path, and any `Movie`, is
    played by the engine: read one file twice to compare two variants or settings.

    Args:
        a: One side.
        b: The other.
        ignore: Columns to leave out, such as "rng" or "buttons".
        extra: Idle frames to play after two movies. By default, until the last piece is scored.
    """
    ignore = [ignore] if isinstance(ignore, str) else ignore
    ignore = list(ignore) if isinstance(ignore, Iterable) else ignore
    require("ignore", ignore, list[str], "a list of columns")
    sides = first, second = _sides(a, b)
    names = _shared_columns(first, second, ignore)
    if first.recorded or second.recorded:
        length = max(len(side.movie.buttons) for side in sides)
    else:
        length = max(_length(side.movie, extra) for side in sides)
    if not length:
        raise TetraceError(f"{first.movie.source}: it has no frames to compare")

    common = first.machine is not second.machine
    agreed, fields = first_difference(
        names,
        first.cells(names, length, common),
        second.cells(names, length, common),
        [side.movie.source for side in sides if side.recorded],
    )
    rows = first.rows(length)
    keys = first.buttons(length), second.buttons(length)
    seen = agreed + bool(fields)
    unequal = np.flatnonzero((keys[0][:seen] != keys[1][:seen]) & ("buttons" not in ignore))

    def held(row: int) -> Pair:
        return SPELLINGS[keys[0][row]], SPELLINGS[keys[1][row]]

    if not fields and len(unequal):
        agreed = int(unequal[0])
        fields = {"buttons": held(agreed)}
    elif not fields and agreed < length:
        left, right = (str(len(side.movie.buttons)) for side in sides)
        fields = {"frames": (left, right)}
    lead_up = range(max(0, agreed - FRAMES_BEFORE), agreed + 1) if fields else ()
    games = [side.game(seen) for side in sides if not side.recorded]
    doubts = [doubt for game in games for doubt in game.doubts(rows[seen - 1])]
    return Difference(
        names=(first.name, second.name),
        columns=tuple(names),
        frames=agreed,
        frame=rows[agreed] if fields else None,
        fields=fields,
        buttons={rows[row]: held(row) for row in lead_up},
        buttons_frame=rows[int(unequal[0])] if len(unequal) else None,
        warnings=tuple(dict.fromkeys(doubts)),
        exact=all(game.exact for game in games),
        _sides=sides,
    )


def _length(movie: Movie, extra: int | None) -> int:
    """The frames to play. Pieces that run out do not stop a search that may end before then."""
    if extra is None and movie.supplied:
        with suppress(TetraceError):
            return len(playback.all_buttons(movie))
        return len(movie.buttons)
    return len(playback.all_buttons(movie, extra))

"""Comparing the engine with a recording: every column of every frame."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError, error_context, unknown
from tetrace.files import PathLike, is_stream, one_job
from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie
from tetrace.formats.table import MOVIE_COLUMNS
from tetrace.formats.trace import open_trace
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper
from tetrace.tools.traces.compare import first_difference, recorded_cells


class Mismatch(NamedTuple):
    """The first cell in which the engine and a recording differ."""

    frame: int
    column: str
    recorded: str
    engine: str

    def __str__(self) -> str:
        return (
            f"frame {self.frame}, column {self.column}: "
            f"recorded {self.recorded or 'nothing'}, engine {self.engine or 'nothing'}"
        )


@dataclass(frozen=True)
class Verdict:
    """What `verify` found.

    Attributes:
        variant: The id of the variant that was played.
        frames: How many frames agree.
        columns: The columns that were compared.
        mismatch: The first difference, or None.
        warning: The engine's first warning, or None.
        overrun: The first frame on which the recording says that the console's work did not fit.
        crash: The frame on which the engine crashed, as the recording says. Nothing from there
            on is compared.
    """

    variant: str
    frames: int
    columns: tuple[str, ...]
    mismatch: Mismatch | None = None
    warning: Entry | None = None
    overrun: int | None = None
    crash: int | None = None

    @property
    def passed(self) -> bool:
        """Whether everything that was compared agrees."""
        return self.mismatch is None


def _check_totals(header: dict[str, Any], game: Stepper) -> Mismatch | None:
    for key, value in game.machine.totals(game.states[0]).items():
        if header.get("frames") == game.frame and header.get(key, value) != value:
            return Mismatch(game.last_row, key, str(header[key]), str(value))
    return None


def _top(path: str) -> tuple[dict[str, Any], tuple[str, ...]]:
    """A trace's header, and its columns of state."""
    try:
        with open_trace(path) as trace:
            return trace.header, tuple(name for name in trace.columns if name not in MOVIE_COLUMNS)
    except TetraceError:
        if not is_stream(path):
            raise
    raise TetraceError(f"{path}: a pipe can be read only once: give verify its path, not its Movie")


def _stated_crash(header: dict[str, Any], rows: range) -> int | None:
    """The frame on which a recording says that it crashes. It may end just before that one."""
    crash = header.get("crash")
    frame = crash.get("frame") if isinstance(crash, dict) else crash
    return frame if type(frame) is int and frame <= rows.stop else None


def _played_crash(movie: Movie, extra: int) -> int | None:
    """The frame on which the engine crashes, within the movie and `extra` idle frames."""
    game = playback.begin(movie)
    if game.machine.timing:
        with suppress(TetraceError):  # the comparison meets the same error, if it gets so far
            game.run(playback.all_buttons(movie, extra))
    return game.crash


def _check_crash(header: dict[str, Any], stated: int | None, played: int | None) -> Mismatch | None:
    # A trace that tetrace wrote, which has the digest of its rules, does not state its crash.
    if stated == played or (stated is None and "rules" in header):
        return None
    frame = min(at for at in (stated, played) if at is not None)
    return Mismatch(
        frame, "crash", *("" if at is None else f"on frame {at}" for at in (stated, played))
    )


@one_job()
def verify(trace: Movie | PathLike) -> Verdict:
    """Play a trace's buttons, and compare each of its other columns with the engine's.

    `trace` is a path, or a trace that `read_movie` has read, perhaps under another variant.
    """
    movie = trace if isinstance(trace, Movie) else read_movie(trace)
    if movie.format != "trace":
        raise TetraceError(f"{movie.source}: a movie holds no states to compare; give a trace")
    game = playback.begin(movie)
    known, rows = playback.column_names(game), game.machine.rows(len(movie.buttons))
    header, names = _top(movie.source)
    with error_context(movie.source):
        for name in [name for name in names if name not in known]:
            raise unknown(f"{game.variant.id} column", name, known)
        if not names or not rows:
            raise TetraceError("it has no states to compare, only frames and buttons")
    stated = _stated_crash(header, rows)
    crash = _played_crash(movie, extra=int(stated is not None))
    buttons = movie.buttons[: None if crash is None else game.machine.frames_through(crash) - 1]
    agreed, fields = first_difference(
        [name for name in known if name in names],
        recorded_cells(movie.source, names),
        playback.columns(game, buttons, movie.source),
        [movie.source],
    )
    mismatches = (Mismatch(rows[agreed], name, *pair) for name, pair in fields.items())
    mismatch = (
        next(mismatches, None) or _check_totals(header, game) or _check_crash(header, stated, crash)
    )
    warning = next((each for each in game.warnings if each.frame <= rows.start + agreed), None)
    overrun = header.get("first_overrun_frame")
    overrun = overrun if type(overrun) is int else None
    return Verdict(
        game.variant.id, agreed, names, mismatch, warning, overrun, None if mismatch else crash
    )

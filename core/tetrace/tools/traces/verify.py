"""Comparing the engine with a recording: every column of every frame."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError, error_context, unknown
from tetrace.files import PathLike
from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie
from tetrace.formats.trace import MOVIE_COLUMNS, Chunk, open_trace
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of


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
        overrun: The frame from which the recording itself says that it depends on processor
            cycles, if the engine had warned by then. Nothing from there on is compared.
    """

    variant: str
    frames: int
    columns: tuple[str, ...]
    mismatch: Mismatch | None = None
    warning: Entry | None = None
    overrun: int | None = None

    @property
    def passed(self) -> bool:
        """Whether everything that was compared agrees."""
        return self.mismatch is None


def _first_mismatch(recorded: Chunk, own: dict[str, list[str]], offset: int) -> Mismatch | None:
    found = []
    names = [name for name in own if name in recorded and name not in MOVIE_COLUMNS]
    for name in names:
        theirs, ours = list(recorded[name][offset : offset + len(own[name])]), own[name]
        # Case can carry meaning, so it is passed over only where no cell has a capital left.
        if theirs != ours and "".join("".join(recorded[each]) for each in names).islower():
            ours = [cell.lower() for cell in ours]
        if theirs != ours:
            row = next(i for i, cell in enumerate(theirs) if cell != ours[i])
            found.append(Mismatch(int(own["frame"][row]), name, theirs[row], own[name][row]))
    return min(found, key=lambda mismatch: mismatch.frame, default=None)


def _check_header(header: dict[str, Any], game: Game) -> Mismatch | None:
    for key, value in game.variant.machine.totals(stepper_of(game).states[0]).items():
        if header.get("frames") == game.frame and header.get(key, value) != value:
            return Mismatch(stepper_of(game).last_row, key, str(header[key]), str(value))
    return None


def verify(trace: Movie | PathLike) -> Verdict:
    """Play a trace's buttons, and compare each of its other columns with the engine's.

    `trace` is a path, or a trace that `read_movie` has read, perhaps under another variant.
    """
    movie = trace if isinstance(trace, Movie) else read_movie(trace)
    if movie.format != "trace":
        raise TetraceError(f"{movie.source}: a movie holds no states to compare; give a trace")
    game = Game(playback.begin(movie))
    first_row, known = game.variant.machine.first_row, playback.column_names(stepper_of(game))
    with open_trace(movie.source) as opened:
        names = tuple(name for name in opened.columns if name not in MOVIE_COLUMNS)
        with error_context(movie.source):
            for name in [name for name in names if name not in known]:
                raise unknown(f"{game.variant.id} column", name, known)
            if not names or not len(movie.buttons):
                raise TetraceError("it has no states to compare, only frames and buttons")
        overrun = opened.header.get("first_overrun_frame")
        end = overrun - first_row if type(overrun) is int and overrun >= first_row else None
        buttons, mismatch = movie.buttons[:end], None
        for chunk in opened.chunks():
            start = game.frame
            some = buttons[start : start + len(chunk.lines)]
            for own in playback.columns(stepper_of(game), some, movie.source):
                mismatch = _first_mismatch(chunk, own, int(own["frame"][0]) - first_row - start)
                if mismatch:
                    break
            if mismatch:
                break
        mismatch = mismatch or _check_header(opened.header, game)

    agreed = mismatch.frame - first_row if mismatch else game.frame
    verdict = Verdict(game.variant.id, agreed, names, mismatch)
    if not mismatch and len(buttons) < len(movie.buttons):
        game.step(int(movie.buttons[agreed]))
        silent = Mismatch(agreed + first_row, "first_overrun_frame", "an overrun", "no warning")
        verdict = (
            replace(verdict, overrun=overrun)
            if game.warnings
            else replace(verdict, mismatch=silent)
        )
    warned = [entry for entry in game.warnings if entry.frame <= agreed + first_row]
    return replace(verdict, warning=warned[0] if warned else None)

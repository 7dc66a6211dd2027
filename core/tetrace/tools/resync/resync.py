"""Finding the edit, keeping it if that can be done, and checking what has been mended."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError
from tetrace.files import PathLike
from tetrace.formats.movie import Movie, variant_of
from tetrace.formats.movies import read_movie
from tetrace.progress import Progress, reporting
from tetrace.runtime import playback
from tetrace.runtime.stepper import LONGEST_WAIT
from tetrace.tools.resync.beam import Mender
from tetrace.tools.resync.course import (
    Course,
    Unmendable,
    first_wrong,
    follow,
    joined,
)
from tetrace.tools.resync.opening import mend_opening

_ALL = 1 << 62  # frames


class Failure(NamedTuple):
    """The first piece that cannot be mended."""

    number: int  # from 1
    piece: str
    frame: int  # of its spawn in the original
    reason: str

    def __str__(self) -> str:
        return (
            f"piece {self.number:,}, the {self.piece} of the original's frame {self.frame:,}, "
            f"cannot be mended: {self.reason}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Resync:
    """What `tetrace.resync` found. If there is a `failure`, there is no movie and no figures.

    Attributes:
        movie: The mended movie.
        failure: The first piece that cannot be mended, with `number`, `piece`, `frame`, `reason`.
        pieces: How many pieces the original places.
        frames_lost: How much later the last of them lands; negative if frames were won.
        changed_from: The first frame whose buttons differ from the edited movie's; None if none do.
        rejoined: The frame from which the buttons are the original's again; None if none.
        edit_kept: False if the edited frames themselves had to be changed.
        score: The mended movie's, which soft drops can make differ from `original_score`.
        exact: Whether the mended game is `exact`.
        warnings: What else differs from the original, and what limits trust in the result.
    """

    movie: Movie | None
    failure: Failure | None
    pieces: int
    original_score: int
    score: int | None = None
    frames_lost: int | None = None
    changed_from: int | None = None
    rejoined: int | None = None
    edit_kept: bool = False
    exact: bool = False
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return (
            f"<Resync: {self.failure or f'{self.pieces:,} pieces, {self.frames_lost:+,} frames'}>"
        )


def _common(ours: Buttons, theirs: Buttons) -> int:
    """How many frames two rows of buttons begin with alike."""
    length = min(len(ours), len(theirs))
    differ = np.flatnonzero(ours[:length] != theirs[:length])
    return int(differ[0]) if len(differ) else length


def _edit(edited: Buttons, original: Buttons) -> range:
    """The indices in `edited` of the frames from its first change to its last."""
    start = _common(edited, original)
    return range(start, len(edited) - _common(edited[start:][::-1], original[start:][::-1]))


def _starts(own: Course, number: int, keep: int) -> Iterator[tuple[int, int]]:
    """Where mending may begin, the latest first: a piece, and the frames that are kept."""
    first = max(n for n in range(number + 1) if own.spawns[n].opens_game)
    while number > first and own.spawns[number].frames > keep:
        number -= 1
    spawn = own.spawns[number].frames
    done = own.spawns[number + 1].frames - 1 if number + 1 < len(own.spawns) else len(own.movie)
    latest, back = min(keep, done) if keep < _ALL else spawn, 0
    while latest - back > spawn:
        yield number, latest - back
        back = 2 * back + 1
    yield number, spawn
    if number > first:  # how the last piece ends decides the buttons and DAS that this one finds
        yield number - 1, own.spawns[number - 1].frames


def _mend_pieces(
    own: Course,
    model: Course,
    wrong: int,
    keep: int,
    threads: int | None,
    report: Callable[[float], None],
) -> Movie:
    """Mend from as late as can be, but not after the first `keep` frames or the `wrong` piece."""
    failures = []
    edit = _edit(own.movie.buttons, model.movie.buttons)
    for number, kept in _starts(own, wrong, keep):
        stepper = own.game_at(kept)
        if stepper.get("over"):
            continue
        at = model.spawns[number].frames
        if kept > own.spawns[number].frames:  # the model's frame that the movie has come to
            moved = len(own.movie) - len(model.movie) if kept >= edit.stop else 0
            at = min(max(kept - moved, at), model.end_of(number))
        try:
            new, at = Mender(stepper, model, threads).mend(number, at, report)
        except Unmendable as failure:
            failures.append(failure)
        else:
            return joined(own, kept, new, model, at)
    raise max(failures, key=lambda each: each.number, default=Unmendable(wrong, "the game is over"))


def _mend(
    edited: Movie, model: Course, threads: int | None, report: Callable[[float], None]
) -> Course:
    movie, keep = edited, _edit(edited.buttons, model.movie.buttons).stop
    tried: set[tuple[int, bool]] = set()
    while wrong := first_wrong(own := follow(movie, LONGEST_WAIT), model):
        number, misdealt = wrong
        if wrong in tried:
            raise Unmendable(number, "what was found for it does not play the same in the movie")
        tried.add(wrong)
        if misdealt and model.spawns[number].opens_game:
            movie = mend_opening(own, model, number, keep)
        else:
            movie = _mend_pieces(own, model, number - misdealt, keep, threads, report)
            if keep < _ALL:  # what is still wrong is mended from its own piece on
                keep = _ALL
                tried.clear()
    return own


def _other_levels(own: Course, model: Course) -> Iterator[str]:
    for ours, theirs in zip(own.spawns, model.spawns, strict=False):
        if theirs.opens_game and ours.level != theirs.level:
            yield f"a game begins on level {ours.level}, and the original's on {theirs.level}"


def resync(
    edited: Movie | PathLike,
    like: Movie | PathLike,
    *,
    threads: int | None = None,
    progress: Progress = False,
) -> Resync:
    """Change an edited movie, after its edit, so that it places every piece as the original does.

    It goes back to the original's buttons as soon as they work again.

    Args:
        edited: A movie, or its path.
        like: The original.
        threads: All cores by default. The result is the same for any number.
        progress: True for a progress bar, or a function of the share done.
    """
    edited, like = (
        each if isinstance(each, Movie) else read_movie(each) for each in (edited, like)
    )
    model, machine = follow(like), variant_of(like).machine
    if playback.begin(edited).variant.definition.machine is not machine:
        raise TetraceError(f"{edited.source} and {like.source} are movies of different games")
    if not model.landings:
        raise TetraceError(f"{like.source}: it places no piece, so there is nothing to be like")
    result = Resync(None, None, len(model.landings), model.score)
    try:
        with reporting(progress, "Mending") as report:
            own = _mend(edited, model, threads, report)
    except Unmendable as error:
        spawn, letter = model.spawns[error.number], model.landings[error.number].piece
        frame = max(machine.row_after(spawn.frames), machine.rows(1).start)
        return replace(result, failure=Failure(error.number + 1, letter, frame, str(error)))

    buttons, last = own.movie.buttons, len(model.landings) - 1
    same_start = _common(buttons, edited.buttons)
    same_end = len(buttons) - _common(buttons[::-1], like.buttons[::-1])
    changed = not np.array_equal(buttons, edited.buttons)
    rejoins = same_end <= own.spawns[last].frames
    undone = changed and np.array_equal(buttons, like.buttons)
    rows, end = machine.rows(len(buttons) + 1), playback.play(own.movie)
    return replace(
        result,
        movie=own.movie,
        score=end.get("score"),
        exact=end.exact,
        warnings=(*_other_levels(own, model), *end.doubts()),
        frames_lost=own.landings[last].frames - model.landings[last].frames,
        changed_from=rows[same_start] if changed else None,
        rejoined=rows[max(same_end, same_start)] if changed and rejoins else None,
        edit_kept=same_start >= _edit(edited.buttons, like.buttons).stop and not undone,
    )

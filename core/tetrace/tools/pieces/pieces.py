"""`tetrace.pieces`, and its result."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tetrace.errors import TetraceError, error_context, expect, require_int
from tetrace.files import one_job
from tetrace.formats.movie import Movie
from tetrace.formats.ngf import is_ngf
from tetrace.game import Game
from tetrace.progress import Progress
from tetrace.render.tables import html_table
from tetrace.tools.pieces import tables
from tetrace.tools.pieces.captures import time_capture
from tetrace.tools.pieces.runs import Piece, PlayedRun
from tetrace.tools.pieces.splits import (
    CATEGORIES,
    CAUSES,
    FIRST_PIECE,
    Section,
    Split,
    goal_names,
    sections,
    split,
)
from tetrace.tools.pieces.timing import time_movie
from tetrace.tools.replay.replay import Run, movie_of
from tetrace.tools.search.goals import MOST_LINES

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class Pieces:
    """What `tetrace.pieces` found: a sequence of `Piece`, which pandas takes as it is.

    Attributes:
        variant: The id of the run's game.
        splits: A `Split` for each goal.
        sections: The `Section`s against another run; empty without one.
        exact: Whether every frame of the runs is known to be the original's.
        warnings: If not, why.
    """

    variant: str
    pieces: tuple[Piece, ...]
    splits: tuple[Split, ...]
    sections: tuple[Section, ...]
    exact: bool
    warnings: tuple[str, ...]
    _title: str  # of the chart
    _lines: tuple[int, ...]  # at the end of each section

    def __len__(self) -> int:
        return len(self.pieces)

    def __iter__(self) -> Iterator[Piece]:
        return iter(self.pieces)

    def __getitem__(self, index: int) -> Piece:
        return self.pieces[index]

    def __repr__(self) -> str:
        against = f", {self.sections[-1].running:+,} frames on the other" if self.sections else ""
        return f"<Pieces: {len(self):,} of {self.variant}{against}>"

    def _repr_html_(self) -> str:
        caption = f"{self.variant}: {len(self):,} pieces"
        shown = [html_table(caption, *tables.of_pieces(self.pieces), notes=self.warnings)]
        shown += [html_table("splits", *tables.of_splits(self.splits))] if self.splits else []
        if self.sections:
            shown.append(html_table(self._title, *tables.of_sections(self.sections)))
        return "".join(reversed(shown))

    def chart(self) -> "Image":
        """The running difference from the other run by lines cleared, in all and by cause."""
        from tetrace.render.charts import line_chart

        if not self.sections:
            raise TetraceError("a chart needs another run to set this one against (--against)")
        series = {}
        for name in ("difference", *CAUSES):
            if getattr(self.sections[-1], name) is not None:
                sums = itertools.accumulate(getattr(each, name) or 0 for each in self.sections)
                series[name] = dict(zip(self._lines, sums, strict=True))
        return line_chart(series, self._title, x_label="lines")


def _play(run: Run, game: int | None, extra: int | None, lost: bool, shown: Progress) -> PlayedRun:
    if not isinstance(run, Movie | Game) and is_ngf(run):
        return time_capture(run, game)
    played = time_movie(*movie_of(run, extra), lost, shown)
    if game is None:
        return played
    with error_context(played.source):
        if not played.games:
            raise TetraceError("no game starts in it")
        number = require_int("game", game, 1, len(played.games))
    return played._replace(games=[played.games[number - 1]])


@one_job()
def pieces(
    run: Run,
    *,
    against: Run | None = None,
    splits: str | Sequence[str] | None = None,
    every: int = 10,
    game: int | None = None,
    lost: bool = True,
    extra: int | None = None,
    progress: Progress = False,
) -> Pieces:
    """A row for each piece of a run, its splits, and where it gains or loses on another.

    Args:
        run: A movie or its path, a `Game`, or the path of a NestrisChamps capture.
        against: Another such run, to set beside it by lines cleared.
        splits: Goals, such as "lines=100,score=300000,maxout". By default, those of the usual
            categories that the run reaches. `against` ends at the last that both runs reach.
        every: The lines in each section of `against`.
        game: Only this one of the run's games, from 1; in a capture, the one with this id.
        lost: False leaves out the search for each piece's quickest way, which is most of the time.
        extra: Idle frames to play after a movie. By default, until the last piece has been scored.
        progress: True for a bar, or a function that is told the share that is done.
    """
    goals = [] if splits is None else goal_names(splits)
    every = require_int("every", every, 1, MOST_LINES)
    expect("lost", lost, bool, "True or False")
    runs = [_play(run, game, extra, lost, progress)]
    found = [split(runs[0], goal) for goal in goals or CATEGORIES]
    parts: tuple[Section, ...] = ()
    doubts = list(runs[0].doubts)
    if against is not None:
        runs.append(_play(against, None, extra, False, False))
        parts = tuple(sections(runs, goals, every))
        doubts += [f"{runs[1].source}: {doubt}" for doubt in runs[1].doubts]
        if runs[0].variant.frame_rate != runs[1].variant.frame_rate:
            doubts.append("the two games' frames differ in length, so compare their splits' times")
    counts = [count for each in runs[0].games for count in each.counts]
    lines = {count.frame: count.lines for count in counts}
    return Pieces(
        variant=runs[0].variant.id,
        pieces=tuple(piece for each in runs[0].games for piece in each.pieces),
        splits=tuple(each for each in found if goals or each.frame is not None),
        sections=parts,
        exact=all(each.exact for each in runs),
        warnings=tuple(doubts),
        _title="Frames that " + " is behind ".join(Path(each.source).name for each in runs),
        _lines=tuple(0 if part.goal == FIRST_PIECE else lines[part.frame] for part in parts),
    )

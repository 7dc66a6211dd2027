"""A movie's trace, in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.checks import require
from tetrace.errors import TetraceError, unknown
from tetrace.files import one_job
from tetrace.runtime import playback
from tetrace.tools.replay.replay import Run, movie_of

MOST_CELLS = 100_000_000  # 800 MB: every column of an NES game of 15 hours


@one_job()
def trace(
    run: Run, *, columns: Sequence[str] | None = None, extra: int | None = None
) -> dict[str, NDArray[Any]]:
    """Play a movie, and give its trace as an array for each column, which pandas takes as it is.

    `frame` holds numbers. The others hold text, as the trace's file spells it: some are hex, and
    a cell is empty where the file's is.

    Args:
        run: A movie, the path of one, or a game whose input so far is played again.
        columns: The names of those wanted; by default all.
        extra: Idle frames to play after a movie. By default, until the last piece has been scored.
    """
    require("columns", columns, list[str] | None, "a list of names")
    movie, extra = movie_of(run, extra)
    game, buttons = playback.begin(movie), playback.all_buttons(movie, extra)
    known = playback.column_names(game)
    names = known if columns is None else list(dict.fromkeys(columns))
    for name in names:
        if name not in known:
            raise unknown("column", name, known)
    if len(names) * len(buttons) > MOST_CELLS:
        raise TetraceError(
            f"{len(names)} columns of {len(buttons):,} frames are over the limit of "
            f"{MOST_CELLS:,} cells; choose fewer columns, or write the trace to a file"
        )
    found = {
        name: np.empty(len(buttons), np.int64 if name == "frame" else object) for name in names
    }
    for chunk in playback.columns(game, buttons, movie.source):
        for name, cells in found.items():
            cells[game.frame - len(chunk[name]) : game.frame] = chunk[name]
    return found

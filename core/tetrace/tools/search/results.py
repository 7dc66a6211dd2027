"""What a search has found: each way is replayed, and the best is kept and written."""

import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tetrace.engine.parts.buttons import Buttons, input_frames
from tetrace.errors import TetraceError
from tetrace.files import PathLike, is_stream, will_write
from tetrace.formats.movie import Movie
from tetrace.formats.movies import write_movie
from tetrace.game import Game
from tetrace.runtime.position import Position
from tetrace.tools.search.goals import Goal


@dataclass(frozen=True)
class Found:
    """The quickest way to a goal that a search found.

    Attributes:
        goal: As `search` takes it.
        frames: The frame on which the goal is first met, numbered as the rows of a trace are.
        buttons: From the position to that frame; by the input clock, to the last input.
        movie: The same from the game's start; None if the position was a `Game`.
        game: The game at the end of that frame.
        width: The width that, with the same `seed`, finds this again; 0 for a movie unimproved.
        seed: The search's seed.
        seconds: How long the search had run.
        last_input: The last frame with a button held; None if the search needed none.
    """

    goal: str
    frames: int
    buttons: Buttons
    movie: Movie | None
    game: Game
    width: int
    seed: int
    seconds: float
    last_input: int | None = None


class Results:
    """The best way so far. `output` always holds it, and `improved` hears of each."""

    def __init__(
        self,
        start: Position,
        seed: int,
        output: PathLike | None,
        improved: Callable[[Found], None] | None,
        began: float,
    ) -> None:
        if output is not None:
            _check_output(start, output)
        self._start, self._seed, self._output = start, seed, output
        self._improved, self._began = improved, began
        self._once = output is not None and is_stream(output)  # a pipe cannot be written again
        self._way: Buttons | None = None
        self.best: Found | None = None

    def offer(self, goal: Goal, buttons: Buttons, width: int) -> None:
        """Keep buttons that end at the goal, if they are the quickest yet."""
        if self._way is not None and goal.reading(buttons) >= goal.reading(self._way):
            return
        start, end = self._start, self._start.stepper.copy()
        if (whole := goal.replay(end, buttons)) is None:
            return
        held = input_frames(whole)
        last_input = end.machine.row_after(start.stepper.frame + held) if held else None
        self._way, given = buttons, whole[:held] if goal.by_input else whole
        movie, seconds = start.movie and start.continued(given), time.monotonic() - self._began
        self.best = Found(
            goal.name, end.last_row, given, movie, Game(end), width, self._seed, seconds, last_input
        )
        if not self._once:
            self._write()
        if self._improved:
            self._improved(self.best)

    def finish(self) -> Found | None:
        """The best of all."""
        if self._once:
            self._write()
        return self.best

    def _write(self) -> None:
        if self._output is not None and self._way is not None:
            held = max(input_frames(self._way), 1)  # no format holds a movie of no frames
            write_movie(self._start.continued(self._way[:held]), self._output)


def _check_output(start: Position, output: PathLike) -> None:
    """Refuse now what could not be written later, and leave any file of that name alone."""
    movie = start.continued(np.zeros(0, np.uint8))
    will_write(output)
    path = Path(output)
    try:
        if path.is_dir():
            raise TetraceError(f"{output}: cannot write it: it is a folder")
        beside = None if is_stream(path) else path.parent
        with tempfile.TemporaryDirectory(dir=beside) as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            trial = Path(folder, path.name)
            try:
                write_movie(movie, trial)
            except TetraceError as error:
                raise TetraceError(str(error).replace(str(trial), str(output))) from None
    except OSError as error:
        raise TetraceError(f"{output}: cannot write it: {error.strerror}") from None

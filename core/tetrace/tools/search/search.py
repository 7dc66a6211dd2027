"""The search for the quickest way to a goal: passes of a beam that widens until time is up."""

import math
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tetrace import variants
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, quote, require_int
from tetrace.files import PathLike, is_stream, one_job, protect, will_write
from tetrace.formats.movie import Movie
from tetrace.formats.movies import write_movie
from tetrace.game import Game
from tetrace.progress import Progress, reporting
from tetrace.runtime import playback
from tetrace.runtime.devices.cpu import thread_count
from tetrace.runtime.position import Position, new_game
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.manip.menus import needs_power_on, switched_on
from tetrace.tools.search.goals import goal_name
from tetrace.tools.search.plans import plan_beams
from tetrace.tools.search.schedule import MAX_WIDTH, Schedule

DEFAULT_SECONDS = 60
MOST_SECONDS = 1_000_000
RESERVE = 2  # seconds of the budget, for a command to start and to end
GRACE = 3  # seconds that are left for searching, however long compiling took


@dataclass(frozen=True)
class Found:
    """The quickest way to a goal that a search found.

    Attributes:
        goal: As `search` takes it.
        frames: The frame on which the goal is first met, numbered as the rows of a trace are.
        buttons: From the position to that frame.
        movie: From the game's start to that frame; None if the position was a `Game`.
        game: The game at the end of that frame.
        width: The width that, with the same `seed`, finds this again.
        seed: The search's seed.
        seconds: How long the search had run.
    """

    goal: str
    frames: int
    buttons: Buttons
    movie: Movie | None
    game: Game
    width: int
    seed: int
    seconds: float


def _open(
    position: Any, goal: str, level: int | None, settings: dict[str, Any], power_on: bool
) -> tuple[Position, variants.Variant]:
    """Where the search starts, and the rules with the mode that it is to play."""
    if isinstance(position, Game):
        start = Position(stepper_of(position), None)
    elif isinstance(position, Movie):
        protect(position.source)
        start = Position(playback.play(position, extra=0), position)
    else:
        plain = variants.find(position)
        wanted = variants.find(plain, _with_mode(plain, goal, settings))
        if power_on or wanted.machine.traits.menu:
            return switched_on(wanted), wanted
        return new_game(
            wanted, {} if level is None else {"level": level}, wanted.settings, None
        ), wanted
    variant = start.stepper.variant
    if start.stepper.get("in_menus"):
        settings = _with_mode(variant, goal, settings)
    elif level is not None or settings:
        raise TetraceError("a level and switches are for a new game, not for one under way")
    return start, variants.find(variant, settings)


def _with_mode(variant: variants.Variant, goal: str, settings: dict[str, Any]) -> dict[str, Any]:
    b_type = goal == "b-type" and "mode" in variant.machine.schema
    return {"mode": "B", **settings} if b_type else settings


def _seconds(seconds: object, width: int | None) -> float:
    if seconds is None:
        return math.inf if width else DEFAULT_SECONDS
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TetraceError(f"seconds must be a number, not {quote(seconds)}")
    if not 0 < seconds <= MOST_SECONDS:
        raise TetraceError(f"seconds must be above 0 and at most {MOST_SECONDS:,}, not {seconds}")
    return seconds


@one_job()
def search(
    goal: str = "maxout",
    position: variants.Name | Movie | Game = "nes-ntsc",
    *,
    level: int | None = None,
    power_on: bool = False,
    seconds: float | None = None,
    width: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    progress: Progress = False,
    improved: Callable[[Found], None] | None = None,
    settings: Mapping[str, Any] | None = None,
    **switches: Any,
) -> Found | None:
    """Find buttons that meet a goal in as few frames as possible. None if no way was found.

    Args:
        goal: "maxout" (999,999 points), "b-type", "score=N", or "lines=N" for N more lines.
        position: A variant, for a new game; a movie, to carry on from its end; or a game.
        level: The level of a new game. From power-on, the default is the search's own choice.
        power_on: Start a new game at power-on, and work its menus. The NES always does. The Game
            Boy does if this is given, or if `output` is an emulator's movie.
        seconds: The time budget: 60 by default, or no limit if `width` is given.
        width: The widest beam to use. Without it, as wide as the time allows.
        seed: Breaks ties between boards. The same seed and width give the same result.
        threads: All cores by default. They make no difference to a result.
        output: A movie file, which always holds the best way so far.
        progress: True for a bar on standard error, or a function of the share that is done.
        improved: Called with each way that beats the ones before it.
        settings: The switches of a new game, such as `{"height": 5}`.
        switches: The same as keywords, for those whose name is not an argument's.
    """
    began, name = time.monotonic(), goal_name(goal)
    width = None if width is None else require_int("width", width, 1, MAX_WIDTH)
    budget, seed = _seconds(seconds, width), require_int("seed", seed, 0, (1 << 31) - 1)
    threads = thread_count(threads)
    power_on = bool(power_on) or needs_power_on(output)
    start, variant = _open(position, name, level, variants.merged(settings, switches), power_on)
    if output is not None:
        _check_output(start, output)
    once = output is not None and is_stream(output)  # a pipe cannot be written a second time

    target, beams = plan_beams(start.stepper, variant, level, name, seed)
    beams[0].warm_up()
    deadline = max(began + budget - RESERVE, time.monotonic() + min(budget, GRACE))
    best: Found | None = None
    fewest = math.inf
    with ThreadPoolExecutor(threads) as pool, reporting(progress, f"Searching for {name}") as show:
        for buttons, wide in Schedule(width, deadline, pool, show).passes(beams):
            if len(buttons) >= fewest:
                continue
            end = start.stepper.copy()
            if (whole := target.replay(end, buttons)) is None:
                continue
            fewest, movie = len(buttons), start.movie and start.continued(whole)
            elapsed = time.monotonic() - began
            best = Found(name, end.last_row, whole, movie, Game(end), wide, seed, elapsed)
            if output is not None and movie and not once:
                write_movie(movie, output)
            if improved:
                improved(best)
    if output is not None and once and best and best.movie:
        write_movie(best.movie, output)
    return best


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

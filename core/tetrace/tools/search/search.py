"""The search for the quickest way to a goal: passes of a beam that widens until time is up."""

import math
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tetrace import variants
from tetrace.engine.contract.machine import POWER_ON
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, quote, require_int
from tetrace.files import PathLike
from tetrace.formats.movie import Movie
from tetrace.formats.movies import write_movie
from tetrace.game import Game
from tetrace.progress import Progress, reporting
from tetrace.runtime import playback
from tetrace.runtime.devices.cpu import thread_count
from tetrace.runtime.stepper import Stepper, stepper_of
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
    position: Any, goal: str, level: int | None, settings: dict[str, Any]
) -> tuple[Stepper, Movie | None, variants.Variant]:
    """The game that the search starts from, the movie up to it, and the rules with the mode."""
    if isinstance(position, Game | Movie):
        movie = position if isinstance(position, Movie) else None
        stepper = stepper_of(position) if isinstance(position, Game) else playback.play(position, 0)
        if stepper.get("in_menus"):
            settings = _with_mode(stepper.variant, goal, settings)
        elif level is not None or settings:
            raise TetraceError("a level and switches are for a new game, not for one under way")
        return stepper, movie, variants.find(stepper.variant, settings)

    plain = variants.find(position)
    settings, traits = _with_mode(plain, goal, settings), plain.machine.traits
    fixed = {name: value for name, value in settings.items() if name not in traits.chosen}
    movie = Movie(np.zeros(0, np.uint8), plain.reference, POWER_ON, source="the search")
    if traits.menu is None:
        movie = replace(movie, start={} if level is None else {"level": level})
    movie = replace(movie, settings=fixed)
    stepper = playback.begin(movie)
    return stepper, movie, variants.find(stepper.variant, settings)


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


def search(
    goal: str = "maxout",
    position: variants.Name | Movie | Game = "nes-ntsc",
    *,
    level: int | None = None,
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
        position: A variant, for a new game (from power-on, where its menus are modelled); a
            movie, to carry on from its end; or a game.
        level: The level of a new game. From power-on, the default is the search's own choice.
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
    stepper, movie, variant = _open(position, name, level, variants.merged(settings, switches))
    if output is not None:
        _check_output(movie, output)

    target, beams = plan_beams(stepper, variant, level, name, seed)
    beams[0].warm_up()
    deadline = max(began + budget - RESERVE, time.monotonic() + min(budget, GRACE))
    best: Found | None = None
    fewest = math.inf
    with ThreadPoolExecutor(threads) as pool, reporting(progress, f"Searching for {name}") as show:
        for buttons, wide in Schedule(width, deadline, pool, show).passes(beams):
            if len(buttons) >= fewest:
                continue
            fewest = len(buttons)
            end = stepper.copy()
            buttons = target.replay(end, buttons)
            whole_movie = movie and replace(movie, buttons=np.concatenate([movie.buttons, buttons]))
            elapsed = time.monotonic() - began
            best = Found(name, end.last_row, buttons, whole_movie, Game(end), wide, seed, elapsed)
            if output is not None and whole_movie:
                write_movie(whole_movie, output)
            if improved:
                improved(best)
    return best


def _check_output(movie: Movie | None, output: PathLike) -> None:
    """Refuse now what could not be written later, and leave any file of that name alone."""
    if movie is None:
        raise TetraceError("a saved game has no buttons, so no movie can be written from it")
    path = Path(output)
    try:
        if path.is_dir():
            raise TetraceError(f"{output}: cannot write it: it is a folder")
        with tempfile.TemporaryDirectory(dir=path.parent) as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            trial = Path(folder, path.name)
            try:
                write_movie(movie, trial)
            except TetraceError as error:
                raise TetraceError(str(error).replace(str(trial), str(output))) from None
    except OSError as error:
        raise TetraceError(f"{output}: cannot write it: {error.strerror}") from None

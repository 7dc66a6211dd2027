"""The search for the quickest way to a goal: passes of a beam that widens until time is up."""

import contextvars
import math
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tetrace import variants
from tetrace.checks import require
from tetrace.engine.compile.records import LONG
from tetrace.engine.parts.buttons import Buttons
from tetrace.errors import TetraceError, quote, require_int, unknown
from tetrace.files import PathLike, is_stream, one_job, protect, to_path
from tetrace.formats.movie import Movie
from tetrace.formats.movies import read_movie
from tetrace.game import Game
from tetrace.progress import Progress, reporting
from tetrace.runtime import playback
from tetrace.runtime.batch_finder import Hands, plain_frames
from tetrace.runtime.devices.cpu import thread_count
from tetrace.runtime.position import Position, new_game
from tetrace.runtime.stepper import Stepper, stepper_of
from tetrace.tools.manip.menus import needs_power_on, switched_on
from tetrace.tools.search.beam import MAX_WIDTH
from tetrace.tools.search.ending import let_go_early
from tetrace.tools.search.goals import CLOCKS, CRASH, goal_from, goal_name
from tetrace.tools.search.improve import Improver, way_in
from tetrace.tools.search.plans import Planner
from tetrace.tools.search.results import Found, Results
from tetrace.tools.search.schedule import Schedule

DEFAULT_SECONDS = 60
MOST_SECONDS = 1_000_000
RESERVE = 2  # seconds of the budget, for a command to start and to end
GRACE = 3  # seconds that are left for searching, however long compiling took


def _open(
    position: Any, goal: str, level: int | None, settings: dict[str, Any], power_on: bool
) -> tuple[Position, variants.Variant]:
    """Where the search starts, and the rules with the mode that it is to play."""
    if isinstance(position, Game):
        start = Position(stepper_of(position), None)
    elif isinstance(position, Movie):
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


def _open_whole(
    movie: Any, level: int | None, settings: dict[str, Any]
) -> tuple[Position, variants.Variant]:
    """The start of a movie that is to be improved, and its rules."""
    if not isinstance(movie, Movie):
        raise TetraceError(f"only a movie can be improved, not {quote(movie)}")
    if level is not None or settings:
        raise TetraceError("a level and switches are for a new game, not for a movie to improve")
    stepper = playback.begin(movie)
    return Position(stepper, movie[:0]), stepper.variant


def _earlier_result(output: PathLike | None) -> Movie | None:
    """The movie that a search is to resume from, if it has been written."""
    if output is None or is_stream(output):
        raise TetraceError("a search is resumed from its output, so that must be a file")
    if not to_path(output).exists():
        return None
    # Outside this job, whose outputs may otherwise replace none of its inputs.
    return contextvars.Context().run(read_movie, output)


def _counting(stepper: Stepper) -> Stepper:
    if plain_frames(stepper.setup, stepper.states) == LONG:
        raise TetraceError(f"{stepper.variant.id} never crashes")
    return stepper.counting()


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
    clock: str = "goal",
    improve: bool = False,
    resume: bool = False,
    tap_rate: float | None = None,
    das: bool = False,
    reaction: int = 0,
    manipulate: bool = True,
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
        goal: "maxout" (999,999 points), "b-type", "crash", "score=N", or "lines=N" for N more.
        position: A variant, for a new game; a movie, to carry on from its end; or a game.
        level: The level of a new game. From power-on, the default is the search's own choice.
        power_on: Start a new game at power-on, and work its menus. The NES always does. The Game
            Boy does if this is given, or if `output` is an emulator's movie.
        clock: "goal" for the frame on which the goal is met, or "input" for the last input.
        improve: The position is a movie that meets the goal: look for quicker ways within it.
        resume: If `output` is there already, improve that.
        tap_rate: With `das` and `reaction`, a player's limits, as `Batch.placements` takes them.
            With any of them, the search neither pauses nor holds opposite directions.
        manipulate: False forbids losing time on purpose, to choose pieces or garbage.
        seconds: The time budget: 60 by default, or no limit if `width` is given.
        width: The widest beam to use. Without it, as wide as the time allows.
        seed: Breaks ties between boards. The same seed and width give the same result.
        threads: All cores by default. They make no difference to a result.
        output: A movie file, which always holds the best way so far, up to its last input.
        progress: True for a bar on standard error, or a function of the share that is done.
        improved: Called with each way that beats the ones before it.
        settings: The switches of a new game, such as `{"height": 5}`.
        switches: The same as keywords, for those whose name is not an argument's.
    """
    began, name = time.monotonic(), goal_name(goal)
    width = None if width is None else require_int("width", width, 1, MAX_WIDTH)
    budget, seed = _seconds(seconds, width), require_int("seed", seed, 0, (1 << 31) - 1)
    threads, limits = thread_count(threads), Hands(tap_rate, das, reaction)
    if require("clock", clock, str) not in CLOCKS:
        raise unknown("clock", clock, CLOCKS)
    given = variants.merged(settings, switches)
    if isinstance(position, Movie):
        protect(position.source)
    if resume and not improve and isinstance(position, Movie | Game):
        raise TetraceError("only a search from a new game can be resumed, not one from a position")
    if resume and (earlier := _earlier_result(output)):
        position, improve, level, given = earlier, True, None, {}
    if improve:
        start, variant = _open_whole(position, level, given)
    else:
        power_on = bool(power_on) or needs_power_on(output)
        start, variant = _open(position, name, level, given, power_on)
    results = Results(start, seed, output, improved, began)
    stepper = _counting(start.stepper) if name == CRASH else start.stepper
    planner = Planner(stepper, variant, None if limits == Hands() else limits, manipulate, seed)
    limited, by_input = planner.hands is not None, clock == "input"

    def finished(buttons: Buttons) -> Buttons:
        return let_go_early(stepper, target, buttons, not limited) if by_input else buttons

    if isinstance(position, Movie) and improve:
        target, buttons = way_in(position, stepper, name, by_input)
        improver = Improver(start, planner, target, buttons, finished)
        results.offer(target, buttons, 0)
        improver.warm_up()
    else:
        by_level = planner.starts(level)
        target = goal_from(name, by_level[0][0].states[0], variant.rules[0], by_input)
        beams = planner.beams(by_level, target, limited)
        beams[0].warm_up()

    def ways(schedule: Schedule) -> Iterator[tuple[Buttons, int]]:
        if improve:
            return improver.ways(schedule)
        others = list if limited else lambda: planner.beams(by_level, target, limited=True)
        return ((finished(way), wide) for way, wide in schedule.passes(beams, others))

    deadline = max(began + budget - RESERVE, time.monotonic() + min(budget, GRACE))
    with ThreadPoolExecutor(threads) as pool, reporting(progress, f"Searching for {name}") as show:
        for way, wide in ways(Schedule(width, deadline, pool, show)):
            results.offer(target, way, wide)
    return results.finish()

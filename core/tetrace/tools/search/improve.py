"""Searching parts of a movie for a quicker way. A part runs from one clear to a later one.

A part that ends at the goal only has to be quicker. Any other must also rejoin the movie: leave the
same board, and the randomizer in such a state that the movie's own buttons still meet the goal.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records, clone
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.run.trials import REACHED
from tetrace.errors import TetraceError, error_context
from tetrace.formats.movie import Movie
from tetrace.runtime.position import Position
from tetrace.runtime.stepper import LONGEST_WAIT, Stepper
from tetrace.runtime.trials import Trials, as_rows
from tetrace.tools.resync.course import Course, Spawn, dealt_fields, follow
from tetrace.tools.search.beam import Beam
from tetrace.tools.search.course import STAGES, TETRIS
from tetrace.tools.search.goals import Goal, goal_from
from tetrace.tools.search.heuristics import Window
from tetrace.tools.search.plans import Planner
from tetrace.tools.search.schedule import Schedule, Way
from tetrace.tools.search.starts import Start
from tetrace.tools.search.tiling import tiling_plan

MOST_FRAMES = 250_000  # of a movie
PART_CLEARS, PART_STEP = 4, 2  # in a part, and from the start of one part to the next
MOST_JOINS = 200  # that are tried in one layer, the earliest first


class Stage(NamedTuple):
    """A movie's pieces up to a clear."""

    spawn: Spawn  # of the first
    before: Any  # the rows then
    after: Any  # and once the last has landed
    rows: int  # that it counts as
    window: Window | None  # None unless it is a tetris


def _stages(course: Course, r: Any, dtype: np.dtype[Any]) -> list[Stage]:
    """Those of the last game. The last piece that lands is taken to end one."""
    count = len(course.landings)
    first = max(n for n in range(count) if course.spawns[n].opens_game)
    stages, hidden = [], int(r.hidden_rows)
    for number in range(first, count):
        spawn, cells = course.spawns[number], course.landings[number].cells
        after = np.frombuffer(spawn.rows, dtype).astype(np.int64)
        for x, y in cells:
            after[max(hidden + y, 0)] |= 1 << x
        full = np.flatnonzero(after[hidden : hidden + r.field_height] == (1 << r.field_width) - 1)
        last = number + 1 == count
        rows = len(full) if last else course.spawns[number + 1].rows_cleared - spawn.rows_cleared
        if rows or last:
            window, columns = None, [x for x, _ in cells]
            if rows == TETRIS and len(full) and np.ptp(full) < len(full):
                window = Window(int(full[0]), len(full), max(columns, key=columns.count))
            before = np.frombuffer(course.spawns[first].rows, dtype).astype(np.int64)
            stages.append(Stage(course.spawns[first], before, after, rows, window))
            first = number + 1
    return stages


def way_in(movie: Movie, stepper: Stepper, name: str, by_input: bool) -> tuple[Goal, Buttons]:
    """The goal as the movie's last game has it, and the movie's buttons up to there."""
    with error_context(movie.source):
        if len(movie) > MOST_FRAMES or movie.commands:
            raise TetraceError(
                f"one to improve must have at most {MOST_FRAMES:,} frames, and no Reset or Power"
            )
        course = follow(movie)
        if not course.landings:
            raise TetraceError("it places no piece, so there is nothing to improve")
        first = [each for each in course.spawns[: len(course.landings)] if each.opens_game][-1]
        states = course.game_at(first.frames).states
        goal = goal_from(name, states[0], stepper.rules[0], by_input)
        buttons = goal.cut(stepper, stepper.states, course.buttons)
        if buttons is None:
            raise TetraceError(f"it does not meet the goal {name}")
    return goal, buttons


class Improver:
    """Improves on buttons that take a game from its start to a goal, where they end.

    `finished` puts the last touch to a new ending.
    """

    def __init__(
        self,
        start: Position,
        planner: Planner,
        goal: Goal,
        buttons: Buttons,
        finished: Callable[[Buttons], Buttons],
    ) -> None:
        self._start, self._stepper, self._planner = start, planner.stepper, planner
        self._goal, self._limited, self._finished = goal, planner.hands is not None, finished
        self._memory: tuple[Any, Any] | None = None  # what the beams with free boards have learnt
        self._take(buttons)

    def warm_up(self) -> None:
        """Compile, so that the search takes only its own time."""
        next(self._beams(0, 1)).warm_up()

    def _take(self, buttons: Buttons) -> None:
        course, states = follow(self._start.continued(buttons), idle=0), self._stepper.states
        if not course.landings:
            raise TetraceError("the movie meets the goal before its first piece lands")
        self._buttons, self._history = buttons, self._stepper.preview(states, buttons)
        self._stages = _stages(course, self._stepper.rules[0], states["rows"].dtype)

    def ways(self, schedule: Schedule) -> Iterator[Way]:
        """Each way that beats the one before. For each width, all the parts are tried."""
        for width in schedule.widths():
            for first, count in self._parts():
                for beam in self._beams(first, count) if schedule.time_left else ():
                    if (better := self._search(schedule, beam, width, first)) is not None:
                        yield better, width
                        self._take(better)
                        break

    def _parts(self) -> Iterator[tuple[int, int]]:
        """Each part's first stage, and how many it has. Those that end at the goal come first."""
        total = len(self._stages)
        for count in sorted({min(2**n, total) for n in range(STAGES.bit_length() - 1)}):
            yield total - count, count
        for first in range(0, total - PART_CLEARS, PART_STEP):
            yield first, PART_CLEARS + 1  # a way rejoins as the stage after its last clear begins

    def _beams(self, first: int, count: int) -> Iterator[Beam]:
        """One that keeps the movie's boards; and to the goal, one that keeps only its windows."""
        planner, stages = self._planner, self._stages[first : first + count]
        if not stages:
            return
        frames, goal = stages[0].spawn.frames, self._goal
        states = self._history[frames - 1 : frames] if frames else self._stepper.states
        starts = [Start(self._buttons[:frames], clone(states))]
        rows, to_goal = [stage.rows for stage in stages], first + count >= len(self._stages)
        if not to_goal:
            goal = Goal("part", rows=stages[0].spawn.rows_cleared + sum(rows))
        plan = tiling_plan(planner.survey.r, [(stage.before, stage.after) for stage in stages])
        yield planner.beam(starts, goal, *plan, rows, self._limited)

        windows = [stage.window for stage in self._stages if stage.window]
        if to_goal and 1 < len(windows) == len(self._stages) < STAGES and not self._limited:
            evaluators, rewards = planner.price(windows, [s.spawn.level for s in self._stages])
            beam = planner.beam(starts, goal, evaluators[first:], rewards[first:], rows, False)
            beam.weights, beam.grad_sq = self._memory = self._memory or (beam.weights, beam.grad_sq)
            yield beam

    def _search(self, schedule: Schedule, beam: Beam, width: int, first: int) -> Buttons | None:
        found = [self._buttons]
        trials = Trials(self._stepper.at(beam.starts[0].states), threads=1)
        spawns = [stage.spawn for stage in self._stages[first + 1 : first + len(beam.evaluators)]]

        def visit(bases: Records, buttons_to: Callable[[int], Buttons]) -> None:
            for spawn in spawns:
                if joined := self._join(beam, trials, bases, spawn):
                    found.append(np.concatenate([buttons_to(joined[0]), joined[1]]))

        ending = schedule.run(beam, width, visit)
        if ending is not None and beam.goal is self._goal:
            found.append(self._finished(ending))
        best = min(found, key=self._goal.reading)
        return None if best is self._buttons else best

    def _join(
        self, beam: Beam, trials: Trials, bases: Records, spawn: Spawn
    ) -> tuple[int, Buttons] | None:
        """A base that comes to this spawn of the movie sooner, and its buttons to the goal."""
        locks = int(self._history["locks"][spawn.frames - 1])
        if bases["locks"][0] != locks:  # the same cells take equally many pieces
            return None
        rows = np.frombuffer(spawn.rows, bases["rows"].dtype)
        delays = [bytes(each.keys[: each.length].tolist()) + b"\0" for each in beam.delays]
        keys, parents = as_rows(delays), np.repeat(np.arange(len(bases)), len(delays))
        tried = np.tile(keys, (len(bases), 1))
        outcomes, ends = trials.play(
            bases, parents, tried, frames=LONGEST_WAIT, locks=locks, until_spawn=True, keep=True
        )
        alike = (outcomes["status"] == REACHED) & (ends["rows"] == rows).all(axis=1)
        for name, piece in zip(dealt_fields(self._stepper), spawn.dealt, strict=True):
            alike &= ends[name] == piece
        sooner = np.flatnonzero(alike & (ends["frame"] < spawn.frames))
        rest = self._buttons[spawn.frames :]
        for index in sooner[np.argsort(ends["frame"][sooner], kind="stable")][:MOST_JOINS]:
            twin = self._stepper.at(ends[index : index + 1])
            with suppress(TetraceError):  # a supplied list may run out
                twin.run(rest)
            if twin.get("over") and not self._goal.holds(twin.states)[0]:
                continue
            if (whole := self._goal.cut(self._stepper, ends[index : index + 1], rest)) is not None:
                wait = np.zeros(outcomes["frames"][index], np.uint8)
                delay = tried[index][: len(wait)]
                wait[: len(delay)] = delay
                return int(parents[index]), np.concatenate([wait, whole])
        return None

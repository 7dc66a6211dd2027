"""What a movie does with each piece, which is what a mended movie must do too."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import Buttons
from tetrace.engine.run.trials import spot_of, unpack_spot
from tetrace.errors import TetraceError, error_context
from tetrace.formats.movie import Movie
from tetrace.runtime import playback
from tetrace.runtime.stepper import Stepper
from tetrace.tools.placements.frontier import Cells


class Unmendable(Exception):
    """A piece, by its index, that cannot be played as in the original; the message says why."""

    def __init__(self, number: int, why: str) -> None:
        super().__init__(why)
        self.number = number


class Spawn(NamedTuple):
    """The moment from which a piece can be moved."""

    frames: int  # played by then
    dealt: tuple[int, ...]  # the piece, the next, and the one chosen last
    rows: bytes  # the stack
    score: int
    level: int
    rows_cleared: int
    opens_game: bool


class Landing(NamedTuple):
    """The moment at which a piece comes to rest."""

    frames: int
    spot: int
    piece: str
    cells: Cells


def dealt_fields(stepper: Stepper) -> tuple[str, ...]:
    """The fields of a state that `Spawn.dealt` holds."""
    return "piece", "next", stepper.machine.traits.last_chosen


def place_of(stepper: Stepper, spot: int) -> tuple[str, Cells]:
    """The piece and the cells of a spot. Two turns of one piece can fill the same cells."""
    pose = unpack_spot(spot)
    return PIECES[pose[0]], board.cells_of(stepper.rules[0], *pose)


@dataclass
class Course:
    """A movie's pieces in order, those that land after its last input included.

    Attributes:
        buttons: The movie's, and the idle frames that its last pieces need.
        spawns: There can be one more of these than of `landings`.
        score: At the end.
    """

    movie: Movie
    buttons: Buttons
    spawns: list[Spawn] = field(default_factory=list)
    landings: list[Landing] = field(default_factory=list)
    score: int = 0

    def ends_game(self, number: int) -> bool:
        """Whether no piece of the same game lands after this one."""
        return number + 1 >= len(self.landings) or self.spawns[number + 1].opens_game

    def end_of(self, number: int) -> int:
        """The frames played by the next piece's spawn, or if there is none by this landing."""
        return (self.landings[number] if self.ends_game(number) else self.spawns[number + 1]).frames

    def game_at(self, frames: int) -> Stepper:
        """The game after so many frames."""
        stepper = playback.begin(self.movie)
        stepper.run(self.buttons[:frames])
        return stepper

    def _take(self, stepper: Stepper, s: Any, frames: int, opens_game: bool) -> None:
        if s.locks > len(self.landings) < len(self.spawns):
            spot = int(spot_of(s.landed_piece, s.landed_turn, s.landed_x, s.landed_y))
            self.landings.append(Landing(frames, spot, *place_of(stepper, spot)))
        if s.active and len(self.spawns) == len(self.landings):
            dealt = tuple(int(s[name]) for name in dealt_fields(stepper))
            totals = int(s.score), int(s.level), int(s.rows_cleared)
            self.spawns.append(Spawn(frames, dealt, s.rows.tobytes(), *totals, opens_game))


def joined(own: Course, kept: int, new: bytes, model: Course, at: int) -> Movie:
    """The first frames of one movie, new buttons, and the model's from index `at`."""
    idle = bytes(max(kept - len(own.movie), 0))
    movie = own.movie[:kept] + np.frombuffer(idle + new, np.uint8)
    if at < len(model.movie):
        return movie + model.movie[at:]
    spare = min(at - len(model.movie), len(new) - len(new.rstrip(b"\0")))
    return movie[: len(movie) - spare]  # the last pieces land on their own, as in the model


def _changes(after: Records, before: Records) -> list[int]:
    changed = (after["locks"] != before["locks"]) | (after["active"] > before["active"])
    return [int(index) for index in np.flatnonzero(changed)]


def follow(movie: Movie, idle: int | None = None) -> Course:
    """Play a movie and then `idle` frames: by default, until its last piece has been scored."""
    stepper = playback.begin(movie)
    course = Course(movie, playback.all_buttons(movie, idle))
    course._take(stepper, stepper.states[0], 0, True)
    with error_context(movie.source):
        try:
            for after, before in stepper.record(course.buttons):
                for index in _changes(after, before):
                    s, opens = after[index], before[index].over or before[index].in_menus
                    course._take(stepper, s, int(s.frame), bool(opens))
        except TetraceError:
            if idle is None:  # a movie gone wrong may use up its supplied pieces
                raise
    course.score = stepper.get("score")
    return course


def first_wrong(own: Course, model: Course) -> tuple[int, bool] | None:
    """The first piece in which a course departs from its model, and whether it is dealt wrongly.

    If it is dealt rightly, it lands elsewhere or not at all.
    """
    for number, (spawn, landing) in enumerate(zip(model.spawns, model.landings, strict=False)):
        if number >= len(own.spawns) or own.spawns[number][1:3] != spawn[1:3]:
            return number, True
        if number >= len(own.landings) or own.landings[number][2:] != landing[2:]:
            return number, False
    return None

"""What a search finds out about a game before it begins, all by stepping the engine."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tetrace.engine.compile.records import LONG, Records, clone, dtype_of
from tetrace.engine.contract.common import TURNS, I
from tetrace.engine.finder.handling import NEVER, ROWS, SIDEWAYS
from tetrace.engine.finder.quickest import Keystrokes
from tetrace.engine.parts.board import cells_of
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import Stepper
from tetrace.tools.manip.delays import entry_delays
from tetrace.tools.search.course import LEVELS, POINT_BITS, STAGES, TETRIS, Course
from tetrace.tools.search.evaluator import FRAME
from tetrace.tools.search.goals import Goal
from tetrace.tools.search.heuristics import TOP_ROW_CLEAR, Wraparound
from tetrace.tools.search.probing import measure_handling
from tetrace.tools.search.starts import dropped, entered, start_in_play
from tetrace.variants import Variant

WRAPAROUND_CLEARS = 6  # top-row clears through which a cell of the bottom row is followed
LEVELS_AHEAD = 30  # that are measured; later ones are taken to be like the last


def _next_piece(stepper: Stepper, states: Records) -> tuple[Records, int]:
    """Drop the piece. Gives the game as the next one enters, and the frames between the two."""
    landed = dropped(stepper, states)
    return (landed and entered(stepper, landed[0])) or (states, 0)


class Survey:
    """Trials on new games of one variant. They start in play, even if the search does not."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.stepper = Stepper.begin(prepare(variant, {}))
        self.r = self.stepper.rules[0]
        self._handlings: dict[int, Records] = {}
        self._points: dict[int, int] = {}
        self._first_handlings: dict[bytes, Records] = {}
        self.entry_frames = functools.cache(lambda level: list(self._entry_frames(level)))
        self.handling = functools.cache(self._handling)

    def _new(self, level: int, board: Any = None) -> Records:
        level = min(max(level, int(self.r.lowest_level)), int(self.r.highest_level))
        setup = prepare(self.variant, {"level": level, "board": board})
        return start_in_play(Stepper.begin(setup)).states

    def _upright(self) -> tuple[int, int, int]:
        """The turn of a standing I piece, and the x and y of its foot."""
        turn = next(t for t in range(TURNS) if len({x for x, _ in cells_of(self.r, I, t)}) == 1)
        return turn, *cells_of(self.r, I, turn)[-1]

    def _fill(self, states: Records, top: int, rows: int, full: bool = True) -> tuple[Records, int]:
        """`_next_piece` after `_in_well`."""
        return _next_piece(self.stepper, self._in_well(states, top, rows, full))

    def _in_well(self, states: Records, top: int, rows: int, full: bool = True) -> Records:
        """The game with an I piece standing in a well of `rows` rows from `top`."""
        r, states = self.r, clone(states)
        s, (turn, x, y) = states[0], self._upright()
        field = s.rows[r.hidden_rows : r.hidden_rows + r.field_height]
        field[:top], field[top + rows :] = 0, 1
        field[top : top + rows] = (1 << r.field_width) - 2 if full else 0
        s.piece, s.turn, s.x, s.y = I, turn, -x, top + rows - 1 - y
        return states

    def levels(self, stepper: Stepper, states: Records, goal: Goal) -> list[int]:
        """The level of each tetris on the way to the goal, for as many as a plan can hold."""
        levels: list[int] = []
        while len(levels) < STAGES and not (states["over"][0] or goal.holds(states)[0]):
            levels.append(int(states["level"][0]))
            ready = self._in_well(states, int(self.r.field_height) - TETRIS, TETRIS)
            states, _ = _next_piece(stepper, ready)
        return levels if goal.holds(states)[0] or len(levels) == STAGES else []

    def highest_top(self, level: int) -> int:
        """The highest row that pieces can fill to the wall; 0 only if top-row clears work."""
        states = self._new(level)
        frames = self.handling(level)["soonest"][0, 1:, SIDEWAYS + 1 - states["x"][0]]
        lowest = int(self.r.field_height) - TETRIS
        top = int(np.argmax(frames < NEVER)) if frames.min() < NEVER else lowest
        works = self._fill(states, 0, TOP_ROW_CLEAR)[0]["rows_cleared"][0] >= TETRIS
        return min(max(top, 0 if works else 1), lowest)

    def wraparound_cells(self, level: int) -> Iterator[Wraparound]:
        """Where top-row clears move each cell of the bottom row."""
        r = self.r
        for column in range(r.field_width):
            board = np.zeros((r.field_height, r.field_width), np.int8)
            board[-1, column] = 1
            states = self._new(level, board)
            for clears in range(1, WRAPAROUND_CLEARS + 1):
                states, _ = self._fill(states, 0, TOP_ROW_CLEAR)
                # The I piece's own top cell is above the field too, in column 0.
                if above := int(states["rows"][0, r.hidden_rows - 1]) & ~1:
                    yield Wraparound(clears, column, above.bit_length() - 1)

    def tetris_points(self, level: int) -> int:
        """What the ten pieces of a tetris earn."""
        if level not in self._points:
            top = int(self.r.field_height) - TETRIS
            plain = int(self._fill(self._new(level), top, TETRIS, full=False)[0][0].score)
            self._points[level] = max(self.clear(level, TETRIS)[0] + 9 * plain, 1)
        return self._points[level]

    def clear(self, level: int, rows: int) -> tuple[int, int]:
        """What a piece earns by clearing so many rows, and the frames until the next enters."""
        states, frames = self._fill(self._new(level), int(self.r.field_height) - rows, rows)
        return int(states[0].score + states[0].banked), frames

    def _entry_frames(self, level: int) -> Iterator[int]:
        """The ARE after a lock, for each y."""
        r, states, foot = self.r, self._new(level), self._upright()[2]
        for y in range(ROWS):
            bottom = min(max(y + foot, TETRIS - 1), int(r.field_height) - 1)
            if y + foot <= bottom or y == 0:
                frames = self._fill(states, bottom - TETRIS + 1, TETRIS, full=False)[1]
            yield frames

    def first_handling(self, stepper: Stepper, start: Records) -> Records:
        """How the piece in play handles, which may be part-way down."""
        if (key := start.tobytes()) not in self._first_handlings:
            self._first_handlings[key] = measure_handling(stepper, start)
        return self._first_handlings[key]

    def _handling(self, level: int) -> Records:
        """How a piece that has just entered handles on this level."""
        states = self._new(level)
        speed = int(self.stepper.machine.row_frames(states[0], self.r))
        if speed not in self._handlings:
            self._handlings[speed] = measure_handling(
                self.stepper, _next_piece(self.stepper, states)[0]
            )
        return self._handlings[speed]


def _place_of(name: str, dtype: np.dtype[Any]) -> tuple[int, int]:
    """In which word of a state a field begins, and at which bit."""
    word, byte = divmod(dtype.fields[name][1], 8)  # type: ignore[index]
    return word, 8 * byte


def lay_course(
    survey: Survey, stepper: Stepper, start: Records, goal: Goal, manipulate: bool
) -> tuple[Records, Records, Records]:
    """The course, the handlings and the delays. The course still lacks a plan."""
    courses = np.zeros(1, dtype_of(Course))
    c, level, traits = courses[0], int(start["level"][0]), stepper.machine.traits
    c.score, c.rows_cleared, c.crash, c.by_input = goal.score, goal.rows, goal.crash, goal.by_input
    c.first_locks, c.lead = start["locks"][0], traits.lead
    c.pieces_ahead = traits.pieces_ahead
    c.chosen_word, c.chosen_shift = _place_of(traits.last_chosen, start.dtype)
    if traits.lfsr:
        c.lfsr_word, c.lfsr_shift = _place_of(traits.lfsr[0], start.dtype)
        # Counted from the start's value, so that the end of the LFSR's cycle is far away.
        steps = traits.lfsr[1]()
        c.lfsr_steps = (steps - steps[start[traits.lfsr[0]][0]]) % (steps.max() + 1)
    c.entry_frames = survey.entry_frames(level)
    handlings = [survey.first_handling(stepper, start)]
    for each in range(LEVELS):
        near = min(max(each, level), level + LEVELS_AHEAD)
        if each == 0 or each == near:
            handling = survey.handling(near)
            if handling is not handlings[-1]:
                handlings.append(handling)
        c.handling[each] = len(handlings) - 1
        if goal.score < LONG:
            c.point_worth[each] = (FRAME << POINT_BITS) // survey.tetris_points(near)
    c.row_worth = 0 if goal.score < LONG else FRAME // TETRIS
    c.first_rows = start["rows_cleared"][0]
    scripts = entry_delays(traits)[: None if manipulate else 1]
    delays = np.zeros(len(scripts), dtype_of(Keystrokes))
    for delay, script in zip(delays, scripts, strict=True):
        delay.length, delay.keys[: len(script)] = len(script), list(script)
    c.delays = len(scripts)
    return courses, np.concatenate(handlings).view(handlings[0].dtype), delays

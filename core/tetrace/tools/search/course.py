"""What a search knows before it begins, and how its compiled half plays the engine."""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.compile.records import COUNT, LONG, Int, Ints
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.contract.machine import advance
from tetrace.engine.finder.handling import ROWS
from tetrace.engine.finder.quickest import Keystrokes
from tetrace.engine.parts.ledger import Log

LEVELS = 256  # later ones are treated as the last of these
STAGES = 256
PLANNED_ROWS = 1024  # a plan's last stage goes on after these
LFSR_VALUES = 1 << 16
TETRIS = 4  # rows
MAX_WAIT = 4000  # frames for a piece to land, or for the next to come
POINT_BITS = 16  # fractional bits of `point_worth`
SOFT_DROP_PRESS = 64  # frames from one press to the next: some games want a new one for each piece
LAND, ENTER, END = range(3)


class Course(Protocol):
    """The goal, the game's timing, and what progress is worth, in frames saved.

    The way to the goal is cut into stages, each of which ends with a clear.
    """

    score: Annotated[int, COUNT]  # the goal is met by this score, or by so many rows cleared
    rows_cleared: Annotated[int, COUNT]
    crash: int  # or, if this is set, by a crash
    by_input: int  # whether the clock stops at the last input
    first_rows: int  # cleared before the search
    first_locks: int  # the piece in play at the start may be part-way down, so it has handling 0
    handling: Annotated[Ints, Int(shape=(LEVELS,))]  # which `Handling`, by level
    entry_frames: Annotated[Ints, Int(shape=(ROWS,))]  # ARE, by the y at which the piece locks
    delays: int  # how many ways there are to put off an entry; the first is not to
    lead: int  # frames before the entry at which each of them begins
    pieces_ahead: int  # from the piece that enters to the one that is chosen then
    chosen_word: int  # where the state keeps that one: which of its words, and at which bit
    chosen_shift: int
    lfsr_word: int  # likewise for the machine's LFSR, if it has one
    lfsr_shift: int
    lfsr_steps: Annotated[Ints, Int(shape=(LFSR_VALUES,))]  # see `Traits.lfsr`; else all 0

    stage: Annotated[Ints, Int(shape=(PLANNED_ROWS,))]  # by the rows cleared in the search
    stage_worth: Annotated[Ints, Int(0, LONG, (STAGES,))]  # of having come so far
    point_worth: Annotated[Ints, Int(0, LONG, (LEVELS,))]  # of one point, by level
    row_worth: int  # of one row cleared
    seed: int


@inner
def arrived(s: State, c: Course) -> bool:
    """Whether the goal is met."""
    return s.score >= c.score or s.rows_cleared >= c.rows_cleared or s.crash * c.crash != 0


@inner
def stage_of(s: State, c: Course) -> int:
    return at(c.stage[at(min(max(s.rows_cleared - c.first_rows, 0), PLANNED_ROWS - 1))])


@inner
def handling_of(s: State, c: Course) -> int:
    return 0 if s.locks == c.first_locks else wide(c.handling[at(min(s.level, LEVELS - 1))])


@inner
def gain(c: Course, before: State, after: State) -> int:
    """The worth of the progress between two states."""
    points = after.score + after.banked - before.score - before.banked
    return (
        ((points * c.point_worth[at(min(after.level, LEVELS - 1))]) >> POINT_BITS)
        + (wide(after.rows_cleared) - before.rows_cleared) * c.row_worth
        + (c.stage_worth[stage_of(after, c)] - c.stage_worth[stage_of(before, c)])
    )


@inner
def drop_keys(r: Rules, frames: int) -> int:
    """The buttons for a piece that is still in play so many frames after its route has ended."""
    if r.hard_button:
        return wide(r.hard_button) if frames & 1 else 0
    return wide(r.soft_button) if (frames + 1) % SOFT_DROP_PRESS else 0


@outlined
def play(
    s: State, r: Rules, c: Course, log: Log, route: Keystrokes, until: int, frames: int
) -> int:
    """Play `route`, and on until the piece LANDs or one ENTERs. Returns the frames played.

    It stops at the END in any case: after `frames`, at the goal, or when the game is over.
    """
    locks = s.locks
    for frame in range(frames):
        done = s.locks != locks if until == LAND else until == ENTER and s.active != 0
        if done or s.over or arrived(s, c):
            return frame
        keys = 0
        if frame < route.length:
            keys = wide(route.keys[frame])
        elif until == LAND:
            keys = drop_keys(r, frame - route.length)
        advance(s, r, keys, log)
    return frames

"""Points, goal and level."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.moves import MOST_EARLIER_ROWS, Move, accept
from tetrace.engine.machines.blox.rules import Rules
from tetrace.engine.machines.blox.state import HEIGHT, State
from tetrace.engine.parts.ledger import Log, count_clear, note, pay, reason

TETRIS = 4

SOFT_DROP = reason("{a:row} soft-dropped")
HARD_DROP = reason("{a:row} hard-dropped")
LINE_POINTS = reason("{a:clear} at level {b}")
BACK_TO_BACK = reason("back-to-back")
EXCESS_LOST = reason("{a:credit} beyond the goal lost", kind="quirk", quirk="excess-goal-lost")


@inner
def score_drop(s: State, r: Rules, log: Log, hard: bool, rows: int) -> None:
    """Pay for rows dropped."""
    points = rows * wide(r.hard_points if hard else r.soft_points)
    factor = 1 if r.flat_drop_points else wide(s.level)
    pay(s, log, HARD_DROP if hard else SOFT_DROP, points * factor, rows)


@inner
def faster(interval: int, r: Rules) -> int:
    """The interval of gravity one level later."""
    return wide(interval) * r.gravity_percent // 100


@inner
def score_rows(s: State, r: Rules, log: Log, rows: int) -> None:
    """Pay for a clear at the level before it, and count it toward the goal."""
    count_clear(s, log, rows)
    s.lines += rows
    plain = wide(r.line_credits[at(min(rows, TETRIS) - 1)])
    credit = wide(r.back_to_back_credit) if rows >= TETRIS and s.after_tetris else plain
    s.after_tetris = rows >= TETRIS
    rate = wide(r.credit_points) * s.level
    pay(s, log, LINE_POINTS, plain * rate, rows, wide(s.level))
    pay(s, log, BACK_TO_BACK, (credit - plain) * rate)

    goal = s.goal - credit
    while goal <= 0:
        # quirk: excess-goal-lost
        if r.excess_lost and goal:
            note(log, EXCESS_LOST, -goal)
            goal = 0
        s.level += 1
        s.interval = faster(s.interval, r)
        goal += max(wide(s.level) * r.goal_per_level, 1)
    s.goal = goal


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    accept(move, soft=HEIGHT - 1, earlier=MOST_EARLIER_ROWS, hard=HEIGHT - 1)
    score_drop(s, r, log, False, move.modifier("earlier") + move.modifier("soft"))
    score_drop(s, r, log, True, move.modifier("hard"))
    if move.rows:
        score_rows(s, r, log, move.rows)

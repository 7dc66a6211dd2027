"""Points, goal and level. A piece is scored in two parts, with the collapse between them."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.moves import MINI_SPIN, MOST_EARLIER_ROWS, Move, accept
from tetrace.engine.machines.friends.rules import Rules
from tetrace.engine.machines.friends.state import COMBOS, HEIGHT, LEVELS, State
from tetrace.engine.parts import clears
from tetrace.engine.parts.ledger import WON, Log, count_clear, note, pay_more, reason

CREDIT_POINTS = 100

SOFT_DROP = reason("{a:row} soft-dropped")
HARD_DROP = reason("{a:row} hard-dropped")
EXCESS_LOST = reason("{a:credit} beyond the goal lost", kind="quirk", quirk="excess-goal-lost")
MINI_DOUBLE = reason("a mini double pays as a full one", kind="quirk", quirk="full-mini-double")


@inner
def level_index(s: State) -> int:
    """The level's place in the tables."""
    return at(max(min(wide(s.level), LEVELS) - 1, 0))


@inner
def score_drop(s: State, r: Rules, log: Log, hard: bool, rows: int) -> None:
    """Pay for rows dropped, whatever the level."""
    points = rows * wide(r.hard_points if hard else r.soft_points)
    pay_more(s, log, HARD_DROP if hard else SOFT_DROP, points, rows)


@inner
def score_rows(s: State, r: Rules, log: Log, rows: int) -> None:
    """Pay for the rows and the spin of the piece that locked last."""
    if rows:
        count_clear(s, log, rows)
        s.lines += rows
    spin = wide(s.spin) if r.spins else 0
    s.goal -= clears.pay_rows(s, r, log, rows, spin, wide(s.level), False) // CREDIT_POINTS
    # quirk: full-mini-double
    if spin == MINI_SPIN and rows == 2 and r.mini_points[2] == r.spin_points[2]:
        note(log, MINI_DOUBLE)


@inner
def close_piece(s: State, r: Rules, log: Log) -> None:
    """Pay the combo, and then look at the goal: one level a piece at most."""
    if s.run:
        clears.pay_combo(s, r, log, wide(s.level), False)
        s.goal -= r.combo_credits[at(min(wide(s.run), COMBOS) - 1)]
    if s.goal > 0:
        return
    if s.level >= r.last_level:
        s.goal, s.over = 0, 1
        note(log, WON)
        return
    # quirk: excess-goal-lost
    if s.goal:
        note(log, EXCESS_LOST, -wide(s.goal))
    s.level += 1
    s.goal = r.goals[level_index(s)]


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    drops = {"soft": HEIGHT + 1, "earlier": MOST_EARLIER_ROWS, "hard": HEIGHT + 1}
    accept(move, spins=bool(r.spins), ends=(), **drops, **clears.MODIFIERS)
    clears.resume(s, move)
    score_drop(s, r, log, False, move.modifier("earlier") + move.modifier("soft"))
    score_drop(s, r, log, True, move.modifier("hard"))
    s.spin = move.spin
    score_rows(s, r, log, move.rows)
    close_piece(s, r, log)

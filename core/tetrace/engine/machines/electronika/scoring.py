"""Points and levels. The program keeps a running total, and shows it only when a piece locks."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.contract.moves import Move, accept
from tetrace.engine.machines.electronika.rules import TOTALS, Rules
from tetrace.engine.machines.electronika.state import HEIGHT, State
from tetrace.engine.parts.ledger import Log, count_clear, pay, reason

MOST = 9999  # of what a player can repeat without end, in one of the calculator's events

LOCK = reason("a piece at level {a}")
FALLS = reason("{a:attempt} to fall")
PREVIEW = reason("the preview, charged {a:time}", quirk="preview-penalty")
UNDERFLOW = reason("a total of {a:,} wraps round", quirk="score-underflow")
OVERFLOW = reason("a total of {a:,} wraps round", quirk="score-overflow")
STOPS_AT_ZERO = reason("the score stops at 0")


@inner
def wrapped(r: Rules, total: int) -> int:
    """A total as the program's 16-bit word holds it."""
    if total < 0:  # quirk: score-underflow
        return total % TOTALS if r.score_underflow else 0
    return total % TOTALS if r.score_overflow else total  # quirk: score-overflow


@inner
def score_piece(s: State, r: Rules, log: Log) -> None:
    """Pay for a lock, and show the total, with all that has been taken from it since the last."""
    pay(s, log, LOCK, r.lock_points + wide(r.level_points) * s.level, wide(s.level))
    pay(s, log, FALLS, -s.falls * r.fall_cost, s.falls)
    pay(s, log, PREVIEW, -s.previews * r.preview_cost, s.previews)  # quirk: preview-penalty
    s.falls = s.previews = 0
    below_zero = UNDERFLOW if r.score_underflow else STOPS_AT_ZERO
    pay(s, log, below_zero if s.score < 0 else OVERFLOW, wrapped(r, s.score) - s.score, s.score)


@inner
def level_earned(r: Rules, lines: int) -> int:
    """The level that a line count brings a game to from level 0."""
    rises = (lines - r.first_rise) // r.level_lines + 1 if lines >= r.first_rise else 0
    return min(rises, wide(r.last_level))


@inner
def count_rows(s: State, r: Rules, log: Log, rows: int) -> None:
    """Rows pay nothing. Each can raise the level by one."""
    count_clear(s, log, rows)
    for _ in range(rows):
        s.lines += 1
        if s.level < level_earned(r, wide(s.lines)):
            s.level += 1


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event. A plain one lands, or is dropped on an even tick, and then stays put.

    `+stall` counts further attempts to fall, and `+peeked` the times that the preview was charged.
    """
    accept(move, hard=HEIGHT - 1, fall=HEIGHT - 1, stall=MOST, hidden=1, peeked=MOST)
    s.previews = move.modifier("peeked") or 1 - move.modifier("hidden", 1 - r.preview)
    s.falls = move.modifier("fall") + 1 + move.modifier("stall")  # the last attempt fails
    score_piece(s, r, log)
    if move.rows:
        count_rows(s, r, log, move.rows)

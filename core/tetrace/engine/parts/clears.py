"""What a clear is worth from a table: rows and T-spins, back-to-back chains and combos.

A machine's records extend the two Protocols here. It calls `pay_clear` once for every piece that
locks, whether or not it clears, and decides for itself on levels, drop points and caps.
"""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import FLAG, Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.moves import FULL_SPIN, MINI_SPIN, NO_SPIN, Move
from tetrace.engine.contract.schema import SCORING, Choice, Flag, Number, Rule, Table
from tetrace.engine.parts.ledger import Log, bank, pay, reason
from tetrace.errors import TetraceError

TETRIS = 4
HALF_AGAIN = 50  # percent
LONGEST_RUN = 9999
POINTS = Number(0, 10_000_000)
NO_CHAINS, TETRIS_CHAINS, ALL_CHAINS = range(3)
_WITH_SPINS = {"spins": (True,)}

# The calculator's modifiers for a chain or a combo that began before its first event.
MODIFIERS = {"b2b": 1, "combo": LONGEST_RUN - 1}

PLAIN = reason("{a:clear} x {b}")
SPIN = reason("T-spin with {a:row} x {b}")
MINI = reason("mini T-spin with {a:row} x {b}")
BACK_TO_BACK = reason("back-to-back: half as much again", quirk="back-to-back")
OTHER_BACK_TO_BACK = reason("back-to-back: {a}% more", quirk="back-to-back")
COMBO = reason("combo {a} x {b}")


class State(common.State, Protocol):
    """What the scorer remembers from piece to piece."""

    chain: Annotated[int, FLAG]  # the last clear was a tetris or a T-spin
    back_to_back: Annotated[int, FLAG]  # the last piece made such a clear, and so had `chain`
    run: Annotated[int, Int(0, LONGEST_RUN)]  # pieces in a row that cleared; the combo is 1 less


class Rules(common.Rules, Protocol):
    """The tables, before any multiplier."""

    line_points: Annotated[Ints, Rule(SCORING, Table(POINTS, 4), "Points for 1 to 4 rows")]
    spins: Annotated[int, Rule(SCORING, Flag(), "T-spins are recognised", False)]
    spin_points: Annotated[
        Ints, Rule(SCORING, Table(POINTS, 4), "A T-spin with 0 to 3 rows", when=_WITH_SPINS)
    ]
    mini_points: Annotated[
        Ints, Rule(SCORING, Table(POINTS, 3), "A mini with 0 to 2 rows", [0, 0, 0], _WITH_SPINS)
    ]
    back_to_back: Annotated[
        int,
        Rule(
            SCORING,
            Choice("none", "tetris", "tetris-and-spins"),
            "The clears that earn a bonus straight after a tetris or a T-spin clear",
            "none",
        ),
    ]
    back_to_back_percent: Annotated[
        int,
        Rule(
            SCORING,
            Number(1, 1000),
            "That bonus, in percent",
            HALF_AGAIN,
            {"back_to_back": ("tetris", "tetris-and-spins")},
        ),
    ]
    combo_points: Annotated[
        int, Rule(SCORING, POINTS, "Points for each earlier piece in a run of clears", 0)
    ]


@inner
def earn(s: State, log: Log, deferred: bool, code: int, points: int, a: int, b: int) -> None:
    """Pay points now, or put them in the bank."""
    if deferred:
        bank(s, log, code, points, a, b)
    else:
        pay(s, log, code, points, a, b)


@inner
def combo_value(s: State, r: Rules) -> int:
    """What the last piece's combo was worth, before the multiplier."""
    return wide(r.combo_points) * max(s.run - 1, 0)


@inner
def pay_rows(
    s: State, r: Rules, log: Log, rows: int, spin: int, multiplier: int, deferred: bool
) -> int:
    """`pay_clear` without the combo's points, for a game that pays those later."""
    difficult = rows >= TETRIS or (rows > 0 and spin != NO_SPIN)
    s.back_to_back = 1 if difficult and s.chain else 0
    s.run = min(s.run + 1, LONGEST_RUN) if rows else 0
    if rows:
        s.chain = 1 if difficult else 0
    elif spin == NO_SPIN:
        return 0

    if spin == MINI_SPIN and rows < 3:
        code, value = MINI, wide(r.mini_points[at(rows)])
    elif spin != NO_SPIN and rows < TETRIS:
        code, value = SPIN, wide(r.spin_points[at(rows)])
    else:
        code, value = PLAIN, wide(r.line_points[at(min(rows, TETRIS) - 1)])
    raised = r.back_to_back == ALL_CHAINS or (r.back_to_back == TETRIS_CHAINS and rows >= TETRIS)
    # quirk: back-to-back
    percent = wide(r.back_to_back_percent) if raised and s.back_to_back else 0
    bonus = value * percent // 100
    earn(s, log, deferred, code, value * multiplier, rows, multiplier)
    code = BACK_TO_BACK if percent == HALF_AGAIN else OTHER_BACK_TO_BACK
    earn(s, log, deferred, code, bonus * multiplier, percent, 0)
    return value + bonus


@inner
def pay_combo(s: State, r: Rules, log: Log, multiplier: int, deferred: bool) -> None:
    """The rest of `pay_clear`."""
    earn(s, log, deferred, COMBO, combo_value(s, r) * multiplier, s.run - 1, multiplier)


@inner
def pay_clear(
    s: State, r: Rules, log: Log, rows: int, spin: int, multiplier: int, deferred: bool
) -> int:
    """Score one locked piece, and carry the chain and the combo on.

    Returns its value with back-to-back, but without combo or multiplier: goals are counted in it.
    """
    value = pay_rows(s, r, log, rows, spin, multiplier, deferred)
    pay_combo(s, r, log, multiplier, deferred)
    return value


def resume(s: State, move: Move) -> None:
    """Set the chain and the combo that a calculator event's `MODIFIERS` speak of."""
    if move.modifier("b2b"):
        if move.rows < TETRIS and not (move.rows and move.spin in (MINI_SPIN, FULL_SPIN)):
            raise TetraceError("+b2b needs a tetris or a T-spin that clears rows")
        s.chain = 1
    if "combo" in move.modifiers:
        if not move.rows:
            raise TetraceError("+combo needs a piece that clears rows")
        s.run = move.modifier("combo")

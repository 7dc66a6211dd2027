"""Lines, level and score, with the console's faulty decimal arithmetic.

The score is three bytes of two digits each. They are added in binary and only partly corrected,
so the digits are the truth here, and the ledger names whatever they lose or gain on the way.
"""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.moves import Move, accept
from tetrace.engine.machines.nes.rules import CAP, Rules
from tetrace.engine.machines.nes.state import B_TYPE, HEIGHT, State
from tetrace.engine.parts.ledger import (
    MAX_OUT,
    SCORE_CAP,
    Log,
    count_clear,
    note,
    pay,
    reason,
    warn,
)

CAP_DIGITS = 0x999999
MOST_KNOWN_ROWS = 8
LINES_WRAP = 25_600
OVERRUN_MARGIN = 8  # soft drops, level-ups and the music move the measured levels by a few

SOFT_DROP = reason("{a:row} soft-dropped")
BCD_BUG = reason("BCD carry bug", quirk="bcd-soft-drop")
LINE_POINTS = reason("{a:clear} at level {b}")
LEVEL_AFTER_CLEAR = reason(
    "paid at level {a}, the level after the clear", quirk="level-after-clear"
)
STRAY_POINTS = reason("{a:row}, some left over from an earlier game", quirk="leftover-lines")
STRAY_DIGITS = reason("digits above 9 in the score", quirk="leftover-lines")
SELECT_CHEAT = reason("Select held", quirk="pal-select")
BONUS = reason("B-type bonus")
OVERRUN = reason(
    "scoring {a:row} at level {b} may outlast the frame: from here the console may lose a frame "
    "or crash, which is not modelled",
    kind="warning",
)
UNKNOWN_POINTS = reason(
    "{a:row} at once: what the console pays for more than 8 is not modelled", kind="warning"
)


@inner
def value_of(digits: int) -> int:
    """The points that the digits stand for. A digit above 9 counts in full."""
    value = digits >> 20
    for shift in range(16, -1, -4):
        value = value * 10 + ((digits >> shift) & 15)
    return value


@inner
def digits_of(value: int) -> int:
    """The reverse of `value_of`."""
    digits = 0
    for shift in range(0, 20, 4):
        digits |= (value % 10) << shift
        value //= 10
    return digits | (value << 20)


@inner
def line_digits(count: int) -> int:
    """A count as the console keeps it: two decimal digits under a binary byte of hundreds."""
    return ((count // 100 % 256) << 8) | ((count // 10 % 10) << 4) | (count % 10)


@inner
def add_soft_drop(digits: int, rows: int) -> int:
    """The BCD soft-drop bug: a binary sum that misses one carry, and loses a digit at another."""
    low = ((digits & 255) + rows) & 255  # quirk: bcd-soft-drop
    if (low & 15) > 9:
        low = (low + 6) & 255
    middle = (digits >> 8) & 255
    if low >= 0xA0:
        low = ((low & 0xF0) + 0x60) & 255
        middle = (middle + 1) & 255
    return (digits >> 16 << 16) | (middle << 8) | low


@inner
def add_round(digits: int, addend: int) -> int:
    """One round of line points, before the cap. Even an empty one repairs the upper digits."""
    low = ((digits & 255) + (addend & 255)) & 255
    middle = ((digits >> 8) & 255) + (addend >> 8)
    high = digits >> 16
    if low >= 0xA0:
        low = (low + 0x60) & 255
        middle += 1
    if (middle & 15) > 9:
        middle += 6
    middle &= 255
    if middle >= 0xA0:
        middle = (middle + 0x60) & 255
        high += 1
    if (high & 15) > 9:
        high += 6
    return (high << 16) | (middle << 8) | low


@inner
def count_lines(s: State) -> None:
    if s.game_type == B_TYPE:
        s.lines = max(s.lines - s.cleared, 0)
        return
    for _ in range(s.cleared):
        s.lines = (s.lines + 1) % LINES_WRAP
        # The level is compared with the middle digits as if they were binary, and by the sign of
        # a byte: hence the early first level-up from level 10 on, and the level of 810 lines.
        # quirk: long-level
        if s.lines % 10 == 0 and (s.level - (line_digits(wide(s.lines)) >> 4)) & 0x80:
            s.level = (s.level + 1) & 255  # quirk: level-wrap


@inner
def score_piece(s: State, r: Rules, log: Log) -> None:
    """The `score` phase: lines, then the level, then the points."""
    rows, old_level = wide(s.cleared), wide(s.level)
    if rows:
        count_clear(s, log, rows)
        count_lines(s)
    level = wide(s.level) if r.level_after_clear else old_level  # quirk: level-after-clear

    before = digits = s.score_digits
    dropped = max(s.drop_points - 1, 0)
    if dropped:
        digits = add_soft_drop(digits, dropped) if r.bcd_bug else digits_of(s.score + dropped)
    after_drop = digits

    # quirk: leftover-lines (`cleared` can be above 4, and then reads past the table of points)
    addend = wide(r.round_digits[at(rows)]) if rows <= MOST_KNOWN_ROWS else 0
    capped = False
    rounds = level + 1
    if 0 < rows <= 4 and digits == digits_of(value_of(digits)):
        # On valid BCD digits below the cap every round is a true sum, so do them all at once.
        total = value_of(digits) + rounds * r.line_points[at(rows - 1)]
        if total <= CAP:
            digits, rounds = digits_of(total), 0
    for _ in range(rounds):
        previous, digits = digits, add_round(digits, addend)
        if r.score_cap and (digits >> 16) >= 0xA0:  # quirk: score-cap
            digits, capped = CAP_DIGITS, True
        if digits == previous:  # then so will every later round leave them
            break

    s.score_digits = digits
    if digits != before or capped:
        itemise(s, r, log, old_level, level, dropped, after_drop, capped)
    if rows == MOST_KNOWN_ROWS:
        s.preview = 0  # that entry of the table points at the preview's switch
    if rows > MOST_KNOWN_ROWS:
        warn(s, log, UNKNOWN_POINTS, rows)
    if level + OVERRUN_MARGIN >= r.overrun_levels[at(capped), at(rows if rows <= 4 else 1)]:
        warn(s, log, OVERRUN, rows, level)
    s.drop_points = s.cleared = 0


@inner
def itemise(
    s: State,
    r: Rules,
    log: Log,
    old_level: int,
    level: int,
    dropped: int,
    after_drop: int,
    capped: bool,
) -> None:
    """Bring `score` up to the new digits, one entry for each cause."""
    rows, before, total = wide(s.cleared), s.score, value_of(s.score_digits)
    if dropped:
        pay(s, log, SOFT_DROP, dropped, dropped)
        if not (capped and before >= CAP):  # at the cap nothing is paid, bug or no bug
            pay(s, log, BCD_BUG, value_of(after_drop) - s.score)
    if rows > 4:
        pay(s, log, STRAY_POINTS, total - s.score, rows)
    elif rows:
        base = wide(r.line_points[at(rows - 1)])
        pay(s, log, LINE_POINTS, base * (old_level + 1), rows, old_level)
        pay(s, log, LEVEL_AFTER_CLEAR, base * (level - old_level), level)
    if capped:
        s.capped += s.score - total
    pay(s, log, SCORE_CAP if capped else STRAY_DIGITS, total - s.score, CAP)
    if before < CAP <= total:
        note(log, MAX_OUT)


@inner
def pay_select_cheat(s: State, log: Log) -> None:
    """A debugging aid left in the PAL release: 1 is added to the high byte, in binary."""
    s.score_digits += 1 << 16
    pay(s, log, SELECT_CHEAT, value_of(s.score_digits) - s.score)


@inner
def pay_instalment(s: State, log: Log) -> None:
    """100 points of the B-type bonus, which has no cap and leaves the low byte alone."""
    s.score_digits = add_round(wide(s.score_digits), 0x100)
    pay(s, log, BONUS, value_of(s.score_digits) - s.score)


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    accept(move, soft=HEIGHT - 1)
    s.cleared = move.rows
    s.drop_points = move.modifier("soft") + 1  # the descent that fails counts too
    score_piece(s, r, log)

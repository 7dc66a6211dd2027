"""Lines, level and score, with the console's faulty decimal arithmetic.

The score is three bytes of two digits each. They are added in binary and only partly corrected,
so the digits are the truth here, and the ledger names whatever they lose or gain on the way.
"""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.moves import Move, accept
from tetrace.engine.machines.nes.cycles.state import TIMED_LEVEL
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
ROLLOVER = 1_600_000  # where the high byte wraps, if a Game Genie code lets it get there

# The corrections that an addition can make, as bits: each takes time.
LOW_DIGIT, LOW_CARRY, MIDDLE_DIGIT, MIDDLE_CARRY, HIGH_DIGIT, CAPPED = 1, 2, 4, 8, 16, 32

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
CHANGED_ROUNDS = reason("interrupted, and paid {a:time} in place of {b}", quirk="lost-frame")
GENIE_FALL = reason("Game Genie: at 1,500,000 the score falls to {a:,}", quirk="score-cap")
GENIE_ROLLOVER = reason("Game Genie: at 1,600,000 the score rolls over", quirk="score-cap")
LINE_CAP = reason("line cap of {a:,} reached", kind="end")
OVERRUN = reason(
    "scoring {a:row} at level {b} may outlast the frame, so that the console crashes or pays "
    "another sum: tetrace crash gives the odds",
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
def add_soft_drop(r: Rules, digits: int, rows: int) -> tuple[int, int]:
    """The digits with soft-drop points added, and the corrections that were made.

    The BCD bug: a binary sum that misses one carry, and loses a digit at another.
    """
    if not r.bcd_bug:
        return digits_of(value_of(digits) + rows), 0
    low, made = ((digits & 255) + rows) & 255, 0  # quirk: bcd-soft-drop
    if (low & 15) > 9:
        low, made = (low + 6) & 255, LOW_DIGIT
    middle = (digits >> 8) & 255
    if low >= 0xA0:
        low, middle, made = ((low & 0xF0) + 0x60) & 255, (middle + 1) & 255, made | LOW_CARRY
    return (digits >> 16 << 16) | (middle << 8) | low, made


@inner
def add_round(digits: int, addend: int) -> tuple[int, int]:
    """One addition of line points, and its corrections. Even an empty one repairs upper digits."""
    low = ((digits & 255) + (addend & 255)) & 255
    middle = ((digits >> 8) & 255) + (addend >> 8)
    high, made = digits >> 16, 0
    if low >= 0xA0:
        low, middle, made = (low + 0x60) & 255, middle + 1, LOW_CARRY
    if (middle & 15) > 9:
        middle, made = middle + 6, made | MIDDLE_DIGIT
    middle &= 255
    if middle >= 0xA0:
        middle, high, made = (middle + 0x60) & 255, high + 1, made | MIDDLE_CARRY
    if (high & 15) > 9:
        high, made = high + 6, made | HIGH_DIGIT
    return (high << 16) | (middle << 8) | low, made


@inner
def play_round(r: Rules, digits: int, addend: int) -> tuple[int, int]:
    """`add_round`, and then the cap. A clear is paid with one round for each level, plus one."""
    digits, made = add_round(digits, addend)
    if (digits >> 16) >= r.cap_byte:  # quirk: score-cap
        return CAP_DIGITS, made | CAPPED
    return digits & r.digits_mask, made


@inner
def add_lines(lines: int, level: int, rows: int) -> tuple[int, int]:
    """The lines and the level of an A-type game after a clear."""
    for _ in range(rows):
        lines = (lines + 1) % LINES_WRAP
        # The level is compared with the middle digits as if they were binary, and by the sign of
        # a byte: hence the early first level-up from level 10 on, and the level of 810 lines.
        if lines % 10 == 0 and (level - (line_digits(lines) >> 4)) & 0x80:  # quirk: long-level
            level = (level + 1) & 255  # quirk: level-wrap
    return lines, level


@inner
def tally_clear(s: State, rows: int) -> None:
    """Count a clear by its size. The game never shows this, but the carry takes time."""
    size = at(min(rows, 4) - 1)
    s.tally[size] = s.tally[size] + 1 if s.tally[size] < 9 else 0


@inner
def score_piece(s: State, r: Rules, log: Log) -> None:
    """The `score` phase, when it has all the time it needs: lines, the level, then the points."""
    rows, old_level = wide(s.cleared), wide(s.level)
    if rows:
        count_clear(s, log, rows)
        tally_clear(s, rows)
        if s.game_type == B_TYPE:
            s.lines = max(s.lines - rows, 0)
        else:
            s.lines, s.level = add_lines(wide(s.lines), old_level, rows)
            watch_level(s, r)
    level = wide(s.level) if r.level_after_clear else old_level  # quirk: level-after-clear

    before = digits = s.score_digits
    dropped = max(s.drop_points - 1, 0)
    if dropped:
        digits = add_soft_drop(r, digits, dropped)[0]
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
        previous = digits
        digits, made = play_round(r, digits, addend)
        capped |= (made & CAPPED) != 0
        if digits == previous:  # then so will every later round leave them
            break

    s.score_digits = digits
    if digits != before or capped:
        itemise(s, r, log, rows, old_level, level, 0, dropped, after_drop, capped)
    if rows == MOST_KNOWN_ROWS:
        s.preview = 0  # that entry of the table points at the preview's switch
    if rows > MOST_KNOWN_ROWS:
        warn(s, log, UNKNOWN_POINTS, rows)
    s.drop_points = s.cleared = 0


@inner
def watch_level(s: State, r: Rules) -> None:
    """Call for the timed step, before the first level on which scoring can outlast a frame."""
    if s.level >= TIMED_LEVEL and r.overruns:
        s.timed = 1


@inner
def itemise(
    s: State,
    r: Rules,
    log: Log,
    rows: int,
    old_level: int,
    level: int,
    more_rounds: int,
    dropped: int,
    after_drop: int,
    capped: bool,
) -> None:
    """Bring `score` up to the new digits, one entry for each cause."""
    before, total = s.score, value_of(s.score_digits)
    if dropped:
        pay(s, log, SOFT_DROP, dropped, dropped)
        if not (capped and before == CAP):  # at the cap nothing is paid, bug or no bug
            pay(s, log, BCD_BUG, value_of(after_drop) - s.score)
    if rows > 4:
        pay(s, log, STRAY_POINTS, total - s.score, rows)
    elif rows:
        base = wide(r.line_points[at(rows - 1)])
        pay(s, log, LINE_POINTS, base * (old_level + 1), rows, old_level)
        pay(s, log, LEVEL_AFTER_CLEAR, base * (level - old_level), level)
        if r.game_genie or not capped:  # at the cap it changes nothing
            pay(s, log, CHANGED_ROUNDS, base * more_rounds, level + 1 + more_rounds, level + 1)
    code = STRAY_DIGITS
    if capped or (r.game_genie and s.score >= ROLLOVER > total):
        code = SCORE_CAP if not r.game_genie else GENIE_FALL if capped else GENIE_ROLLOVER
        s.capped += s.score - total
    pay(s, log, code, total - s.score, CAP)
    if before < CAP <= total:
        note(log, MAX_OUT)


@inner
def ends_at_line_cap(s: State, r: Rules, log: Log) -> bool:
    """End an A-type game that has reached its line cap, as tournaments do."""
    if s.game_type == B_TYPE or not 0 < r.line_cap <= s.lines:
        return False
    s.over = 1
    note(log, LINE_CAP, wide(r.line_cap))
    return True


@inner
def pay_select_cheat(s: State, log: Log) -> None:
    """A debugging aid left in the PAL release: 1 is added to the high byte, in binary."""
    s.score_digits += 1 << 16
    pay(s, log, SELECT_CHEAT, value_of(s.score_digits) - s.score)


@inner
def pay_instalment(s: State, log: Log) -> None:
    """100 points of the B-type bonus, which has no cap and leaves the low byte alone."""
    s.score_digits = add_round(wide(s.score_digits), 0x100)[0]
    pay(s, log, BONUS, value_of(s.score_digits) - s.score)


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    accept(move, soft=HEIGHT - 1)
    s.cleared = move.rows
    s.drop_points = move.modifier("soft") + 1  # the descent that fails counts too
    lost_to_cap = s.capped
    score_piece(s, r, log)
    if s.level >= r.overrun_levels[int(s.capped != lost_to_cap), move.rows]:
        warn(s, log, OVERRUN, move.rows, s.level)
    ends_at_line_cap(s, r, log)

"""The bank and the tally. Play only counts; the score moves when a stage or a life ends."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.bps.rules import Rules
from tetrace.engine.machines.bps.state import (
    ALL_PAID,
    CLEAR_STEP,
    DROPS,
    SCORE_LIMIT,
    TALLY,
    TETRISES,
    State,
    begin,
)
from tetrace.engine.parts.ledger import (
    Log,
    bank,
    count_clear,
    note,
    pay,
    pay_from_bank,
    reason,
    warn,
)

DIGITS_A_FRAME = 4
OPENING_DIGITS = 7 * DIGITS_A_FRAME + 8 + 1  # 7 frames and 8 digits, then the first heading
QUIRK = "deferred-total"

HARD_DROP = reason("hard drop of {a:row}")
LINE_POINTS = reason("{a:clear}")
STAGE_CLEARED = reason("stage {a} cleared: the tally begins", kind="quirk", quirk=QUIRK)
LIFE_LOST = reason("life lost: the tally begins", kind="quirk", quirk=QUIRK)
TALLIED = tuple(
    reason(f"tally: {heading}", quirk=QUIRK)
    for heading in ("hard drops", "singles", "doubles", "triples", "tetrises")
)
TOO_MANY_ROWS = reason(
    "{a:row} at once are counted as a tetris: what the console does is not known", kind="warning"
)
NINTH_DIGIT = reason(
    "the score passes 99,999,999: what the console does then is not known", kind="warning"
)


@inner
def worth(r: Rules, heading: int) -> int:
    """The points for each one counted under a heading."""
    return 1 if heading == DROPS else wide(r.line_points[at(heading - 1)])


@inner
def earn(s: State, r: Rules, heading: int, count: int, log: Log, code: int, rows: int) -> None:
    # quirk: deferred-total
    if r.deferred_total:
        s.unpaid[at(heading)] += count
        bank(s, log, code, count * worth(r, heading), rows)
    else:
        pay(s, log, code, count * worth(r, heading), rows)


@inner
def count_drop(s: State, r: Rules, rows: int, log: Log) -> None:
    earn(s, r, DROPS, rows + r.hard_drop_bonus, log, HARD_DROP, rows)


@inner
def count_rows(s: State, r: Rules, rows: int, log: Log) -> None:
    s.lines += rows
    count_clear(s, log, rows)
    if rows > TETRISES:
        warn(s, log, TOO_MANY_ROWS, rows)
    earn(s, r, min(rows, TETRISES), 1, log, LINE_POINTS, min(rows, TETRISES))


@inner
def stage_is_clear(s: State, r: Rules) -> bool:
    return s.lines >= r.stage_lines


@inner
def begin_tally(s: State, r: Rules, log: Log) -> None:
    begin(s, TALLY, 0)
    s.heading = s.total = s.subtotal = 0
    s.digits_due = OPENING_DIGITS
    note(log, STAGE_CLEARED if stage_is_clear(s, r) else LIFE_LOST, wide(s.level))


@inner
def find_heading(s: State) -> bool:
    """Pass the headings that are paid, at a digit each. Returns whether one is left."""
    while s.heading < ALL_PAID and not s.steps_left and not s.unpaid[at(s.heading)]:
        s.heading += 1
        s.subtotal = 0
        if s.heading < ALL_PAID:
            s.digits_due += 1
    return s.heading < ALL_PAID


@inner
def digits_changed(value: int, step: int) -> int:
    """How many digits are drawn again when a step of 1 or 10 has brought a number to `value`."""
    digits = 1 if step == 1 else 2
    value //= step
    while value and value % 10 == 0:
        value //= 10
        digits += 1
    return digits


@inner
def take_step(s: State, r: Rules) -> int:
    """The points of the tally's next step. A clear leaves its count with the first of its steps."""
    points = 1 if s.heading == DROPS else CLEAR_STEP
    if not s.steps_left:
        s.unpaid[at(s.heading)] -= 1
        s.steps_left = worth(r, wide(s.heading)) // points
    s.steps_left -= 1
    return points


@inner
def pay_heading(s: State, points: int, log: Log) -> None:
    if s.score < SCORE_LIMIT <= s.score + points:
        warn(s, log, NINTH_DIGIT)
    pay_from_bank(s, log, TALLIED[at(s.heading)], points)
    s.total += points
    s.subtotal += points


@inner
def tally_frame(s: State, r: Rules, log: Log) -> bool:
    """Take the steps that this frame has time for. Returns whether all is paid and drawn."""
    s.digits_due -= DIGITS_A_FRAME
    while find_heading(s) and s.digits_due <= 0:
        points = take_step(s, r)
        pay_heading(s, points, log)
        for value in (s.score, s.total, s.subtotal):
            s.digits_due += digits_changed(value, points)
    return s.heading == ALL_PAID and s.digits_due <= 0


def tally_at_once(s: State, r: Rules, log: Log) -> None:
    """The same steps with no frames between them, and one entry for each heading."""
    begin_tally(s, r, log)
    while find_heading(s):
        points = 0
        while s.steps_left or s.unpaid[s.heading]:
            points += take_step(s, r)
        pay_heading(s, points, log)


def bank_of(s: State, r: Rules) -> int:
    """What the counts are worth."""
    counted = sum(s.unpaid[heading] * wide(worth(r, heading)) for heading in range(ALL_PAID))
    return counted + CLEAR_STEP * s.steps_left

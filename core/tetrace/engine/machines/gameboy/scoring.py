"""Lines, level and score. A-type pays as it goes; B-type banks everything for the tally."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.moves import Move, accept
from tetrace.engine.machines.gameboy.rules import LINES_SINCE_LEVEL, Rules
from tetrace.engine.machines.gameboy.state import (
    A_TYPE,
    B_TYPE,
    CAP,
    HEIGHT,
    KINDS,
    MOST_LINES,
    SPAWN_Y,
    TOP_LEVEL,
    WON,
    State,
)
from tetrace.engine.parts import ledger
from tetrace.engine.parts.ledger import Log, bank, cap_score, count_clear, note, pay, reason, warn

LINES_A_LEVEL = 10
FIRST_LONG_LEVEL = 9
LEVELS_STOP_AT_LINES = 1000
WON_FRAMES = 100
DROPS = KINDS  # the tally's heading after the four kinds of clear

SOFT_DROP = reason("{a:row} soft-dropped")
LINE_POINTS = reason("{a:clear} at level {b}")
LEVEL_AFTER_CLEAR = reason(
    "paid at level {a}, the level after the clear", quirk="level-after-clear"
)
MISSED_AWARD = reason("paused on the frame of the award, which is skipped", quirk="missed-award")
LATE_AWARD = reason("a {a:clear} that was skipped is paid in its place", quirk="missed-award")
TALLIED_CLEARS = reason("tally: {a} x {b:clear}")
TALLIED_DROPS = reason("tally: soft drops")
BANK_LOST = reason("a lost B-type game pays nothing")
TOO_MANY_ROWS = reason(
    "{a:row} at once are counted as a tetris: what the console does is not known", kind="warning"
)


@inner
def row_frames(s: State, r: Rules) -> int:
    return wide(r.gravity[at(min(s.level + s.heart * r.heart_levels, TOP_LEVEL))])


@inner
def worth(s: State, r: Rules, rows: int) -> int:
    """The points for a clear of 1 to 4 rows at the present level."""
    return wide(r.line_points[at(rows - 1)]) * (s.level + 1)


@inner
def apply_cap(s: State, r: Rules, log: Log, before: int) -> None:
    if r.score_cap:  # quirk: score-cap
        cap_score(s, log, CAP, before)


@inner
def pay_drop(s: State, r: Rules, log: Log) -> None:
    """The points of the press that locked the piece. Its last step moved nothing."""
    rows, before = wide(s.soft_drop) - 1, s.score
    s.soft_drop = 0
    if rows > 0 and s.mode == B_TYPE:
        s.drop_total += rows
        bank(s, log, SOFT_DROP, rows, rows)
    elif rows > 0:
        pay(s, log, SOFT_DROP, rows, rows)
        apply_cap(s, r, log, before)


@inner
def count_rows(s: State, r: Rules, rows: int, log: Log) -> None:
    """Count a clear, which is paid later."""
    count_clear(s, log, rows)
    if rows > KINDS:
        warn(s, log, TOO_MANY_ROWS, rows)
    kind = min(rows, KINDS)
    s.cleared = rows
    s.clears[at(kind - 1)] += 1
    if s.mode == B_TYPE:
        s.lines = max(s.lines - rows, 0)
        bank(s, log, LINE_POINTS, worth(s, r, kind), kind, wide(s.level))
    else:
        s.lines = min(s.lines + rows, MOST_LINES)
        if r.level_rule == LINES_SINCE_LEVEL:
            s.level_lines += rows


@inner
def lines_for_level(s: State) -> int:
    """The lines that the present level lasts, where they are counted from the last level."""
    return LINES_A_LEVEL * (1 if s.level < FIRST_LONG_LEVEL else 2)


@inner
def level_is_done(s: State, r: Rules) -> bool:
    if r.level_rule == LINES_SINCE_LEVEL:
        return s.level_lines >= lines_for_level(s)
    return s.level < TOP_LEVEL and LINES_A_LEVEL * (s.level + 1) <= s.lines < LEVELS_STOP_AT_LINES


@inner
def check_level(s: State, r: Rules) -> None:
    """In A-type, 11 frames after the award. A clear never gains more than one level."""
    if level_is_done(s, r):
        if r.level_rule == LINES_SINCE_LEVEL:
            s.level_lines -= lines_for_level(s)
        s.level = min(s.level + 1, TOP_LEVEL)
        s.fall_timer = row_frames(s, r) - 1


@inner
def kind_to_pay(s: State, largest: int) -> int:
    """The smallest kind of clear that waits, or `largest` if none below it does."""
    kind = 1
    while kind < largest and not s.clears[at(kind - 1)]:
        kind += 1
    return kind


@inner
def award(s: State, r: Rules, log: Log) -> None:
    """In A-type, pay for the smallest kind of clear that waits: once, however many there are.

    The ledger shows what the latest clear is worth, and then what the missed-award bug makes of it.
    """
    latest, before = max(min(wide(s.cleared), KINDS), 1), s.score
    due = worth(s, r, latest)
    pay(s, log, LINE_POINTS, due, latest, wide(s.level))
    if s.paused and r.missed_award_bug:  # quirk: missed-award (only this one frame pays)
        pay(s, log, MISSED_AWARD, -due)
        return
    paid = kind_to_pay(s, latest)
    s.clears[at(paid - 1)] = 0
    pay(s, log, LATE_AWARD, worth(s, r, paid) - due, paid)
    if r.level_after_clear and s.level < TOP_LEVEL and level_is_done(s, r):
        # quirk: level-after-clear (a switch only: the NES pays so, and the Game Boy does not)
        pay(s, log, LEVEL_AFTER_CLEAR, wide(r.line_points[at(paid - 1)]), s.level + 1)
    apply_cap(s, r, log, before)


@inner
def win(s: State, log: Log) -> None:
    s.phase, s.step, s.timer, s.over = WON, 0, WON_FRAMES, 1
    note(log, ledger.WON)


@inner
def forfeit_bank(s: State, log: Log) -> None:
    bank(s, log, BANK_LOST, -s.banked)


@inner
def unpaid(s: State, heading: int) -> int:
    """How many clears, or soft-drop points, the tally has yet to pay under a heading."""
    return wide(s.clears[at(heading)] if heading < DROPS else s.drop_total)


@inner
def pay_tally(s: State, r: Rules, heading: int, count: int, log: Log) -> None:
    """Pay `count` of them."""
    before = s.score
    if heading < DROPS:
        s.clears[at(heading)] -= count
        points = count * worth(s, r, heading + 1)
        ledger.pay_from_bank(s, log, TALLIED_CLEARS, points, count, heading + 1)
    else:
        s.drop_total -= count
        ledger.pay_from_bank(s, log, TALLIED_DROPS, count)
    apply_cap(s, r, log, before)


def bank_of(s: State, r: Rules) -> int:
    """What a tally would pay."""
    if s.mode == A_TYPE:
        return 0
    return sum(unpaid(s, kind) * worth(s, r, kind + 1) for kind in range(KINDS)) + unpaid(s, DROPS)


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    accept(move, soft=HEIGHT - 1 - SPAWN_Y)
    s.soft_drop = move.modifier("soft") + 1
    pay_drop(s, r, log)
    if not move.rows:
        return
    count_rows(s, r, move.rows, log)
    if s.mode == A_TYPE:
        award(s, r, log)
        check_level(s, r)
    elif s.lines == 0:
        win(s, log)
        for heading in range(DROPS + 1):
            pay_tally(s, r, heading, unpaid(s, heading), log)

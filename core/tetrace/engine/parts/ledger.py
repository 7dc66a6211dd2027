"""The log that compiled code writes as it plays: every change of score, and other happenings.

A machine changes `score` and `banked` only through `pay` and `bank`, so the entries always add up
to them, and nothing above the engine works a score out again.
"""

import zlib
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from tetrace.engine.compile.jit import at, inner
from tetrace.engine.compile.records import LONG, Int, Ints, Records, dtype_of
from tetrace.engine.contract.common import State

ROOM = 24  # more entries than any machine makes in one frame
CODE, POINTS, BANKED, FIRST, SECOND = range(5)  # an entry in the log
FRAME, LINES, LEVEL = range(5, 8)  # and what is added when it is filed
NOTED, FILED = 5, 8
NAMES_A_QUIRK = 1  # a bit of the code


class Log(Protocol):
    """The entries of the present frame."""

    count: int
    room: int  # 0 where no one wants them, as in batches
    entries: Annotated[Ints, Int(-LONG, LONG, (ROOM, NOTED))]


def new_logs(wanted: bool) -> Records:
    """An array of one empty log."""
    logs = np.zeros(1, dtype_of(Log))
    logs["room"] = ROOM if wanted else 0
    return logs


class Entry(NamedTuple):
    """One line of a game's ledger or events.

    Attributes:
        frame: When it happened, as a trace numbers its rows.
        reason: What happened, in words.
        points: The signed change of the score.
        quirk: The name of the quirk at work, or None.
        banked: The signed change of the points that wait to be paid.
        kind: "score", "start", "clear", "max-out", "top-out", "won", "end", "quirk", "warning",
            "crash", or "stage" for the end of a stage or life after which play goes on.
        rows: How many rows a "clear" took; otherwise 0.
        lines: The line count at the end of the frame.
        level: The level at the end of the frame.
    """

    frame: int
    reason: str
    points: int = 0
    quirk: str | None = None
    banked: int = 0
    kind: str = "score"
    rows: int = 0
    lines: int = 0
    level: int = 0

    def __str__(self) -> str:
        changes = [f"{self.points:+,}"] if self.points else []
        changes += [f"{self.banked:+,} in the bank"] if self.banked else []
        return f"{self.reason}: {', '.join(changes)}" if changes else self.reason


class Reason(NamedTuple):
    """What a code in the log stands for."""

    text: str
    kind: str
    quirk: str | None


REASONS: dict[int, Reason] = {}
_SPELLINGS: dict[int, Callable[[int], str]] = {}


def reason(
    text: str,
    *,
    kind: str = "score",
    quirk: str | None = None,
    spell: Callable[[int], str] | None = None,
) -> int:
    """The code for one kind of entry. It depends on the words alone, so it is safe to cache.

    `text` may show the entry's two numbers: `{a}` plainly, `{a:row}` as "1 row" or "8 rows", and
    `{a:clear}` as "single" to "tetris". `{level}` is the level at the end of the frame, which for a
    start is that of a given state. `spell` puts `{a}` into words in a way of its own.
    """
    meaning = Reason(text, kind, quirk)
    code = zlib.crc32(repr(tuple(meaning)).encode()) << 1 | (NAMES_A_QUIRK if quirk else 0)
    assert REASONS.setdefault(code, meaning) == meaning
    if spell:
        _SPELLINGS[code] = spell
    return code


CLEAR_NAMES = ("no rows", "single", "double", "triple", "tetris")

STARTING_SCORE = reason("starting score")
CLEAR = reason("{a:clear}", kind="clear")
MAX_OUT = reason("max-out", kind="max-out")
TOP_OUT = reason("top-out", kind="top-out")
WON = reason("game won", kind="won")
SCORE_CAP = reason("the score stops at {a:,}", quirk="score-cap")


@inner
def write(log: Log, code: int, points: int, banked: int, a: int, b: int) -> None:
    if log.count < log.room:
        line = at(log.count)
        log.entries[line, CODE] = code
        log.entries[line, POINTS] = points
        log.entries[line, BANKED] = banked
        log.entries[line, FIRST] = a
        log.entries[line, SECOND] = b
        log.count += 1


@inner
def note(log: Log, code: int, a: int = 0, b: int = 0) -> None:
    """Log something that moves no points."""
    write(log, code, 0, 0, a, b)


@inner
def warn(s: State, log: Log, code: int, a: int = 0, b: int = 0) -> None:
    """Log an entry of kind "warning". The state remembers it too, since batches keep no log."""
    s.warned = 1
    write(log, code, 0, 0, a, b)


@inner
def pay(s: State, log: Log, code: int, points: int, a: int = 0, b: int = 0) -> None:
    """Change the score."""
    if points:
        s.score += points
        write(log, code, points, 0, a, b)


@inner
def pay_more(s: State, log: Log, code: int, points: int, a: int) -> None:
    """`pay`, added to the last entry if it has this code: for what can recur often in one frame."""
    if points:
        s.score += points
        if log.count and log.entries[at(log.count - 1), CODE] == code:
            log.count -= 1
            points += log.entries[at(log.count), POINTS]
            a += log.entries[at(log.count), FIRST]
        write(log, code, points, 0, a, 0)


@inner
def bank(s: State, log: Log, code: int, points: int, a: int = 0, b: int = 0) -> None:
    """Change the points that wait to be paid."""
    if points:
        s.banked += points
        write(log, code, 0, points, a, b)


@inner
def pay_from_bank(s: State, log: Log, code: int, points: int, a: int = 0, b: int = 0) -> None:
    """Move points from the bank to the score."""
    if points:
        s.banked -= points
        s.score += points
        write(log, code, points, -points, a, b)


@inner
def cap_score(s: State, log: Log, cap: int, before: int) -> None:
    """Hold the score at `cap`, after payments that began with the score at `before`."""
    if s.score >= cap:
        s.capped += s.score - cap
        pay(s, log, SCORE_CAP, cap - s.score, cap)
        if before < cap:
            note(log, MAX_OUT)


@inner
def count_clear(s: State, log: Log, rows: int) -> None:
    """Log a line clear, once, on the frame on which it is counted."""
    s.rows_cleared += rows
    note(log, CLEAR, rows)


@inner
def file_entries(s: State, log: Log, buffer: Any, filed: int) -> int:
    """Empty the log into `buffer`, after its first `filed` lines. Returns its new length."""
    for line in range(log.count):
        for column in range(NOTED):
            buffer[filed + line, column] = log.entries[line, column]
        buffer[filed + line, FRAME] = s.frame - 1
        buffer[filed + line, LINES] = s.lines
        buffer[filed + line, LEVEL] = s.level
    filed += log.count
    log.count = 0
    return filed


class _Number(int):
    """A number that knows the extra formats of `reason`."""

    def __format__(self, style: str) -> str:
        if style == "clear":
            return CLEAR_NAMES[self] if 0 <= self < len(CLEAR_NAMES) else f"{int(self)} rows"
        if len(style) > 1 and style.isalpha():
            return f"{int(self)} {style}{'' if self == 1 else 's'}"
        return format(int(self), style)


def read_entries(buffer: bytes | bytearray, first_row: int) -> Iterator[Entry]:
    """A ledger buffer in words. What happens before the first frame is put on frame 0."""
    for line in np.frombuffer(bytes(buffer), np.int64).reshape(-1, FILED):
        code, points, banked, a, b, frame, lines, level = line.tolist()
        text, kind, quirk = REASONS[code]
        words = text.format(a=_SPELLINGS.get(code, _Number)(a), b=_Number(b), level=level)
        rows = a if code == CLEAR else 0
        yield Entry(
            max(frame + first_row, 0), words, points, quirk, banked, kind, rows, lines, level
        )

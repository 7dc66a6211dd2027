"""A game captured from video, checked against the engine's scorer."""

import bisect
import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrace.errors import TetraceError, TetraceWarning, error_context, quote
from tetrace.files import PathLike
from tetrace.formats.ngf import NOT_READ, PIECES, Capture, Column, read_ngf
from tetrace.tools.audit.readings import CLEARS, Counters, Run, Step, agrees, rebuild

VARIANT = "nes-ntsc"  # PAL scores and changes level in the same way
DROUGHT = 13  # pieces without an I, from which players call it one
MAX_CHANGES = 50_000  # of the counters; a game to level 255 has a few thousand
_LONGEST_LAG = 5  # records by which one counter may run ahead of the others


class Flag(NamedTuple):
    """Records that the rules do not explain. They count from 0."""

    record: int
    last_record: int
    field: str  # score, lines or level; or gap, where pieces went unseen
    shown: int
    expected: int
    message: str


class Transition(NamedTuple):
    """The clear that brought a new level."""

    record: int
    seconds: float  # since the first record
    level: int
    lines: int
    score: int


class Drought(NamedTuple):
    """A long wait for an I."""

    record: int  # of its first piece
    pieces: int


class CapturedPiece(NamedTuple):
    """One piece, and the true counters after it. Times are seconds since the first record."""

    piece: str | None
    record: int  # on which it was counted
    dealt: float
    ended: float  # when it was scored; if it scored nothing, when the next was dealt
    cleared: int
    score: int
    lines: int
    level: int
    burn: int  # its lines that were no tetris
    drought: int | None  # pieces since the last I, this one included


@dataclass(frozen=True)
class Audit:
    """What `audit` found. `score`, `lines` and `level` are the true ones, at the end.

    Attributes:
        shown_score: The last score on screen, which may have wrapped or stopped at 999,999.
        clears: The number of each kind: single, double, triple and tetris.
        tetris_rate: The share of those clears' lines that came from tetrises, from 0 to 1.
        soft_drop_points: What soft drops added, the carry bug included.
        pieces: The number dealt. It and `longest_drought` are None with no piece statistics.
        droughts: Each run of 13 or more pieces with no I.
        flags: Empty if every record agrees with the rules.
    """

    score: int
    lines: int
    level: int
    shown_score: int
    start_level: int
    records: int
    seconds: float
    clears: Mapping[str, int]
    tetris_rate: float
    soft_drop_points: int
    transitions: tuple[Transition, ...]
    pieces: int | None
    longest_drought: int | None
    droughts: tuple[Drought, ...]
    flags: tuple[Flag, ...]


def audit(path: PathLike, *, game: int | None = None) -> Audit:
    """Rebuild the A-type game in a NestrisChamps capture (.ngf), and flag what breaks the rules.

    Args:
        path: The capture.
        game: The id of the game to audit, if the file has several. The default is the longest.
    """
    capture, records, runs, (start, *steps) = _rebuilt(path, game)
    seconds = _seconds(capture, records)
    clears = {name: sum(s.cleared == n for s in steps) for n, name in enumerate(CLEARS) if n}
    moves = list(zip(runs, [start, *steps], steps, strict=False))
    dealt = _dealt(capture, records)
    waits = list(_waits(dealt))
    return Audit(
        *steps[-1].true,
        shown_score=next(run.shown.score for run in runs[::-1] if run.shown.score != NOT_READ),
        start_level=start.true.level,
        records=len(records),
        seconds=float(seconds[records[-1]]),
        clears=clears,
        tetris_rate=4 * clears["tetris"] / max(sum(step.cleared for step in steps), 1),
        soft_drop_points=sum(step.soft_drop for step in steps),
        transitions=tuple(
            Transition(run.record, float(seconds[run.record]), *step.true[::-1])
            for run, before, step in moves
            if step.true.level != before.true.level
        ),
        pieces=len(dealt) or None,
        longest_drought=max((wait.pieces for wait in waits), default=0) if dealt else None,
        droughts=tuple(wait for wait in waits if wait.pieces >= DROUGHT),
        flags=tuple(sorted([*_misreads(runs, steps), *_gaps(moves)])),
    )


def captured_pieces(path: PathLike, game: int | None = None) -> list[CapturedPiece]:
    """A row for each piece of a capture; with no piece statistics, for each that scored."""
    capture, records, runs, (start, *steps) = _rebuilt(path, game)
    seconds, dealt = _seconds(capture, records), _dealt(capture, records)
    moves = [
        (run.record, step)
        for run, before, step in zip(runs, [start, *steps], steps, strict=False)
        if step.true != before.true
    ]
    scored = [record for record, _ in moves]
    spawns: list[tuple[int, str | None]] = [*dealt] or [
        (at, None) for at in [records[0], *scored][:-1]
    ]
    pieces, true, done, drought = [], start.true, 0, 0
    # A piece is scored before the next is counted, though one record may show both.
    for (record, letter), (following, _) in zip(
        spawns, [*spawns[1:], (records[-1], None)], strict=False
    ):
        own = moves[done : bisect.bisect_right(scored, following)]
        lines, done = true.lines, done + len(own)
        end, true = (own[-1][0], own[-1][1].true) if own else (following, true)
        cleared, drought = true.lines - lines, 0 if letter == "I" else drought + 1
        burn = cleared - 4 * sum(step.cleared == 4 for _, step in own)
        times = float(seconds[record]), float(seconds[end])
        pieces.append(
            CapturedPiece(letter, record, *times, cleared, *true, burn, drought if letter else None)
        )
    return pieces


def _rebuilt(path: PathLike, game: int | None) -> tuple[Capture, range, list[Run], list[Step]]:
    capture = read_ngf(path)
    with error_context(path):
        records = _records(capture, game, str(path))
        runs = _runs(capture, records)
        return capture, records, runs, rebuild(VARIANT, runs)


def _seconds(capture: Capture, records: range) -> NDArray[np.float64]:
    return np.asarray((capture.time - capture.time[records.start]) / 1000)


def _records(capture: Capture, game: int | None, source: str) -> range:
    """The records of one game."""
    edges = np.concatenate([[0], np.flatnonzero(np.diff(capture.game)) + 1, [len(capture.game)]])
    ids, lengths = capture.game[edges[:-1]], np.diff(edges)
    listed = ", ".join(map(str, ids[:20].tolist())) + ", ..." * (len(ids) > 20)
    if game is not None:
        if game not in ids.tolist():
            raise TetraceError(f"it has no game {quote(game)}, only {listed}")
        lengths = lengths * (ids == game)
    at = int(lengths.argmax())
    if game is None and len(ids) > 1:
        doubt = f"{source}: it holds the games {listed}; auditing {ids[at]}, the longest (--game)"
        warnings.warn(doubt, TetraceWarning, stacklevel=4)
    return range(edges[at], edges[at + 1])


def _runs(capture: Capture, records: range) -> list[Run]:
    span = slice(records.start, records.stop)
    shown = np.stack([capture.score[span], capture.lines[span], capture.level[span]], axis=1)
    firsts = [0, *(np.flatnonzero(np.diff(shown, axis=0).any(axis=1)) + 1).tolist()]
    if len(firsts) > MAX_CHANGES:
        raise TetraceError(f"its counters change more often than the limit of {MAX_CHANGES:,}")
    runs, time = [], capture.time[span]
    seen = int(time[0])
    for first, end in itertools.pairwise([*firsts, len(shown)]):
        counters = Counters(*shown[first].tolist())
        runs.append(Run(records[first], end - first, counters, int(time[first]) - seen))
        if NOT_READ not in counters:
            seen = int(time[end - 1])
    return runs


def _misreads(runs: Sequence[Run], steps: Sequence[Step]) -> Iterator[Flag]:
    """One flag for each stretch of records in which a counter is wrong."""
    for at, field in enumerate(Counters._fields):
        read = [i for i, run in enumerate(runs) if run.shown[at] != NOT_READ]
        right = {i: agrees(field, runs[i].shown[at], steps[i].true[at]) for i in read}
        for is_right, group in itertools.groupby(read, right.__getitem__):
            if is_right:
                continue
            stretch = list(group)
            first, last = runs[stretch[0]], runs[stretch[-1]]
            end = last.record + last.length - 1
            # Counters are not redrawn on the same frame, so one may be briefly early or late.
            beside = [step.true[at] for step in steps[max(stretch[0] - 1, 0) : stretch[-1] + 2]]
            if end - first.record < _LONGEST_LAG and all(
                any(agrees(field, runs[i].shown[at], true) for true in beside) for i in stretch
            ):
                continue
            shown, expected = first.shown[at], steps[stretch[0]].true[at]
            outcome = "it never comes right" if stretch[-1] == read[-1] else "a misread"
            message = f"{field} reads {shown:,} where the rules give {expected:,}: {outcome}"
            yield Flag(first.record, end, field, shown, expected, message)


def _gaps(moves: Sequence[tuple[Run, Step, Step]]) -> Iterator[Flag]:
    for run, before, step in moves:
        if step.gap:
            points, lines = step.true.score - before.true.score, step.true.lines - before.true.lines
            message = (
                f"{run.unseen / 1000:.1f} s went unseen, with {lines} lines and {points:,} points: "
                "taken as shown"
            )
            yield Flag(run.record, run.record, "gap", run.shown.score, before.true.score, message)


def _dealt(capture: Capture, records: range) -> list[tuple[int, str]]:
    """The record and letter of every piece, from the statistics on screen."""
    counts = capture.counts[records.start : records.stop]
    return sorted(
        (records[at], piece) for i, piece in enumerate(PIECES) for at in _rises(counts[:, i])
    )


def _rises(counts: Column) -> Iterator[int]:
    """Where a count rises, once for each piece. A value that the next one belies is a misread."""
    read = np.flatnonzero(counts != NOT_READ)
    changes = read[np.flatnonzero(np.diff(counts[read], prepend=NOT_READ))].tolist()
    values, count = counts[changes].tolist(), 0
    for at, value, following in itertools.zip_longest(changes, values, values[1:]):
        if value > count and (
            following == value + 1 or (value == count + 1 and following != count)
        ):
            # What a capture begun in mid-game starts with came in no known order.
            yield from [at] * (value - count if at != changes[0] or value == 1 else 0)
            count = value


def _waits(dealt: Sequence[tuple[int, str]]) -> Iterator[Drought]:
    for is_bar, group in itertools.groupby(dealt, lambda piece: piece[1] == "I"):
        if not is_bar:
            pieces = list(group)
            yield Drought(pieces[0][0], len(pieces))

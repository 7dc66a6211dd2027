"""The score calculator: what a run of pieces would score, by the scorer that play uses."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tetrace import variants
from tetrace.engine.compile.records import LONG
from tetrace.engine.contract.moves import (
    FULL_SPIN,
    LIFE_LOST,
    MINI_SPIN,
    NO_SPIN,
    PERFECT_CLEAR,
    STAGE_CLEAR,
    Move,
)
from tetrace.engine.contract.schema import SCORING
from tetrace.engine.parts.ledger import Entry, new_logs
from tetrace.errors import TetraceError, error_context, quote, require_int, unknown
from tetrace.game import Game, new
from tetrace.runtime.stepper import stepper_of
from tetrace.variants.variant import ASSUMED, Variant

MAX_EVENTS = 20_000  # with repeats; the longest real games have about 10,000 pieces

_CLEARS = ("single", "double", "triple")
EVENTS = {
    "none": (0, NO_SPIN),
    **{name: (rows, NO_SPIN) for rows, name in enumerate(_CLEARS, 1)},
    "tetris": (4, NO_SPIN),
    "quad": (4, NO_SPIN),
    "tspin": (0, FULL_SPIN),
    **{f"tspin-{name}": (rows, FULL_SPIN) for rows, name in enumerate(_CLEARS, 1)},
    "mini": (0, MINI_SPIN),
    **{f"mini-{name}": (rows, MINI_SPIN) for rows, name in enumerate(_CLEARS[:2], 1)},
    STAGE_CLEAR: (0, NO_SPIN),
    LIFE_LOST: (0, NO_SPIN),
}
_REPEAT = re.compile(r"[*x](\d{1,12})(?=\+|$)", re.ASCII)
_MARK = re.compile(r"([a-z][a-z0-9_-]*)(?:=(\d{1,12}))?", re.ASCII)


class Step(NamedTuple):
    """One event, its working, and the totals after it."""

    event: str
    points: int
    working: tuple[Entry, ...]
    score: int
    banked: int
    lines: int
    level: int


@dataclass(frozen=True)
class Calculation:
    """What `tetrace.score` found.

    Attributes:
        variant: Its id.
        score: The score after the last event; `banked`, `lines` and `level` likewise.
        start_level: The level before the first event.
        steps: Each event, with its working.
        caveat: One line, if the result rests on an assumed rule.
        notes: What the variant says of its assumed scoring rules, such as another reading.
    """

    variant: str
    score: int
    banked: int
    lines: int
    level: int
    start_level: int
    steps: tuple[Step, ...]
    caveat: str | None
    notes: tuple[str, ...]

    @property
    def quirks(self) -> dict[str, int]:
        """The quirks at work, with the points gained or lost to each."""
        points: Counter[str] = Counter()
        for step in self.steps:
            for entry in step.working:
                if entry.quirk:
                    points[entry.quirk] += entry.points
        return dict(points)


@dataclass(frozen=True)
class Comparison:
    """What `tetrace.compare` found. Every built-in variant's id is in one of the two.

    Attributes:
        results: The calculation of each game that can produce the events.
        refused: For each of the others, why it cannot.
    """

    results: dict[str, Calculation]
    refused: dict[str, str]


def parse_event(text: str) -> tuple[Move, int]:
    """An event such as `tetris+soft=3*43`, as a move and its repeat count."""
    spelt = text.strip().lower()
    repeat = _REPEAT.search(spelt)
    name, *parts = _REPEAT.sub("", spelt, count=1).split("+")
    name = name.replace("t-spin", "tspin").replace("_", "-")
    if name not in EVENTS:
        raise unknown("event", name, EVENTS)
    marks: dict[str, int] = {}
    for part in parts:
        if not (mark := _MARK.fullmatch(part)):
            raise TetraceError(f"{quote('+' + part)} should look like +pc or +soft=8")
        if mark[1] in marks:
            raise TetraceError(f"+{mark[1]} is given twice")
        marks[mark[1]] = int(mark[2] or 1)
    rows, spin = EVENTS[name]
    if marks.get(PERFECT_CLEAR) and not rows:
        raise TetraceError("a perfect clear needs a piece that clears rows")
    if repeat and not int(repeat[1]):
        raise TetraceError("a repeat count must be at least 1")
    return Move(name, rows, spin, marks), int(repeat[1]) if repeat else 1


def spell_event(move: Move) -> str:
    """The reverse of `parse_event`, for one piece."""
    marks = (f"+{k}" if k == PERFECT_CLEAR else f"+{k}={v}" for k, v in move.marks.items())
    return move.name + "".join(marks)


def parse_events(events: str | Iterable[str]) -> list[Move]:
    """The moves of some events, with repeats written out."""
    moves: list[Move] = []
    for text in _words(events):
        with error_context(f"event {quote(text)}"):
            move, count = parse_event(text)
            if len(moves) + count > MAX_EVENTS:
                raise TetraceError(f"more than the limit of {MAX_EVENTS:,} events")
        moves += [move] * count
    return moves


def _words(events: str | Iterable[str]) -> Iterator[str]:
    for text in [events] if isinstance(events, str) or not isinstance(events, Iterable) else events:
        if not isinstance(text, str):
            raise TetraceError(f"an event is text such as 'tetris', not {quote(text)}")
        yield from text.replace(",", " ").split()


def apply(game: Game, move: Move) -> Step:
    """Score one move in `game`, whose board is left as it is."""
    s, log, before = stepper_of(game).states[0], new_logs(wanted=True)[0], game.score
    if game.over:
        raise TetraceError("the game is over by then")
    game.variant.machine.score_move(s, stepper_of(game).rules[0], move, log)
    stepper_of(game).file_log(log)
    working = tuple(entry for entry in stepper_of(game).new_events() if entry.kind != "clear")
    totals = game.score, game.banked, game.lines, game.level
    return Step(spell_event(move), game.score - before, working, *totals)


def _notes(variant: Variant) -> tuple[str, ...]:
    return tuple(
        f"{name}: {claim.note}"
        for name, claim in variant.claims.items()
        if claim.note and claim.grade == ASSUMED and variant.machine.schema[name].axis == SCORING
    )


def _begin(variant: variants.Name, level: int | None, **keywords: Any) -> Game:
    """The game to score in. One with no levels pays the same on any, so it takes any."""
    try:
        return new(variant, level=level, **keywords)
    except TetraceError:
        game = new(variant, **keywords)
        r = game.variant.rules[0]
        if r.lowest_level != r.highest_level:
            raise
    require_int("level", level, 0, LONG)
    return game


def _calculate(game: Game, moves: Iterable[Move]) -> Calculation:
    stepper_of(game).new_events()
    variant, start_level, steps = game.variant, game.level, []
    for number, move in enumerate(moves, 1):
        with error_context(f"event {number:,}, {spell_event(move)}"):
            steps.append(apply(game, move))
    totals = game.score, game.banked, game.lines, game.level
    doubts = variant.caveat(SCORING), _notes(variant)
    return Calculation(variant.id, *totals, start_level, tuple(steps), *doubts)


def score(
    variant: variants.Name,
    events: str | Iterable[str],
    *,
    level: int | None = None,
    lines: int | None = None,
    score: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **switches: Any,
) -> Calculation:
    """Score a run of pieces.

    Args:
        variant: An id, an alias or the path of a .toml file.
        events: One for each piece, such as `["tetris*3", "none+soft=8"]` or the same as one text.
        level: The level now. A game with no levels ignores it.
        lines: The line count now.
        score: The score now.
        settings: The variant's switches.
        switches: The same, as keywords.
    """
    moves = parse_events(events)
    game = _begin(variant, level, lines=lines, score=score, settings=settings, **switches)
    with error_context(game.variant.id):
        return _calculate(game, moves)


def compare(
    events: str | Iterable[str],
    *,
    level: int | None = None,
    lines: int | None = None,
    score: int | None = None,
) -> Comparison:
    """Score one run of pieces in every built-in variant, in the catalogue's order.

    The arguments are those of `score`. Without `level`, each game starts on its own first level.
    """
    moves, comparison = parse_events(events), Comparison({}, {})
    for name, value in {"level": level, "lines": lines, "score": score}.items():
        require_int(
            name, 0 if value is None else value, 0, LONG
        )  # what no game could take is an error
    for variant in variants.catalogue():
        try:
            game = _begin(variant, level, lines=lines, score=score)
            comparison.results[variant.id] = _calculate(game, moves)
        except TetraceError as error:
            comparison.refused[variant.id] = str(error).removeprefix(f"{variant.id}: ")
    return comparison

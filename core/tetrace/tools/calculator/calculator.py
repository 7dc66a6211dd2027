"""Scoring a run of pieces in one game, or in all of them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tetrace import variants
from tetrace.engine.compile.records import LONG
from tetrace.engine.contract.moves import Move
from tetrace.engine.parts.ledger import Entry, new_logs
from tetrace.errors import TetraceError, error_context, require_int
from tetrace.game import Game
from tetrace.runtime.setup import prepare
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.events import EVENTS, parse_events, spell_event
from tetrace.tools.calculator.evidence import Usage
from tetrace.tools.calculator.markup import as_html
from tetrace.tools.calculator.scoreboard import Position, Scoreboard
from tetrace.tools.calculator.tables import games_grid, steps_grid
from tetrace.variants.variant import ASSUMED, Claim, Variant, weakest

__all__ = [
    "EVENTS",
    "Calculation",
    "Comparison",
    "Step",
    "apply",
    "compare",
    "parse_events",
    "score",
]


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
        notes: What the variant says of those assumed rules, such as another reading.
        evidence: The rules that the result rests on, and no others, as in `Variant.claims`.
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
    evidence: Mapping[str, Claim] = field(default_factory=dict, hash=False)

    def __repr__(self) -> str:
        banked = f", {self.banked:,} banked" if self.banked else ""
        return (
            f"<Calculation {self.variant}: score {self.score:,}{banked}, lines {self.lines:,}, "
            f"level {self.level}; {self.grade or 'no'} rules>"
        )

    def _repr_html_(self) -> str:
        return as_html(steps_grid(self), f"{self.variant}, from level {self.start_level}")

    @property
    def grade(self) -> str | None:
        """That of the weakest rule in `evidence`, or None if the events used no rule."""
        return weakest(self.evidence.values())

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
    """What `tetrace.compare` found. The id of every variant compared is in one of the two.

    Attributes:
        results: The calculation of each game that can produce the events.
        refused: For each of the others, why it cannot.
    """

    results: dict[str, Calculation]
    refused: dict[str, str]

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.results)} results, {len(self.refused)} refused>"

    def _repr_html_(self) -> str:
        return as_html(games_grid(self), "The same pieces in each game")


def has_levels(variant: Variant) -> bool:
    """A game with no levels pays the same on any, so it takes any."""
    r = variant.rules[0]
    return bool(r.lowest_level != r.highest_level)


def score_moves(game: Scoreboard, moves: Sequence[Move], usage: Usage) -> list[Step]:
    """Score a run, and show `usage` each event of it."""
    steps = []
    for number, move in enumerate(moves, 1):
        before, game, event = game, game.copy(), spell_event(move)
        try:
            working = game.itemise(move)
        except TetraceError as error:
            raise TetraceError(f"event {number:,}, {event}: {error}") from None
        steps.append(Step(event, int(game.s.score - before.s.score), working, *game.totals))
        usage.add(before, move, game, working)
    return steps


def apply(game: Game, move: Move) -> Step:
    """Score one move in a real game, whose board is left as it is and which can then play on."""
    stepper, log, before = stepper_of(game), new_logs(wanted=True)[0], game.score
    if game.over:
        raise TetraceError("the game is over by then")
    game.variant.machine.score_move(stepper.states[0], stepper.rules[0], move, log)
    stepper.file_log(log)
    working = tuple(entry for entry in stepper.new_events() if entry.kind != "clear")
    totals = game.score, game.banked, game.lines, game.level
    return Step(spell_event(move), game.score - before, working, *totals)


def _calculate(variant: Variant, moves: Sequence[Move], keywords: dict[str, Any]) -> Calculation:
    level = keywords["level"]
    if level is not None and not has_levels(variant):
        require_int("level", level, 0, LONG)
        keywords = keywords | {"level": None}
    game = Scoreboard.of(prepare(variant, keywords))
    usage = Usage(game.variant)
    with error_context(variant.id):
        steps = score_moves(game, moves, usage)
    usage.add_run(Position(*map(keywords.get, Position._fields)), moves)
    evidence = dict(usage.rules())
    assumed = {name: claim for name, claim in evidence.items() if claim.grade == ASSUMED}
    return Calculation(
        variant.id,
        *(steps[-1][-4:] if steps else game.totals),
        start_level=int(game.s.level),
        steps=tuple(steps),
        caveat=variant.caveat_for(assumed),
        notes=tuple(f"{name}: {claim.note}" for name, claim in assumed.items() if claim.note),
        evidence=evidence,
    )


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
    keywords = {**Position(level, lines, score)._asdict(), "settings": settings, **switches}
    return _calculate(variants.find(variant), moves, keywords)


def chosen(among: Iterable[variants.Name] | None) -> list[Variant]:
    """The variants to compare: those named, or the whole catalogue."""
    if among is None:
        return variants.catalogue()
    names = [among] if isinstance(among, str) or not isinstance(among, Iterable) else among
    found = list(dict.fromkeys(map(variants.find, names)))
    for name, count in Counter(variant.id for variant in found).items():
        if count > 1:
            raise TetraceError(f"two of the variants have the id {name}; results go by their ids")
    return found


def check_counts(position: Position) -> None:
    """What no game could take is an error, and not each game's refusal."""
    for name, value in position._asdict().items():
        require_int(name, 0 if value is None else value, 0, LONG)


def compare(
    events: str | Iterable[str],
    *,
    level: int | None = None,
    lines: int | None = None,
    score: int | None = None,
    among: Iterable[variants.Name] | None = None,
) -> Comparison:
    """Score one run of pieces in every built-in variant, or in those `among` the ones named.

    The arguments are those of `score`. Without `level`, each game starts on its own first level.
    """
    moves, position = parse_events(events), Position(level, lines, score)
    check_counts(position)
    comparison = Comparison({}, {})
    for variant in chosen(among):
        try:
            comparison.results[variant.id] = _calculate(variant, moves, position._asdict())
        except TetraceError as error:
            comparison.refused[variant.id] = str(error).removeprefix(f"{variant.id}: ")
    return comparison

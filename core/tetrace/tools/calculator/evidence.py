"""Which of a variant's rules a result rests on.

A rule is used if the events would come out otherwise with another value of it: one more or less,
or another choice. So a cap that is never reached is not used, nor the pay for a drop never made.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tetrace.engine.contract.moves import Move
from tetrace.engine.contract.schema import SCORING, Choice
from tetrace.engine.parts.ledger import Entry
from tetrace.errors import TetraceError
from tetrace.tools.calculator.scoreboard import Position, Scoreboard
from tetrace.variants import Variant
from tetrace.variants.resolver import resolve
from tetrace.variants.variant import Claim

_OPENING_EVENTS = 30  # tried from the start, since a rule may act only through the first state
_LONGEST_DROP = 30  # events whose modifiers differ only above this are taken to be alike
_OTHER_AXES = ("visible_rows", "stage_lines", "lives")  # of timing, though scorers read them too
# For these, 0 means no limit. The doubt is not of a limit of 1, but of one that other games have.
_USUAL_LIMITS = {
    "score_cap": 999_999,
    "award_wrap": 65_536,
    "lines_cap": 999,
    "level_count": 30,
    "multiplier_cap": 21,
    "soft_rows_cap": 5,
}

# A fact is built into its machine, and has no value to change. So each says here when an event
# uses it, from the move and the states before and after. One that is not listed always counts.
_FACTS: dict[str, Callable[[Move, Any, Any], Any]] = {
    "levels": lambda move, before, after: before.level != after.level,
    "goal_credit": lambda move, before, after: before.lines != after.lines,
    "drop_points": lambda move, before, after: move.modifier("soft"),
    "tally": lambda move, before, after: before.score != after.score,
    "b_type_tally": lambda move, before, after: after.lines < before.lines,
    "b_type_bonus": lambda move, before, after: False,
    "spin_rule": lambda move, before, after: move.spin,
    "squares": lambda move, before, after: any(
        k.startswith(("gold", "silver")) for k in move.modifiers
    ),
}


class _Sample(NamedTuple):
    """One event of a calculation, with the game before and after it."""

    before: Scoreboard
    move: Move
    after: Scoreboard


def _outcome(game: Scoreboard) -> tuple[int, ...]:
    return *game.totals, game.s.over


def _shifted(value: Any, step: int) -> Any:
    if isinstance(value, list):
        return [_shifted(each, step) for each in value]
    return value + step if isinstance(value, int) else value


def _other_values(name: str, value: Any, kind: Any) -> list[list[Any]]:
    """For each change to try, the ways to make it: the first that is valid is taken."""
    if isinstance(kind, Choice):
        return [[word] for word in kind.words if word.lower() != value.lower()]
    if name in _USUAL_LIMITS and value == 0 and not isinstance(value, bool):
        return [[_USUAL_LIMITS[name]]]
    if isinstance(value, bool):
        return [[not value]]
    return [[_shifted(value, sign * step) for step in (1, 10)] for sign in (1, -1)]


@functools.lru_cache(maxsize=1024)
def _changed(variant: Variant, name: str, change: int) -> Variant | None:
    claim, kind = variant.claims[name], variant.machine.schema[name].kind
    for value in _other_values(name, claim.value, kind)[change]:
        with suppress(TetraceError):
            return resolve(variant.definition, {**variant.settings, name: value}, variant)
    return None


def _alternatives(variant: Variant, name: str) -> Iterator[Variant]:
    """The variant with each other value of one rule."""
    values = _other_values(name, variant.claims[name].value, variant.machine.schema[name].kind)
    return filter(None, (_changed(variant, name, change) for change in range(len(values))))


class Usage:
    """Gathers a few events of one or more runs in a variant, and finds the rules that they use.

    Of events that are alike in their kind and their working, the first and the last are kept.
    """

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._samples: dict[tuple[Any, ...], list[_Sample]] = {}
        self._openings: list[tuple[Position, Sequence[Move]]] = []
        self._used: dict[str, bool] = {}

    def add_run(self, position: Position, moves: Sequence[Move]) -> None:
        """Note how a run began."""
        self._openings[1:] = [(position, moves[:_OPENING_EVENTS])]

    def add(
        self, before: Scoreboard, move: Move, after: Scoreboard, working: Sequence[Entry]
    ) -> None:
        """Note one event. Neither game may be played on afterwards."""
        kind = move.name, *((key, min(n, _LONGEST_DROP)) for key, n in move.modifiers.items())
        change = after.s.level != before.s.level, after.s.over, *(each.quirk for each in working)
        self._samples.setdefault((kind, change), [])[1:] = [_Sample(before, move, after)]

    def rules(self, grade: str | None = None) -> Iterator[tuple[str, Claim]]:
        """The rules that were used, of one grade or of all, with the evidence for each."""
        schema = self._variant.machine.schema
        for name, claim in self._variant.claims.items():
            if grade in (None, claim.grade) and (
                schema[name].axis == SCORING or name in _OTHER_AXES
            ):
                if name not in self._used:
                    self._used[name] = self._uses(name, claim)
                if self._used[name]:
                    yield name, claim

    def _uses(self, name: str, claim: Claim) -> bool:
        samples = [sample for alike in self._samples.values() for sample in alike]
        if claim.value is None:
            used = _FACTS.get(name)
            return not used or any(used(move, before.s, after.s) for before, move, after in samples)
        return any(self._differs(each, samples) for each in _alternatives(self._variant, name))

    def _differs(self, other: Variant, samples: list[_Sample]) -> bool:
        try:
            for before, move, after in samples:
                game = before.copy(other)
                game.apply(move)
                if _outcome(game) != _outcome(after):
                    return True
            return self._opened(other) != self._own_openings
        except TetraceError:  # under that value the events or their start are refused
            return True

    def _opened(self, variant: Variant) -> list[tuple[int, ...]]:
        outcomes = []
        for position, moves in self._openings:
            game = Scoreboard.at(variant, position)
            for move in moves:
                game.apply(move)
            outcomes.append(_outcome(game))
        return outcomes

    @functools.cached_property
    def _own_openings(self) -> list[tuple[int, ...]]:
        return self._opened(self._variant)

"""One run of pieces on each of many levels, in each game."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from tetrace import variants
from tetrace.engine.compile.records import LONG
from tetrace.engine.contract.moves import Move
from tetrace.errors import TetraceError, quote, require_int
from tetrace.tools.calculator.calculator import check_counts, chosen, has_levels, score_moves
from tetrace.tools.calculator.events import parse_events, spell_run
from tetrace.tools.calculator.evidence import Usage
from tetrace.tools.calculator.markup import as_html
from tetrace.tools.calculator.scoreboard import Position, Scoreboard
from tetrace.tools.calculator.tables import levels_grid
from tetrace.variants.variant import GRADES, Claim, Variant

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_LEVELS = 10_000
MAX_EVENTS_IN_ALL = 30_000  # the events times the levels


@dataclass(frozen=True)
class ByLevel:
    """What `tetrace.compare_levels` found.

    Attributes:
        events: The run, as text.
        levels: The levels asked for, in rising order.
        points: By variant, then by starting level: the score and the bank together. A game has
            only the levels on which it can produce the events.
        refused: For each game that can on none, why not.
    """

    events: str
    levels: tuple[int, ...]
    points: dict[str, dict[int, int]]
    refused: dict[str, str]
    _usages: Mapping[str, Usage] = field(compare=False)

    def __repr__(self) -> str:
        return f"<ByLevel: {len(self.points)} games on {len(self.levels):,} levels>"

    def _repr_html_(self) -> str:
        return as_html(levels_grid(self), "Points by level")

    @functools.cached_property
    def evidence(self) -> dict[str, dict[str, Claim]]:
        """By variant, the rules that its figures rest on, as in `Variant.claims`."""
        return {name: dict(usage.rules()) for name, usage in self._usages.items()}

    @functools.cached_property
    def grades(self) -> dict[str, str | None]:
        """By variant, the grade of the weakest of those rules; None if it used no rule."""
        return {  # the first rule found settles it, which is far quicker than finding them all
            name: next((grade for grade in reversed(GRADES) if any(usage.rules(grade))), None)
            for name, usage in self._usages.items()
        }

    def image(self, scale: int = 2) -> "Image":
        """A chart with a line for each game. Games whose lines coincide share one."""
        from tetrace.render.charts import line_chart

        return line_chart(self.points, f"Points for {self.events}", x_label="level", scale=scale)


def _column(
    variant: Variant, moves: Sequence[Move], levels: Sequence[int], start: Position, usage: Usage
) -> dict[int, int]:
    """One game's points by level. Raises the reason if it has none."""

    def points(level: int) -> int:
        last = score_moves(begin(level), moves, usage)[-1]
        usage.add_run(start._replace(level=level), moves)
        return last.score + last.banked

    r = variant.rules[0]
    own = range(r.lowest_level, r.highest_level + 1)
    tried = [level for level in levels if level in own] if has_levels(variant) else own
    # If it has none of the levels, the first is refused here, in the game's own words.
    begin = Scoreboard.by_level(variant, start._replace(level=(tried or levels)[0]))
    if not has_levels(variant):
        return dict.fromkeys(levels, points(own[0]))
    column, refusal = {}, None
    for level in tried:
        try:
            column[level] = points(level)
        except TetraceError as error:
            refusal = refusal or error
    if refusal and not column:
        raise refusal
    return column


def compare_levels(
    events: str | Iterable[str],
    levels: Iterable[int],
    *,
    lines: int | None = None,
    score: int | None = None,
    among: Iterable[variants.Name] | None = None,
) -> ByLevel:
    """Score one run of pieces from each of `levels`, such as `range(256)`, in every game.

    The other arguments are those of `compare`.
    """
    moves, start = parse_events(events), Position(None, lines, score)
    check_counts(start)
    if not isinstance(levels, Iterable):
        raise TetraceError(f"levels must be some numbers, such as range(256), not {quote(levels)}")
    listed = [require_int("a level", level, 0, LONG) for level in islice(levels, MAX_LEVELS + 1)]
    if not moves or not listed:
        raise TetraceError("give at least one event and one level")
    if len(listed) > MAX_LEVELS or len(listed) * len(moves) > MAX_EVENTS_IN_ALL:
        raise TetraceError(
            f"more than the limit of {MAX_LEVELS:,} levels, "
            f"or of {MAX_EVENTS_IN_ALL:,} events on all the levels together"
        )
    rising = tuple(sorted(set(listed)))
    points, refused, usages = {}, {}, {}
    for variant in chosen(among):
        usage = Usage(variant)
        try:
            points[variant.id] = _column(variant, moves, rising, start, usage)
            usages[variant.id] = usage
        except TetraceError as error:
            refused[variant.id] = str(error).removeprefix(f"{variant.id}: ")
    return ByLevel(" ".join(spell_run(moves)), rising, points, refused, usages)

"""Tables of odds: for every level and kind of clear, and for one position."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tetrace import variants
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.timing import Clear, Timing
from tetrace.errors import TetraceError, quote, require_int, unknown
from tetrace.game import Game, new
from tetrace.runtime.stepper import stepper_of
from tetrace.variants import Variant

if TYPE_CHECKING:
    from PIL.Image import Image

CLEARS = ("none", "single", "double", "triple", "tetris")
HARDWARE = ("console", "fceux")
LEVELS = range(256)
MOST_SOFT_DROP = 19
CAP = 999_999


@dataclass(frozen=True)
class ClearOdds:
    """The odds of each outcome of one piece's scoring.

    Attributes:
        level: The level after the clear, at which it is paid.
        clear: "none", "single", "double", "triple" or "tetris".
        level_up: Whether this clear is the one that reaches `level`.
        soft_drop: The soft-drop points that come with it.
        preview: Whether the next piece is shown.
        tenth: Whether it is the game's 10th, 20th... clear of its size.
        console: The chance, from 0 to 1, of "crash", "confetti", "changed_rounds", "lost_frame" and
            "on_time" on a console. They add up to 1.
        fceux: The same in FCEUX.
    """

    level: int
    clear: str
    level_up: bool
    soft_drop: int
    preview: bool
    tenth: bool
    console: Mapping[str, float]
    fceux: Mapping[str, float]

    @property
    def safe(self) -> bool:
        """Whether it can neither crash nor set off confetti, on a console or in FCEUX."""
        return not any(odds["crash"] or odds["confetti"] for odds in (self.console, self.fceux))


@dataclass(frozen=True, repr=False)
class CrashTable:
    """What `crash_odds` and `safe_clears` give. Iterating over it gives its rows.

    Attributes:
        variant: The variant's id.
        score: The score before the clear.
        rows: The odds, by level and then by clear.
    """

    variant: str
    score: int
    rows: tuple[ClearOdds, ...]

    def __repr__(self) -> str:
        safe = sum(row.safe for row in self)
        return f"<CrashTable {self.variant}: {len(self):,} rows, {safe:,} of them safe>"

    def _repr_html_(self) -> str:
        from tetrace.render.tables import MOST_ROWS, html_table

        risky = [row for row in self if not row.safe]
        if len(self) <= MOST_ROWS:
            return html_table(*table_of(self, self.rows))
        return html_table(*table_of(self, risky), notes=["The safe rows are left out."])

    def __iter__(self) -> Iterator[ClearOdds]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> ClearOdds:
        return self.rows[index]

    def image(self, scale: int = 2) -> "Image":
        """The chart, as a PIL image."""
        from tetrace.tools.crash.chart import draw_chart

        return draw_chart(self, scale)


def _percent(chance: float) -> str:
    return f"{100 * chance:.3g}%" if chance else "-"


def _cells(row: ClearOdds) -> list[object]:
    set_up = ["yes" if row.level_up else "no", row.soft_drop, "shown" if row.preview else "hidden"]
    risks = [odds[name] for name in ("crash", "confetti") for odds in (row.console, row.fceux)]
    others = [name for name in ("changed_rounds", "lost_frame") if row.console[name]]
    also = ", ".join(f"{name.replace('_', ' ')} {_percent(row.console[name])}" for name in others)
    return [row.level, row.clear, *set_up, *map(_percent, risks), also]


def table_of(
    table: CrashTable, rows: Iterable[ClearOdds]
) -> tuple[str, list[str], list[list[object]]]:
    """The title, the headings and the cells of some rows, for a terminal or a notebook."""
    title = f"{table.variant} at {table.score:,} points; the level is that after the clear"
    headings = [">Level", "Clear", "Level-up", ">Soft drop", "Preview"]
    headings += [">Crash: console", ">FCEUX", ">Confetti: console", ">FCEUX", "Also, on a console"]
    return title, headings, [_cells(row) for row in rows]


def _timing(variant: Variant) -> Timing:
    if variant.machine.timing is None:
        raise TetraceError(f"{variant.id} has no crash that is modelled; try nes-ntsc or nes-pal")
    return variant.machine.timing


def _each(name: str, values: Any) -> list[Any]:
    """One value or several, as a list without repeats."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    found = list(itertools.islice(values, len(LEVELS) + 1)) if several else [values]
    if not found:
        raise TetraceError(f"{name} needs at least one value")
    return [value for place, value in enumerate(found) if value not in found[:place]]


def _flags(name: str, values: Any) -> list[bool]:
    for value in (found := _each(name, values)):
        if value not in (True, False):
            raise TetraceError(f"{name} must be true or false, not {quote(value)}")
    return [bool(value) for value in found]


def _rows_of(name: Any) -> int:
    if name not in CLEARS:
        raise unknown("clear", str(name), CLEARS)
    return CLEARS.index(name)


def _table(
    game: Game, clears: Iterable[Clear], odds: Callable[[Records, Records, Clear], dict[str, float]]
) -> CrashTable:
    states = stepper_of(game).states
    rules = [variants.find(game.variant, {"hardware": each}).rules for each in HARDWARE]
    rows = (
        ClearOdds(
            *(clear.level, CLEARS[clear.rows], clear.level_up, clear.soft_drop, clear.preview),
            clear.tenth,
            *(odds(states, each, clear) for each in rules),
        )
        for clear in clears
    )
    return CrashTable(game.variant.id, game.score, tuple(rows))


def crash_odds(
    variant: variants.Name = "nes-ntsc",
    *,
    level: int | Iterable[int] = LEVELS,
    clear: str | Iterable[str] = CLEARS,
    level_up: bool | Iterable[bool] = (False, True),
    soft_drop: int | Iterable[int] = 0,
    preview: bool | Iterable[bool] = True,
    tenth: bool = False,
    score: int = CAP,
    settings: Mapping[str, Any] | None = None,
) -> CrashTable:
    """The odds of a crash or confetti, for every combination of the values given.

    They are for the bottom rows of a low stack, in a game begun on level 16 to 19, with no button
    held. `ClearOdds` explains the arguments.

    Args:
        score: The score before the clear. Below the cap, scoring is quicker.
        settings: The variant's switches, such as `{"game_genie": "XNEOOGEX"}`.
    """
    game = new(variants.find(variant, dict(settings or {})), score=score)
    timing = _timing(game.variant)
    choices = (
        [require_int("level", each, LEVELS[0], LEVELS[-1]) for each in _each("level", level)],
        [_rows_of(each) for each in _each("clear", clear)],
        _flags("level_up", level_up),
        [
            require_int("soft_drop", each, 0, MOST_SOFT_DROP)
            for each in _each("soft_drop", soft_drop)
        ],
        _flags("preview", preview),
        _flags("tenth", [tenth]),
    )
    asked = itertools.starmap(Clear, itertools.product(*choices))
    clears = [
        each._replace(tenth=each.tenth and each.rows > 0)
        for each in asked
        if each.rows or not each.level_up
    ]
    if not clears:
        raise TetraceError("a piece that clears nothing cannot raise the level")
    return _table(game, clears, timing.typical_odds)


def safe_clears(game: Game, *, soft_drop: int = 0) -> CrashTable:
    """The odds for each clear that the piece in play might make: five rows, "none" first.

    They follow from the game's level, lines, score, preview, stack and clears so far. The jitter
    of a frame that is still to come depends on every button until then, so they are odds even
    where the game's cycle count is known.
    """
    if not isinstance(game, Game):
        raise TetraceError(f"safe_clears needs a Game, not {quote(game)}")
    timing = _timing(game.variant)
    if game.over or game.next is None:
        raise TetraceError("the game is over" if game.over else "no game has begun yet")
    points = require_int("soft_drop", soft_drop, 0, MOST_SOFT_DROP)
    clears = timing.clears_now(stepper_of(game).states[0], points)
    return _table(game, clears, timing.position_odds)

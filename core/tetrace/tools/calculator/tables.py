"""Comparisons as tables, for the terminal, for markup and for notebooks."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from tetrace.tools.calculator.markup import Cell, Grid
from tetrace.variants.variant import Claim

if TYPE_CHECKING:
    from tetrace.tools.calculator.calculator import Calculation, Comparison
    from tetrace.tools.calculator.levels import ByLevel

_MOST_REASONS_SHOWN = 4


def source_lines(evidence: Mapping[str, Claim]) -> list[str]:
    """A line for each source, with the rules that rest on it."""
    names: dict[tuple[str, str], list[str]] = {}
    for name, claim in evidence.items():
        names.setdefault((claim.grade, claim.source), []).append(name)
    return [
        f"{', '.join(rules)}: {grade}: {'recordings ' * (grade == 'verified')}{source}"
        for (grade, source), rules in names.items()
    ]


def _sources(evidence: Mapping[str, Mapping[str, Claim]]) -> list[str]:
    return [f"{name}: {line}" for name, rules in evidence.items() for line in source_lines(rules)]


def _caveat(assumed: list[str], stars: bool) -> list[str]:
    """The note on these games. If they have no `stars`, it names them."""
    subject = "* This" if stars else f"For {', '.join(assumed)}, this"
    return [f"{subject} rests on assumed scoring rules: --sources names them."] if assumed else []


def _brief(result: "Calculation") -> str:
    """The working in one line if it is short, and otherwise what the quirks did."""
    entries = Counter(str(entry) for step in result.steps for entry in step.working)
    if len(entries) > _MOST_REASONS_SHOWN:
        return "; ".join(f"{name}: {points:+,}" for name, points in result.quirks.items())
    return "; ".join(f"{text} ({n} times)" if n > 1 else text for text, n in entries.items())


def games_grid(found: "Comparison", *, stars: bool = True, sources: bool = False) -> Grid:
    """A row for each game."""
    rows: list[list[Cell]] = []
    for name, result in found.results.items():
        first, last = result.start_level, result.level
        levels = f"{first} to {last}" if first != last else str(first)
        label = f"{name} *" if result.caveat and stars else name
        totals = result.score, result.banked or None, result.lines, levels
        rows.append([label, *totals, result.grade, _brief(result)])
    rows += [[name, *[None] * 5, reason] for name, reason in found.refused.items()]
    notes = _caveat([name for name, result in found.results.items() if result.caveat], stars)
    if sources:
        notes += _sources({name: result.evidence for name, result in found.results.items()})
    return Grid(
        ["Variant", "Score", "Banked", "Lines", "Level", "Evidence", "Working"], rows, notes
    )


def levels_grid(found: "ByLevel", *, stars: bool = True, sources: bool = False) -> Grid:
    """A row for each level, and a column for each game."""
    assumed = [name for name, grade in found.grades.items() if grade == "assumed"]
    names = [f"{name} *" if name in assumed and stars else name for name in found.points]
    rows = [[level, *(each.get(level) for each in found.points.values())] for level in found.levels]
    notes = [
        f"The points for {found.events} from each level, with any that wait in a bank. "
        "A cell is empty where the game has no such level."
    ]
    for grade in ("verified", "documented"):
        if graded := [name for name, each in found.grades.items() if each == grade]:
            notes.append(f"The rules used are {grade} for {', '.join(graded)}.")
    notes += _caveat(assumed, stars)
    notes += [f"Left out: {name}: {reason}" for name, reason in found.refused.items()]
    return Grid(["Level", *names], rows, notes + (_sources(found.evidence) if sources else []))


def steps_grid(result: "Calculation") -> Grid:
    """A row for each event."""
    rows: list[list[Cell]] = [
        [s.event, s.points, s.score, s.lines, s.level, "; ".join(map(str, s.working))]
        for s in result.steps
    ]
    notes = [result.caveat] if result.caveat else []
    return Grid(["Event", "Points", "Score", "Lines", "Level", "Working"], rows, notes)

"""`tetrace compare`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from tetrace.cli import options, output
from tetrace.cli.score import Events, Level, Lines, Score, calculation_json, print_calculation

if TYPE_CHECKING:
    from tetrace.tools.calculator.calculator import Calculation, Comparison

_MOST_REASONS_SHOWN = 4
_TOTALS = ("score", "banked", "lines", "level", "start_level")


def _brief(result: "Calculation") -> str:
    """The working in one line if it is short, and otherwise what the quirks did."""
    entries = Counter(str(entry) for step in result.steps for entry in step.working)
    if len(entries) > _MOST_REASONS_SHOWN:
        return "; ".join(f"{name}: {points:+,}" for name, points in result.quirks.items())
    return "; ".join(f"{text} ({n} times)" if n > 1 else text for text, n in entries.items())


def _print_table(found: "Comparison") -> None:
    rows: list[list[object]] = []
    for name, result in found.results.items():
        first, last = result.start_level, result.level
        levels = f"{first} to {last}" if first != last else str(first)
        totals = result.score, result.banked or "", result.lines, levels
        rows.append([f"{name} *" if result.caveat else name, *totals, _brief(result)])
    rows += [[name, "-", "", "", "", reason] for name, reason in found.refused.items()]
    output.table(["Variant", ">Score", ">Banked", ">Lines", ">Level", "Working"], rows)


def compare(
    events: Events,
    level: Level = None,
    lines: Lines = None,
    score: Score = None,
    working: Annotated[
        bool, typer.Option("--working", help="Show every game's working, event by event.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Score one run of pieces in every game."""
    from tetrace.tools.calculator import calculator

    found = calculator.compare(events, level=level, lines=lines, score=score)
    if as_json:
        scored = [calculation_json(each) | {"refused": None} for each in found.results.values()]
        refused = [
            {"variant": name, **dict.fromkeys(_TOTALS), "refused": reason}
            for name, reason in found.refused.items()
        ]
        output.as_json(scored + refused)
        return
    for name, result in found.results.items() if working else ():
        output.say(f"{name}, from level {result.start_level}", "bold")
        print_calculation(result)
        output.say()
    _print_table(found)
    if any(result.caveat for result in found.results.values()):
        output.say()
        output.say("* This rests on assumed scoring rules: see tetrace variants ID")

"""`tetrace score`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace.cli import options, output
from tetrace.errors import TetraceError

if TYPE_CHECKING:
    from tetrace.tools.calculator.calculator import Calculation, Step
    from tetrace.variants.variant import Claim

_MOST_RUNS_SHOWN = 40

Events = Annotated[
    list[str],
    typer.Argument(
        metavar="EVENT",
        help="One for each piece: none, single, double, triple, tetris, tspin, tspin-double, mini "
        "and so on, or stage-clear or life-lost. Add modifiers and a repeat: tetris+pc, "
        "none+soft=8, single+hard=16, tetrisx43.",
    ),
]
Level = Annotated[
    int | None, typer.Option("--level", help="The level now. Default: the game's first.")
]
Lines = Annotated[int | None, typer.Option("--lines", help="The line count now.")]
Score = Annotated[
    int | None, typer.Option("--score", parser=options.number, metavar="N", help="The score now.")
]
Sources = Annotated[
    bool, typer.Option("--sources", help="List the rules that were used, each with its source.")
]


def evidence_json(evidence: Mapping[str, "Claim"]) -> list[dict[str, Any]]:
    """The rules that a result used, under their JSON keys."""
    return [{"name": name} | claim._asdict() for name, claim in evidence.items()]


def calculation_json(result: "Calculation") -> dict[str, Any]:
    """A calculation under its JSON keys."""
    keys = ("reason", "points", "quirk", "banked")
    steps = [
        step._asdict() | {"working": [{k: getattr(e, k) for k in keys} for e in step.working]}
        for step in result.steps
    ]
    evidence = {"grade": result.grade, "evidence": evidence_json(result.evidence)}
    return vars(result) | {"quirks": result.quirks, "steps": steps} | evidence


def _working(step: "Step") -> list[str]:
    return [f"{entry} [{entry.quirk}]" if entry.quirk else str(entry) for entry in step.working]


def _rows(run: Sequence["Step"]) -> Iterator[list[object]]:
    """Events that are alike in their working share their rows."""
    last, repeated = run[-1], len(run) > 1
    first, *rest = _working(last) or ["no points"]
    event = f"{last.event} x{len(run)}" if repeated else last.event
    points, each = f"{last.points * len(run):+,}", "each: " if repeated else ""
    yield [event, points, last.score, last.lines, last.level, each + first]
    for line in rest:
        yield [*[""] * 5, " " * len(each) + line]


def print_calculation(result: "Calculation") -> None:
    """Each event's working, then the totals."""
    runs = [list(run) for _, run in groupby(result.steps, lambda s: (s.event, _working(s)))]
    rows: list[list[object]] = []
    half = _MOST_RUNS_SHOWN // 2
    for number, run in enumerate(runs):
        if not half <= number < len(runs) - half:
            rows += _rows(run)
        elif number == half:
            skipped = sum(map(len, runs[half:-half]))
            rows.append(["...", *[""] * 4, f"{skipped:,} more; --json lists every event"])
    output.table(["Event", ">Points", ">Score", ">Lines", ">Level", "Working"], rows)
    output.say()
    banked = f", and {result.banked:,} banked" if result.banked else ""
    totals = f"Score {result.score:,}{banked}; lines {result.lines:,}; level {result.level}"
    output.say(totals, "bold")


def score(
    variant: options.VariantId,
    events: Events,
    level: Level = None,
    lines: Lines = None,
    score: Score = None,
    settings: options.Settings = None,
    sources: Sources = False,
    as_json: options.Json = False,
) -> None:
    """Score a run of pieces in one game, and show the working."""
    from tetrace import variants
    from tetrace.tools.calculator import calculator
    from tetrace.tools.calculator.tables import source_lines

    rules = variants.find(variant, options.parse_settings(settings))
    result = calculator.score(rules, events, level=level, lines=lines, score=score)
    if not result.steps:
        raise TetraceError("give at least one EVENT, such as tetris")
    if as_json:
        output.as_json(calculation_json(result))
        return
    output.say(f"{rules.name} [{rules.id}], from level {result.start_level}", "bold")
    print_calculation(result)
    for name in result.quirks:
        output.say(f"Quirk {name}: see tetrace quirks {name}")
    if result.caveat:
        output.say(result.caveat)
    elif result.grade:
        output.say(f"Evidence: {result.grade} ({', '.join(result.evidence)})")
    for note in result.notes:
        output.say(f"  {note}")
    if sources:
        output.say("Sources:" if result.evidence else "Sources: none, as no rule was used")
        for line in source_lines(result.evidence):
            output.say(f"  {line}")

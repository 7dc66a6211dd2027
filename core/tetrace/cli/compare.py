"""`tetrace compare`."""

import re
import shutil
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetrace import files
from tetrace.cli import options, output
from tetrace.cli.score import (
    Events,
    Level,
    Lines,
    Score,
    Sources,
    calculation_json,
    evidence_json,
    print_calculation,
)
from tetrace.errors import TetraceError, quote, unknown

if TYPE_CHECKING:
    from tetrace.tools.calculator.calculator import Comparison
    from tetrace.tools.calculator.levels import ByLevel
    from tetrace.tools.calculator.markup import Grid

_TOTALS = ("score", "banked", "lines", "level", "start_level")
_TABLE, _CHART = "table", "chart"
_FORMATS = (_TABLE, "csv", "markdown", "wiki")
_ENDINGS = {".png": _CHART, ".csv": "csv", ".md": "markdown", ".wiki": "wiki"}
_LEVEL_RANGE = re.compile(r"(\d{1,9})(?:\s*(?:-|\u2013|\.\.)\s*(\d{1,9}))?", re.ASCII)
_GAP = "  "


def _parse_levels(text: str) -> Iterator[int]:
    ranges = []
    for part in text.split(","):
        match = _LEVEL_RANGE.fullmatch(part.strip())
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise TetraceError(f"--levels {quote(text)}: write it as 0-255, or as 0-9,18,19")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return chain(*ranges)


def _print_games(grid: "Grid") -> None:
    headings = [f">{each}" if 1 <= n <= 4 else each for n, each in enumerate(grid.headings)]
    rows = [
        [name, "-" if score is None else score, *("" if cell is None else cell for cell in rest)]
        for name, score, *rest in grid.rows
    ]
    output.table(headings, rows)


def _print_levels(grid: "Grid") -> None:
    """As many columns at a time as fit. `output.table` would take seconds over so many cells."""
    spelt = ([f"{cell:,}" if cell is not None else "" for cell in row] for row in grid.rows)
    columns = [
        [cell.rjust(width) for cell in cells]
        for cells in zip(grid.headings, *spelt, strict=True)
        if (width := max(map(len, cells)))
    ]
    room, (levels, *others) = shutil.get_terminal_size((120, 24)).columns, columns
    blocks: list[list[list[str]]] = []
    for column in others:
        if not blocks or sum(len(_GAP + c[0]) for c in (levels, *blocks[-1], column)) > room:
            blocks.append([])
        blocks[-1].append(column)
    for number, block in enumerate(blocks):
        rows = [row for row in zip(levels, *block, strict=True) if "".join(row[1:]).strip()]
        if number:
            output.say()
        for row in rows:
            output.say(_GAP.join(row).rstrip())


def _games_json(found: "Comparison") -> list[dict[str, Any]]:
    scored = [calculation_json(each) | {"refused": None} for each in found.results.values()]
    return scored + [
        {"variant": name, **dict.fromkeys(_TOTALS), "refused": reason}
        for name, reason in found.refused.items()
    ]


def _levels_json(found: "ByLevel", sources: bool) -> list[dict[str, Any]]:
    return [
        {
            "variant": name,
            "levels": list(found.points.get(name, {})),
            "points": list(found.points.get(name, {}).values()),
            "grade": found.grades.get(name),
            **({"evidence": evidence_json(found.evidence.get(name, {}))} if sources else {}),
            "refused": found.refused.get(name),
        }
        for name in [*found.points, *found.refused]
    ]


def _write(grid: "Grid", style: str, path: str | None) -> None:
    """Markup, to a file or to standard output."""
    from tetrace.tools.calculator.markup import WRITERS

    lines = [output.plain(line) for line in WRITERS[style](grid).splitlines()]
    if path is None:
        print("\n".join(lines))
    else:
        with files.writing(path) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())


def compare(
    events: Events,
    level: Level = None,
    lines: Lines = None,
    score: Score = None,
    levels: Annotated[
        str | None,
        typer.Option("--levels", metavar="A-B", help="Score from each of these levels: 0-255."),
    ] = None,
    among: Annotated[
        list[str] | None,
        typer.Option("--variant", metavar="ID", help="Only this game or file. May be repeated."),
    ] = None,
    style: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="table, csv, markdown or wiki.")
    ] = _TABLE,
    out: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Write a .csv, .md or .wiki; or with --levels a chart, as a .png.",
            callback=options.output_file(*_ENDINGS),
        ),
    ] = None,
    working: Annotated[
        bool, typer.Option("--working", help="Show every game's working, event by event.")
    ] = False,
    sources: Sources = False,
    as_json: options.Json = False,
) -> None:
    """Score one run of pieces in every game, on one level or on many."""
    from tetrace.tools.calculator import calculator
    from tetrace.tools.calculator.levels import compare_levels
    from tetrace.tools.calculator.tables import games_grid, levels_grid

    if (style := style.lower()) not in _FORMATS:
        raise unknown("format", style, _FORMATS)
    out_style = out and _ENDINGS[f".{PurePath(out).name.lower().rpartition('.')[2]}"]
    if levels is None and out_style == _CHART:
        raise TetraceError("a chart needs --levels, such as --levels 0-255")
    if levels is not None and (level is not None or working):
        raise TetraceError("--levels does not go with --level or --working")
    if style != _TABLE and (as_json or working):
        raise TetraceError(f"--format {style} does not go with --json or --working")

    found: Any
    if levels is None:
        found = calculator.compare(events, level=level, lines=lines, score=score, among=among)
        make_grid, show = games_grid, _print_games
    else:
        found = compare_levels(events, _parse_levels(levels), lines=lines, score=score, among=among)
        make_grid, show = levels_grid, _print_levels  # type: ignore[assignment]
    if out and out_style == _CHART:
        from tetrace.render.saving import save_png

        save_png(found.image(), out)
    elif out and out_style:
        _write(make_grid(found, stars=out_style != "csv", sources=sources), out_style, out)

    if as_json:
        output.as_json(_games_json(found) if levels is None else _levels_json(found, sources))
    elif style != _TABLE:
        _write(grid := make_grid(found, stars=style != "csv", sources=sources), style, None)
        for note in grid.notes if style == "csv" else ():  # a CSV has no place for them
            print(output.plain(note), file=sys.stderr)
    else:
        grid = make_grid(found, stars=not out, sources=sources)
        for name, result in found.results.items() if working else ():
            output.say(f"{name}, from level {result.start_level}", "bold")
            print_calculation(result)
            output.say()
        if out:
            output.say(f"Wrote {out}")
        else:
            show(grid)
        for note in ["", *grid.notes] if grid.notes else ():
            output.say(note)

"""`tetrace possible`."""

import dataclasses
import shlex
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from tetrace.cli import options, output

if TYPE_CHECKING:
    from tetrace.tools.possible.possible import Fit, Possibility


def _span(first: int, last: int | None) -> str:
    if last is None:
        return f"{first:,} or more"
    return f"{first:,}" if first == last else f"{first:,} to {last:,}"


def _runs(fits: "tuple[Fit, ...]") -> list[tuple[str, str]]:
    """Successive levels with the same line counts, and those counts."""
    runs = groupby(enumerate(fits), lambda pair: (pair[1].level - pair[0], pair[1][1:]))
    grouped = ([fit for _, fit in run] for _, run in runs)
    return [(_span(run[0].level, run[-1].level), _span(*run[0][1:])) for run in grouped]


def _print_ranges(found: "Possibility", lines: int | None, level: int | None) -> None:
    if lines is not None:
        output.say(f"Least: {found.least:,}")
        greatest = "no bound is known" if found.greatest is None else f"{found.greatest:,}"
        output.say(f"Greatest: {greatest}")
        for exception in found.exceptions:
            output.say(f"Not counted in them: {exception}")
    if found.fits and lines is None:
        output.say("The line counts that fit:")
        output.table([">From level", ">Lines"], _runs(found.fits))
    elif found.fits and level is None:
        output.say(f"Starting levels that fit: {', '.join(run for run, _ in _runs(found.fits))}")


def possible(
    variant: options.VariantId,
    score: Annotated[
        int, typer.Option(parser=options.number, metavar="N", help="The score that is claimed.")
    ],
    lines: Annotated[
        int | None,
        typer.Option(
            parser=options.number,
            metavar="N",
            help="Its lines; those cleared, if they count down. Default: any.",
        ),
    ] = None,
    level: Annotated[
        int | None, typer.Option("--level", help="The level that it started on. Default: any.")
    ] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> int:
    """Judge whether a score can be had, and on which lines and levels. Exits with 1 if not."""
    from tetrace import variants
    from tetrace.tools.possible.possible import IMPOSSIBLE, possible

    rules = variants.find(variant, options.parse_settings(settings))
    found = possible(rules, score, lines, level=level)
    status = int(found.verdict == IMPOSSIBLE)
    if as_json:
        output.as_json(dataclasses.asdict(found) | {"fits": [f._asdict() for f in found.fits]})
        return status

    with_lines = "" if lines is None else f" with {lines:,} lines"
    from_level = "" if level is None else f" from level {level}"
    output.say(f"{found.variant}: {found.score:,}{with_lines}{from_level}")
    _print_ranges(found, lines, level)
    example = f", with {found.lines:,} lines from level {found.level}" if found.events else ""
    example *= lines is None or level is None
    output.say(f"{found.verdict.capitalize()}: {found.reason}{example}", "bold")
    if found.events:
        switches = [word for pair in settings or [] for word in ("--set", pair)]
        words = [variant, "--level", str(found.level), *switches, *found.events]
        output.say(f"  tetrace score {shlex.join(words)}")
    output.say("Assumed:")
    for assumption in found.assumptions:
        output.say(f"  {assumption}")
    return status

"""`tetrace possible`."""

import dataclasses
import shlex
from typing import Annotated

import typer

from tetrace.cli import options, output


def possible(
    variant: options.VariantId,
    score: Annotated[
        int, typer.Option(parser=options.number, metavar="N", help="The score that is claimed.")
    ],
    lines: Annotated[
        int,
        typer.Option(
            parser=options.number,
            metavar="N",
            help="Its lines; those cleared, in a game that counts down.",
        ),
    ],
    level: options.Level = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> int:
    """Judge whether a score can be had with these lines. Exits with 1 if it cannot."""
    from tetrace import variants
    from tetrace.tools.possible import possible as research

    rules = variants.find(variant, options.parse_settings(settings))
    found = research.possible(rules, score, lines, level=level)
    status = int(found.verdict == research.IMPOSSIBLE)
    if as_json:
        output.as_json(dataclasses.asdict(found))
        return status

    output.say(
        f"{found.variant}: {found.score:,} with {found.lines:,} lines from level {found.level}"
    )
    output.say(f"Least: {found.least:,}")
    output.say(
        f"Greatest: {'no bound is known' if found.greatest is None else f'{found.greatest:,}'}"
    )
    for exception in found.exceptions:
        output.say(f"Not counted in them: {exception}")
    output.say(f"{found.verdict.capitalize()}: {found.reason}", "bold")
    if found.events:
        switches = [word for pair in settings or [] for word in ("--set", pair)]
        words = [variant, "--level", str(found.level), *switches, *found.events]
        output.say(f"  tetrace score {shlex.join(words)}")
    output.say("Assumed:")
    for assumption in found.assumptions:
        output.say(f"  {assumption}")
    return status

"""`tetrace variants`."""

import json
import shutil
import sys
import textwrap
from itertools import groupby
from typing import Annotated, Any

import typer

from tetrace.cli import options, output

_LONGEST_VALUE = 600
_GRADE_WIDTH = 14
_GRADE_HEADINGS = "  V   D   A"


def _width() -> int:
    """A pipe or a file has no right edge."""
    return max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else sys.maxsize


def _wrap(text: str, indent: int = 0, hang: int = 0) -> None:
    """Text that is broken only at spaces, so that a link stays whole."""
    first, later = " " * indent, " " * (indent + hang)
    wrapper = textwrap.TextWrapper(
        _width(), first, later, break_long_words=False, break_on_hyphens=False
    )
    for line in wrapper.wrap(output.plain(text)):
        output.say(line)


def _print_catalogue(outlines: list[dict[str, Any]]) -> None:
    id_width = max(len(each["id"]) for each in outlines) + 4
    names_at = id_width + 3 * _GRADE_WIDTH
    roomy = names_at + max(len(each["name"]) for each in outlines) <= _width()

    def row(first: str, grades: list[str], name: str) -> str:
        cells = first.ljust(id_width) + "".join(each.ljust(_GRADE_WIDTH) for each in grades)
        return (cells + name if roomy else cells).rstrip()

    output.say(row("", ["  Timing", "  Randomizer", "  Scoring"], ""), "bold")
    output.say(row("Id", [_GRADE_HEADINGS] * 3, "Game"), "bold")
    groups = groupby(outlines, lambda v: "Frame-exact" if v["frame_exact"] else v["family"])
    for heading, group in groups:
        _heading(heading)
        for each in group:
            counts = [
                " ".join(f"{n or '-':>3}" for n in c.values()) for c in each["counts"].values()
            ]
            output.say(row(f"  {each['id']}", counts, each["name"]))
            if not roomy:
                output.say(f"      {each['name']}", "dim")
    output.say()
    _wrap("The numbers count its rules. V, verified: a recording shows it.")
    _wrap("D, documented: a source states it. A, assumed: neither.")
    _wrap("tetrace variants ID lists them all.")


def _spell(value: Any) -> str:
    value = " ".join(value.split()) if isinstance(value, str) else value
    return textwrap.shorten(json.dumps(value), _LONGEST_VALUE, placeholder=" ...")


def _heading(text: str) -> None:
    output.say()
    output.say(text, "bold")


def _print_details(facts: dict[str, Any]) -> None:
    output.say(f"{facts['name']} [{facts['id']}]", "bold")
    pace = f"{facts['frame_rate']:g} frames a second" if facts["has_clock"] else "no clock"
    _wrap(f"Revision {facts['revision']}, {pace}.")
    if facts["frame_exact"]:
        _wrap(f"Frame-exact against recordings from {facts['recorded_from']}.")
    else:
        _wrap("Not frame-exact: no recording checks these rules.")
    roles = "; ".join(f"{' '.join(keys)} {role}" for role, keys in facts["buttons"].items())
    _wrap(f"Buttons: L R shift; {roles}.")
    _wrap(
        "Starting levels: {:,} to {:,}. Seeds: {:,} to {:,}.".format(
            *facts["levels"], *facts["seeds"]
        )
    )
    for axis in dict.fromkeys([*facts["grades"], *(rule["axis"] for rule in facts["rules"])]):
        counts = ", ".join(
            f"{n} {grade}" for grade, n in facts["counts"].get(axis, {}).items() if n
        )
        _heading(f"{axis.capitalize()}: {counts or 'no effect on play'}")
        for rule in (rule for rule in facts["rules"] if rule["axis"] == axis):
            value = "" if rule["value"] is None else f" = {_spell(rule['value'])}"
            _wrap(f"{rule['name']}{value}", 2, 2)
            _wrap(f"{rule['about']}. {rule['note']}", 6)
            _wrap(f"{rule['grade']}: {rule['source']}", 6, 2)
    if facts["options"]:
        _heading("Options (--set NAME=VALUE, which can also change any rule above)")
    for option in facts["options"]:
        choices = f" ({', '.join(option['choices'])})" if option["choices"] else ""
        _wrap(f"{option['name']} = {_spell(option['value'])}{choices}", 2, 2)
        _wrap(option["about"] and f"{option['about']}.", 6)
    if facts["not_modelled"]:
        _heading("Not modelled")
    for gap in facts["not_modelled"]:
        _wrap(gap, 2, 2)


def variants(
    variant: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Show this variant's rules and evidence.")
    ] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """List the variants, or show one's rules with their evidence."""
    from tetrace.variants import catalogue, describe, find

    if variant is None:
        listed = [describe.outline(each) for each in catalogue()]
    else:
        listed = [describe.details(find(variant, options.parse_settings(settings)))]
    if as_json:
        output.as_json(listed)
    elif variant is None:
        _print_catalogue(listed)
    else:
        _print_details(listed[0])

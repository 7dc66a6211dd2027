"""`tetrace variants`."""

import json
import textwrap
from typing import Annotated, Any

import typer

from tetrace.cli import options, output

_LONGEST_VALUE = 200


def _print_catalogue(outlines: list[dict[str, Any]]) -> None:
    rows = [
        [each["id"], "yes" if each["frame_exact"] else "", *each["grades"].values(), each["name"]]
        for each in outlines
    ]
    output.table(["Id", "Frame-exact", "Timing", "Randomizer", "Scoring", "Game"], rows)
    output.say()
    output.say("verified: a recording shows it. documented: a source states it. assumed: neither.")
    output.say("Each grade is that of the weakest rule; tetrace variants ID lists them all.")


def _spell(value: Any) -> str:
    return textwrap.shorten(json.dumps(value), _LONGEST_VALUE, placeholder=" ...")


def _print_details(facts: dict[str, Any]) -> None:
    output.say(f"{facts['name']} [{facts['id']}]", "bold")
    output.say(f"Revision {facts['revision']}, {facts['frame_rate']:g} frames a second.")
    if facts["frame_exact"]:
        output.say(f"Frame-exact against recordings from {facts['recorded_from']}.")
    else:
        output.say("Not frame-exact: no recording checks these rules.")
    roles = "; ".join(f"{' '.join(keys)} {role}" for role, keys in facts["buttons"].items())
    output.say(f"Buttons: L R shift; {roles}.")
    for axis in dict.fromkeys([*facts["grades"], *(rule["axis"] for rule in facts["rules"])]):
        output.say()
        output.say(f"{axis.capitalize()}: {facts['grades'].get(axis, 'no effect on play')}", "bold")
        for rule in (rule for rule in facts["rules"] if rule["axis"] == axis):
            value = "" if rule["value"] is None else f" = {_spell(rule['value'])}"
            output.say(f"  {rule['name']}{value}")
            output.say(f"      {rule['about']}. {rule['note']}".rstrip())
            output.say(f"      {rule['grade']}: {rule['source']}")
    if facts["options"]:
        output.say()
        output.say("Options (--set NAME=VALUE, which can also change any rule above)", "bold")
    for option in facts["options"]:
        choices = f" ({', '.join(option['choices'])})" if option["choices"] else ""
        output.say(f"  {option['name']} = {_spell(option['value'])}: {option['about']}{choices}")
    if facts["not_modelled"]:
        output.say()
        output.say("Not modelled", "bold")
    for gap in facts["not_modelled"]:
        output.say(f"  {gap}")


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

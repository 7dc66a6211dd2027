"""Reading a variant file, and checking its rules against those that its machine has."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from tetrace.checks import require_keys
from tetrace.engine import machines
from tetrace.engine.contract.schema import Choice, Rule
from tetrace.errors import TetraceError, error_context, quote, require_int, unknown
from tetrace.variants.resolver import NO_SOURCE, choose, resolve, unmet
from tetrace.variants.variant import ASSUMED, GRADES, VERIFIED, Claim, Definition, Preset

FORMAT = 1
MAX_CHOICES = 100  # in all of a file's presets
_KEYWORDS = ("variant", "start", "level", "seed", "score", "lines", "board")  # of `tetrace.new`
_KEYS: dict[str, Any] = {
    **dict.fromkeys(("id", "name", "family", "machine", "extends", "recorded_from"), str),
    **dict.fromkeys(("format", "revision"), int),
    **dict.fromkeys(("aliases", "not_modelled", "not_inherited"), list[str]),
    **dict.fromkeys(("program", "sources", "rules", "presets", "extended"), dict),
    "clock": bool,
    "frame_rate": float,
}
_PROGRAM_KEYS: dict[str, Any] = {
    **dict.fromkeys(("platform", "md5", "title", "header_check", "checksum"), str),
    "sha1": list[str],
    "pal": bool,
}
_CLAIM_KEYS: dict[str, Any] = {"value": object, "note": str, **dict.fromkeys(GRADES, str)}


def _claim(entry: Any, sources: Mapping[str, str]) -> Claim:
    """A bare value, or a table of `value`, one grade with its source, and a `note`."""
    if not isinstance(entry, dict):
        return Claim(entry, ASSUMED, NO_SOURCE)
    require_keys(entry, _CLAIM_KEYS)
    grades = [grade for grade in GRADES if grade in entry]
    if len(grades) > 1:
        raise TetraceError(f"give one grade, not {' and '.join(grades)}")
    grade = grades[0] if grades else ASSUMED
    source = entry.get(grade, NO_SOURCE)
    if not source.strip():
        raise TetraceError(f"{grade} must name its source, or its reason")
    keys = [key.strip() for key in source.split(",")]
    if grade != VERIFIED and all(key in sources for key in keys):
        source = "; ".join(sources[key] for key in keys)
    return Claim(entry.get("value"), grade, source, entry.get("note", ""))


def _claims(table: Any, schema: Mapping[str, Rule], sources: Mapping[str, str]) -> dict[str, Claim]:
    if not isinstance(table, dict):
        raise TetraceError(f"must be a table of rules, not {quote(table)}")
    claims = {}
    for name, entry in table.items():
        if name not in schema:
            raise unknown("rule", name, schema)
        with error_context(name):
            claims[name] = _claim(entry, sources)
            if claims[name].value is None and schema[name].kind is not None:
                raise TetraceError("its value is missing: write { value = ..., ... }")
    return claims


def _preset(table: Any, schema: Mapping[str, Rule], sources: Mapping[str, str]) -> Preset:
    if not isinstance(table, dict):
        raise TetraceError(f"must be a table, not {quote(table)}")
    choices = {}
    for choice in [key for key in table if key not in ("about", "default")]:
        with error_context(choice):
            choices[choice] = _claims(table[choice], schema, sources)
    if not choices:
        raise TetraceError("it has no choices: give each a table, such as [presets.speed.fast]")
    default = list(choices)[Choice(*choices).parse("default", table.get("default"))]
    return Preset(str(table.get("about", "")), default, choices)


def _inherit(
    parent: Definition, own: Mapping[str, Claim], chosen: Mapping[str, Any]
) -> tuple[dict[str, Claim], dict[str, Preset]]:
    """The parent's rules and presets. What is known of one game is only assumed of another."""

    def borrowed(claims: Mapping[str, Claim]) -> dict[str, Claim]:
        return {name: Claim(c.value, ASSUMED, f"as in {parent.id}") for name, c in claims.items()}

    inherited, presets = borrowed({**parent.inherited, **parent.own}), {}
    for name, preset in parent.presets.items():
        about, choices = preset.about, preset.choices
        default = choose(preset, name, chosen.get(name, preset.default))
        if any(own.keys() & claims.keys() for claims in choices.values()):
            inherited |= borrowed(choices[default])  # this file settles what the preset chose
        else:
            presets[name] = Preset(about, default, {k: borrowed(c) for k, c in choices.items()})
    return inherited, presets


def _syntax_error(error: Exception, text: str) -> TetraceError:
    message = f"not valid TOML: {str(error)[:200]}"
    if where := re.search(r"\(at line (\d+),", message):
        line = text.split("\n")[int(where[1]) - 1]
        message += f": {quote(line.strip())}"
        if message.startswith("not valid TOML: Invalid value"):
            message += '; text goes in "straight quotes", and true and false are in lower case'
    return TetraceError(message)


def read_table(text: str) -> dict[str, Any]:
    """The text of a variant file as a table, whose keys are known and of the right kinds."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(error, text) from None
    if table.get("format", FORMAT) != FORMAT:
        raise TetraceError(f"format {quote(table['format'])} is not known; this reads {FORMAT}")
    for key in [key for key in table if key not in _KEYS]:
        hint = "" if isinstance(table[key], dict) else " (rules go under a line '[rules]')"
        raise TetraceError(f"{unknown('key', key, _KEYS)}{hint}")
    require_keys(table, _KEYS)
    for key in [key for key in table.get("rules", {}) if key in _KEYS]:
        raise TetraceError(f"{key} is not a rule: it goes above the line '[rules]'")
    with error_context("[program]"):
        require_keys(table.get("program", {}), _PROGRAM_KEYS)
    with error_context("[sources]"):
        require_keys(table.get("sources", {}), dict.fromkeys(table.get("sources", {}), str))
    return table


def parse(
    table: Mapping[str, Any], parent: Definition | None, *, reference: str, text: str | None = None
) -> Definition:
    """What `read_table` gave, merged with the file that it extends. A user's file has `text`."""
    if parent is None and "machine" not in table:
        raise TetraceError('it needs a line such as extends = "nes-ntsc", or one naming a machine')
    machine = machines.load(table.get("machine") or (parent.machine.name if parent else ""))
    if parent and parent.machine is not machine:
        raise TetraceError(f"{parent.id} runs on the {parent.machine.name} machine, not this one")

    sources, rules = table.get("sources", {}), dict(table.get("rules", {}))
    chosen = {name: rules.pop(name) for name in (parent.presets if parent else ()) if name in rules}
    with error_context("[rules]"):
        own = _claims(rules, machine.schema, sources)
        inherited, presets = _inherit(parent, own, chosen) if parent else ({}, {})
    with error_context("not_inherited"):
        for name in table.get("not_inherited", ()):
            if name not in machine.schema:
                raise unknown("rule", name, machine.schema)
            inherited.pop(name, None)
    for name, preset in table.get("presets", {}).items():
        with error_context(f"[presets.{name}]"):
            if name in (*_KEYWORDS, *machine.schema, *machine.supplies):
                raise TetraceError(f"the name {name} is taken: it means something else already")
            presets[name] = _preset(preset, machine.schema, sources)

    variant_id = table.get("id", re.sub(r"[^\w.-]", "-", PurePath(reference).stem)[:40])
    if not re.fullmatch(r"[\w.-]{1,40}", variant_id):
        raise TetraceError(
            f"id {quote(variant_id)} must be 1 to 40 letters, digits, dots or dashes"
        )
    frame_rate = table.get("frame_rate", parent.frame_rate if parent else 60)
    if not 1 <= frame_rate <= 1000:
        raise TetraceError(f"frame_rate must be from 1 to 1,000, not {quote(frame_rate)}")
    model = None if text is None else parent  # a user's variant is still, at heart, that game
    return Definition(
        reference=reference,
        text=text,
        id=variant_id,
        name=table.get("name", variant_id),
        family=table.get("family", parent.family if parent else ""),
        aliases=tuple(table.get("aliases", ())),
        revision=require_int("revision", table.get("revision", 1), 1, 1 << 30),
        frame_rate=float(frame_rate),
        has_clock=table.get("clock", parent.has_clock if parent else True),
        machine=machine,
        base=model.root if model and model.root.text is None else None,
        extends=parent.id if parent else None,
        recorded_from=table.get("recorded_from", ""),
        not_modelled=tuple(table.get("not_modelled", model.not_modelled if model else ())),
        program=table.get("program", model.program if model else {}),
        inherited=inherited,
        own=own,
        presets=presets,
    )


def check_presets(definition: Definition, names: list[str]) -> None:
    """Find a fault in a choice now, not on the day that it is first used."""
    every = [(name, choice) for name in names for choice in definition.presets[name].choices]
    if len(every) > MAX_CHOICES:
        raise TetraceError(f"[presets]: more than the limit of {MAX_CHOICES} choices")
    if every:
        resolve(definition, {})  # a fault outside them must not be blamed on one
    for name, choice in every:
        with error_context(f"[presets.{name}.{choice}]"):
            stored = resolve(definition, {name: choice}).stored
            for key in definition.presets[name].choices[choice]:
                rule = definition.machine.schema[key]
                if condition := unmet(rule, definition.machine.schema, stored):
                    raise TetraceError(f"{key} has no effect unless {condition}")

"""Reading a variant file, and checking its rules against those that its machine has."""

import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import numpy as np

from tetrace.engine import machines
from tetrace.engine.contract.schema import OPTION, Choice, Rule
from tetrace.errors import TetraceError, error_context, quote, require_int, unknown
from tetrace.variants.variant import ASSUMED, GRADES, VERIFIED, Claim, Definition, Preset, Variant

FORMAT = 1
NO_SOURCE = "no source given"
MAX_CHOICES = 100  # in all of a file's presets
_KEYWORDS = ("variant", "start", "level", "seed", "score", "lines", "board")  # of `tetrace.new`
_KEYS: dict[str, Any] = {
    **dict.fromkeys(("id", "name", "family", "machine", "extends", "recorded_from"), str),
    **dict.fromkeys(("format", "revision"), int),
    **dict.fromkeys(("aliases", "not_modelled"), list),
    **dict.fromkeys(("program", "sources", "rules", "presets"), dict),
    "frame_rate": int | float,
}
_PROGRAM_KEYS: dict[str, Any] = {
    **dict.fromkeys(("platform", "md5", "title", "header_check", "checksum"), str),
    "sha1": list,
    "pal": bool,
}
_CLAIM_KEYS: dict[str, Any] = {"value": object, "note": str, **dict.fromkeys(GRADES, str)}
_TYPE_NAMES = {str: "text", list: "a list of texts", dict: "a table", bool: "true or false"}


def _check_keys(table: Mapping[str, Any], kinds: Mapping[str, Any]) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise unknown("key", key, kinds)
        listed = value if kinds[key] is list and isinstance(value, list) else []
        fits = isinstance(value, kinds[key]) and all(isinstance(each, str) for each in listed)
        if not fits or (isinstance(value, bool) and kinds[key] not in (bool, object)):
            wanted = _TYPE_NAMES.get(kinds[key], "a number")
            raise TetraceError(f"{key} must be {wanted}, not {quote(value)}")


def _claim(entry: Any, sources: Mapping[str, str]) -> Claim:
    """A bare value, or a table of `value`, one grade with its source, and a `note`."""
    if not isinstance(entry, dict):
        return Claim(entry, ASSUMED, NO_SOURCE)
    _check_keys(entry, _CLAIM_KEYS)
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


def _choose(preset: Preset, name: str, value: Any) -> str:
    return list(preset.choices)[Choice(*preset.choices).parse(name, str(value))]


def _inherit(
    parent: Definition, own: Mapping[str, Claim], chosen: Mapping[str, Any]
) -> tuple[dict[str, Claim], dict[str, Preset]]:
    """The parent's rules and presets. What is known of one game is only assumed of another."""

    def borrowed(claims: Mapping[str, Claim]) -> dict[str, Claim]:
        return {name: Claim(c.value, ASSUMED, f"as in {parent.id}") for name, c in claims.items()}

    inherited, presets = borrowed({**parent.inherited, **parent.own}), {}
    for name, preset in parent.presets.items():
        about, choices = preset.about, preset.choices
        default = _choose(preset, name, chosen.get(name, preset.default))
        if any(own.keys() & claims.keys() for claims in choices.values()):
            inherited |= borrowed(choices[default])  # this file settles what the preset chose
        else:
            presets[name] = Preset(about, default, {k: borrowed(c) for k, c in choices.items()})
    return inherited, presets


def _without_stale_evidence(own: Mapping[str, Claim], model: Definition) -> dict[str, Claim]:
    """For an edited copy of a built-in file, whose sources do not show the new values."""
    claims = dict(own)
    for name, claim in own.items():
        if (old := model.own.get(name)) and old.source == claim.source and old.value != claim.value:
            claims[name] = Claim(claim.value, ASSUMED, f"changed from {model.id}")
    return claims


def _syntax_error(error: Exception, text: str) -> TetraceError:
    message = f"not valid TOML: {str(error)[:200]}"
    if where := re.search(r"\(at line (\d+),", message):
        line = text.split("\n")[int(where[1]) - 1]
        message += f": {quote(line.strip())}"
        if message.startswith("not valid TOML: Invalid value"):
            message += '; text goes in "straight quotes", and true and false are in lower case'
    return TetraceError(message)


def _toml(text: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(error, text) from None
    if table.get("format", FORMAT) != FORMAT:
        raise TetraceError(f"format {quote(table['format'])} is not known; this reads {FORMAT}")
    for key in [key for key in table if key not in _KEYS]:
        hint = "" if isinstance(table[key], dict) else " (rules go under a line '[rules]')"
        raise TetraceError(f"{unknown('key', key, _KEYS)}{hint}")
    _check_keys(table, _KEYS)
    for key in [key for key in table.get("rules", {}) if key in _KEYS]:
        raise TetraceError(f"{key} is not a rule: it goes above the line '[rules]'")
    with error_context("[program]"):
        _check_keys(table.get("program", {}), _PROGRAM_KEYS)
    with error_context("[sources]"):
        _check_keys(table.get("sources", {}), dict.fromkeys(table.get("sources", {}), str))
    return table


def parse(
    text: str, look_up: Callable[[str], Definition], *, reference: str, built_in: bool
) -> Definition:
    """A variant file. `look_up` finds the built-in variant that it extends."""
    table = _toml(text)
    with error_context("extends"):
        if table.get("extends", "").lower().endswith(".toml"):
            raise TetraceError("only a built-in variant can be extended: give its id, not a file")
        parent = look_up(table["extends"]) if "extends" in table else None
    if parent is None and "machine" not in table:
        raise TetraceError('it needs a line such as extends = "nes-ntsc", or one naming a machine')
    machine = machines.load(table.get("machine") or (parent.machine.name if parent else ""))
    if parent and parent.machine is not machine:
        raise TetraceError(f"{parent.id} runs on the {parent.machine.name} machine, not this one")
    if parent and built_in and parent.extends:
        raise TetraceError(f"{parent.id} extends another itself; one level is allowed")

    sources, rules = table.get("sources", {}), table.get("rules", {})
    chosen = {name: rules.pop(name) for name in (parent.presets if parent else ()) if name in rules}
    with error_context("[rules]"):
        own = _claims(rules, machine.schema, sources)
        inherited, presets = _inherit(parent, own, chosen) if parent else ({}, {})
    if not built_in and "id" in table:
        with suppress(TetraceError):  # the id of no built-in variant
            own = _without_stale_evidence(own, look_up(table["id"]))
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
    model = None if built_in else parent  # a user's variant is still, at heart, that game
    definition = Definition(
        reference=reference,
        text=None if built_in else text,
        id=variant_id,
        name=table.get("name", variant_id),
        family=table.get("family", parent.family if parent else ""),
        aliases=tuple(table.get("aliases", ())),
        revision=require_int("revision", table.get("revision", 1), 1, 1 << 30),
        frame_rate=float(frame_rate),
        machine=machine,
        extends=parent.id if parent else None,
        recorded_from=table.get("recorded_from", ""),
        not_modelled=tuple(table.get("not_modelled", model.not_modelled if model else ())),
        program=table.get("program", model.program if model else {}),
        inherited=inherited,
        own=own,
        presets=presets,
    )
    if not built_in:
        _try_presets(definition, list(table.get("presets", {})))
    return definition


def _try_presets(definition: Definition, names: list[str]) -> None:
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
                if condition := _unmet(rule, definition.machine.schema, stored):
                    raise TetraceError(f"{key} has no effect unless {condition}")


def _unmet(rule: Rule, schema: Mapping[str, Rule], stored: Mapping[str, Any]) -> str | None:
    """The condition that keeps this rule from having any effect, if there is one."""
    for key, values in (rule.when or {}).items():
        kind = schema[key].kind
        assert kind is not None
        if stored.get(key) not in [kind.parse(key, value) for value in values]:
            return f"{key} is {' or '.join(str(value).lower() for value in values)}"
    return None


def _with_settings(definition: Definition, settings: Mapping[str, Any]) -> dict[str, Claim]:
    schema = definition.machine.schema
    claims = {**definition.inherited, **definition.own}
    for name, preset in definition.presets.items():
        claims |= preset.choices[_choose(preset, name, settings.get(name, preset.default))]
    for name, value in settings.items():
        if name in definition.presets:
            continue
        if name not in schema or schema[name].kind is None:
            settable = [key for key, rule in schema.items() if rule.kind]
            raise unknown("switch", name, [*definition.presets, *settable])
        if name not in claims or claims[name].value != value:
            claims[name] = Claim(value, ASSUMED, "changed by a setting")
    return claims


def resolve(definition: Definition, settings: Mapping[str, Any]) -> Variant:
    """The variant that a definition and a user's settings make together."""
    schema = definition.machine.schema
    settings = {
        name: value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        for name, value in settings.items()
    }
    claims = _with_settings(definition, settings)
    stated = settings or definition.own  # a setting may switch off what the file's rules rest on
    stored: dict[str, Any] = {}
    kept: dict[str, Claim] = {}
    missing: list[str] = []
    for name, rule in schema.items():
        claim = claims.get(name)
        if condition := _unmet(rule, schema, stored):
            if name in stated and not missing:
                raise TetraceError(f"{name} has no effect unless {condition}")
            continue
        if claim is None and rule.default is None and rule.axis != OPTION:
            if rule.kind is not None:
                missing.append(name)
                continue
            claim = Claim(None, ASSUMED, NO_SOURCE)
        if rule.kind is not None:
            stored[name] = rule.kind.parse(name, claim.value if claim else rule.default)
        elif claim and claim.value is not None:
            raise TetraceError(f"{name} is built into the machine: give its evidence, not a value")
        if claim:
            kept[name] = claim
    if missing:
        others = (
            f"; so {'are' if missing[2:] else 'is'} {', '.join(missing[1:])}" if missing[1:] else ""
        )
        about = schema[missing[0]].about
        raise TetraceError(f"the rule {missing[0]} is missing ({about}){others}")
    variant = Variant(definition, settings, kept, stored)
    _ = variant.rules  # the machine's own checks belong to loading
    return variant

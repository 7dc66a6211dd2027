"""From a variant's file and a user's settings to the rules in force."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tetrace.engine.contract.schema import OPTION, Choice, Rule
from tetrace.errors import TetraceError, unknown
from tetrace.variants.variant import ASSUMED, Claim, Definition, Preset, Variant

NO_SOURCE = "no source given"
_DEEPEST_LIST = 4  # no rule nests its lists further


def choose(preset: Preset, name: str, value: Any) -> str:
    """The choice of a preset that `value` spells."""
    return list(preset.choices)[Choice(*preset.choices).parse(name, str(value))]


def _plain(value: Any, depth: int = 0) -> Any:
    """A setting as JSON can hold it: numpy's arrays and numbers become Python's, at any depth."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple) and depth < _DEEPEST_LIST:
        return [_plain(each, depth + 1) for each in value]
    return value


def unmet(rule: Rule, schema: Mapping[str, Rule], stored: Mapping[str, Any]) -> str | None:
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
        claims |= preset.choices[choose(preset, name, settings.get(name, preset.default))]
    for name, value in settings.items():
        if name in definition.presets:
            continue
        if name not in schema or schema[name].kind is None:
            settable = [key for key, rule in schema.items() if rule.kind]
            raise unknown("switch", name, [*definition.presets, *settable])
        if name not in claims or claims[name].value != value:
            claims[name] = Claim(value, ASSUMED, "changed by a setting")
    return claims


def resolve(
    definition: Definition, settings: Mapping[str, Any], like: Variant | None = None
) -> Variant:
    """The variant that a definition and a user's settings make together.

    `like` saves time: the values that it shares with the new one are not checked again.
    """
    schema = definition.machine.schema
    settings = {name: _plain(value) for name, value in settings.items()}
    claims = _with_settings(definition, settings)
    stated = settings or definition.own  # a setting may switch off what the file's rules rest on
    stored: dict[str, Any] = {}
    kept: dict[str, Claim] = {}
    missing: list[str] = []
    for name, rule in schema.items():
        claim = claims.get(name)
        if condition := unmet(rule, schema, stored):
            if name in stated and not missing:
                raise TetraceError(f"{name} has no effect unless {condition}")
            continue
        if claim is None and rule.default is None and rule.axis != OPTION:
            if rule.kind is not None:
                missing.append(name)
                continue
            claim = Claim(None, ASSUMED, NO_SOURCE)
        if like and name in like.stored and like.claims.get(name) is claim:
            stored[name] = like.stored[name]
        elif rule.kind is not None:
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

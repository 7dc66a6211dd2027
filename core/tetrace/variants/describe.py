"""A variant as plain values, for the command line and the catalogue page."""

from typing import Any

from tetrace.engine.contract.schema import AXES, OPTION, Choice
from tetrace.engine.parts.buttons import SPELLINGS
from tetrace.variants.variant import GRADES, Variant


def _counts(variant: Variant) -> dict[str, dict[str, int]]:
    """How many of its rules have each grade, in timing, randomizer and scoring."""
    counts = {axis: dict.fromkeys(GRADES, 0) for axis in AXES}
    for name, claim in variant.claims.items():
        if (axis := variant.machine.schema[name].axis) in counts:
            counts[axis][claim.grade] += 1
    return counts


def outline(variant: Variant) -> dict[str, Any]:
    """What the catalogue shows of it."""
    return {
        "id": variant.id,
        "name": variant.name,
        "aliases": list(variant.definition.aliases),
        "family": variant.family,
        "frame_exact": variant.frame_exact,
        "grades": variant.grades,
        "counts": _counts(variant),
    }


def _options(variant: Variant) -> list[dict[str, Any]]:
    options: list[dict[str, Any]] = []
    for name, (about, default, sets) in variant.definition.presets.items():
        value = variant.settings.get(name, default)
        options.append({"name": name, "value": value, "about": about, "choices": list(sets)})
    for name, rule in variant.machine.schema.items():
        if rule.axis == OPTION and name in variant.stored:
            value = variant.claims[name].value if name in variant.claims else rule.default
            choices = list(rule.kind.words) if isinstance(rule.kind, Choice) else None
            options.append({"name": name, "value": value, "about": rule.about, "choices": choices})
    return options


def details(variant: Variant) -> dict[str, Any]:
    """Its outline, with every rule and the evidence for it."""
    schema, r = variant.machine.schema, variant.rules[0]
    roles = {
        "turn": int(r.turn_up | r.turn_down),
        "soft drop": int(r.soft_button),
        "hard drop": int(r.hard_button),
        "hold": int(r.hold_button),
    }
    return outline(variant) | {
        "machine": variant.machine.name,
        "revision": variant.revision,
        "digest": variant.digest,
        "frame_rate": variant.frame_rate,
        "has_clock": variant.has_clock,
        "recorded_from": variant.definition.recorded_from or None,
        "levels": [int(r.lowest_level), int(r.highest_level)],
        "seeds": [variant.machine.seeds.start, variant.machine.seeds[-1]],
        "buttons": {role: SPELLINGS[keys] for role, keys in roles.items() if keys},
        "rules": [
            {"name": name, "axis": schema[name].axis, "about": schema[name].about} | claim._asdict()
            for name, claim in variant.graded.items()
        ],
        "options": _options(variant),
        "not_modelled": list(variant.definition.not_modelled),
    }

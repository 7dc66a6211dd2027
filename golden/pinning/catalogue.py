"""The pages of docs/ that are made from the variant files, and from the machines' rules."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import tetrace
from pinning import GOLDEN, quirks
from tetrace.engine import machines
from tetrace.engine.contract.schema import Choice, Flag, Number, Rule, Table
from tetrace.variants.describe import details

_OPENING = """\
# The catalogue

<!-- Made from variants/*.toml by `python golden/regenerate.py`. Edit those, not this page. -->

tetrace plays {count} variants. The {exact} that are **frame-exact** match recordings of the
original on every frame. The others also play frame by frame, from published descriptions.

Every rule has a grade. The table counts them in timing, randomizer and scoring.

| Grade | Meaning |
|---|---|
| verified | A recording in [golden/recorded](../golden/README.md) shows it. |
| documented | A source states it of this game. |
| assumed | Neither: it is borrowed from a related game, seen only in a clone, or not known. |

`tetrace variants ID` lists every rule with its value and its evidence. Options are keyword
arguments in Python, and `--set NAME=VALUE` on the command line. You can also
[write a variant of your own](variant-files.md).

## At a glance

| Id | Game | Frame-exact | Timing | Randomizer | Scoring |
|---|---|---|---|---|---|
"""
_RULES_OPENING = """\
# The rules of each machine

<!-- Made from the engine by `python golden/regenerate.py`. Do not edit this page. -->

These are the keys that a [variant file](variant-files.md) may have under `[rules]`, and that
`--set` can change. A rule with no default must be stated or inherited, unless its condition is not
met. A *built in* rule takes evidence but no value.
"""
_DIFFERENCES_OPENING = """\
# Known differences from the originals

<!-- Made from variants/*.toml by `python golden/regenerate.py`. Edit those, not this page. -->

Nothing was checked on a console. The {exact} frame-exact variants match recordings of emulators, or
of a game's own logic compiled again. In the other {others}, any rule that is graded *assumed* may
differ too. [The catalogue](catalogue.md) names the recordings and those rules. The limits
on movies and traces are in [formats.md](formats.md).

Under each variant is what it does not model.
"""
_LINK = re.compile(r"https?://[^\s;]+")


def _anchor(variant_id: str) -> str:
    return variant_id.replace(".", "")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {grade}" for grade, count in counts.items() if count)


def _row(facts: dict[str, Any]) -> str:
    link = f"[`{facts['id']}`](#{_anchor(facts['id'])})"
    cells = [
        link,
        facts["name"],
        "yes" if facts["frame_exact"] else "",
        *map(_counts, facts["counts"].values()),
    ]
    return f"| {' | '.join(cells)} |\n"


def _option(option: dict[str, Any]) -> str:
    usual = option["value"]
    if option["choices"]:
        values = ", ".join(f"**{c}**" if c == usual else c for c in option["choices"])
    else:
        values = f"**{json.dumps(usual)}**"
    return f"`{option['name']}` ({values}): {option['about']}"


def _sources(variant: tetrace.Variant) -> str:
    """Each page that a rule cites, in any preset, as a link named after its site."""
    claims = list(variant.definition.own.values())
    for preset in variant.definition.presets.values():
        claims += [claim for choice in preset.choices.values() for claim in choice.values()]
    links = sorted({link for claim in claims for link in _LINK.findall(claim.source)})
    parts = []
    for site, group in groupby(links, lambda link: link.split("/")[2].removeprefix("www.")):
        first, *others = group
        parts += [
            " ".join([f"[{site}](<{first}>)", *map("[{}](<{}>)".format, range(2, 99), others)])
        ]
    return ", ".join(parts)


def _section(variant: tetrace.Variant, facts: dict[str, Any]) -> Iterator[str]:
    yield f"\n### {variant.id}\n\n"
    pace = f"{variant.frame_rate:g} frames a second" if variant.has_clock else "It has no clock"
    about = [f"{variant.name}.", f"{variant.family}.", f"{pace}."]
    if variant.revision > 1:
        about.append(f"Revision {variant.revision}.")
    about += [f"Also named `{alias}`." for alias in facts["aliases"]]
    if parent := variant.definition.extends:
        about.append(f"What it does not state is assumed to be as in `{parent}`.")
    yield " ".join(about) + "\n\n"
    if facts["recorded_from"]:
        yield f"- Recorded from {facts['recorded_from']}.\n"
    if sources := _sources(variant):
        yield f"- Sources: {sources}.\n"
    for axis in facts["grades"]:
        rules = [rule for rule in facts["rules"] if rule["axis"] == axis]
        assumed = [f"`{rule['name']}`" for rule in rules if rule["grade"] == "assumed"]
        if assumed:
            listed = "every rule" if len(assumed) == len(rules) else ", ".join(assumed)
            yield f"- Assumed in {axis}: {listed}.\n"
    if facts["options"]:
        yield "- Options:\n"
        yield from (f"  - {_option(option)}.\n" for option in facts["options"])
    if facts["not_modelled"]:
        yield f"- [What is not modelled](differences.md#{_anchor(variant.id)}).\n"


def _catalogue() -> str:
    every = {variant: details(variant) for variant in tetrace.catalogue()}
    exact = sum(variant.frame_exact for variant in every)
    parts = [_OPENING.format(count=len(every), exact=exact), *map(_row, every.values())]
    parts.append("\n## The variants\n\nAn option's default is in bold.\n")
    for variant, facts in every.items():
        parts += _section(variant, facts)
    return "".join(parts)


def _differences() -> str:
    every = tetrace.catalogue()
    exact = sum(variant.frame_exact for variant in every)
    parts = [_DIFFERENCES_OPENING.format(exact=exact, others=len(every) - exact)]
    first_with: dict[tuple[str, ...], str] = {}
    for variant in every:
        gaps = variant.definition.not_modelled
        parts.append(f"\n## {variant.id}\n\n{variant.name}.\n\n")
        if not gaps:
            parts.append("Nothing is known to be left out.\n")
        elif (first := first_with.setdefault(gaps, variant.id)) != variant.id:
            parts.append(f"As for [`{first}`](#{_anchor(first)}).\n")
        else:
            parts += [f"- {gap}.\n" for gap in gaps]
    return "".join(parts)


def _values(kind: Any) -> str:
    if isinstance(kind, Number):
        return f"{kind.low:,} to {kind.high:,}"
    if isinstance(kind, Choice):
        return ", ".join(f'"{word}"' for word in kind.words)
    if type(kind) is Table:
        return f"a list of {'up to ' * kind.open_ended}{kind.length}, each {_values(kind.item)}"
    if isinstance(kind, Table):
        return f"by level: {_values(kind.item)}"
    if isinstance(kind, Flag) or kind is None:
        return "true or false" if kind else "built in"
    said = re.split(r"\.(?:\s|$)|; stored", kind.__doc__)[0]  # a kind of one machine's own
    return " ".join(re.sub(r"^[A-Z](?=[a-z]*\b)", lambda first: first[0].lower(), said).split())


def _rule_row(name: str, rule: Rule) -> str:
    when = [
        f"`{key}` is {' or '.join(map(json.dumps, values))}"
        for key, values in (rule.when or {}).items()
    ]
    about = f"{rule.about}. Only if {' and '.join(when)}." if when else f"{rule.about}."
    default = "" if rule.default is None else json.dumps(rule.default)
    return f"| `{name}` | {rule.axis} | {_values(rule.kind)} | {default} | {about} |\n"


def _rules() -> str:
    parts = [_RULES_OPENING]
    for name in machines.NAMES:
        ids = ", ".join(f"`{v.id}`" for v in tetrace.catalogue() if v.machine.name == name)
        parts += [f"\n## {name}\n\nRuns {ids}.\n\n"]
        parts += ["| Rule | Counts in | Values | Default | Meaning |\n|---|---|---|---|---|\n"]
        parts += [_rule_row(*each) for each in machines.load(name).schema.items()]
    return "".join(parts)


_DOCS = GOLDEN.parent / "docs"
PAGES = {
    _DOCS / "catalogue.md": _catalogue,
    _DOCS / "differences.md": _differences,
    _DOCS / "variant-rules.md": _rules,
    _DOCS / "quirks.md": quirks.page,
}

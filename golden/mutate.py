"""Show that the goldens bite: change each value of each variant, and see what notices.

A mutant is a variant file with one value changed. It is made in memory, so nothing compiles again.
With --verified, the mutants of each rule that is graded so are tried on the recordings alone.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

import tetrace
from pinning import PINNED, RECORDED, TRACE, tables
from tetrace import Movie, TetraceError, Variant
from tetrace.engine.compile.records import Records, as_int64
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.schema import AXES, SCORING, Choice, Kind
from tetrace.runtime import playback
from tetrace.variants import find
from tetrace.variants.resolver import resolve
from tetrace.variants.variant import VERIFIED, Claim, Definition

REFUSED, BEHAVIOUR, LISTING, MISSED = VERDICTS = (
    "refused by the loader",
    "caught by behaviour",
    "caught only by rules.txt",
    "missed",
)


class Mutant(NamedTuple):
    """A variant's file with one value changed."""

    label: str
    definition: Definition
    settings: Mapping[str, str]  # under which the value counts
    axis: str
    position: int | None  # in its table
    claim: Claim | None = None  # as it was


def _changes(value: Any, kind: Kind) -> Iterator[list[Any]]:
    """For each change to make of one value, the ways to make it: the first that loads is taken."""
    if isinstance(kind, Choice):
        yield from ([word] for word in kind.words if word != value)
    elif isinstance(value, bool):
        yield [not value]
    elif isinstance(value, int):
        yield [value + 1, value - 1]
    elif isinstance(value, float):
        yield [round(value * 1.05, 4)]
    elif re.fullmatch(r"\d+G", value):
        yield [f"{int(value[:-1]) + step}G" for step in (1, -1)]
    elif value.endswith("G"):
        yield [f"{float(Fraction(value[:-1])) * 1.05:.6f}G"]
    elif set(value) <= set(PIECES):
        yield ["O" + value[1:] if value.startswith("T") else value[1:] or "T"]
    else:  # the buttons of a demo
        yield ["L" + value[1:]]


def _variations(value: Any, kind: Any) -> Iterator[tuple[tuple[int, ...], list[Any], list[Any]]]:
    """Each place in a value, with its possible new contents, and the whole value with each."""
    if not isinstance(value, list):
        yield from (((), ways, ways) for ways in _changes(value, kind))
        return
    for index, item in enumerate(value):
        for place, ways, items in _variations(item, getattr(kind, "item", kind)):
            yield (index, *place), ways, [[*value[:index], x, *value[index + 1 :]] for x in items]


def _edited(file: Definition, where: tuple[str, str] | None, name: str, claim: Claim) -> Definition:
    if where is None:
        part = "own" if name in file.own else "inherited"
        return replace(file, **{part: {**getattr(file, part), name: claim}})  # type: ignore[arg-type]
    preset = file.presets[where[0]]
    choices = {**preset.choices, where[1]: {**preset.choices[where[1]], name: claim}}
    return replace(file, presets={**file.presets, where[0]: preset._replace(choices=choices)})


def mutants(variant: Variant, both_ways: bool = False) -> Iterator[Mutant | None]:
    """One for each number, table entry, flag and other choice; None where none would load.

    With `both_ways`, a number has one mutant above it and one below.
    """
    file, schema = variant.definition, variant.machine.schema
    seen: set[tuple[Any, str]] = set()
    for settings in tables.setups(variant):
        chosen = [(key, settings.get(key, each.default)) for key, each in file.presets.items()]
        for name, claim in find(variant, settings).claims.items():
            homes = [(key, word) for key, word in chosen if name in file.presets[key].choices[word]]
            where = homes[-1] if homes else None
            if claim.value is None or schema[name].axis not in AXES or (where, name) in seen:
                continue
            seen.add((where, name))
            for place, ways, values in _variations(claim.value, schema[name].kind):
                key = ".".join([*(where or ()), name]) + "".join(f"[{i}]" for i in place)
                for way, value in zip(ways, values, strict=True):
                    edited = _edited(file, where, name, claim._replace(value=value))
                    if _loaded(edited, *settings.items()):
                        label = f"{key} = {way!r:.20}"
                        position = place[0] if place else None
                        yield Mutant(label, edited, settings, schema[name].axis, position, claim)
                        if not both_ways:
                            break
                else:
                    yield None


@cache
def _loaded(definition: Definition, *settings: tuple[str, Any]) -> Variant | None:
    try:
        return resolve(definition, dict(settings))
    except TetraceError:
        return None


def _rows(history: Records, which: Any) -> Records:
    return np.ascontiguousarray(as_int64(history)[which]).reshape(-1).view(history.dtype)


def _plays_otherwise(movie: Movie, original: Variant, mutant: Variant) -> bool:
    """Whether any cell of the trace would differ. Only states that differ are put into words."""
    try:
        games = [
            playback.begin(replace(movie, variant=each, revision=None, digest=None))  # type: ignore[arg-type]
            for each in (original, mutant)
        ]
        for histories in zip(*(game.record(movie.buttons) for game in games), strict=True):
            (ours, _), (theirs, _) = histories
            if len(ours) != len(theirs):
                return True
            rows = (as_int64(ours) != as_int64(theirs)).any(axis=1).nonzero()[0]
            for some in filter(len, (rows[:50], rows[50:])):
                first, second = (
                    game.machine.columns(_rows(after, some), _rows(before, some), game.rules[0])
                    for game, (after, before) in zip(games, histories, strict=True)
                )
                if any((first[name] != second[name]).any() for name in first):
                    return True
    except TetraceError:  # its start is refused, or a supplied list runs out
        return True
    return False


def unverified(variant: Variant) -> list[str]:
    """The mutants of its `verified` rules that every recording lets pass."""
    paths = {p.name.removesuffix(TRACE): p for p in (RECORDED / variant.id).rglob(f"*{TRACE}")}
    read = cache(lambda name: tetrace.read_movie(paths[name]))

    def fails(name: str, mutant: Mutant) -> bool:
        movie = read(name)
        changed = _loaded(mutant.definition, *movie.settings.items())
        return not changed or _plays_otherwise(movie, find(variant, movie.settings), changed)

    passed: list[str] = []
    catcher: list[str] = []
    for mutant in filter(None, mutants(variant, both_ways=True)):
        if mutant.claim and mutant.claim.grade == VERIFIED:
            # The recording that failed the last mutant is the likeliest, and then those cited.
            cited = [name for name in mutant.claim.source.split(", ") if name in paths]
            names = dict.fromkeys([*(c for c in catcher if c in cited), *cited, *sorted(paths)])
            catcher = list(islice((name for name in names if fails(name, mutant)), 1))
            passed += [] if catcher else [mutant.label]
    return passed


def judge(variant: Variant) -> Callable[[Mutant], str]:
    """A function that tries the goldens on a mutant of `variant`, the likeliest first."""
    paths = [p for top in (PINNED, RECORDED) for p in sorted(top.glob(f"{variant.id}/*{TRACE}"))]
    paths += sorted(RECORDED.glob(f"{variant.id}/cycle-level/*-level1*{TRACE}"))
    read, answer = cache(tetrace.read_movie), cache(tables.Question.answer)
    lowest = int(variant.rules[0].lowest_level)

    @cache
    def questions(original: Variant, of_score: bool) -> list[tables.Question]:
        return list((tables.scores if of_score else tables.timing)(original))

    @cache
    def unchanged(*settings: tuple[str, Any]) -> Variant:
        return find(variant, dict(settings))

    def trials(mutant: Mutant) -> Iterator[bool]:
        def both(settings: Mapping[str, Any]) -> tuple[Variant, Variant | None]:
            return unchanged(*settings.items()), _loaded(mutant.definition, *settings.items())

        def ask(
            settings: Mapping[str, str], of_score: bool, level: int | None = None
        ) -> Iterator[bool]:
            original, changed = both(settings)
            for each in questions(original, of_score):
                if level in (None, each.level):
                    yield not changed or each.answer(changed) != answer(each, original)

        scoring = mutant.axis == SCORING
        if mutant.position is not None:
            yield from ask(mutant.settings, scoring, lowest + mutant.position)
        for movie in map(read, paths):
            original, changed = both(movie.settings)
            yield not changed or _plays_otherwise(movie, original, changed)
        for of_score in (scoring, not scoring):
            for settings in [mutant.settings] if mutant.settings else tables.setups(variant):
                yield from ask(settings, of_score)

    def verdict(mutant: Mutant) -> str:
        if any(trials(mutant)):
            return BEHAVIOUR
        listing = tables.TABLES["rules.txt"](resolve(mutant.definition, {}))
        pinned = (PINNED / variant.id / "rules.txt").read_text(encoding="utf-8")
        return MISSED if listing == pinned else LISTING

    return verdict


def survey(variant: Variant) -> dict[str, list[str]]:
    """The labels of a variant's mutants, by verdict."""
    verdict = judge(variant)
    found: dict[str, list[str]] = {name: [] for name in VERDICTS}
    for mutant in mutants(variant):
        found[verdict(mutant) if mutant else REFUSED].append(mutant.label if mutant else "")
        if _loaded.cache_info().currsize > 100:  # each holds a rules record
            _loaded.cache_clear()
    return found


def main() -> None:
    """Run from the command line. The exit status is 1 if any mutant is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these variants")
    parser.add_argument("--verified", action="store_true", help="check that grade instead")
    arguments = parser.parse_args()
    chosen = list(map(find, arguments.ids)) or tetrace.catalogue()
    totals: Counter[str] = Counter()
    if arguments.verified:
        for variant in (each for each in chosen if each.definition.recorded_from):
            passed = unverified(variant)
            totals[MISSED] += len(passed)
            print(f"{variant.id}: {'; '.join(passed) or 'every mutant fails'}", flush=True)
        parser.exit(1 if totals[MISSED] else 0)
    for variant in chosen:
        found = survey(variant)
        totals.update({name: len(labels) for name, labels in found.items()})
        print(f"{variant.id}: {len(found[BEHAVIOUR])} {BEHAVIOUR}", flush=True)
        for name in (LISTING, MISSED):
            if found[name]:
                print(f"  {name}: {'; '.join(found[name])}")
    print(", ".join(f"{totals[name]:,} {name}" for name in VERDICTS))
    parser.exit(1 if totals[MISSED] else 0)


if __name__ == "__main__":
    main()

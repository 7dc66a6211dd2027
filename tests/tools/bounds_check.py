"""Runs the compiled tools under bounds checks, over random valid rule sets.

    NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=FOLDER python tests/tools/bounds_check.py MACHINE SEED COUNT

Compiled code checks no index, so a field or a rule that a tool did not expect corrupts memory in
silence. Here it raises. numba ignores the setting on a warm cache, so FOLDER must be one that
only this script has used. NUMBA_OPT=0 shortens the compile.
"""

import collections
import random
import sys
import traceback
import warnings

import numba
import numpy as np
from numba.np import arrayobj

import tetrace
from tetrace import variants
from tetrace.engine.contract import schema
from tetrace.tools.placements import frontier
from tetrace.tools.search import beam, survey

CHANGES = 10  # tried on each rule set
SPEEDS = ["20G", "5G", "1G", "1/3G", 2, 3, 7.5, 48, 10_000]


def forbid_negative_indices():
    """numba counts them from the end, as Python does, and its checks would let them pass."""

    def as_it_is(context, builder, kind, index, size):
        return context.cast(builder, index, kind, numba.intp)

    arrayobj.fix_integer_index = as_it_is
    for index in (-1, 2):
        try:
            numba.njit(lambda array, index: array[index])(np.zeros(2), index)
        except IndexError:
            continue
        sys.exit(f"the index {index} was not caught")


def random_value(rng, kind):
    """A value for a rule, often an extreme one."""
    if isinstance(kind, schema.Number):
        small = rng.randint(kind.low, min(kind.high, kind.low + 30))
        return rng.choice([kind.low, kind.high, small, small, small])
    if isinstance(kind, schema.Flag):
        return rng.random() < 0.5
    if isinstance(kind, schema.Choice):
        return rng.choice(kind.words)
    if isinstance(kind, schema.Table):
        length = rng.randint(1, min(kind.length, 3)) if kind.open_ended else kind.length
        return [random_value(rng, kind.item) for _ in range(length)]
    holes = [[rng.randrange(4)] for _ in range(3)]
    others = {"Speed": rng.choice(SPEEDS), "Letters": rng.choice(["", "JLT", "I"]), "Holes": holes}
    return others.get(type(kind).__name__)


def random_rules(rng, machine):
    """A built-in variant, with those of some random changes that the loader accepts."""
    base = rng.choice([each for each in tetrace.catalogue() if each.machine.name == machine])
    rules = {key: rule for key, rule in base.machine.schema.items() if rule.kind}
    size = [key for key in ("columns", "visible_rows") if key in rules and rng.random() < 0.8]
    settings = {}
    for key in size + rng.sample(sorted(rules), min(CHANGES, len(rules))):
        kind = rules[key].kind
        value = rng.randint(kind.low, kind.high) if key in size else random_value(rng, kind)
        change = {key: value}
        for other, rule in rules.items():  # a new choice may need rules that the old one did not
            if change[key] in (rule.when or {}).get(key, ()) and rule.default is None:
                change[other] = random_value(rng, rule.kind)
        try:
            variants.find(base, settings | change)
        except tetrace.TetraceError:
            continue
        settings |= change
    return base.id, settings


def random_start(rng, name, settings):
    r = variants.find(name, settings).rules[0]
    width, height = int(r.field_width), int(r.field_height)
    levels = int(r.lowest_level), int(r.highest_level)
    rows = rng.choice([0, 0, 0, height // 2, height // 2, height - 3, height])
    board = [[rng.random() < 0.6 for _ in range(width)] for _ in range(rows)]
    for row in board:
        row[rng.randrange(width)] = False
    level = rng.choice([levels[0], levels[0], levels[1], min(levels[0] + 9, levels[1])])
    return {"settings": settings, "level": level, "board": np.array(board, int).tolist() or None}


def bots(rng, name, start):
    spinner = tetrace.Bot(tucks=True, lookahead=rng.randrange(2))
    for player in ("random", tetrace.Bot(), tetrace.Bot(das=True, reaction=3), spinner):
        tetrace.Batch(name, games=4, threads=1, **start).play(
            player, 300 if player is spinner else 3000, restart=True
        )


def batch_placements(rng, name, start):
    batch = tetrace.Batch(name, games=3, threads=1, **start)
    hands = {"tap_rate": rng.choice([None, 1, 13.5]), "reaction": rng.choice([0, 0, 7])}
    hands |= {key: rng.random() < 0.4 for key in ("das", "hold", "drop")}
    for _ in range(8):
        found = batch.placements(**hands)
        assert found.boards.shape[:2] == found.features["holes"].shape == found.cells.shape[:2]
        batch.place([rng.randrange(max(count, 1)) for count in found.count])


def placements(rng, name, start):
    limits = rng.choice(
        [{}, {"tap_rate": 1}, {"das": True, "reaction": 5}, {"opposites": True, "pauses": True}]
    )
    tetrace.placements(tetrace.new(name, **start), threads=1, **limits)


def manip(rng, name, start):
    tetrace.manip(tetrace.new(name, **start), "IO", threads=1)


def search(rng, name, start):
    goal = rng.choice(["lines=1", "lines=9", "score=2000"])
    tetrace.search(goal, tetrace.new(name, **start), width=3, threads=1)


TOOLS = [bots, batch_placements, placements, manip, search]


def main(machine, first, count):
    assert numba.config.CACHE_DIR, "give it a cache of its own"
    forbid_negative_indices()
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", tetrace.TetraceWarning)
    # Small limits are quicker, and are reached more often.
    frontier.EXACT_BRANCHES, frontier.MOST_BRANCHES = 10_000, 40_000
    beam.STALE, survey.LEVELS_AHEAD = 20, 1
    ran, failures = collections.Counter(), 0
    for seed in range(int(first), int(first) + int(count)):
        rng = random.Random(seed)
        name, settings = random_rules(rng, machine)
        start = random_start(rng, name, settings)
        for tool in TOOLS:
            try:
                tool(rng, name, start)
                ran[tool.__name__] += 1
            except tetrace.TetraceError as error:  # a refusal is a right answer
                if "report it" in str(error):
                    raise
            except Exception:
                failures += 1
                print(f"seed {seed}, {tool.__name__}: {name} {start}\n{traceback.format_exc(-2)}")
    print(f"Results from {count} rule sets: {dict(ran)}")
    return failures or any(ran[tool.__name__] < int(count) / 4 for tool in TOOLS)


if __name__ == "__main__":
    sys.exit(int(bool(main(*sys.argv[1:]))))

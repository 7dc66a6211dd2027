"""The rules record of a game from power-on: that of play, and the measured tables."""

import csv
import functools
import lzma
from importlib.resources import files
from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.compile.records import Int, Ints
from tetrace.engine.machines.gameboy import rules
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.state import (
    DEMO_FRAMES,
    DEMOS,
    EFFECT_COUNT,
    EFFECT_KINDS,
    LONGEST_EFFECT,
    MENU_HEIGHTS,
    TUNE_COUNT,
    TUNE_LINES,
)
from tetrace.engine.parts.buttons import to_keys

TUNES = (
    *("", "a", "b", "c", "title", "name", "game_over", "won", "liftoff"),
    *(f"dance{height}" for height in range(MENU_HEIGHTS)),
)
TUNE_A, TUNE_B, TUNE_C, TITLE_TUNE, NAME_TUNE, GAME_OVER_TUNE, WON_TUNE, LIFTOFF = range(1, 9)
FIRST_DANCE = 9

# A line of `tunes` holds what each kind of effect saves by taking its voices, and then these two.
TUNE_CYCLES, NEXT_LINE = EFFECT_KINDS, EFFECT_KINDS + 1
TUNE_ENDS = NO_CHANGE = -1

_TABLES = files(__package__) / "tables"


class Rules(rules.Rules, Protocol):
    """`derive` fills the tables, for the program's version."""

    tunes: Annotated[Ints, Int(shape=(TUNE_LINES, NEXT_LINE + 1))]  # a line for each call
    first_lines: Annotated[Ints, Int(shape=(TUNE_COUNT,))]
    effect_cycles: Annotated[Ints, Int(shape=(EFFECT_COUNT, LONGEST_EFFECT + 1), bits=16)]
    effect_lengths: Annotated[Ints, Int(shape=(EFFECT_COUNT,))]
    demo_buttons: Annotated[Ints, Int(shape=(len(DEMOS), DEMO_FRAMES), bits=16)]


@functools.cache
def _tables(version: str) -> dict[str, Any]:
    tunes, first_lines = [], [0] * TUNE_COUNT
    text = lzma.decompress((_TABLES / "tunes.csv.xz").read_bytes()).decode()
    for index, line in enumerate(csv.DictReader(text.splitlines())):
        first, then = index - int(line["call"]), line["then"]
        following = TUNE_ENDS if then == "stop" else first + int(then) if then else index + 1
        tunes.append([*(int(line[key]) for key in ("pulse", "noise", "wave", "cycles")), following])
        if version in line["versions"].split():
            first_lines[TUNES.index(line["tune"])] = first

    demo_buttons = np.full((len(DEMOS), DEMO_FRAMES), NO_CHANGE)
    for line in csv.DictReader((_TABLES / "demos.csv").read_text("utf-8").splitlines()):
        demo_buttons[DEMOS.index(line["demo"]), int(line["pass"])] = to_keys(line["buttons"])

    calls = effects.cycles_by_call(version)
    return {
        "tunes": np.array(tunes),
        "first_lines": first_lines,
        "effect_cycles": np.array([np.pad(c, (0, LONGEST_EFFECT + 1 - len(c))) for c in calls]),
        "effect_lengths": [len(each) - 1 for each in calls],
        "demo_buttons": demo_buttons,
    }


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    rules.derive(r)
    for name, table in _tables(rules.VERSIONS[r.program_version]).items():
        setattr(r, name, table)

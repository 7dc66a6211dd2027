"""The pinned text files, for what no handful of games can reach: every level, mode and value.

`timing.txt` and `scores.txt` are behaviour: each line is a question and the engine's answer.
`rules.txt` only lists the values.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tetrace import Game, TetraceError, Variant, new
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.machine import row_frames
from tetrace.engine.contract.schema import OPTION, SCORING, TIMING, Choice, Number
from tetrace.engine.parts.buttons import LEFT
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.calculator import EVENTS, apply, parse_events
from tetrace.variants import find
from tetrace.variants.resolver import resolve

REFUSED = "refused"
LONGEST_CLOCK = 1 << 16  # frames; 18 minutes
RISES_SHOWN = 20

_CLEARS = ("single", "double", "triple", "tetris")
_PIECES = (
    *(name for name in EVENTS if name != "quad"),
    *(f"{clear}+pc" for clear in _CLEARS),
    *(f"none+{mark}" for mark in ("soft=9", "earlier=9", "hard=9", "fall=9", "hidden", "peeked")),
    *(f"single+{mark}" for mark in ("gold=1", "silver=1", "wave")),
    *("tetris tetris+pc", "tetris tspin-single", "tspin-double tetris", "single*3 none"),
    *("single life-lost*99", "single stage-clear*9", "stage-clear*200"),
)


class Question(NamedTuple):
    """Something to ask of a variant, or of a mutant of it."""

    label: str
    ask: Callable[[Variant], str]
    level: int | None = None

    def answer(self, variant: Variant) -> str:
        """What `variant` does."""
        try:
            return self.ask(variant)
        except TetraceError:
            return REFUSED


def setups(variant: Variant) -> list[dict[str, str]]:
    """No settings, and then each other choice of each preset, and of the option `mode`."""
    found: list[dict[str, str]] = [{}]
    for name, preset in variant.definition.presets.items():
        found += [{name: choice} for choice in preset.choices if choice != preset.default]
    if (mode := variant.machine.schema.get("mode")) and isinstance(mode.kind, Choice):
        found += [{"mode": word} for word in mode.kind.words if word != mode.default]
    return found


def _levels(variant: Variant) -> range:
    """As far as any table goes, and one more."""
    r = variant.rules[0]
    lists = [claim.value for claim in variant.graded.values() if isinstance(claim.value, list)]
    last = min(r.lowest_level + max(map(len, lists), default=1), r.highest_level)
    return range(int(r.lowest_level), int(last) + 1)


def _history(game: Game, keys: int, frames: int) -> Records:
    return next(stepper_of(game).copy().record(np.full(frames, keys, np.uint8)))[0]


def _first(flags: Any) -> int:
    """The number, from 1, of the first frame that is flagged; 0 for none."""
    return int(flags.argmax()) + 1 if flags.any() else 0


def _clock_times(game: Game, keys: int, frames: int) -> list[int]:
    """The times by which, had the clock been put on, the piece would have another outcome."""

    def outcome(skipped: int) -> tuple[int, ...]:
        twin = stepper_of(game).copy()
        twin.states["frame"] += skipped
        twin.run(np.full(frames, keys, np.uint8))
        s = twin.states[0]
        return (1,) if s.over else (0, int(s.level), *s.rows.tolist())

    times, low, first, last = [], 0, outcome(0), outcome(LONGEST_CLOCK)
    while first != last:
        high = LONGEST_CLOCK
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if outcome(middle) == first else (low, middle)
        times.append(game.frame + high + frames)
        low, first = high, outcome(high)
    return times


def _timing(level: int, variant: Variant) -> str:
    game, r = new(variant, level=level), variant.rules[0]
    frames = int((row_frames(stepper_of(game).states[0], r) + 1) * (r.field_height + 4) + 300)
    idle = _history(game, 0, frames)
    lock = _first(idle["locks"] > 0)
    game.run(np.zeros(_first(idle["active"] == 1), np.uint8))  # so that a press is a fresh one
    soft = _first(_history(game, r.soft_button, frames)["locks"] > 0)
    columns = _history(game, LEFT, 60)["x"]
    shifts = np.flatnonzero(np.diff(columns, prepend=stepper_of(game).get("x")))[:3] + 1
    facts = {
        "y": idle["y"][:3].tolist(),
        "lock": [lock],
        "next": [lock + _first(idle["active"][lock:] == 1)],
        "soft": [soft] if r.soft_button else [],
        "shifts": shifts.tolist(),
        "clock": _clock_times(game, r.soft_button, soft),
    }
    return ", ".join(f"{k} {' '.join(map(str, values))}" for k, values in facts.items() if values)


def _garbage(option: dict[str, Any], variant: Variant) -> str:
    return f"garbage rows {new(variant, **option).board.any(axis=1).sum()}"


def _only_changes(variant: Variant, axis: str) -> bool:
    """Whether it has settings, and they change rules of this axis alone."""
    usual, schema = resolve(variant.definition, {}).stored, variant.machine.schema
    changed = {schema[k].axis for k, value in variant.stored.items() if value != usual.get(k)}
    return changed == {axis}


def timing(variant: Variant) -> Iterator[Question]:
    """On each level: the frames that the first piece takes when idle, soft-dropped or shifted."""
    if not _only_changes(variant, SCORING):
        for level in _levels(variant):
            yield Question(f"level {level}", partial(_timing, level), level)
    for name in [name for name in ("height", "round") if name in variant.stored]:
        heights = variant.machine.schema[name].kind
        assert isinstance(heights, Number)
        for height in range(heights.high + 1):
            yield Question(f"{name} {height}", partial(_garbage, {name: height}))


def _sum(events: str, start: Mapping[str, Any], variant: Variant) -> str:
    game, rises, ending = new(variant, **start), [], ""
    for number, move in enumerate(parse_events(events), 1):
        level = game.level
        apply(game, move)
        rises += [str(number)] if game.level != level else []
        if game.over:
            ending = f", over at {number}"
            break
    changes = f", changed at {' '.join(rises[:RISES_SHOWN])}" if rises else ""
    bank = f", banked {game.banked}" if game.banked else ""
    goal = (
        f", goal {stepper_of(game).get('goal')}"
        if "goal" in (stepper_of(game).states.dtype.names or ())
        else ""
    )
    totals = f"score {game.score}{bank}, lines {game.lines}, level {game.level}{goal}"
    return totals + changes + ending


def scores(variant: Variant) -> Iterator[Question]:
    """The calculator: every kind of event, every level, and the limits of the counters."""

    def question(events: str, label: str = "", **start: int) -> Question:
        where = "".join(f" --{key} {value}" for key, value in start.items())
        return Question((label or events) + where, partial(_sum, events, start), start.get("level"))

    if _only_changes(variant, TIMING):
        return
    r, levels = variant.rules[0], _levels(variant)
    top = min(int(r.highest_level), 99)
    yield from (question(events, level=min(levels[0] + 8, top)) for events in _PIECES)
    yield from (question("tetris", level=level) for level in sorted({*levels[:25], top}))
    yield question("tetris", score=int(r.highest_score) - 1)
    yield question("single*2", lines=int(r.highest_lines))
    yield question("tetris*16", level=top)
    yield question("tetris*32")
    yield question("single*26")
    if any(variant.stored.get("hot_lines", ())):
        yield from (question(f"single+row={row + 1}") for row in range(r.field_height))
    if "goals" in variant.stored:  # what is left of a goal shows each credit
        yield from (question("none", level=level) for level in levels)
        yield from (question(f"single*{run}", level=top) for run in range(2, 14))


def _answers(ask: Callable[[Variant], Iterator[Question]], variant: Variant) -> dict[str, str]:
    return {question.label: question.answer(variant) for question in ask(variant)}


def _values(variant: Variant) -> dict[str, str]:
    values = {"frame_rate": str(variant.frame_rate)}
    for name in variant.stored:
        rule = variant.machine.schema[name]
        if rule.axis != OPTION:
            value = variant.claims[name].value if name in variant.claims else rule.default
            values[name] = json.dumps(value)
    return values


def _spell(lines_of: Callable[[Variant], dict[str, str]], variant: Variant) -> str:
    """A table. Under a setting it has only the lines that the setting changes."""
    usual: dict[str, str] = {}
    text = ""
    for settings in setups(variant):
        lines = lines_of(find(variant, settings))
        changed = [f"{k}: {v}\n" for k, v in lines.items() if v != usual.get(k, REFUSED)]
        if changed:
            text += "".join([*(f"\n[{k} = {v}]\n" for k, v in settings.items()), *changed])
        usual = usual or lines
    return text


TABLES: dict[str, Callable[[Variant], str]] = {
    "timing.txt": partial(_spell, partial(_answers, timing)),
    "scores.txt": partial(_spell, partial(_answers, scores)),
    "rules.txt": partial(_spell, _values),
}

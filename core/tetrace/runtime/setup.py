"""How a game begins: everything that a user gave, checked and put into records."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tetrace import variants
from tetrace.engine.compile.records import Records, clone, from_fields, to_fields
from tetrace.engine.contract.machine import POWER_ON
from tetrace.engine.parts import supply
from tetrace.engine.parts.board import grid, top_row
from tetrace.engine.parts.ledger import STARTING_SCORE, Log, write
from tetrace.errors import TetraceError, error_context, quote, require_int
from tetrace.formats.board import parse_board
from tetrace.variants import Variant

_POSITION = ("level", "score", "lines", "board")


@dataclass(frozen=True, eq=False)
class Setup:
    """A variant with its supplied lists, and the position that its games start from."""

    variant: Variant
    supplied: Mapping[str, list[Any]]
    rules: Records
    blank: Records  # one state, ready for the machine's `start`
    seed: int
    start: str | Mapping[str, Any] | None  # power-on, or a state under a trace's column names
    timing: Any = None  # what the cycle count starts from, as the user gave it

    def begin(self, log: Log) -> Records:
        """An array of one state: the game before its first frame."""
        if self.start == POWER_ON:
            return self.begin_at_power_on()
        machine, r = self.variant.machine, self.rules[0]
        states = clone(self.blank)
        s = states[0]
        machine.start(s, r, self.seed, log)
        if isinstance(self.start, Mapping):
            assert machine.restore
            s.taken[:] = s.ran_out = 0  # supplied lists begin after a given state
            with error_context("start"):
                machine.restore(s, r, self.start)
                from_fields(machine.state, to_fields(machine.state, s))
                machine.check(s, r)
                if s.active and top_row(s, r) < 0:
                    raise TetraceError(f"at x {s.x}, y {s.y} the piece is outside the field")
        if self.timing is not None:
            assert machine.timing
            with error_context("timing"):
                machine.timing.give(s, r, self.timing)
        if s.ran_out:
            raise self.ran_out(s.ran_out, "before the first frame")
        if s.score or s.banked:
            write(log, STARTING_SCORE, s.score, s.banked, 0, 0)
        return states

    def movie_start(self) -> str | dict[str, Any]:
        """The start as a movie gives it."""
        if isinstance(self.start, str):
            return self.start
        if self.start is not None:
            return {**self.start, "seed": self.seed}
        s = self.blank[0]
        start: dict[str, Any] = {"level": int(s.level), "seed": self.seed}
        start |= {name: int(s[name]) for name in ("score", "lines") if s[name]}
        rows = ["".join(".#"[cell] for cell in row) for row in grid(s, self.rules[0]).tolist()]
        stack = list(itertools.dropwhile(lambda row: "#" not in row, rows))
        return start | ({"board": stack} if stack else {})

    def begin_at_power_on(self) -> Records:
        """The same for a console that has just been switched on, whatever `start` is."""
        machine = self.variant.machine
        assert machine.switch_on
        states = clone(self.blank)
        machine.switch_on(states[0], self.rules[0])
        return states

    def ran_out(self, flag: int, when: str) -> TetraceError:
        """The error for a state whose `ran_out` is set."""
        name = list(self.variant.machine.supplies)[flag - 1]
        count = len(self.supplied.get(name, ()))
        return TetraceError(f"the supplied list '{name}' ({count:,} entries) ran out {when}")


def prepare(name: variants.Name, keywords: Mapping[str, Any]) -> Setup:
    """The set-up for the keywords of `tetrace.new`; those that are None count as left out."""
    given = {key: value for key, value in keywords.items() if value is not None}
    settings = variants.merged(given.pop("settings", None), {})
    machine = (plain := variants.find(name)).machine
    start = given.pop("start", None)
    if isinstance(start, Mapping) and "phase" in start:
        if machine.restore is None:
            raise TetraceError(f"{plain.id} cannot start from a state under column names")
        if "seed" in start:
            given.setdefault("seed", start["seed"])
        start = {key: value for key, value in start.items() if key != "seed"}
        given = machine.options_in(start) | given
    elif isinstance(start, Mapping):
        given, start = {**start, **given}, None
    elif start is not None and not (isinstance(start, str) and start == POWER_ON):
        raise TetraceError(f'start must be "{POWER_ON}" or a state, not {quote(start)}')
    elif start == POWER_ON and not machine.power_on:
        raise TetraceError(f"the menus of {plain.id} are not modelled, so it starts in play")
    for key in (*_POSITION, "seed") if start == POWER_ON else _POSITION if start else ():
        if key in given:
            raise TetraceError(f"{key} cannot be given as well as start, which decides it")

    timing = given.pop("timing", None)
    if timing is not None and (machine.timing is None or start == POWER_ON):
        why = "power-on decides it" if machine.timing else f"{plain.id} has no overruns"
        raise TetraceError(f"timing cannot be given: {why}")

    position = {key: given.pop(key) for key in _POSITION if key in given}
    seed = given.pop("seed", None)
    given = variants.merged(settings, given)
    lists = [key for key in machine.supplies if given.get(key) is not None]
    supplied = {key: supply.entries_of(key, given.pop(key)) for key in lists}
    variant = variants.find(plain, given).starting(start == POWER_ON)
    machine, rules = (
        variant.machine,
        variant.rules,
    )  # a switch may need an earlier revision's machine
    seed = check_seed(variant, machine.default_seed if seed is None else seed)
    if supplied:
        rules = variant.compile()
        supply.stock(rules[0], machine.supplies, supplied)
    return Setup(variant, supplied, rules, _blank(variant, position), seed, start, timing)


def check_seed(variant: Variant, seed: object) -> int:
    """`seed` as an int, if the variant's randomizer takes it."""
    seeds = variant.machine.seeds
    if isinstance(seed, int | np.integer) and 0 <= seed < seeds.start:
        raise TetraceError(
            f"{seed} is a dead seed: the generator of {variant.id} would stay at 0; "
            f"use {seeds.start} to {seeds[-1]:,}"
        )
    value = require_int(f"a seed of {variant.id}", seed, seeds.start, seeds[-1])
    if value not in seeds:
        raise TetraceError(f"a seed of {variant.id} must be a multiple of {seeds.step}: {value}")
    return value


def _blank(variant: Variant, position: Mapping[str, Any]) -> Records:
    states = np.zeros(1, variant.machine.state_dtype)
    s, r = states[0], variant.rules[0]
    with error_context(variant.id):
        level = position.get("level", r.lowest_level)
        try:
            s.level = require_int("level", level, int(r.lowest_level), int(r.highest_level))
        except TetraceError as error:
            # Where sources number the levels differently, the variant says which switch to set.
            claim = variant.claims.get("first_level")
            too_low = isinstance(level, int | np.integer) and level < r.lowest_level
            raise TetraceError(
                f"{error}. {claim.note}" if too_low and claim and claim.note else error
            ) from None
        s.score = require_int("score", position.get("score", 0), 0, int(r.highest_score))
        s.lines = require_int("lines", position.get("lines", 0), 0, int(r.highest_lines))
        if "board" in position:
            cells = parse_board(position["board"], int(r.field_width), int(r.field_height))
            rows = (cells << np.arange(r.field_width)).sum(axis=1).tolist()
            floor = r.hidden_rows + r.field_height
            s.rows[floor - len(rows) : floor] = rows
    return states

"""A variant that is ready to play: its rules, the evidence for each, and their compiled form."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tetrace.engine.compile.records import Records, annotations, dtype_of
from tetrace.engine.contract.machine import Machine
from tetrace.engine.contract.schema import AXES, OPTION

VERIFIED, DOCUMENTED, ASSUMED = GRADES = ("verified", "documented", "assumed")  # strongest first

# Stored digests must stay true when a machine grows. A fact has no value, and so could be left out
# of them, but these have always been counted; no other ever is.
_FACTS_IN_DIGESTS = {
    "nes": "frame_order menus generator garbage levels b_type_bonus",
    "gameboy": "frame_order generator divider garbage drop_points b_type_tally",
    "bps": "frame_order generator garbage between_stages tally",
    "new_tetris": "frame_order rotation spin_moves generator squares",
    "blox": "frame_order rotation generator",
    "friends": "frame_order rotation top_out generator spin_rule goal_credit",
    "general": "frame_order",
}


class Claim(NamedTuple):
    """One rule as a file states it."""

    value: Any  # None for a fact that is built into the machine
    grade: str
    source: str  # a recording, a citation, or the reason for assuming it
    note: str = ""


def weakest(claims: Iterable[Claim]) -> str | None:
    """The lowest of their grades, or None if there are none."""
    return max((claim.grade for claim in claims), key=GRADES.index, default=None)


class Preset(NamedTuple):
    """A setting that picks one of several sets of rules, such as an arcade's difficulty."""

    about: str
    default: str
    choices: Mapping[str, Mapping[str, Claim]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Definition:
    """A variant file, read and merged with the one that it extends."""

    reference: str  # the id of a built-in variant, or the path of a user's
    superseded: bool = False  # whether it is an earlier revision of a built-in variant
    text: str | None  # of a user's file, so that a saved game can carry it
    files: tuple[str, ...] = ()  # the paths of that file, and of those that it extends
    id: str
    name: str
    family: str
    aliases: tuple[str, ...]
    revision: int
    frame_rate: float
    has_clock: bool
    machine: Machine
    base: "Definition | None"  # the built-in file that a user's rests on, through any others
    extends: str | None
    recorded_from: str
    not_modelled: tuple[str, ...]
    program: Mapping[str, Any]
    inherited: Mapping[str, Claim]
    own: Mapping[str, Claim]
    presets: Mapping[str, Preset]

    @property
    def root(self) -> "Definition":
        """The built-in file whose revision says whether its rules are today's, or else itself."""
        return self.base or self


class _QuickRecord:
    """A record that remembers the fields read from it, since numpy is slow to look one up."""

    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = self._record[name]
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = value
        vars(self).pop(name, None)

    __getitem__, __setitem__ = __getattr__, __setattr__


@dataclass(frozen=True, eq=False, repr=False)
class Variant:
    """One version of the game, with the user's settings applied.

    Public are `id`, `name`, `revision`, `frame_rate`, `settings`, `claims`, `grades`,
    `frame_exact` and `caveat`. The other members serve tetrace's own modules, and may change.

    Attributes:
        settings: What the user changed.
        claims: Each rule's `value`, `grade`, `source` and `note`, by its name.
    """

    definition: Definition
    settings: Mapping[str, Any]
    claims: Mapping[str, Claim]
    stored: Mapping[str, Any]  # each value as its field holds it
    from_power_on: bool = False  # some machines play games from power-on on a second machine

    def __repr__(self) -> str:
        return f"<Variant {self.id}>"

    @property
    def id(self) -> str:
        """The short name, such as "nes-ntsc"."""
        return self.definition.id

    @property
    def name(self) -> str:
        """The game's title, platform and year."""
        return self.definition.name

    @property
    def family(self) -> str:
        """The group of games whose scoring it shares."""
        return self.definition.family

    @property
    def revision(self) -> int:
        """Rises whenever a correction changes how it plays."""
        return self.definition.revision

    @property
    def frame_rate(self) -> float:
        """Frames a second."""
        return self.definition.frame_rate

    @property
    def has_clock(self) -> bool:
        """Whether its frames stand for real time. If not, `frame_rate` only paces pictures."""
        return self.definition.has_clock

    @property
    def reference(self) -> str:
        """What names it in a file: its id, or the path of a user's variant."""
        return self.definition.reference

    @property
    def full_name(self) -> str:
        """What a user calls it: `reference`, with the revision if that is not the latest."""
        return f"{self.id}@{self.revision}" if self.definition.superseded else self.reference

    @property
    def program(self) -> Mapping[str, Any]:
        """The platform and checksums by which an emulator's movie names it."""
        return self.definition.program

    @property
    def machine(self) -> Machine:
        """The frame order that it runs on."""
        machine = self.definition.machine
        return machine.from_power_on if self.from_power_on and machine.from_power_on else machine

    def starting(self, at_power_on: bool) -> "Variant":
        """The same rules, on the machine that plays a game with this start."""
        if at_power_on == self.from_power_on or not self.definition.machine.from_power_on:
            return self
        return self._other_start

    @cached_property
    def _other_start(self) -> "Variant":
        return replace(self, from_power_on=not self.from_power_on)

    @property
    def graded(self) -> dict[str, Claim]:
        """The claims about the game itself, without the player's options."""
        schema = self.machine.schema
        return {name: claim for name, claim in self.claims.items() if schema[name].axis != OPTION}

    @cached_property
    def grades(self) -> dict[str, str]:
        """Timing, randomizer and scoring, each graded by its weakest rule."""
        grades = dict.fromkeys(AXES, VERIFIED)
        for name, claim in self.claims.items():
            if (axis := self.machine.schema[name].axis) in grades:
                grades[axis] = max(grades[axis], claim.grade, key=GRADES.index)
        return grades

    @cached_property
    def frame_exact(self) -> bool:
        """Whether these very rules match recordings of the original, frame by frame."""
        stated = self.definition.own
        unchanged = all(stated.get(name) == claim for name, claim in self.graded.items())
        return bool(self.definition.recorded_from) and self.definition.text is None and unchanged

    def caveat(self, *axes: str) -> str | None:
        """One line for results that rest on an assumption in any of `axes` (default: all)."""
        weak = [axis for axis in axes or AXES if self.grades[axis] == ASSUMED]
        if not weak:
            return None
        listed = " and ".join([", ".join(weak[:-1]), weak[-1]] if len(weak) > 1 else weak)
        return f"This rests on assumed {listed} rules: see tetrace variants {self.full_name}"

    def caveat_for(self, assumed: Collection[str]) -> str | None:
        """One line for a score that rests on these assumed rules, if there are any."""
        see = f"see tetrace variants {self.full_name}"
        return (
            f"This rests on assumed scoring rules ({', '.join(assumed)}): {see}"
            if assumed
            else None
        )

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the rules' values, which movies and saved games carry."""
        machine = self.definition.machine
        facts = _FACTS_IN_DIGESTS.get(machine.name, "").split()
        values = {
            name: claim.value
            for name, claim in self.graded.items()
            if name in facts or (claim.value is not None and machine.schema[name].fingerprint)
        }
        # A user's file has no other record of the revision under it, whose options may differ.
        base = self.definition.base
        revision = [base.revision] if base and base.revision > 1 else []
        text = json.dumps([machine.name, values, *revision], sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def compile(self) -> Records:
        """A new array of one rules record."""
        rules = np.zeros(1, dtype_of(self.machine.rules))
        for name, value in self.stored.items():
            rules[name if name in annotations(self.machine.rules) else f"{name}_"][0] = value
        self.machine.derive(_QuickRecord(rules[0]))
        return rules

    @cached_property
    def rules(self) -> Records:
        """The rules record that games with no supplied lists share. Never change it."""
        return self.compile()

"""A machine: one frame order, with its records, its trace columns and its look."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.jit import enrol, inner, per_machine
from tetrace.engine.compile.records import Records, annotations, as_int64, dtype_of
from tetrace.engine.compile.stamp import TIMED
from tetrace.engine.contract.columns import Column
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.contract.motion import Motion, no_motion
from tetrace.engine.contract.moves import Move
from tetrace.engine.contract.scene import Scene
from tetrace.engine.contract.schema import Rule
from tetrace.engine.contract.timing import Timing
from tetrace.engine.contract.traits import Traits
from tetrace.engine.parts.ledger import Log
from tetrace.engine.parts.supply import Encoder

POWER_ON = "power-on"  # the start of a game that goes through its menus


@inner
def _no_burst(s: State, r: Rules, buttons: Any, log: Log, first: int, stop: int) -> int:
    return first


@inner
def _never(s: State) -> bool:
    return False


@inner
def wants_timed_step(s: State) -> bool:
    """`Machine.hands_over`, for a machine with a timed step."""
    return s.timed != 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Machine:
    """Everything that the rest of tetrace knows about one machine. `s` is a state, `r` the rules.

    Attributes:
        name: The name of its folder.
        state: The Protocol of its state, which extends `common.State`.
        rules: The Protocol of its rules, which extends `common.Rules`.
        facts: Rules that are built in, so that a variant file gives only their evidence.
        first_row: The number of a trace's first row.
        seeds: The seeds that its randomizer takes.
        default_seed: The one used when none is given.
        supplies: The lists that can stand in for its randomness; "pieces" comes first.
        derive: (r) Fills the fields that no variant file gives; refuses rules that conflict.
        start: Compiled. (s, r, seed, log) Begins a game on a zeroed state in which `level`,
            `score`, `lines` and `rows` are as the user gave them. Logs an entry of kind "start".
        step: Compiled. (s, r, keys, log) Plays one frame.
        burst: Compiled. (s, r, buttons, log, first, stop) Plays some or none of these frames, to
            the same effect as `advance`, and none after an entry in the log. Gives the next one.
        row_frames: Compiled. (s, r) The frames that gravity takes for one row, rounded down.
        motion: Compiled. (s, r) How the piece in play moves, for the exact placement finder.
        score_move: (s, r, move, log) Scores one event of the calculator with the code that
            `step` uses.
        columns: (history, before, r) The columns after `frame` and `buttons`, for the states in
            `history`; `before` holds the state one frame earlier for each.
        scene: (s, r) The picture; its title, frame and buttons are filled in by the caller.
        switch_on: (s, r) Makes a zeroed state that of power-on, if the menus are modelled.
        from_power_on: The machine that plays games from power-on, if they need more state.
        restore: (s, r, given) Changes a game just begun into a state given under column names.
        options_in: (given) The settings that such a state implies, such as the mode.
        check: (s, r) Refuses a state that is in range field by field, but unsafe as a whole.
        totals: (s) What a recording's header says of its last state, by header key.
        seconds: (states) The time since power-on at the end of each, if frames differ in length.
        traits: What the tools may rely on, and may try.
        timing: Its timed step, if the original's work can outlast a frame.
        command: (s, r, name, log) Presses the console's "reset" or "power" before the next frame.
        hands_over: Compiled. (s) Whether this step must leave the game to the timed one.
        state_version: Rises when a saved state needs more than a new field's default.
        upgrade: (fields, version, r) Changes a saved state's fields from `version` to the next.
    """

    name: str
    state: type
    rules: type
    facts: Mapping[str, Rule]
    first_row: int
    seeds: range
    default_seed: int
    supplies: Mapping[str, Encoder]
    derive: Callable[[Any], None]
    start: Callable[[Any, Any, int, Log], None]
    step: Callable[[Any, Any, int, Log], None]
    row_frames: Callable[[Any, Any], int]
    score_move: Callable[[Any, Any, Move, Log], None]
    columns: Callable[[Records, Records, Any], dict[str, Column]]
    scene: Callable[[Any, Any], Scene]
    motion: Callable[[Any, Any], Motion] = no_motion
    switch_on: Callable[[Any, Any], None] | None = None
    from_power_on: "Machine | None" = None
    restore: Callable[[Any, Any, Mapping[str, Any]], None] | None = None
    options_in: Callable[[Mapping[str, Any]], dict[str, Any]] = field(default=lambda given: {})
    check: Callable[[Any, Any], None] = field(default=lambda s, r: None)
    totals: Callable[[Any], dict[str, Any]] = field(default=lambda s: {})
    seconds: Callable[[Records], NDArray[np.float64]] | None = None
    traits: Traits = field(default_factory=Traits)
    timing: Timing | None = None
    command: Callable[[Any, Any, str, Log], None] | None = None
    burst: Callable[[Any, Any, Any, Log, int, int], int] = _no_burst
    hands_over: Callable[[Any], bool] = _never
    state_version: int = 1
    upgrade: Callable[[dict[str, Any], int, Any], None] = field(default=lambda *_: None)

    def __post_init__(self) -> None:
        enrol(self)

    @property
    def power_on(self) -> bool:
        """Whether a game can start at power-on."""
        return self.switch_on is not None or self.from_power_on is not None

    def rows(self, frames: int) -> range:
        """The numbers that a trace gives to a game's first `frames` frames."""
        return range(self.first_row, self.first_row + frames)

    def row_after(self, frames: int) -> int:
        """The number of the last of a game's first `frames` frames."""
        return frames - 1 + self.first_row

    def frames_through(self, row: int) -> int:
        """How many frames have been played at the end of the one with this number."""
        return row + 1 - self.first_row

    @cached_property
    def state_dtype(self) -> np.dtype[Any]:
        """The record type of its states."""
        plain = dtype_of(self.state)
        if not self.name.startswith(TIMED):
            return plain
        # The same layout with a second name for one field, since loops are compiled by type.
        assert plain.fields
        fields = {**plain.fields, "counts_cycles": plain.fields["timed"]}
        formats, offsets = zip(*fields.values(), strict=True)
        layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
        return np.dtype((np.record, np.dtype(layout, align=True)))

    @cached_property
    def timed_machine(self) -> "Machine":
        """The same machine with its timed step."""
        assert self.timing
        return replace(
            self,
            name=TIMED + self.name,
            step=self.timing.step(),
            hands_over=_never,
            burst=_no_burst,
        )

    def timed(self, states: Records) -> Records:
        """The same memory, under the type for which every loop runs the timed step."""
        return as_int64(states).reshape(-1).view(self.timed_machine.state_dtype)

    @cached_property
    def schema(self) -> dict[str, Rule]:
        """Every key that its variant files may have. The field `round_` is the key `round`."""
        fields = annotations(self.rules).items()
        own = {name.removesuffix("_"): rule for name, rule in fields if isinstance(rule, Rule)}
        return {**self.facts, **own}


@per_machine
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """See `Machine.start`."""


@per_machine
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """See `Machine.step`."""


@per_machine
def burst(  # type: ignore[empty-body]
    s: State, r: Rules, buttons: Any, log: Log, first: int, stop: int
) -> int:
    """See `Machine.burst`."""


@per_machine
def row_frames(s: State, r: Rules) -> int:  # type: ignore[empty-body]
    """See `Machine.row_frames`."""


@per_machine
def hands_over(s: State) -> bool:  # type: ignore[empty-body]
    """See `Machine.hands_over`."""


@per_machine
def motion(s: State, r: Rules) -> Motion:  # type: ignore[empty-body]
    """See `Machine.motion`."""


@inner
def advance(s: State, r: Rules, keys: int, log: Log) -> None:
    """One frame of any machine."""
    step(s, r, keys, log)
    s.buttons = keys
    s.frame += 1

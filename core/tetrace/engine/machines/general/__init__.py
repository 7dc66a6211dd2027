"""The general machine: one frame order for the games that are known from descriptions alone."""

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.general import (
    calculator,
    derive,
    falling,
    frame,
    look,
    rules,
    state,
    trace,
    traits,
)
from tetrace.engine.parts import rng
from tetrace.engine.parts.supply import encode_piece

MACHINE = Machine(
    name="general",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=1,
    seeds=range(rng.MASK + 1),
    default_seed=0,
    supplies={"pieces": encode_piece},
    derive=derive.derive,
    start=frame.start,
    step=frame.step,
    row_frames=falling.row_frames,
    score_move=calculator.score_move,
    columns=trace.columns,
    scene=look.scene,
    traits=traits.TRAITS,
    check=trace.check,
)

"""Blox (Fielding Johnston, 2013), as its program behaves. A frame is one tick of its logic."""

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.blox import (
    frame,
    look,
    randomizer,
    rules,
    scoring,
    state,
    trace,
    traits,
)
from tetrace.engine.parts.supply import encode_piece

MACHINE = Machine(
    name="blox",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=0,
    seeds=range(1, randomizer.MODULUS),  # 0 would stay 0
    default_seed=1,  # a fresh launch
    supplies={"pieces": encode_piece},
    derive=rules.derive,
    start=frame.start,
    step=frame.step,
    row_frames=frame.row_frames,
    score_move=scoring.score_move,
    columns=trace.columns,
    scene=look.scene,
    traits=traits.TRAITS,
)

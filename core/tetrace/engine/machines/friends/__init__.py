"""Tetris Friends Marathon, whose program runs on a clock of milliseconds and not on frames."""

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.friends import clock, look, rules, scoring, state, trace, traits
from tetrace.engine.parts.supply import encode_piece

MACHINE = Machine(
    name="friends",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=0,
    seeds=range(1 << 16),
    default_seed=0,
    supplies={"pieces": encode_piece},
    derive=rules.derive,
    start=clock.start,
    step=clock.step,
    row_frames=clock.row_frames,
    score_move=scoring.score_move,
    columns=trace.columns,
    scene=look.scene,
    traits=traits.TRAITS,
)

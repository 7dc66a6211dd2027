"""The first Tetris (Electronika 60), which has no clock. A frame is one reading of the keyboard."""

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.electronika import frame, look, rules, scoring, state, trace, traits
from tetrace.engine.parts.supply import encode_piece

MACHINE = Machine(
    name="electronika",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=0,
    seeds=range(1 << 16),
    default_seed=0,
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

"""The New Tetris (Nintendo 64, 1999), one player."""

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.new_tetris import frame, look, rules, scoring, state, trace, traits
from tetrace.engine.parts.supply import encode_piece

MACHINE = Machine(
    name="new_tetris",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=1,
    seeds=range(1 << 32),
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

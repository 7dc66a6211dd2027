"""Tetris for the Famicom (Bullet-Proof Software, 1988), from the spawn of its first piece."""

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.bps import frame, look, rules, stages, state, trace, traits
from tetrace.engine.parts import rng
from tetrace.engine.parts.supply import numbers_up_to

MACHINE = Machine(
    name="bps",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=1,
    seeds=range(rng.MASK + 1),
    default_seed=0,
    supplies={
        "pieces": trace.encode_draw,
        "garbage": trace.encode_board,
        "garbage_frames": numbers_up_to(255),
        "interlude_frames": trace.encode_interlude,
    },
    derive=rules.derive,
    start=stages.start,
    step=frame.step,
    row_frames=rules.row_frames,
    score_move=stages.score_move,
    columns=trace.columns,
    scene=look.scene,
    traits=traits.TRAITS,
    restore=trace.restore,
    options_in=trace.options_in,
    check=trace.check,
)

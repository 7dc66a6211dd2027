"""Tetris for the Game Boy (Nintendo, 1989), versions 1.0 and 1.1."""

from dataclasses import replace

from tetrace.engine.contract.machine import Machine
from tetrace.engine.machines.gameboy import (
    frame,
    look,
    power_on,
    rules,
    scoring,
    setup,
    state,
    trace,
    traits,
)
from tetrace.engine.machines.gameboy.motion import motion
from tetrace.engine.parts.supply import encode_piece, numbers_up_to

_IN_PLAY = Machine(
    name="gameboy",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=1,
    seeds=range(0, 1 << 16, 4),  # the processor sees the divider's counter every fourth cycle
    default_seed=0,
    supplies={
        "pieces": encode_piece,
        "entropy": numbers_up_to(255),
        "garbage_entropy": numbers_up_to(255),
    },
    derive=rules.derive,
    start=setup.start,
    step=frame.step,
    row_frames=scoring.row_frames,
    motion=motion,
    score_move=scoring.score_move,
    columns=trace.columns,
    scene=look.scene,
    traits=traits.TRAITS,
    restore=trace.restore,
    options_in=trace.options_in,
    check=trace.check,
    state_version=2,
    upgrade=trace.upgrade,
)
MACHINE = replace(_IN_PLAY, from_power_on=power_on.machine(_IN_PLAY))

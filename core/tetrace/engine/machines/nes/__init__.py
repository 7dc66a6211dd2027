"""Tetris for the NES (Nintendo, 1989), NTSC and PAL, from power-on."""

from tetrace.engine.contract.machine import Machine, wants_timed_step
from tetrace.engine.machines.nes import (
    burst,
    falling,
    frame,
    look,
    rules,
    scoring,
    setup,
    state,
    trace,
    traits,
)
from tetrace.engine.machines.nes.cycles.timing import TIMING
from tetrace.engine.machines.nes.motion import motion
from tetrace.engine.parts.supply import encode_piece

MACHINE = Machine(
    name="nes",
    state=state.State,
    rules=rules.Rules,
    facts=rules.FACTS,
    first_row=0,
    seeds=range(2, 1 << 16),  # 0 and 1 would leave the register at 0 for good
    default_seed=state.POWER_ON_RNG,
    supplies={"pieces": encode_piece},
    derive=rules.derive,
    start=setup.start,
    step=frame.step,
    burst=burst.burst,
    row_frames=falling.row_frames,
    motion=motion,
    score_move=scoring.score_move,
    columns=trace.columns,
    scene=look.scene,
    traits=traits.TRAITS,
    switch_on=setup.switch_on,
    restore=trace.restore,
    options_in=trace.options_in,
    check=trace.check,
    totals=trace.totals,
    timing=TIMING,
    hands_over=wants_timed_step,
    command=setup.press_console_button,
    upgrade=trace.upgrade,
    state_version=2,
)

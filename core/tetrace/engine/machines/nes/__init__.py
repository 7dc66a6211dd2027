"""Tetris for the NES (Nintendo, 1989), NTSC and PAL, from power-on."""

from tetrace.engine.machine import Machine
from tetrace.engine.machines.nes import (
    frame,
    hints,
    look,
    play,
    records,
    scoring,
    setup,
    trace,
    tricks,
)
from tetrace.engine.supply import encode_piece

MACHINE = Machine(
    name="nes",
    state=records.State,
    rules=records.Rules,
    facts=records.FACTS,
    first_row=0,
    seeds=range(2, 1 << 16),  # 0 and 1 would leave the register at 0 for good
    default_seed=records.POWER_ON_RNG,
    supplies={"pieces": encode_piece},
    derive=records.derive,
    start=setup.start,
    step=frame.step,
    row_frames=play.row_frames,
    score_move=scoring.score_move,
    columns=trace.columns,
    scene=look.scene,
    steering=hints.steering,
    scoring=hints.scoring,
    switch_on=setup.switch_on,
    restore=trace.restore,
    options_in=trace.options_in,
    check=trace.check,
    totals=trace.totals,
    tricks=tricks.TRICKS,
)

"""Tetris for the Game Boy (Nintendo, 1989), versions 1.0 and 1.1, from the first frame of play."""

from tetrace.engine.machine import Machine
from tetrace.engine.machines.gameboy import frame, hints, look, records, scoring, setup, trace
from tetrace.engine.supply import encode_piece, numbers_up_to

MACHINE = Machine(
    name="gameboy",
    state=records.State,
    rules=records.Rules,
    facts=records.FACTS,
    first_row=1,
    seeds=range(0, 1 << 16, 4),  # the processor sees the divider's counter every fourth cycle
    default_seed=0,
    supplies={
        "pieces": encode_piece,
        "entropy": numbers_up_to(255),
        "garbage_entropy": numbers_up_to(255),
    },
    derive=records.derive,
    start=setup.start,
    step=frame.step,
    row_frames=scoring.row_frames,
    score_move=scoring.score_move,
    columns=trace.columns,
    scene=look.scene,
    steering=hints.steering,
    scoring=hints.scoring,
    last_chosen="queued",
    restore=trace.restore,
    options_in=trace.options_in,
    check=trace.check,
)

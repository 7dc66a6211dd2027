"""Which row of an emulator's movie is in force at a given cycle.

A row is a stretch of time, not a frame of the game. Gambatte either makes all rows equally long,
or ends one at each picture; with no picture, a row is still cut off after a frame's time.
"""

from tetrace.engine.compile.jit import inner
from tetrace.engine.machines.gameboy.divider import FRAME_CYCLES
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.state import State
from tetrace.engine.machines.gameboy.rules import EQUAL_ROWS

FIRST_BLANK_PICTURE = 72_044  # cycles after the display goes off


@inner
def row_at(s: State, r: Rules, time: int) -> int:
    """For a time between the last picture and the next."""
    if r.frame_length == EQUAL_ROWS:
        return time // FRAME_CYCLES
    return s.row + (time - s.row_began) // FRAME_CYCLES


@inner
def count_picture(s: State, time: int) -> None:
    s.row += (time - s.row_began + FRAME_CYCLES - 1) // FRAME_CYCLES
    s.row_began = time


@inner
def count_blank_pictures(s: State, off: int, on: int) -> None:
    """Those that the emulator shows while the display is off."""
    for time in range(off + FIRST_BLANK_PICTURE, on, FRAME_CYCLES):
        count_picture(s, time)

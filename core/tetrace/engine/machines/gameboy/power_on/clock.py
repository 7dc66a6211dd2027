"""The clock: interrupts, and every way in which the program waits.

A wait is a loop, and where in the loop its end finds the program is handed on to the next frame.
So a cost that is wrong anywhere stays wrong for good, and sooner or later picks another piece.
"""

from tetrace.engine.compile.jit import at, inner, seldom
from tetrace.engine.machines.gameboy.divider import FRAME_CYCLES
from tetrace.engine.machines.gameboy.power_on.interval import run_interval
from tetrace.engine.machines.gameboy.power_on.rows import count_blank_pictures, count_picture
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.sprites import cells_shown
from tetrace.engine.machines.gameboy.power_on.state import State
from tetrace.engine.machines.gameboy.rules import BOOTS
from tetrace.engine.parts.ledger import Log

IDLE_LOOP, DISPLAY_LOOP = 28, 32  # cycles a turn
# The interrupt waits for the idle loop's present instruction: by the cycle of the loop, in fours.
INTERRUPT_DELAYS = (0, 8, 4, 0, 0, 8, 4)

VBLANK, LINE, LINES_A_ROW = 4560, 456, 8  # the display's cycles
LINE_DRAWN, A_SPRITE = 249, 11  # the cycles of a line after which video memory is free
LOOK, LOOK_SUCCEEDS = 8, 28
LAST_OF_VBLANK = VBLANK - 4  # all consoles but the Game Boy Advance look free here
ADVANCE, ADVANCE_SKIPPED = BOOTS.index("gba"), BOOTS.index("gba-skip")

BEFORE_OFF, OFF_LINE, TURNING_OFF, ON_TO_VBLANK = 68, 444, 60, 65_660

LINK_TRANSFER, LINK_PHASE, LINK_PERIOD = 4092, 4, 256
LINK_INTERRUPT = 384


@inner
def spin(s: State, loop: int, until: int) -> None:
    """Go round a loop until the clock has reached a time."""
    s.clock += max(until - s.clock + loop - 1, 0) // loop * loop


@seldom
def serve_display(s: State, r: Rules, began: int, log: Log) -> None:
    """The display interrupt that is due."""
    cycles = run_interval(s, r, began, log)
    count_picture(s, s.vblank)
    s.clock += cycles
    s.interrupt_cycles += cycles
    s.vblank += FRAME_CYCLES
    s.interrupted = 1


@inner
def link_time(s: State) -> int:
    """When a byte that is sent to the link port now will have gone."""
    return s.clock + LINK_TRANSFER - (s.divider + s.clock - LINK_PHASE) % LINK_PERIOD


@inner
def serve_link(s: State, cycles: int) -> None:
    s.clock += cycles
    s.interrupt_cycles += cycles
    s.link_due, s.link_seen = 0, 1


@seldom
def catch_up(s: State, r: Rules, log: Log) -> None:
    """Serve any interrupt that has come in the middle of the work."""
    if s.vblank <= s.clock:
        serve_display(s, r, s.clock, log)
    if 0 < s.link_due <= s.clock:
        serve_link(s, LINK_INTERRUPT)


@inner
def wait_for_vblank(s: State, r: Rules, log: Log) -> None:
    """The idle loop at the end of a frame."""
    delay = INTERRUPT_DELAYS[at((s.vblank - s.clock) % IDLE_LOOP // 4)]
    spin(s, IDLE_LOOP, s.vblank)
    serve_display(s, r, s.vblank + delay, log)


@inner
def is_hblank(s: State, r: Rules) -> bool:
    """Whether a look at the display, begun now, finds it between two lines."""
    time = (s.clock + LOOK - s.vblank) % FRAME_CYCLES
    if time < VBLANK:
        return time == LAST_OF_VBLANK and r.boot != ADVANCE and r.boot != ADVANCE_SKIPPED
    sprites = cells_shown(s, (time - VBLANK) // LINE // LINES_A_ROW)
    return (time - VBLANK) % LINE >= LINE_DRAWN + A_SPRITE * sprites


@seldom
def write_tile(s: State, r: Rules, cycles: tuple[int, int], log: Log) -> None:
    """Wait until the display is between two lines. `cycles` are the work before and after."""
    s.clock += cycles[0]
    catch_up(s, r, log)
    while not is_hblank(s, r):
        s.clock += DISPLAY_LOOP
        catch_up(s, r, log)
    s.clock += LOOK_SUCCEEDS + cycles[1]


@seldom
def display_off(s: State, r: Rules, log: Log) -> int:
    """Wait for the end of the picture, and turn the display off. Returns when it went off."""
    s.clock += BEFORE_OFF
    spin(s, DISPLAY_LOOP, s.vblank + OFF_LINE)
    s.clock += TURNING_OFF
    off = s.clock
    serve_display(s, r, off, log)
    return off


@inner
def display_on(s: State, off: int) -> None:
    count_blank_pictures(s, off, s.clock)
    s.vblank = s.clock + ON_TO_VBLANK


@seldom
def load_screen(s: State, r: Rules, cycles: tuple[int, int, int], log: Log) -> None:
    """`cycles` are the work before the display goes off, while it is off, and after."""
    s.clock += cycles[0]
    off = display_off(s, r, log)
    s.clock += cycles[1]
    display_on(s, off)
    s.clock += cycles[2]

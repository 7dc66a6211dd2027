"""Drawing the piece and the preview. A tick in either loop sprays stray blocks: confetti.

The tick's controller read leaves the held buttons in the byte that counts the piece's blocks, and
in the one that points at the preview's picture.
"""

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes.cycles.phases import HIDDEN_SHAPE, shape_number
from tetrace.engine.machines.nes.cycles.state import NO_SOURCE, PREVIEW_CONFETTI
from tetrace.engine.machines.nes.cycles.tables import CONFETTI_STOPS
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import State

# The console keeps the buttons in the reverse of the order of `parts.buttons`.
PAD_RIGHT, PAD_LEFT, PAD_DOWN, PAD_SELECT, PAD_B, PAD_A = 1, 2, 4, 32, 64, 128
PAD_BYTES = np.array([int(f"{keys:08b}"[::-1], 2) for keys in range(256)], np.int16)

SHAPE_BYTES, BLOCK_BYTES = 12, 3  # in the program's table
FIRST_FAR_BYTE = 100  # from here the table lies in the next page, and each read costs a cycle more
# What is read as a block's row, modulo 32, from each byte on from FIRST_FAR_BYTE - 2.
DEPTHS = np.array(
    """
    31  0 28  0  1 28  0  1 28  1 31 28  1  0 28  0  0 28  1  1 28  0  0 27 31  0
    27  0  1 27 31  1 27  0  0 29  0  0 29  1  1 29 31  1 29  0 31 29  0  0 29  0
     0 29  1  1 29  1 31 28  0  0 28  0  1 28  0  1 28  1  0 28 31  0 28  0  0 28
     1  1 28 31 31 28 31 31 28  0  0 28  0  1 28  0 31 28  1  0 28 31  0 28  0  0
    28  1 30 27  0 31 27  0  0 27  0  1 27  0  0 27 30  0 27 31  0 27  0  0 27  1
     0 31  0  0 31  0  0 31  0  0 31  0  5  2 10 10  5  8 10 24  5  8  8  6 19  9
    """.split(),  # noqa: SIM905
    np.int8,
)
BLOCK, NEXT_BLOCK = 101, 8
AROUND_BLOCKS = 82  # the rest of drawing the piece
PREVIEW, NO_PREVIEW = 412, 18

PREVIEW_ITEMS, ALL_ITEMS, FAR_ITEM = 4, 64, 25
STRAY_ADDRESS = 0x8D  # the source, if the tick comes while the picture's address is being fetched
LATER_FRAME, AFTER_A, POINTER_HIT = 1, 2, 4  # the bits of `source_facts`
GOES_ON, STOPS, NOT_DEFINED = range(3)


@inner
def held_byte(s: State) -> int:
    return wide(PAD_BYTES[at(s.held)])


@inner
def shown_shape(s: State) -> int:
    return shape_number(s, wide(s.turn)) if s.shown else HIDDEN_SHAPE


@inner
def block_cost(index: int, y: int) -> int:
    """The cost of the block at this byte of the table. One that is off the screen reads less."""
    cost = BLOCK + (index >= FIRST_FAR_BYTE) + (((index + 1) & 255) >= FIRST_FAR_BYTE)
    far = ((index + 2) & 255) - FIRST_FAR_BYTE
    return cost + (far >= 0 and (DEPTHS[at(far)] + y) % 32 < 27)


@inner
def sprites_cost(s: State) -> int:
    """The piece and the preview, on a frame that no tick interrupts."""
    cost, first = (
        AROUND_BLOCKS + (PREVIEW if s.preview else NO_PREVIEW),
        shown_shape(s) * SHAPE_BYTES,
    )
    for index in range(first, first + SHAPE_BYTES, BLOCK_BYTES):
        cost += block_cost(index, wide(s.y)) + NEXT_BLOCK
    return cost


@inner
def draw_block(s: State) -> None:
    s.cycles += block_cost(wide(s.place), wide(s.y))
    s.place = (s.place + BLOCK_BYTES) & 255


@inner
def change_source(s: State, source: int) -> None:
    """Let the preview's loop read from the wrong place."""
    if s.source != NO_SOURCE:
        s.source_facts |= LATER_FRAME | (AFTER_A if s.source & PAD_A else 0)
    s.source, s.outcome = source, PREVIEW_CONFETTI  # quirk: confetti


@inner
def preview_verdict(s: State, r: Rules) -> int:
    """Whether the preview's loop stops before this item, which depends on the memory it reads."""
    source, item, later = wide(s.source), wide(s.place), s.source_facts & LATER_FRAME
    directions = source & (PAD_LEFT | PAD_RIGHT | PAD_DOWN)
    if source == NO_SOURCE:
        stops = item >= PREVIEW_ITEMS
    elif (s.new_digits & 255) != 0x99 or source == 255:
        return NOT_DEFINED
    elif source & PAD_A:
        stops = ((CONFETTI_STOPS[at(r.pal), at(source - PAD_A)] >> item) & 1) != 0
    elif source & PAD_SELECT:
        return NOT_DEFINED
    elif source & PAD_B or directions == PAD_DOWN or directions == (PAD_LEFT | PAD_RIGHT):
        stops = False
    elif directions == 0:
        stops = item == 6 and (s.frame_counter & 255) == 255
    elif directions == PAD_LEFT and not s.source_facts & AFTER_A:
        stops = not later
    elif directions == PAD_RIGHT and not later:
        stops = item == 26 and not s.shown and not s.source_facts & POINTER_HIT
    else:
        return NOT_DEFINED
    return STOPS if stops else GOES_ON


@inner
def draw_item(s: State) -> None:
    s.cycles += 83 + (s.place == FAR_ITEM) + 4 * (s.place > FAR_ITEM)
    s.place = (s.place + 1) % ALL_ITEMS

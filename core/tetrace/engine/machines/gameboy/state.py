"""The Game Boy game's state. Fields that are trace columns have the column's name."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, FLAG, Int, Ints
from tetrace.engine.contract.common import PIECE
from tetrace.engine.parts import board, colours

WIDTH, HEIGHT = 10, 18
ABOVE = 1  # row -1, which only an upright I reaches
FULL_ROW = (1 << WIDTH) - 1
SPAWN_X, SPAWN_Y = 4, 1
TOP_LEVEL, TOP_HEIGHT = 20, 5
CAP = 999_999
MOST_LINES = 9999
B_TYPE_LINES = 25
KINDS = 4  # of clear: single to tetris

MODES = ("A", "B")
A_TYPE, B_TYPE = range(2)
MUSICS = ("A", "B", "C", "off")
MUSIC_OFF = 3

PHASES = (
    *("falling", "locked", "entry", "flash", "collapse", "redraw"),  # "entry" is ARE
    *("won", "celebration", "tally", "finished", "game_over", "reset"),
)
FALLING, LOCKED, ENTRY, FLASH, COLLAPSE, REDRAW = range(6)
WON, CELEBRATION, TALLY = range(6, 9)
FINISHED, GAME_OVER, RESET = range(9, 12)  # nothing follows these


class State(colours.State, Protocol):
    """Everything the console remembers that has any effect on play."""

    # The options of the same name; from power-on, the menus change them.
    mode: Annotated[int, Int(A_TYPE, B_TYPE)]
    heart: Annotated[int, FLAG]

    phase: Annotated[int, Int(0, RESET)]
    step: Annotated[int, Int(0, HEIGHT)]  # blinks made, rows redrawn, or the tally's heading
    timer: Annotated[int, BYTE]
    celebration: Annotated[int, Int(0, 1 << 16)]  # frames of it left
    paused: Annotated[int, FLAG]
    preview_hidden: Annotated[int, FLAG]

    # The column `active`: the piece is on the screen and answers to buttons. Unlike the common
    # `active`, a pause clears it, and unpausing sets it even after the lock.
    awake: Annotated[int, FLAG]
    das: Annotated[int, BYTE]
    fall_timer: Annotated[int, BYTE]
    soft_drop: Annotated[int, Int(0, 1 << 16)]
    drop_timer: Annotated[int, BYTE]
    down_latch: Annotated[int, FLAG]
    spawn_locks: Annotated[int, BYTE]

    queued: Annotated[int, PIECE]  # after `next`: chosen, but not shown
    divider: Annotated[int, Int(0, 0xFFFF)]  # its counter as a spawn on frame 0 would read it
    # The game began from a given state, so `divider` is unknown and a warning is still to come.
    adrift: Annotated[int, FLAG]

    level: Annotated[int, Int(0, TOP_LEVEL)]
    lines: Annotated[int, Int(0, MOST_LINES)]
    level_lines: Annotated[int, Int(0)]
    cleared: Annotated[int, Int(0, HEIGHT)]  # rows in the latest clear
    clears: Annotated[Ints, Int(0, 1 << 30, (KINDS,))]  # not yet paid
    drop_total: Annotated[int, Int(0, 1 << 30)]

    rows: Annotated[Ints, board.rows_field(ABOVE + HEIGHT)]
    marks: Annotated[Ints, colours.colours_field(ABOVE + HEIGHT)]

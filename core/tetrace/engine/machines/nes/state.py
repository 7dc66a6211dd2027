"""The NES game's state. A field that is a trace column has the column's name.

`$` marks the address at which the console keeps a field, so that an emulator's memory viewer can
be set beside it. `x` and `y` are at $60 and $61, the piece with its orientation at $62, `next` at
$BF and `lines` at $70-$71.
"""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, COUNT, FLAG, Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.machines.nes.cycles.state import Count
from tetrace.engine.parts import board

WIDTH, HEIGHT = 10, 20
ABOVE = 2  # rows -2 and -1, which a turning piece can reach
CELLS = 256  # the board is one page of memory, and a cell's number wraps round it
FULL_ROW = (1 << WIDTH) - 1
SPAWN_X = 5
CURTAIN_TILE = 4
TILE_BITS = 3
TILE_LINE = (1 << (WIDTH * TILE_BITS)) - 1
COPIED = 32  # `redraw` when the whole board is on the screen
POWER_ON_RNG = 0x8988
MAX_DEMO_FRAMES = 8192

GAME_TYPES = ("A", "B")
A_TYPE, B_TYPE = range(2)

SCREENS = (
    *("boot", "legal", "title", "type_menu", "level_menu", "game_load", "game_exit", "name_entry"),
    *("game", "pause", "ending", "demo"),
)
BOOT, LEGAL, TITLE, TYPE_MENU, LEVEL_MENU, GAME_LOAD, GAME_EXIT, NAME_ENTRY = range(8)
GAME, PAUSE, ENDING, DEMO = range(8, 12)  # the screens that show the field

PHASES = ("falling", "lock", "scan", "clear", "score", "goal", "gap", "spawn", "curtain", "over")
FALLING, LOCK, SCAN, CLEAR, SCORE, GOAL, GAP, SPAWN, CURTAIN, OVER = range(10)

# Where the program carries on when its wait is over.
PLAY, AFTER_PHASE, AFTER_STALL, PAUSED = range(4)
BOOTED, ON_LEGAL, TITLE_LOADED, ON_TITLE, BEFORE_DEMO, ON_TYPE_MENU = range(4, 10)
LEVEL_MENU_LOADED, ON_LEVEL_MENU, GAME_LOADED, MAKING_GARBAGE = range(10, 14)
BEFORE_ENDING, ON_ROCKET, PAYING_BONUS, BONUS_PAID, NAMING, AFTER_GAME = range(14, 20)

# How play was last left, which decides where the menus take an extra frame.
NOTHING_PLAYED, GAME_ENDED, GAME_RESET, DEMO_ENDED = range(4)


class State(common.State, Count, Protocol):
    """Everything the console remembers that has any effect on play."""

    screen: Annotated[int, Int(0, DEMO)]
    task: Annotated[int, Int(0, AFTER_GAME)]
    wait: Annotated[int, Int(0, 1 << 16)]  # normal frames until the task runs
    lags: Annotated[int, BYTE]  # one bit for each coming frame: whether it is a lag frame
    timer: Annotated[int, Int(0, 1 << 16)]  # the present screen's own count
    history: Annotated[int, Int(0, DEMO_ENDED)]
    frame_counter: Annotated[int, Int(0, 0xFFFF)]  # $B1-$B2
    held: Annotated[int, BYTE]  # $F7: the buttons at the last controller read

    rng: Annotated[int, Int(0, 0xFFFF)]  # $17-$18: the LFSR
    spawn_count: Annotated[int, BYTE]  # $1A
    previous_offset: Annotated[int, BYTE]  # $19: of the piece chosen last; 0 for none
    gym_rng: Annotated[int, Int(0, 0xFFFF)]
    gym_count: Annotated[int, BYTE]

    game_type: Annotated[int, FLAG]  # $C1
    start_level: Annotated[int, Int(0, 19)]
    height: Annotated[int, Int(0, 5)]
    on_height_grid: Annotated[int, FLAG]
    preview: Annotated[int, FLAG]
    high_scores: Annotated[Ints, Int(0, 1 << 62, (2, 3))]  # as digits, by game type, best first

    in_demo: Annotated[int, FLAG]
    demo_frame: Annotated[int, Int(0, MAX_DEMO_FRAMES)]
    demo_piece: Annotated[int, BYTE]

    phase: Annotated[int, Int(0, OVER)]  # $68
    level: Annotated[int, BYTE]  # $64
    score_digits: Annotated[int, COUNT]  # $73-$75: BCD; `score` is its value
    das: Annotated[int, BYTE]  # $66
    fall_timer: Annotated[int, BYTE]  # $65
    soft_drop: Annotated[int, Int(-128, 2)]  # $6E
    drop_points: Annotated[int, BYTE]  # $6F
    cleared: Annotated[int, BYTE]  # $76
    live: Annotated[int, FLAG]  # whether the board is being copied to the screen
    redraw: Annotated[int, Int(0, COPIED)]  # $69: the next row to copy
    scanned: Annotated[int, Int(0, 3)]
    animation: Annotated[int, Int(-16, 255)]  # $72: the clear's step, or the curtain's row
    altitude: Annotated[int, BYTE]  # of the rocket
    statistics: Annotated[Ints, Int(0, 1 << 30, (7,))]

    rows: Annotated[Ints, board.rows_field(ABOVE + HEIGHT)]  # mirrors `tiles`, rows -2 to 20
    tiles: Annotated[Ints, Int(0, TILE_LINE, (CELLS // WIDTH + 1,))]  # $400-$4FF, by tens
    # For the picture of a clear: 1 + the row that each of the four scans removed, and its tiles.
    gone_rows: Annotated[Ints, Int(0, HEIGHT + 1, (4,), bits=8)]
    gone_tiles: Annotated[Ints, Int(0, TILE_LINE, (4,))]

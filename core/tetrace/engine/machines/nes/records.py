"""The NES game's state and rules. Fields that are trace columns have the column's name."""

from typing import Annotated, Any, Protocol

from tetrace.engine.compile.records import BYTE, COUNT, FLAG, Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.columns import read_hex
from tetrace.engine.contract.schema import (
    DISPLAY,
    OPTION,
    RANDOMIZER,
    SCORING,
    TIMING,
    Choice,
    Flag,
    Number,
    Rule,
    Table,
)
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DOWN, A, B, to_keys
from tetrace.engine.parts.supply import piece_number
from tetrace.errors import TetraceError, error_context, quote

WIDTH, HEIGHT = 10, 20
ABOVE = 2  # rows -2 and -1, which a turning piece can reach
CELLS = 256  # the board is one page of memory, and a cell's number wraps round it
FULL_ROW = (1 << WIDTH) - 1
SPAWN_X = 5
CURTAIN_TILE = 4
TILE_BITS = 3
TILE_LINE = (1 << WIDTH * TILE_BITS) - 1
COPIED = 32  # `redraw` when the whole board is on the screen
CAP = 999_999
POWER_ON_RNG = 0x8988
FASTEST_LEVEL = 29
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

SHAPES = {  # in clockwise order from the spawn, with the centre at column 2 of row 2
    "T": ("//.###/..#", "/..#/.##/..#", "/..#/.###", "/..#/..##/..#"),
    "J": ("//.###/...#", "/..#/..#/.##", "/.#/.###", "/..##/..#/..#"),
    "Z": ("//.##/..##", "/...#/..##/..#"),
    "O": ("//.##/.##",),
    "S": ("//..##/.##", "/..#/..##/...#"),
    "L": ("//.###/.#", "/.##/..#/..#", "/...#/.###", "/..#/..#/..##"),
    "I": ("//####", "..#/..#/..#/..#"),
}


class State(common.State, Protocol):
    """Everything the console remembers that has any effect on play."""

    screen: Annotated[int, Int(0, DEMO)]
    task: Annotated[int, Int(0, AFTER_GAME)]
    wait: Annotated[int, Int(0, 1 << 16)]  # normal frames until the task runs
    lags: Annotated[int, BYTE]  # one bit for each coming frame: whether it is a lag frame
    timer: Annotated[int, Int(0, 1 << 16)]  # the present screen's own count
    history: Annotated[int, Int(0, DEMO_ENDED)]
    frame_counter: Annotated[int, Int(0, 0xFFFF)]
    held: Annotated[int, BYTE]  # at the last controller read

    rng: Annotated[int, Int(0, 0xFFFF)]
    spawn_count: Annotated[int, BYTE]
    previous_offset: Annotated[int, BYTE]  # of the piece chosen last; 0 for none
    gym_rng: Annotated[int, Int(0, 0xFFFF)]
    gym_count: Annotated[int, BYTE]

    game_type: Annotated[int, FLAG]
    start_level: Annotated[int, Int(0, 19)]
    height: Annotated[int, Int(0, 5)]
    on_height_grid: Annotated[int, FLAG]
    preview: Annotated[int, FLAG]
    high_scores: Annotated[Ints, Int(0, 1 << 62, (2, 3))]  # as digits, by game type, best first

    in_demo: Annotated[int, FLAG]
    demo_frame: Annotated[int, Int(0, MAX_DEMO_FRAMES)]
    demo_piece: Annotated[int, BYTE]

    phase: Annotated[int, Int(0, OVER)]
    level: Annotated[int, BYTE]
    score_digits: Annotated[int, COUNT]  # four bits a digit; `score` is their value
    das: Annotated[int, BYTE]
    fall_timer: Annotated[int, BYTE]
    soft_drop: Annotated[int, Int(-128, 2)]
    drop_points: Annotated[int, BYTE]
    cleared: Annotated[int, BYTE]
    live: Annotated[int, FLAG]  # whether the board is being copied to the screen
    redraw: Annotated[int, Int(0, COPIED)]
    scanned: Annotated[int, Int(0, 3)]
    animation: Annotated[int, Int(-16, 255)]  # the clear's step, or the curtain's row
    altitude: Annotated[int, BYTE]  # of the rocket
    statistics: Annotated[Ints, Int(0, 1 << 30, (7,))]

    rows: Annotated[Ints, board.rows_field(ABOVE + HEIGHT)]  # mirrors `tiles`, rows -2 to 20
    tiles: Annotated[Ints, Int(0, TILE_LINE, (CELLS // WIDTH + 1,))]  # ten cells a number
    # For the picture of a clear: 1 + the row that each of the four scans removed, and its tiles.
    gone_rows: Annotated[Ints, Int(0, HEIGHT + 1, (4,), bits=8)]
    gone_tiles: Annotated[Ints, Int(0, TILE_LINE, (4,))]


class Script:
    """Buttons with repeat counts, such as `.*20 L*3`; stored frame by frame, then -1."""

    storage = Int(-1, 255, (MAX_DEMO_FRAMES + 1,), bits=16)

    def parse(self, name: str, value: Any) -> list[int]:
        frames: list[int] = []
        for run in str(value).split():
            letters, _, count = run.partition("*")
            if count and not (count.isdecimal() and len(count) < 5):
                raise TetraceError(f"{name}: {quote(run)} has no usable repeat count")
            with error_context(name):
                frames += [to_keys(letters)] * int(count or 1)
            if len(frames) > MAX_DEMO_FRAMES:
                raise TetraceError(f"{name} may last {MAX_DEMO_FRAMES} frames at most")
        return frames + [-1] * (MAX_DEMO_FRAMES + 1 - len(frames))


class PieceLoop:
    """Piece letters, repeated as often as needed."""

    storage = Int(0, 6, (256,), bits=8)

    def parse(self, name: str, value: Any) -> list[int]:
        if not isinstance(value, str) or not 0 < len(value) <= 256:
            raise TetraceError(f"{name} must be 1 to 256 piece letters, not {quote(value)}")
        with error_context(name):
            return [piece_number(value[i % len(value)]) for i in range(256)]


class GymSeed:
    """TetrisGYM's six hex digits; stored as a number, or 0 for the game's own pieces."""

    storage = Int(0, 0xFFFFFF)

    def parse(self, name: str, value: Any) -> int:
        if value == "":
            return 0
        # Six decimal digits arrive from the command line as a number.
        seed = read_hex(name, str(value) if type(value) is int else value, 6)
        if (seed >> 8) < 2:
            raise TetraceError(f"{name} {quote(value)} is a dead seed: its register stays at 0")
        return seed


FRAMES = Number(1, 255)


class Rules(common.Rules, Protocol):
    """The numbers in which the releases differ, and a switch for each bug."""

    mode: Annotated[int, Rule(OPTION, Choice(*GAME_TYPES), "A-type or B-type", "A")]
    height: Annotated[int, Rule(OPTION, Number(0, 5), "B-type garbage height", 0)]
    gym_seed: Annotated[int, Rule(OPTION, GymSeed(), "Deal the pieces of a TetrisGYM seed", "")]

    colours_53: Annotated[int, Rule(DISPLAY, Number(0, 0x3F3F3F), "Palette of levels 181 and 245")]

    gravity: Annotated[
        Ints, Rule(TIMING, Table(FRAMES, FASTEST_LEVEL + 1, True), "Frames a row, by level")
    ]
    das_delay: Annotated[int, Rule(TIMING, FRAMES, "Frames before a held direction repeats")]
    das_repeat: Annotated[int, Rule(TIMING, FRAMES, "Frames between repeats")]
    first_delay: Annotated[int, Rule(TIMING, Number(0, 128), "Frames that the first piece hangs")]
    legal_wait: Annotated[int, Rule(TIMING, FRAMES, "Frames in each wait of the legal screen")]
    ending_waits: Annotated[
        Ints,
        Rule(
            TIMING,
            Table(FRAMES, 4),
            "Frames after the curtain, before the bonus, after each part and each instalment",
        ),
    ]
    demo_script: Annotated[Ints, Rule(TIMING, Script(), "The buttons of the attract demo")]
    demo_pieces: Annotated[Ints, Rule(RANDOMIZER, PieceLoop(), "The pieces of the attract demo")]

    line_points: Annotated[
        Ints, Rule(SCORING, Table(Number(0, 9990), 4), "Points for 1 to 4 rows, times level + 1")
    ]
    level_after_clear: Annotated[int, Rule(SCORING, Flag(), "A clear is paid at the new level")]
    bcd_bug: Annotated[int, Rule(SCORING, Flag(), "Soft-drop points are added in binary")]
    score_cap: Annotated[int, Rule(SCORING, Flag(), "The score stops at 999,999")]
    top_row_bug: Annotated[int, Rule(SCORING, Flag(), "A full top row moves the whole board")]
    select_cheat: Annotated[
        int, Rule(SCORING, Flag(), "Holding Select pays 10,000 a piece, or wins B-type")
    ]
    overrun_levels: Annotated[
        Ints,
        Rule(
            DISPLAY,
            Table(Table(Number(0, 999), 5), 2),
            "Lowest level at which scoring 0 to 4 rows outlasts a frame, below and at the cap",
        ),
    ]

    round_digits: Annotated[Ints, Int(shape=(9,))]  # what one round adds, by `cleared`


FACTS = {
    "frame_order": Rule(TIMING, None, "Shift, turn, drop; the entry delay is the board's redraw"),
    "menus": Rule(TIMING, None, "Power-on, menus, lag frames, pause and endings"),
    "generator": Rule(RANDOMIZER, None, "A 16-bit shift register, with one second try"),
    "garbage": Rule(RANDOMIZER, None, "B-type garbage, from the same register"),
    "levels": Rule(SCORING, None, "Levels follow the line count's digits, to 255 and round"),
    "b_type_bonus": Rule(SCORING, None, "1,000 for each level (mod 10) and height"),
}

# What the program reads past the end of its table of points, for `cleared` from 5 to 8.
_STRAY_DIGITS = (0x41A6, 0xCACA, 0x108A, 0xA902)


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    shapes = {name: [board.drawn(p, -2, -2) for p in turns] for name, turns in SHAPES.items()}
    board.lay_out(r, WIDTH, HEIGHT, ABOVE, shapes)
    r.highest_level, r.highest_lines = 255, 25_599 if r.mode == A_TYPE else 99
    r.highest_score = CAP if r.score_cap else 1 << 40
    r.turn_up, r.turn_down, r.soft_button = A, B, DOWN
    if r.das_repeat > r.das_delay:
        raise TetraceError("das_repeat must not be more than das_delay")
    for rows in range(4):
        if r.line_points[rows] % 10:
            raise TetraceError("line_points must be multiples of 10")
        r.round_digits[rows + 1] = int(str(r.line_points[rows]), 16)
        r.round_digits[rows + 5] = _STRAY_DIGITS[rows]

"""The Game Boy game's rules: the keys of its variant files, and its pieces."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.common import PIECES
from tetrace.engine.contract.schema import (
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
from tetrace.engine.machines.gameboy.state import (
    A_TYPE,
    ABOVE,
    CAP,
    HEIGHT,
    KINDS,
    MODES,
    MOST_LINES,
    MUSICS,
    TOP_HEIGHT,
    TOP_LEVEL,
    WIDTH,
)
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DOWN, A, B
from tetrace.errors import TetraceError

TOTAL_LINES, LINES_SINCE_LEVEL = range(2)  # the choices of `level_rule`
ENTROPY_LIST, GARBAGE_LIST = 1, 2  # of supplied bytes

VERSIONS = ("1.1", "1.0")
VERSION_1_0 = 1
BOOTS = ("dmg", "gbc", "gba", "dmg-skip", "gbc-skip", "gba-skip")
FRAME_LENGTHS = ("none", "vblank", "equal")
NO_ROWS, VBLANK_ROWS, EQUAL_ROWS = range(3)

SHAPES = {  # in clockwise order from the spawn, with the pivot at column 1 of row 2
    "T": ("//###/.#", "/.#/##/.#", "/.#/###", "/.#/.##/.#"),
    "J": ("//###/..#", "/.#/.#/##", "/#/###", "/.##/.#/.#"),
    "Z": ("//##/.##", "/.#/##/#"),
    "O": ("//.##/.##",),
    "S": ("//.##/##", "/#/##/.#"),
    "L": ("//###/#", "/##/.#/.#", "/..#/###", "/.#/.#/.##"),
    "I": ("//####", ".#/.#/.#/.#"),
}


FRAMES = Number(1, 255)


class Rules(common.Rules, Protocol):
    """The game's numbers, the two ways in which its versions differ, and a switch for each bug."""

    mode: Annotated[int, Rule(OPTION, Choice(*MODES), "A-type or B-type", "A")]
    height: Annotated[int, Rule(OPTION, Number(0, TOP_HEIGHT), "B-type garbage height", 0)]
    heart: Annotated[int, Rule(OPTION, Flag(), "Heart mode: faster, for the same points", False)]
    queued_before: Annotated[
        int, Rule(OPTION, Choice(*PIECES), "The hidden piece that the last game left", "L")
    ]
    music: Annotated[
        int, Rule(OPTION, Choice(*MUSICS), "The tune; with none, a win while paused ends", "A")
    ]
    boot: Annotated[
        int,
        Rule(OPTION, Choice(*BOOTS), "From power-on: the console, and its boot program", "dmg"),
    ]
    frame_length: Annotated[
        int,
        Rule(
            OPTION,
            Choice(*FRAME_LENGTHS),
            "From power-on: where the rows of an emulator's movie end",
            "none",
        ),
    ]
    first_frame_clock: Annotated[
        Ints,
        Rule(
            OPTION,
            Table(Number(0, 1 << 30), 3),
            "From power-on: the first frame's cycle, divider counter and row; zeros for boot's",
            [0, 0, 0],
        ),
    ]

    program_version: Annotated[
        int,
        Rule(
            TIMING,
            Choice(*VERSIONS),
            "Whose screens and cycles follow power-on",
            "1.1",
            fingerprint=False,
        ),
    ]

    gravity: Annotated[
        Ints, Rule(TIMING, Table(FRAMES, TOP_LEVEL + 1, True), "Frames a row, by level")
    ]
    heart_levels: Annotated[
        int, Rule(TIMING, Number(0, TOP_LEVEL), "Levels of speed that heart mode adds")
    ]
    das_delay: Annotated[int, Rule(TIMING, FRAMES, "Frames before a held direction repeats")]
    das_repeat: Annotated[int, Rule(TIMING, FRAMES, "Frames between repeats")]
    soft_drop_frames: Annotated[int, Rule(TIMING, FRAMES, "Frames a row with Down held")]
    b_type_first_fall: Annotated[int, Rule(TIMING, FRAMES, "Frames for B-type's very first row")]
    celebration_frames: Annotated[
        Ints, Rule(TIMING, Table(Number(1, 1 << 16), 6), "Frames after a win on level 9, by height")
    ]
    top_out_locks: Annotated[
        int, Rule(TIMING, Number(1, 255), "Locks at the spawn position that end the game")
    ]
    buttons_between_pieces: Annotated[
        int, Rule(TIMING, Flag(), "The locked piece goes on shifting unseen, so DAS charges")
    ]
    revived_piece_bug: Annotated[
        int, Rule(TIMING, Flag(), "Unpausing wakes a piece that has locked")
    ]

    line_points: Annotated[
        Ints,
        Rule(SCORING, Table(Number(0, CAP), KINDS), "Points for 1 to 4 rows, times level + 1"),
    ]
    level_rule: Annotated[
        int,
        Rule(
            SCORING,
            Choice("total-lines", "lines-since-level"),
            "The next level comes at 10 x (level + 1) lines, or after 10 more (20 from level 9)",
        ),
    ]
    level_after_clear: Annotated[int, Rule(SCORING, Flag(), "A clear is paid at the new level")]
    score_cap: Annotated[int, Rule(SCORING, Flag(), "The score stops at 999,999")]
    missed_award_bug: Annotated[
        int, Rule(SCORING, Flag(), "A pause on the 79th frame of a clear skips its award")
    ]
    top_rows_bug: Annotated[int, Rule(SCORING, Flag(), "The top two rows never clear")]
    row_copy_bug: Annotated[
        int, Rule(SCORING, Flag(), "A clear of two or more rows copies the top row")
    ]


FACTS = {
    "frame_order": Rule(TIMING, None, "Turn, shift, drop; 2 frames to the next piece, or 93"),
    "generator": Rule(RANDOMIZER, None, "Bytes of the console's divider, with two more tries"),
    "divider": Rule(RANDOMIZER, None, "The divider at each read, from its value at the first"),
    "garbage": Rule(RANDOMIZER, None, "B-type garbage, one divider byte a cell"),
    "drop_points": Rule(SCORING, None, "1 a row, for the press of Down that ends in the lock"),
    "b_type_tally": Rule(SCORING, None, "B-type pays only after a win"),
}


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    shapes = {name: [board.drawn(p, -1, -2) for p in turns] for name, turns in SHAPES.items()}
    board.lay_out(r, WIDTH, HEIGHT, ABOVE, shapes)
    r.highest_level, r.highest_lines = TOP_LEVEL, MOST_LINES if r.mode == A_TYPE else 99
    r.highest_score = CAP if r.score_cap else 1 << 40
    r.turn_up, r.turn_down, r.soft_button = A, B, DOWN
    if r.height and r.mode == A_TYPE:
        raise TetraceError("height has no effect unless mode is B")

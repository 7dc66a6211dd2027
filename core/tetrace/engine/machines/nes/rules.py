"""The NES game's rules: the keys of its variant files, and what is derived from them."""

from typing import Annotated, Any, Protocol

from tetrace.engine.compile.records import COUNT, FLAG, Int, Ints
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
from tetrace.engine.machines.nes.state import (
    A_TYPE,
    ABOVE,
    GAME_TYPES,
    HEIGHT,
    MAX_DEMO_FRAMES,
    WIDTH,
)
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DOWN, A, B
from tetrace.engine.parts.buttons_text import parse_buttons
from tetrace.engine.parts.supply import piece_number
from tetrace.errors import TetraceError, error_context, quote

CAP = 999_999
FASTEST_LEVEL = 29
FIRST_GLITCHED_LEVEL = 138  # in its colours
NEVER = 1 << 30

REGIONS = ("none", "ntsc", "pal")
NO_OVERRUNS, NTSC, PAL = range(3)
HARDWARE = ("fceux", "console")
FCEUX, CONSOLE = range(2)

# Each code changes the test that ends a round: the high byte at which the score becomes 999,999.
GENIE_CODES = {"none": 0xA0, "ENEOOGEZ": 0xF0, "XNEOOGEX": NEVER, "XNAOOK": NEVER}

SHAPES = {  # in clockwise order from the spawn, with the centre at column 2 of row 2
    "T": ("//.###/..#", "/..#/.##/..#", "/..#/.###", "/..#/..##/..#"),
    "J": ("//.###/...#", "/..#/..#/.##", "/.#/.###", "/..##/..#/..#"),
    "Z": ("//.##/..##", "/...#/..##/..#"),
    "O": ("//.##/.##",),
    "S": ("//..##/.##", "/..#/..##/...#"),
    "L": ("//.###/.#", "/.##/..#/..#", "/...#/.###", "/..#/..#/..##"),
    "I": ("//####", "..#/..#/..#/..#"),
}


class Script:
    """Buttons with repeat counts, such as `.*20 L*3`; stored frame by frame, then -1."""

    storage = Int(-1, 255, (MAX_DEMO_FRAMES + 1,), bits=16)

    def parse(self, name: str, value: Any) -> list[int]:
        with error_context(name):
            frames: list[int] = parse_buttons(str(value)).tolist()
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
    gym_seed: Annotated[
        int, Rule(OPTION, GymSeed(), "Deal the pieces of a TetrisGYM seed", "", recorded=False)
    ]
    game_genie: Annotated[
        int, Rule(OPTION, Choice(*GENIE_CODES), "A Game Genie code that lifts the cap", "none")
    ]
    hardware: Annotated[
        int, Rule(OPTION, Choice(*HARDWARE), "Whose timing decides an overrun", "fceux")
    ]

    colours_53: Annotated[int, Rule(DISPLAY, Number(0, 0x3F3F3F), "Palette of levels 181 and 245")]

    gravity: Annotated[
        Ints, Rule(TIMING, Table(FRAMES, FASTEST_LEVEL + 1, True), "Frames a row, by level")
    ]
    double_gravity_level: Annotated[
        int, Rule(TIMING, Number(0, 255), "Pieces fall two rows at a time from this level on", 0)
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
    overruns: Annotated[
        int,
        Rule(
            TIMING,
            Choice(*REGIONS),
            "The console whose cycle counts decide lost frames, confetti and the crash",
            "none",
            fingerprint=False,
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
    line_cap: Annotated[
        int, Rule(SCORING, Number(0, 25_599), "An A-type game ends at this many lines", 0)
    ]
    overrun_levels: Annotated[
        Ints,
        Rule(
            DISPLAY,
            Table(Table(Number(0, 999), 5), 2),
            "The calculator warns of overruns from here, for 0 to 4 rows, below and at the cap",
        ),
    ]

    round_digits: Annotated[Ints, Int(shape=(9,))]  # what one round adds, by `cleared`
    cap_byte: int  # the score's high byte at which it becomes 999,999
    digits_mask: Annotated[int, COUNT]  # the score's three bytes, unless it has no cap at all
    two_rows_level: int
    pal: Annotated[int, FLAG]


FACTS = {
    "frame_order": Rule(TIMING, None, "Shift, turn, drop; the entry delay (ARE) is the redraw"),
    "menus": Rule(TIMING, None, "Power-on, menus, lag frames, pause and endings"),
    "generator": Rule(RANDOMIZER, None, "A 16-bit LFSR, with one second try"),
    "garbage": Rule(RANDOMIZER, None, "B-type garbage, from the same LFSR"),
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
    r.pal, r.two_rows_level = r.overruns == PAL, r.double_gravity_level or NEVER
    if r.game_genie and (r.pal or not r.score_cap):
        raise TetraceError("game_genie: the codes are for the NTSC cartridge, with its score cap")
    r.cap_byte = list(GENIE_CODES.values())[r.game_genie] if r.score_cap else NEVER
    r.digits_mask = 0xFFFFFF if r.game_genie else (1 << 62) - 1
    r.highest_score = min(r.cap_byte >> 4, 16) * 100_000 - 1 if r.score_cap else 1 << 40
    r.turn_up, r.turn_down, r.soft_button = A, B, DOWN
    if r.das_repeat > r.das_delay:
        raise TetraceError("das_repeat must not be more than das_delay")
    for rows in range(4):
        if r.line_points[rows] % 10:
            raise TetraceError("line_points must be multiples of 10")
        r.round_digits[rows + 1] = int(str(r.line_points[rows]), 16)
        r.round_digits[rows + 5] = _STRAY_DIGITS[rows]

"""The Famicom game's rules and pieces."""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.compile.records import Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.schema import (
    OPTION,
    RANDOMIZER,
    SCORING,
    TIMING,
    Flag,
    Number,
    Rule,
    Table,
)
from tetrace.engine.machines.bps.state import (
    CLEAR_STEP,
    HEIGHT,
    ROUNDS,
    SCORE_LIMIT,
    STAGES,
    WIDTH,
    State,
)
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DOWN, A
from tetrace.errors import TetraceError

SHAPES = {  # in anticlockwise order, in a box of 4 x 4
    "T": ("/.#/.##/.#", "/.#/###", "/.#/##/.#", "//###/.#"),
    "J": ("/#/###", "/.#/.#/##", "//###/..#", "/.##/.#/.#"),
    "Z": ("/.##/..##", "...#/..##/..#"),
    "O": ("/.##/.##",),
    "S": ("/..##/.##", "..#/..##/...#"),
    "L": ("/..#/###", "/##/.#/.#", "//###/#", "/.#/.#/.##"),
    "I": ("//####", ".#/.#/.#/.#"),
}

FRAMES = Number(1, 255)


class Rules(common.Rules, Protocol):
    """The game's numbers and habits."""

    round_: Annotated[int, Rule(OPTION, Number(0, ROUNDS - 1), "The round: how much garbage", 0)]

    gravity: Annotated[Ints, Rule(TIMING, Table(FRAMES, STAGES, True), "Frames a row, by stage")]
    das_delay: Annotated[
        int, Rule(TIMING, Number(3, 255), "Frames before a held direction repeats")
    ]
    das_repeat: Annotated[int, Rule(TIMING, FRAMES, "Frames between repeats")]
    entry_frames: Annotated[int, Rule(TIMING, FRAMES, "Frames for which a new piece hangs")]
    locking_frames: Annotated[int, Rule(TIMING, FRAMES, "Frames after a lock")]
    clear_frames: Annotated[int, Rule(TIMING, Number(13, 255), "The same, if it fills a row")]
    lives: Annotated[int, Rule(TIMING, Number(1, 99), "Lives in a game")]
    stage_lines: Annotated[int, Rule(TIMING, Number(1, 999), "Lines that clear a stage")]
    garbage_rows: Annotated[
        Ints, Rule(TIMING, Table(Number(0, HEIGHT - 4), ROUNDS), "Rows of garbage, by round")
    ]
    carry_over: Annotated[
        int, Rule(TIMING, Flag(), "The top of the stack is the next stage's garbage")
    ]

    line_points: Annotated[
        Ints, Rule(SCORING, Table(Number(CLEAR_STEP, 99_990), 4), "Points for 1 to 4 rows")
    ]
    hard_drop_bonus: Annotated[
        int, Rule(SCORING, Number(0, 255), "Points for a hard drop, beyond 1 a row")
    ]
    deferred_total: Annotated[
        int, Rule(SCORING, Flag(), "Points wait in a bank until a stage or a life ends")
    ]


FACTS = {
    "frame_order": Rule(TIMING, None, "Fall, then one button; each move stalls the game"),
    "top_out": Rule(TIMING, None, "A new piece that overlaps the stack costs a life", True),
    "generator": Rule(RANDOMIZER, None, "Every piece and orientation is equally likely"),
    "garbage": Rule(RANDOMIZER, None, "2 to 8 cells a row"),
    "between_stages": Rule(RANDOMIZER, None, "The frames lost to garbage and to the interlude"),
    "tally": Rule(SCORING, None, "The bank is paid in steps, as fast as digits can be drawn"),
}


@inner
def row_frames(s: State, r: Rules) -> int:
    return wide(r.gravity[at(s.level)])


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    shapes = {name: [board.drawn(picture) for picture in turns] for name, turns in SHAPES.items()}
    board.lay_out(r, WIDTH, HEIGHT, 0, shapes)
    r.highest_level, r.highest_lines = STAGES - 1, r.stage_lines - 1
    r.highest_score = SCORE_LIMIT - 1
    r.turn_up, r.hard_button = DOWN, A
    if any(r.line_points[kind] % CLEAR_STEP for kind in range(4)):
        raise TetraceError(f"line_points must be multiples of {CLEAR_STEP}")

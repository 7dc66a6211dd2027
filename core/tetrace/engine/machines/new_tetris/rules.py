"""The New Tetris's rules and pieces."""

from functools import lru_cache
from typing import Annotated, Protocol

import numpy as np

from tetrace.engine.compile.records import COUNT, LONG, Int, Ints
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
from tetrace.engine.machines.new_tetris.repeats import PACKED, packed
from tetrace.engine.machines.new_tetris.state import (
    ABOVE,
    CELL,
    HEIGHT,
    WIDTH,
)
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DOWN, SELECT, UP, A, B

CHEAT_SPEED_UP = 100
NEVER = (1 << 31) - 1

MODES = ("marathon", "sprint", "ultra")
MARATHON, SPRINT, ULTRA = range(3)

SHAPES = {  # in clockwise order from the spawn, with the piece's position at column 1 of row 2
    "T": ("/.#/###", "/.#/.##/.#", "//###/.#", "/.#/##/.#"),
    "J": ("/###/..#", "/..#/..#/.##", "/#/###", "/.##/.#/.#"),
    "Z": ("/##/.##", "/.#/##/#"),
    "O": ("//.##/.##",),
    "S": ("/.##/##", "/.#/.##/..#"),
    "L": ("/###/#", "/##/.#/.#", "/..#/###", "/#/#/##"),
    "I": ("//####", ".#/.#/.#/.#"),
}

FRAMES = Number(1, 255)
PAUSE = Number(0, 255)
LINES = Number(0, 1000)


class Rules(common.Rules, Protocol):
    """The game's numbers, and the player's choices."""

    mode: Annotated[
        int, Rule(OPTION, Choice(*MODES), "Endless, three minutes, or a race to 150", "marathon")
    ]
    handicap: Annotated[
        int, Rule(OPTION, Number(0, 9), "Rows that never clear; in Ultra, a longer race", 0)
    ]
    cheat: Annotated[
        int,
        Rule(
            OPTION,
            Choice("none", "2FAST4U"),
            "The name that sets speed_up to 100",
            "none",
            recorded=False,
        ),
    ]
    first_hold: Annotated[
        int,
        Rule(
            OPTION,
            Choice(*PIECES, "seeded"),
            "The piece that starts in the box",
            "seeded",
            recorded=False,
        ),
    ]

    start_speed: Annotated[
        int, Rule(TIMING, Number(2000, 10**6), "Gravity at first, in millionths of a row a frame")
    ]
    speed_up: Annotated[int, Rule(TIMING, Number(0, 10**6), "What each frame adds to that")]
    das_delay: Annotated[int, Rule(TIMING, FRAMES, "Frames before a held direction repeats")]
    das_repeat: Annotated[int, Rule(TIMING, FRAMES, "Frames between repeats")]
    turn_repeat: Annotated[int, Rule(TIMING, FRAMES, "Frames between turns of a held button")]
    turn_delay: Annotated[int, Rule(TIMING, FRAMES, "Frames from one turn to the next, at least")]
    lock_delay: Annotated[int, Rule(TIMING, PAUSE, "Frames that a piece lies still before locking")]
    first_delay: Annotated[int, Rule(TIMING, PAUSE, "Frames before the first piece")]
    entry_delay: Annotated[int, Rule(TIMING, Number(2, 255), "Frames from lock to next piece")]
    hold_delay: Annotated[int, Rule(TIMING, FRAMES, "Frames until the held piece comes out")]
    square_delay: Annotated[int, Rule(TIMING, PAUSE, "Frames added when a piece forms a square")]
    clear_delays: Annotated[
        Ints, Rule(TIMING, Table(PAUSE, 3), "Frames added by a clear: plain, Tetris, of a square")
    ]
    sprint_frames: Annotated[int, Rule(TIMING, Number(1, 10**8), "The length of Sprint")]

    tetris_bonus: Annotated[int, Rule(SCORING, LINES, "Extra lines for four rows with an I")]
    silver_lines: Annotated[int, Rule(SCORING, LINES, "Extra lines for a row of a silver square")]
    gold_lines: Annotated[int, Rule(SCORING, LINES, "Extra lines for a row of a gold square")]
    avalanche: Annotated[
        int, Rule(SCORING, Flag(), "A spin move that fills a row shakes the blocks loose first")
    ]
    ultra_lines: Annotated[int, Rule(SCORING, Number(1, 10**6), "The goal of Ultra")]
    handicap_lines: Annotated[int, Rule(SCORING, LINES, "What each handicap adds to that")]

    speed_from: Annotated[Ints, Int(shape=(CELL + 1,))]  # the first frame of each speed
    on_press: Annotated[int, PACKED]  # what the repeat timers are set to
    on_repeat: Annotated[int, PACKED]
    time_limit: Annotated[int, COUNT]
    solid_rows: int  # of the handicap


FACTS = {
    "frame_order": Rule(TIMING, None, "Buttons, spawn, then smooth shift, turn, fall and lock"),
    "rotation": Rule(TIMING, None, "Kicks of one cell: down, each side, up"),
    "spin_moves": Rule(TIMING, None, "The delays of a spin move's pulses and of its avalanche"),
    "generator": Rule(RANDOMIZER, None, "A bag of 63; the hold box starts full"),
    "squares": Rule(SCORING, None, "Four whole pieces in a 4x4 area make a gold or silver square"),
}


@lru_cache(maxsize=16)
def speed_thresholds(start_speed: int, speed_up: int) -> list[int]:
    """The first frame of each speed, found by bisection in the original's 32-bit floats."""
    base, slope = np.float32(start_speed / 10**6), np.float32(speed_up / 10**6)
    speeds = np.arange(CELL + 1)
    low, high = np.zeros_like(speeds, np.int64), np.full_like(speeds, NEVER, np.int64)
    while (low < high).any():
        middle = (low + high) // 2
        rows = np.minimum(base + slope * middle.astype(np.float32), np.float32(1))
        reached = rows.astype(np.float64) * CELL + 0.5 >= speeds
        high = np.where(reached, middle, high)
        low = np.where(reached, low, np.minimum(middle + 1, high))
    return list(high.tolist())


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    shapes = {name: [board.drawn(p, -1, -2) for p in turns] for name, turns in SHAPES.items()}
    board.lay_out(r, WIDTH, HEIGHT, ABOVE, shapes)
    r.highest_score = r.highest_lines = 10**9
    r.turn_up, r.turn_down, r.soft_button, r.hard_button, r.hold_button = A, B, DOWN, UP, SELECT
    r.time_limit = r.sprint_frames if r.mode == SPRINT else LONG
    r.solid_rows = 0 if r.mode == ULTRA else r.handicap
    r.on_press = packed(r.turn_repeat, r.das_delay)
    r.on_repeat = packed(r.turn_repeat, r.das_repeat)
    speed_up = CHEAT_SPEED_UP if r.cheat else int(r.speed_up)
    np.asarray(r.speed_from)[:] = speed_thresholds(int(r.start_speed), speed_up)

"""The cost of each phase but `score`. These frames always fit, but they move the jitter."""

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import PIECES, TURNS
from tetrace.engine.machines.nes.cycles import sound
from tetrace.engine.machines.nes.cycles.clock import carry_cost
from tetrace.engine.machines.nes.cycles.sound import check_tempo, lowest_bit
from tetrace.engine.machines.nes.cycles.state import STALE_SCORE, STALE_STATISTICS
from tetrace.engine.machines.nes.falling import LAST_TURN
from tetrace.engine.machines.nes.field import tile_at
from tetrace.engine.machines.nes.play import act
from tetrace.engine.machines.nes.randomizer import NO_PIECE, OFFSETS, pick
from tetrace.engine.machines.nes.rules import FASTEST_LEVEL, Rules
from tetrace.engine.machines.nes.state import (
    ABOVE,
    CELLS,
    COPIED,
    FALLING,
    FULL_ROW,
    GAP,
    GOAL,
    HEIGHT,
    LOCK,
    SCAN,
    SPAWN,
    WIDTH,
    State,
)
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, A, B
from tetrace.engine.parts.ledger import Log

# The program's table of shapes: each piece and orientation, with its cells in the order of testing.
_SHAPES = {
    "T2": "-1,0 0,0 1,0 0,-1", "T3": "0,-1 0,0 1,0 0,1", "T0": "-1,0 0,0 1,0 0,1",
    "T1": "0,-1 -1,0 0,0 0,1", "J1": "0,-1 0,0 -1,1 0,1", "J2": "-1,-1 -1,0 0,0 1,0",
    "J3": "0,-1 1,-1 0,0 0,1", "J0": "-1,0 0,0 1,0 1,1", "Z0": "-1,0 0,0 0,1 1,1",
    "Z1": "1,-1 0,0 1,0 0,1", "O0": "-1,0 0,0 -1,1 0,1", "S0": "0,0 1,0 -1,1 0,1",
    "S1": "0,-1 0,0 1,0 1,1", "L3": "0,-1 0,0 0,1 1,1", "L0": "-1,0 0,0 1,0 -1,1",
    "L1": "-1,-1 0,-1 0,0 0,1", "L2": "1,-1 -1,0 0,0 1,0", "I1": "0,-2 0,-1 0,0 0,1",
    "I0": "-2,0 -1,0 0,0 1,0",
}  # fmt: skip
HIDDEN_SHAPE = len(_SHAPES)
SHAPE_CELLS = np.array([cell.split(",") for c in _SHAPES.values() for cell in c.split()], np.int64)
SHAPE_NUMBERS = np.array(
    [
        [list(_SHAPES).index(f"{letter}{turn & last}") for turn in range(TURNS)]
        for letter, last in zip(PIECES, LAST_TURN, strict=True)
    ]
)

# The table crosses a page of memory within this cell, and reading past that is slower. The costs of
# testing a cell are for those before it, for it, and for those after it.
CROSSING_CELL = 33
BELOW_FLOOR, FILLED, OUTSIDE, FREE = (27, 27, 28), (77, 78, 80), (90, 92, 94), (88, 90, 92)


@inner
def shape_number(s: State, turn: int) -> int:
    return wide(SHAPE_NUMBERS[at(s.piece), at(turn)])


@inner
def position_cost(s: State, turn: int, x: int, y: int) -> tuple[int, bool]:
    """The cost of testing a position, which stops at the first cell that fails, and if it fits."""
    cost, first = 49, shape_number(s, turn) * 4
    for cell in range(first, first + 4):
        page = wide(cell >= CROSSING_CELL) + wide(cell > CROSSING_CELL)
        column, row = x + SHAPE_CELLS[cell, 0], y + SHAPE_CELLS[cell, 1]
        if max(row, y) >= HEIGHT:
            return cost + BELOW_FLOOR[page], False
        if tile_at(s, (row * WIDTH + column) & (CELLS - 1)):
            return cost + FILLED[page], False
        if not 0 <= column < WIDTH:
            return cost + OUTSIDE[page], False
        cost += FREE[page]
    return cost + 10, True


@inner
def redraw_cost(y: int, redraw: int) -> int:
    """The cost of asking for the rows round the piece to be drawn again."""
    return 24 + (y < 2) + 2 * (redraw > max(y - 2, 0))


@inner
def shift_cost(s: State, r: Rules, das: int, turn: int, x: int, y: int) -> int:
    if s.held & DOWN:
        return 21
    if not s.held & (LEFT | RIGHT):
        return 35
    tapped = (s.pressed & (LEFT | RIGHT)) != 0
    if not tapped and ((das + 1) & 255) < r.das_delay:
        return 47
    test, fits = position_cost(s, turn, x + (1 if s.held & RIGHT else -1), y)
    if fits:
        s.effect_request = sound.SHIFT
    return (26 if tapped else 47) + (18 if s.held & RIGHT else 26) + test + (17 if fits else 21)


@inner
def rotate_cost(s: State, turn: int, y: int) -> int:
    if not s.pressed & (A | B):
        return 41
    tried = (turn + (1 if s.pressed & A else -1)) & LAST_TURN[at(s.piece)]
    test, fits = position_cost(s, tried, wide(s.x), y)
    if fits:
        s.effect_request = sound.ROTATE
    return (
        (39 if s.pressed & A else 47) + (shape_number(s, turn) >= 9) + test + (17 if fits else 15)
    )


@inner
def drop_cost(s: State, soft_drop: int, y: int, redraw: int) -> int:
    if soft_drop < 0 and not s.pressed & DOWN:
        return 27
    cost = 11 if soft_drop < 0 else 0
    if soft_drop <= 0:
        cost += 16 if s.held & (LEFT | RIGHT) else 32 if s.soft_drop else 25
    else:
        cost += (29, 41, 32)[wide(s.soft_drop)]
    descended = s.y != y or s.phase != FALLING
    if soft_drop <= 0 or s.soft_drop != 1:  # otherwise soft drop moved it, not gravity
        cost += (22 if descended else 30) + 3 * (s.level < FASTEST_LEVEL)
    if descended:
        test, fits = position_cost(s, wide(s.turn), wide(s.x), y + 1)
        cost += test + (31 if fits else 47 + redraw_cost(y, redraw))
    return cost


@inner
def lock_cost(s: State) -> int:
    turn = wide(s.turn)
    test = position_cost(s, turn, wide(s.x), wide(s.y))[0]
    if s.redraw != COPIED:
        return test + 24
    shape = shape_number(s, turn)
    slower = 12 if shape > 8 else 8 if shape == 8 else 0  # the same crossing of a page
    return test + 363 + slower + redraw_cost(wide(s.y), COPIED)


@inner
def scan_cost(s: State) -> int:
    if s.redraw != COPIED:
        return 16
    row = min(max(wide(s.y) - 2, 0) + s.scanned, HEIGHT)
    holes = wide(s.rows[at(row + ABOVE)]) ^ FULL_ROW
    if holes:
        cost = 86 + 16 * lowest_bit(holes)
    else:
        cost = 392 + 280 * row if row else 7560
        s.effect_request = sound.LINE_CLEAR
    if s.scanned == 3:
        cleared = s.cleared + (holes == 0)
        cost += 50 if cleared == 0 else 46 if cleared == 4 else 41
        if cleared == 0 or cleared == 4:
            s.effect_request = sound.TETRIS if cleared else sound.LANDING
    return cost + (s.y < 2)


@inner
def second_try_cost(register: int, count: int, previous_offset: int) -> tuple[int, int, int]:
    """What choosing a piece costs beyond its first try; the piece's offset; the LFSR afterwards."""
    piece, after = pick(register, count, previous_offset)
    cost = 0
    if after != register:
        cost = 74 if (((register >> 8) + count) & 7) == NO_PIECE else 84
        cost += carry_cost(after) + 11 * ((((after >> 8) & 7) + previous_offset) // 7)
    return cost, wide(OFFSETS[at(piece)]), after


@inner
def spawn_cost(s: State) -> int:
    if s.redraw != COPIED:
        return 14
    s.stale |= STALE_STATISTICS
    count = s.statistics[at(s.next)] + 1
    carries = 33 if count % 100 == 0 else 14 if count % 10 == 0 else 0
    retry = second_try_cost(wide(s.rng), wide(s.spawn_count) + 1, wide(s.previous_offset))[0]
    return 191 + carries + retry


@inner
def goal_cost(s: State, r: Rules) -> int:
    if r.select_cheat and s.held & SELECT:
        s.stale |= STALE_SCORE
        return 46
    return 26 if r.pal else 18


@inner
def timed_act(s: State, r: Rules, log: Log) -> None:
    """Let the phase act, and spend what that took, judging by the state before and after."""
    phase, turn, x, y = wide(s.phase), wide(s.turn), wide(s.x), wide(s.y)
    das, soft_drop, redraw = wide(s.das), wide(s.soft_drop), wide(s.redraw)
    if phase == LOCK:
        s.cycles += lock_cost(s)
    elif phase == SCAN:
        s.cycles += scan_cost(s)
    elif phase == GOAL:
        s.cycles += goal_cost(s, r)
    elif phase == SPAWN:
        s.cycles += spawn_cost(s)
    else:
        s.cycles += 24 if phase == FALLING else 19 if phase == GAP else 6
    act(s, r, wide(s.held), wide(s.pressed), log)
    if phase == FALLING:
        s.cycles += shift_cost(s, r, das, turn, x, y)
        s.cycles += rotate_cost(s, turn, y) + drop_cost(s, soft_drop, y, redraw)
    elif phase == LOCK and s.phase == SCAN:
        s.cycles += check_tempo(s)

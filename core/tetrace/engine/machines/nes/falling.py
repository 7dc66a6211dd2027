"""The `falling` phase: shift, then turn, then drop.

The rules take and give plain numbers, so that `burst` can keep a piece in the processor's registers
for a whole fall. `control` is one frame of the same, on the state.
"""

from typing import NamedTuple

import numpy as np

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.nes.rules import FASTEST_LEVEL, SHAPES, Rules
from tetrace.engine.machines.nes.state import LOCK, State
from tetrace.engine.parts.board import fits, land
from tetrace.engine.parts.buttons import DIRECTIONS, DOWN, LEFT, RIGHT, A, B

LAST_TURN = np.array([len(turns) - 1 for turns in SHAPES.values()])  # 3, 1 or 0: also a mask


class Piece(NamedTuple):
    """The fields of the state that change while a piece falls, and whether it has landed."""

    x: int
    y: int
    turn: int
    das: int
    fall_timer: int
    soft_drop: int
    drop_points: int
    landed: bool


@inner
def row_frames(s: State, r: Rules) -> int:
    return wide(r.gravity[at(min(s.level, FASTEST_LEVEL))])


@inner
def move(s: State, r: Rules, piece: Piece, timer: int, held: int, pressed: int) -> Piece:
    """The piece after one frame, on which its `fall_timer` has reached `timer`."""
    x, y, turn, das, _, soft_drop, drop_points, landed = piece
    if held & (LEFT | RIGHT) and not held & DOWN:
        tapped = pressed & (LEFT | RIGHT)
        das = (das + 1) & 255
        if tapped or das >= r.das_delay:
            das = 0 if tapped else wide(r.das_delay - r.das_repeat)
            shifted = x + (1 if held & RIGHT else -1)
            if fits(s, r, turn, shifted, y):
                x = shifted
            else:
                das = wide(r.das_delay)  # wall charge: a blocked shift leaves DAS fully charged

    if pressed & (A | B):
        turned = (turn + (1 if pressed & A else -1)) & LAST_TURN[at(s.piece)]
        if fits(s, r, turned, x, y):
            turn = turned

    due = timer >= row_frames(s, r)
    if rarely(soft_drop < 0) and not pressed & DOWN:  # the first piece hangs until Down is pressed
        soft_drop, due = soft_drop + 1, False
    elif soft_drop <= 0:
        soft_drop = wide((pressed & DIRECTIONS) == DOWN and not held & (LEFT | RIGHT))
    elif (held & DIRECTIONS) != DOWN:
        soft_drop = drop_points = 0
    elif soft_drop == 1:
        soft_drop = 2
    else:
        soft_drop, drop_points, due = 1, (drop_points + 1) & 255, True

    if due:
        timer, landed = 0, not fits(s, r, turn, x, y + 1)
        if not landed:
            y += 1
            if rarely(s.level >= r.two_rows_level):
                landed = not fits(s, r, turn, x, y + 1)
                y += 0 if landed else 1
    return Piece(x, y, turn, das, timer, soft_drop, drop_points, landed)


@inner
def piece_of(s: State) -> Piece:
    return Piece(
        wide(s.x),
        wide(s.y),
        wide(s.turn),
        wide(s.das),
        wide(s.fall_timer),
        wide(s.soft_drop),
        wide(s.drop_points),
        False,
    )


@inner
def put_back(s: State, piece: Piece) -> None:
    """Write the piece into the state. If it has landed, its lock begins."""
    s.x, s.y, s.turn, s.das, s.fall_timer, s.soft_drop, s.drop_points, landed = piece
    if landed:
        s.phase = LOCK
        s.redraw = min(s.redraw, max(s.y - 2, 0))
        land(s)


@inner
def control(s: State, r: Rules, held: int, pressed: int) -> None:
    """One frame of the phase."""
    put_back(s, move(s, r, piece_of(s), wide(s.fall_timer), held, pressed))

"""The falling piece. It collides at (x, y), and is drawn at a smooth position that trails it."""

from tetrace.engine.compile.jit import inner, rarely, wide
from tetrace.engine.contract.common import I, O
from tetrace.engine.machines.new_tetris.rules import Rules
from tetrace.engine.machines.new_tetris.state import CELL, FALLING, State
from tetrace.engine.parts.board import fits
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, UP, A, B

SLIDE = 64  # sideways speed
SHIFTS, TURNS = LEFT | RIGHT, A | B
KICK_X, KICK_Y = (0, 0, 1, -1, 0), (0, 1, 0, 0, -1)  # clockwise; the other way mirrors them


@inner
def spawn(s: State, r: Rules) -> None:
    """Put the current piece above the field, where there is always room."""
    s.x = 4 if s.piece == I or s.piece == O else 5
    s.y = -2 if s.piece == O else -1
    s.smooth_x, s.smooth_y = s.x * CELL, s.y * CELL
    s.velocity, s.lock_timer = s.speed, r.lock_delay
    s.turn = s.turn_timer = s.requests = 0
    s.phase, s.shown, s.active = FALLING, 1, 1


@inner
def descend(s: State, r: Rules) -> bool:
    """Go down a row. A piece that is still sliding must also clear the column that it left."""
    if not fits(s, r, s.turn, s.x, s.y + 1):
        return False
    behind = s.smooth_x - s.x * CELL
    if behind and not fits(s, r, s.turn, s.x + (1 if behind > 0 else -1), s.y + 1):
        return False
    s.y += 1
    return True


@inner
def drop(s: State, r: Rules, keys: int, pressed: int) -> None:
    """Soft and firm drops. Neither locks, and Down must be pressed anew for each piece."""
    speed, velocity = wide(s.speed), wide(s.velocity)
    s.velocity = CELL if pressed & DOWN else velocity if keys & DOWN else speed
    if rarely(pressed & UP):
        while descend(s, r):
            pass
        s.smooth_y = s.y * CELL


@inner
def shift(s: State, r: Rules, button: int, arrived: bool) -> None:
    """Grant a request to shift, unless the piece is still passing an overhang."""
    x = s.x + (1 if button == RIGHT else -1)
    if not fits(s, r, s.turn, x, s.y):
        return
    if not fits(s, r, s.turn, x, s.y - 1):
        if not arrived:
            return
        s.smooth_y = s.y * CELL
    s.x = x
    s.requests &= ~button


@inner
def rotate(s: State, r: Rules, way: int) -> None:
    """Grant a request to turn, clockwise if `way` is 1."""
    turn = (wide(s.turn) + way) & 3
    for test in range(len(KICK_X)):
        x, y = s.x + KICK_X[test] * way, s.y + KICK_Y[test]
        if fits(s, r, turn, x, y):
            s.turn, s.x, s.y = turn, x, y
            s.turn_timer = r.turn_delay
            s.requests &= ~TURNS
            return


@inner
def move(s: State, r: Rules) -> bool:
    """One frame of the piece. Returns whether it locks."""
    arrived = s.smooth_y >= s.y * CELL - s.velocity
    if s.requests & SHIFTS:
        both = (s.requests & SHIFTS) == SHIFTS
        shift(s, r, LEFT if both else s.requests & SHIFTS, arrived)
        if both:
            shift(s, r, RIGHT, arrived)
    if s.requests & TURNS and not s.turn_timer:
        rotate(s, r, 1 if s.requests & A else -1)
        if (s.requests & TURNS) == TURNS:  # A was refused
            rotate(s, r, -1)
    behind = s.x * CELL - s.smooth_x
    s.smooth_x += SLIDE if behind > SLIDE else -SLIDE if behind < -SLIDE else behind
    s.turn_timer -= s.turn_timer > 0

    if not arrived or descend(s, r):
        s.smooth_y += s.velocity
        s.lock_timer = r.lock_delay
    else:
        s.smooth_y = s.y * CELL
    if s.smooth_y != s.y * CELL or s.smooth_x != s.x * CELL:
        return False
    if s.lock_timer == 0:
        return True
    s.lock_timer -= 1
    return False

"""Turning and shifting: what the buttons ask for, and what the piece then does."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import TURNS
from tetrace.engine.machines.general.choices import (
    HeldTurn,
    LockReset,
)
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.state import FALLING, State
from tetrace.engine.parts.board import fits
from tetrace.engine.parts.buttons import LEFT, RIGHT, A, B

MOST_MOVES = 256
NO_SHIFT, FIRST_SHIFT, REPEAT = range(3)


@inner
def read_turn(s: State, r: Rules, keys: int, pressed: int) -> None:
    """Add the turn that the buttons ask for to `turning`."""
    held, new = keys & (A | B), pressed & (A | B)
    if r.held_turn == HeldTurn.RETRIES and not held:
        s.turning = 0
    elif r.held_turn == HeldTurn.REPEATS and held:
        if new or s.turn_timer <= 1:
            new, s.turn_timer = new if new else held, r.das_delay
        else:
            s.turn_timer -= 1
    if new:
        step = 1 if new & r.turn_up else -1
        if r.held_turn == HeldTurn.RETRIES and held == (A | B):
            step = -2 if new == held else -step  # a second button follows the first one's way
        wish = s.turning + step
        s.turning = wish if -4 < wish < 4 else 0


@inner
def read_shift(s: State, r: Rules, keys: int, pressed: int) -> int:
    """Run the DAS. Returns NO_SHIFT, FIRST_SHIFT or REPEAT.

    Of two directions the newer is obeyed, and Left if they came together.
    """
    held, new = keys & (LEFT | RIGHT), pressed & (LEFT | RIGHT)
    if not held:
        s.heading = 0
        return NO_SHIFT
    frozen = s.phase != FALLING and not r.das_charges
    if new or not held & s.heading:
        s.heading = LEFT if (new if new else held) & LEFT else RIGHT
        if not frozen:
            s.das = r.das_delay
        return FIRST_SHIFT
    if s.das <= 1:
        return REPEAT
    if not frozen:
        s.das -= 1
    return NO_SHIFT


@inner
def count_move(s: State, r: Rules, kicked: bool) -> None:
    """After a turn or shift: restart the lock delay, if the rules say so."""
    if r.lock_reset == LockReset.ANY_MOVE or (r.lock_reset == LockReset.FALL_OR_KICK and kicked):
        s.rested = 0
    if 0 < s.moves < MOST_MOVES:
        s.moves += 1


@inner
def turn(s: State, r: Rules) -> bool:
    """Try the turn that is asked for, with each kick in order."""
    target = (wide(s.turn) + s.turning) & 3
    kicks = at((s.piece * TURNS + s.turn) * 2 + (1 if s.turning < 0 else 0))
    if r.held_turn != HeldTurn.RETRIES:
        s.turning = 0
    closed = r.corner_ceiling != 0 and (s.rows[at(r.hidden_rows)] & 1) != 0
    highest = r.min_y[at(s.piece * TURNS + target)] + r.hidden_rows  # within the visible rows
    for test in range(r.kick_tests):
        x, y = wide(s.x) + r.kick_x[kicks, test], wide(s.y) + r.kick_y[kicks, test]
        if fits(s, r, target, x, y) and not (closed and y < highest):
            s.turn, s.x, s.y = target, x, y
            s.turning, s.kick = 0, test + 1
            count_move(s, r, test > 0)
            return True
    return False


@inner
def shift(s: State, r: Rules, repeating: bool, index: int) -> bool:
    """Try to shift. A repeat that is blocked stays charged."""
    step, repeat = -1 if s.heading == LEFT else 1, r.das_repeat[at(index)]
    moved = False
    while fits(s, r, wide(s.turn), wide(s.x) + step, wide(s.y)):
        s.x += step
        moved = True
        if repeat or not repeating:
            break
    if moved:
        s.kick = 0
        s.das = repeat if repeating else s.das
        count_move(s, r, False)
    return moved

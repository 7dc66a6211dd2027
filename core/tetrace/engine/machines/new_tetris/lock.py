"""From a lock to the count of rows: squares, spin moves and avalanches, and their delays."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import I
from tetrace.engine.machines.new_tetris.rules import Rules
from tetrace.engine.machines.new_tetris.scoring import score_rows
from tetrace.engine.machines.new_tetris.state import (
    ABOVE,
    CELL,
    ENTRY,
    HEIGHT,
    SETTLING,
    WIDTH,
    State,
)
from tetrace.engine.parts import squares
from tetrace.engine.parts.board import fits, land, piece_row, top_row
from tetrace.engine.parts.ledger import TOP_OUT, Log, note, reason

PULSE_FRAMES = 30  # from its block to a cell beyond the wall
WAVE_FRAMES = 6  # for each row that an avalanche's pulse crosses, and three more
FALL_FRAMES = 4  # for each row that falls
PLAIN_CLEAR, TETRIS_CLEAR, SQUARE_CLEAR = range(3)

AVALANCHE = reason("a spin move sets off an avalanche", kind="quirk", quirk="spin-avalanche")


@inner
def update_speed(s: State, r: Rules) -> None:
    """Gravity follows the clock, but only from one lock to the next."""
    while s.speed < CELL and s.clock >= r.speed_from[at(s.speed + 1)]:
        s.speed += 1


@inner
def clearable_rows(s: State, r: Rules) -> int:
    """The full rows above the handicap."""
    return squares.full_rows(s, r) & ((1 << wide(ABOVE + HEIGHT - r.solid_rows)) - 1)


@inner
def is_wedged(s: State, r: Rules) -> bool:
    """Whether the piece makes a spin move. No turn is needed."""
    for side in range(4):
        step = (side & 2) - 1
        if fits(s, r, s.turn, s.x + step * (side & 1), s.y + step * (~side & 1)):
            return False
    return True


@inner
def pulse_frames(row: int, own: int) -> int:
    """The frames until a pulse from the blocks `own` of `row` finds a gap, or both are out."""
    left = right = -1
    for column in range(WIDTH):
        if own >> column & 1:
            right = column * CELL + CELL // 2
            left = right if left < 0 else left
    left_step, right_step = (left + CELL) // PULSE_FRAMES, (WIDTH * CELL - right) // PULSE_FRAMES
    frames = 0
    while left >= 0 or right < WIDTH * CELL:
        frames, left, right = frames + 1, left - left_step, right + right_step
        if left >= 0 and not row >> left // CELL & 1:
            break
        if right < WIDTH * CELL and not row >> right // CELL & 1:
            break
    return frames


@inner
def spin_move(s: State, r: Rules, log: Log) -> int:
    """Send out the pulses, and any avalanche. Returns the frames that they add."""
    top, frames = top_row(s, r), 0
    for line in range(squares.piece_height(s, r)):
        frames = max(frames, pulse_frames(wide(s.rows[at(top + line)]), piece_row(s, r, line)))
    # quirk: spin-avalanche
    upper, under, fallen = squares.avalanche(s, r, clearable_rows(s, r) if r.avalanche else 0)
    if fallen:
        note(log, AVALANCHE)
        upward = upper - ABOVE + 3 if upper >= 0 else 0
        downward = HEIGHT - (under - ABOVE) + 2 if under >= 0 else 0
        frames += WAVE_FRAMES * max(upward, downward) + FALL_FRAMES * fallen
    return frames - 1


@inner
def lock(s: State, r: Rules, log: Log) -> None:
    """Lock the current piece, on the frame being played."""
    land(s)
    s.shown = 0
    if top_row(s, r) < ABOVE:
        s.over = 1
        note(log, TOP_OUT)
        return
    update_speed(s, r)
    wedged = is_wedged(s, r)
    squares.place(s, r)
    s.phase, s.wait = SETTLING, 1
    if squares.form_square(s, r):
        s.wait += r.square_delay
    elif wedged:
        s.wait += spin_move(s, r, log)


@inner
def clear_rows(s: State, r: Rules, log: Log) -> None:
    """Count and remove the full rows, and set the time of the next piece."""
    s.phase, s.wait = ENTRY, r.entry_delay - 1
    full = clearable_rows(s, r)
    if full:
        rows = squares.count_rows(full)
        gold, silver = squares.squares_in(s, r, full)
        tetris = rows == 4 and s.piece == I
        score_rows(s, r, log, rows, tetris, gold, silver)
        squares.remove_rows(s, r, full)
        squares.form_squares(s, r)
        kind = SQUARE_CLEAR if gold + silver else TETRIS_CLEAR if tetris else PLAIN_CLEAR
        s.wait += r.clear_delays[kind]

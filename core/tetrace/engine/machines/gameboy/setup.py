"""A new game: its first three pieces and its garbage, which all follow from one divider value."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import L
from tetrace.engine.machines.gameboy.divider import COUNTER_MASK, pick, read
from tetrace.engine.machines.gameboy.play import spawn
from tetrace.engine.machines.gameboy.rules import GARBAGE_LIST, LINES_SINCE_LEVEL, Rules
from tetrace.engine.machines.gameboy.scoring import lines_for_level
from tetrace.engine.machines.gameboy.state import (
    ABOVE,
    B_TYPE,
    B_TYPE_LINES,
    FULL_ROW,
    HEIGHT,
    WIDTH,
    State,
)
from tetrace.engine.parts.ledger import Log, note, reason
from tetrace.engine.parts.supply import PIECE_LIST, take

FIRST_PICKS = 3

# Processor cycles, as measured in PyBoy.
DRAWING = (248, 372, 372, 372, 248, 124, 0)  # by piece
BETWEEN_PICKS = 4508
TO_PLAY = (4440, 4520)  # from the last pick, by mode, with no garbage
TO_GARBAGE, TO_GARBAGE_A_HEIGHT = 8680, 32
TWO_COUNTS, SOLID_CELL, EMPTY_CELL, OVERRULED_CELL = 88, 312, 336, 16
ROW_END, LAST_ROW_AHEAD = 100, 28
GARBAGE_TO_PLAY = 61_452

A_TYPE_START = reason("A-type from level {level}", kind="start")
A_TYPE_HEART_START = reason("A-type from level {level}, heart mode", kind="start")
B_TYPE_START = reason("B-type on level {level}, height {a}", kind="start")
B_TYPE_HEART_START = reason("B-type on level {level}, height {a}, heart mode", kind="start")
DEMO_START = reason("demo", kind="start")
STARTS = (A_TYPE_START, A_TYPE_HEART_START, B_TYPE_START, B_TYPE_HEART_START)


@inner
def deal_first_pieces(s: State, r: Rules, counter: int) -> int:
    """Three spawns in a row, which push out the last game's pieces. Returns the counter after."""
    s.next, s.queued = L, r.queued_before
    for made in range(FIRST_PICKS):
        spawn(s, r)
        s.queued, counter = pick(s, r, counter + (BETWEEN_PICKS if made else 0))
        counter += DRAWING[at(s.next)]
    return counter + DRAWING[at(s.piece)]


@inner
def make_garbage(s: State, r: Rules, height: int, counter: int) -> int:
    """Fill the bottom rows, unless the user gave a board. Returns the counter after."""
    given = 0
    for row in range(ABOVE + HEIGHT):
        given |= s.rows[row]
    for row in range(HEIGHT - 2 * height, HEIGHT):
        bits = 0
        for column in range(WIDTH):
            byte = read(s, r, GARBAGE_LIST, counter)
            bits |= (byte & 1) << column
            counter += TWO_COUNTS * (((byte - 1) & 255) // 2)  # it finds odd or even by counting
            counter += SOLID_CELL if byte & 1 else EMPTY_CELL
        if bits == FULL_ROW:
            bits >>= 1  # the last column is left empty
            counter += OVERRULED_CELL
        counter += ROW_END + (LAST_ROW_AHEAD if row == HEIGHT - 2 else 0)
        if not given:
            s.rows[at(row + ABOVE)] = bits
    return counter


@inner
def begin_game(s: State, r: Rules, height: int, is_demo: bool, log: Log) -> None:
    """What is left to do once the pieces and the garbage are there."""
    if s.mode == B_TYPE:
        s.lines = s.lines if s.lines else B_TYPE_LINES
        s.fall_timer = r.b_type_first_fall - 1
    elif r.level_rule == LINES_SINCE_LEVEL:
        s.level_lines = s.lines % lines_for_level(s)
    note(log, DEMO_START if is_demo else STARTS[at(2 * s.mode + s.heart)], height)


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """The first game since power-on. `seed` is the divider's counter at the first pick."""
    s.mode, s.heart = r.mode, r.heart
    counter = deal_first_pieces(s, r, wide(seed))
    if r.supplied[PIECE_LIST]:
        s.piece = take(s, r, PIECE_LIST)
        s.next = take(s, r, PIECE_LIST)
        s.queued = take(s, r, PIECE_LIST)
    if r.height:
        counter += TO_GARBAGE + TO_GARBAGE_A_HEIGHT * r.height
        counter = make_garbage(s, r, wide(r.height), counter) + GARBAGE_TO_PLAY
    else:
        counter += TO_PLAY[at(s.mode)]
    s.divider = counter & COUNTER_MASK
    begin_game(s, r, wide(r.height), False, log)

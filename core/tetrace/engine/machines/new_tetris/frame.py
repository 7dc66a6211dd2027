"""The start of a game, and one frame: buttons, then the next piece if it is due, then its move."""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.contract.common import PIECES, O
from tetrace.engine.machines.new_tetris.lock import clear_rows, lock, update_speed
from tetrace.engine.machines.new_tetris.piece import drop, move, spawn
from tetrace.engine.machines.new_tetris.randomizer import deal, seeded_hold
from tetrace.engine.machines.new_tetris.repeats import count_down
from tetrace.engine.machines.new_tetris.rules import Rules
from tetrace.engine.machines.new_tetris.state import (
    ABOVE,
    CELL,
    ENTRY,
    FALLING,
    HEIGHT,
    PREVIEWS,
    SETTLING,
    SWAP,
    WIDTH,
    State,
)
from tetrace.engine.parts import squares
from tetrace.engine.parts.buttons import SELECT
from tetrace.engine.parts.ledger import Log, note, reason

SEEDED = len(PIECES)
STARTS = tuple(
    reason(f"{mode}, handicap {{a}}", kind="start") for mode in ("Marathon", "Sprint", "Ultra")
)
TIME_UP = reason("time is up", kind="end")


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game before its frame 1."""
    s.score = s.lines = max(s.score, wide(s.lines))
    squares.adopt_rows(s, r, squares.GARBAGE)
    for row in range(ABOVE + HEIGHT - r.solid_rows, ABOVE + HEIGHT):
        s.rows[at(row)] = (1 << WIDTH) - 1
        for cell in range(row * squares.STRIDE, (row + 1) * squares.STRIDE):
            s.blocks[at(cell)] = O | cell << squares.GROUP_SHIFT  # each a piece of its own
    s.rng = seed
    s.hold = seeded_hold(seed) if r.first_hold == SEEDED else r.first_hold
    for _ in range(PREVIEWS):
        deal(s, r)
    update_speed(s, r)
    s.phase, s.wait, s.velocity = ENTRY, r.first_delay + 1, s.speed
    note(log, STARTS[at(r.mode)], wide(r.handicap))


@inner
def between_pieces(s: State, r: Rules, log: Log) -> bool:
    """A frame that began with no piece. Returns whether one has come that moves at once."""
    if s.wait > 1:
        s.wait -= 1
        return False
    if s.phase == SETTLING:
        clear_rows(s, r, log)
        return False
    dealt = s.phase == ENTRY
    if dealt:
        s.piece, s.hold_used = deal(s, r), 0
    s.wait = 0
    spawn(s, r)
    return dealt


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame."""
    if rarely(s.over):
        return
    s.clock += 1
    pressed = keys & ~s.buttons
    # The timers run with no piece too.
    s.repeat_timers, fired = count_down(s.repeat_timers, keys, pressed, r.on_press, r.on_repeat)
    if rarely(s.phase != FALLING):
        moving = between_pieces(s, r, log)
    elif not s.hold_used and rarely(pressed & SELECT):
        s.piece, s.hold = s.hold, s.piece
        s.phase, s.wait, s.hold_used = SWAP, r.hold_delay, 1
        s.shown = s.active = 0
        moving = False
    else:
        s.requests = s.requests & keys | fired
        drop(s, r, keys, pressed)
        moving = True
    if moving and rarely(move(s, r)):
        lock(s, r, log)
    if rarely(s.clock >= r.time_limit) and not s.over:
        s.over, s.active = 1, 0
        note(log, TIME_UP)


@inner
def row_frames(s: State, r: Rules) -> int:
    """The frames that gravity takes for one row."""
    return CELL // wide(s.speed)

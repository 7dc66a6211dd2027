"""The piece in play: its spawn, and what the keys do to it."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import I, O
from tetrace.engine.machines.friends.rules import Rules
from tetrace.engine.machines.friends.scoring import score_drop
from tetrace.engine.machines.friends.state import (
    ENTRY,
    FALLING,
    LAST_KICK,
    LONGEST_MS,
    MOVED,
    MS,
    NO_PIECE,
    RESTING,
    TURNED,
    State,
)
from tetrace.engine.parts import srs
from tetrace.engine.parts.board import fits, land, room_below
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, UP, A, B
from tetrace.engine.parts.ledger import TOP_OUT, Log, note

I_PIVOT_ROWS, O_PIVOT_ROWS = (1, 1, 2, 2), (1, 0, 0, 1)  # in the box, by turn; the others' is 1


@inner
def supported(s: State, r: Rules) -> bool:
    return not fits(s, r, s.turn, s.x, s.y + 1)


@inner
def note_depth(s: State) -> None:
    """A pivot that is lower than ever before earns a fresh count of moves."""
    turn = at(s.turn)
    row = s.y + (I_PIVOT_ROWS[turn] if s.piece == I else O_PIVOT_ROWS[turn] if s.piece == O else 1)
    if row > s.lowest:
        s.lowest, s.moves, s.has_rested = row, 0, 0


@inner
def descend(s: State, r: Rules) -> bool:
    """Go down a row, if there is room."""
    if supported(s, r):
        return False
    s.y += 1
    s.last_move = MOVED
    note_depth(s)
    return True


@inner
def top_out(s: State, log: Log) -> None:
    s.over, s.active = 1, 0
    note(log, TOP_OUT)


@inner
def spawn(s: State, r: Rules, log: Log) -> None:
    """Put the current piece above the field, and then a row lower if that is free."""
    s.turn, s.x, s.y = 0, srs.SPAWN_X, srs.SPAWN_Y
    s.lowest, s.moves, s.has_rested, s.last_move = srs.SPAWN_Y + 1, 0, 0, MOVED
    s.shown, s.active, s.coming = 1, 1, FALLING
    if fits(s, r, 0, s.x, s.y):
        descend(s, r)
    else:
        top_out(s, log)


@inner
def count_move(s: State, r: Rules) -> None:
    """After a shift or a turn: restart the rest, or lock if the moves are used up."""
    if s.has_rested:
        s.moves = min(s.moves + 1, r.lock_moves)
    note_depth(s)
    if s.phase == RESTING or (s.moves >= r.lock_moves and supported(s, r)):
        s.coming = FALLING  # which goes straight on to resting if it can


@inner
def rotate(s: State, r: Rules, direction: int) -> bool:
    """Turn by the first test that fits."""
    turn = srs.turned(s.turn, direction)
    for test in range(srs.TESTS):
        dx, dy = srs.kick(s.piece, s.turn, direction, test)
        if fits(s, r, turn, s.x + dx, s.y + dy):
            s.turn, s.x, s.y = turn, s.x + dx, s.y + dy
            kept = test == 0 and s.last_move == LAST_KICK and r.sticky_last_kick != 0
            s.last_move = LAST_KICK if test == srs.LAST_TEST or kept else TURNED
            return True
    return False


@inner
def take_in(s: State, r: Rules, keys: int) -> int:
    """Notice this frame's changes of Left and Right. Returns the keys that count as pressed."""
    pressed = keys & ~s.buttons
    if s.direction and not keys & (RIGHT if s.direction > 0 else LEFT):
        s.direction = 0
        pressed |= keys & (LEFT | RIGHT)  # the suspended direction comes back as a fresh press
    if pressed & (LEFT | RIGHT):
        s.direction, s.das = 1 if pressed & RIGHT else -1, r.das_ms * MS
    return pressed


@inner
def auto_shift(s: State, r: Rules, time: int, pressed: int) -> bool:
    """Run the timer. Returns whether a shift is due; a step has room for only one."""
    s.das = max(s.das - time, -LONGEST_MS * MS)
    if pressed & (LEFT | RIGHT):
        return True
    if s.das > 0:
        return False
    s.das += r.repeat_ms * MS
    return True


@inner
def hold(s: State, r: Rules, log: Log) -> None:
    """Swap with the held piece at once, or wait for the next if there is none."""
    held = wide(s.hold)
    s.hold, s.hold_used = s.piece, 1
    if held == NO_PIECE:
        s.shown, s.active, s.coming = 0, 0, ENTRY
    else:
        s.piece = held
        spawn(s, r, log)


@inner
def act(s: State, r: Rules, pressed: int, shifting: bool, log: Log) -> None:
    """Act on the keys, while the piece is falling or resting."""
    if pressed & SELECT and not s.hold_used:
        hold(s, r, log)
        return
    if pressed & UP:
        rows = room_below(s, r)
        if rows:
            s.y += rows - 1
            descend(s, r)
        score_drop(s, r, log, True, rows)
        land(s)
        s.coming = RESTING
        return
    for direction in range(2):
        if pressed & (A if direction == srs.CLOCKWISE else B) and rotate(s, r, direction):
            count_move(s, r)
    if shifting and fits(s, r, s.turn, s.x + s.direction, s.y):
        s.x += s.direction
        s.last_move = MOVED
        count_move(s, r)
    if pressed & DOWN and s.phase == FALLING:
        s.duration = 0

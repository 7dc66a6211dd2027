"""What the keys do to the piece."""

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.contract.common import O
from tetrace.engine.machines.blox.randomizer import deal
from tetrace.engine.machines.blox.rules import SPAWN_X, SPAWN_Y, Rules
from tetrace.engine.machines.blox.scoring import score_drop
from tetrace.engine.machines.blox.state import NO_PIECE, State
from tetrace.engine.parts import srs
from tetrace.engine.parts.board import fits, room_below
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, UP, A, B
from tetrace.engine.parts.ledger import Log, note, reason

REPEATING = (DOWN, LEFT, RIGHT)  # in the order of their repeats

KICKS_LOST = reason("a blocked turn tries no kicks", kind="quirk", quirk="lost-kicks")
KICKS_SWAPPED = reason("a blocked turn tries another's kicks", kind="quirk", quirk="swapped-kicks")
KICKS_STALE = reason("a blocked turn kicks as before the hold", kind="quirk", quirk="stale-turns")


@inner
def spawn(s: State, piece: int, net_turns: int) -> None:
    """Put a piece in the field, even on top of the stack."""
    s.piece, s.net_turns = piece, net_turns
    s.turn, s.x, s.y = 0, SPAWN_X, SPAWN_Y
    s.shown = s.active = 1


@inner
def descend(s: State, r: Rules) -> bool:
    """Go down a row, if there is room."""
    if fits(s, r, s.turn, s.x, s.y + 1):
        s.y += 1
        return True
    return False


@inner
def extend_lock(s: State, r: Rules) -> None:
    if s.locking and s.allowance < r.longest_lock_ms:
        s.allowance += r.lock_ms


@inner
def nudge(s: State, r: Rules, button: int, log: Log) -> None:
    """A press or repeat of Left, Right or Down."""
    if button == DOWN:
        if descend(s, r):
            score_drop(s, r, log, False, 1)
        return
    x = s.x + (1 if button == RIGHT else -1)
    if fits(s, r, s.turn, x, s.y):
        s.x = x
        extend_lock(s, r)


@inner
def rotate(s: State, r: Rules, direction: int, log: Log) -> None:
    """Turn. The program picks the kicks by its count of turns, not by how the piece lies."""
    turn, believed = srs.turned(s.turn, direction), wide(s.net_turns) & 3
    # quirk: swapped-kicks
    swapped = r.swapped_kicks != 0 and direction == srs.COUNTER_CLOCKWISE and (believed & 1) == 1
    for test in range(srs.TESTS):
        if test == 1:
            # quirk: lost-kicks
            if r.lost_kicks and s.net_turns < 0 and believed:
                note(log, KICKS_LOST)
                return
            if swapped or believed != s.turn:
                note(log, KICKS_STALE if believed != s.turn else KICKS_SWAPPED)
        dx, dy = srs.kick(s.piece, believed ^ 2 if swapped else believed, direction, test)
        if fits(s, r, turn, s.x + dx, s.y + dy):
            s.turn, s.x, s.y = turn, s.x + dx, s.y + dy
            s.net_turns += 1 if direction == srs.CLOCKWISE else -1
            return


@inner
def hold(s: State, r: Rules) -> None:
    """Swap with the held piece. The timers of gravity and locking run on."""
    piece, net_turns = wide(s.hold), wide(s.hold_turns)
    # quirk: stale-turns
    s.hold, s.hold_turns, s.hold_used = s.piece, s.net_turns if r.stale_turns else 0, 1
    spawn(s, deal(s, r) if piece == NO_PIECE else piece, net_turns)


@inner
def press(s: State, r: Rules, pressed: int, log: Log) -> None:
    """The keys that went down on this tick."""
    for index in (1, 2, 0):  # Down comes last here
        if pressed & REPEATING[index]:
            s.repeat_timers[index] = r.das_ms
            nudge(s, r, REPEATING[index], log)
    for direction in range(2):
        if pressed & (A if direction == srs.CLOCKWISE else B):
            extend_lock(s, r)
            if s.piece != O:
                rotate(s, r, direction, log)
    if pressed & UP:
        rows = room_below(s, r)
        s.y += rows
        score_drop(s, r, log, True, rows)
        s.hard_dropped = 1
    elif pressed & SELECT and not s.hold_used:
        hold(s, r)


@inner
def repeat(s: State, r: Rules, keys: int, elapsed: int, log: Log) -> None:
    """Run the repeat timers. They go on after a hard drop, and from piece to piece."""
    for index in range(len(REPEATING)):
        timer = wide(s.repeat_timers[index]) * ((keys & REPEATING[index]) != 0)
        s.repeat_timers[index] = max(timer - elapsed, 0)
        if (timer > 0) & (timer <= elapsed):
            s.repeat_timers[index] = r.repeat_ms
            nudge(s, r, REPEATING[index], log)

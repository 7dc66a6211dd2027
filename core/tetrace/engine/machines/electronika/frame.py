"""The start of a game, and one tick. The program loops: wait, read a key, fall, read a key."""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.contract.common import TURNS, I, J, L, O, S, T, Z
from tetrace.engine.machines.electronika.rules import SPAWN_X, Rules
from tetrace.engine.machines.electronika.scoring import count_rows, level_earned, score_piece
from tetrace.engine.machines.electronika.state import HEIGHT, RNG_STATES, WIDTH, State
from tetrace.engine.parts.board import fits, land, remove_row, room_below, stamp
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, UP, A, B
from tetrace.engine.parts.ledger import TOP_OUT, Log, note, reason
from tetrace.engine.parts.supply import PIECE_LIST, take

FULL_ROW = (1 << WIDTH) - 1
TICKS_A_ROW = 2
ORDER = (O, S, Z, I, L, T, J)
MULTIPLIER, INCREMENT = 13077, 6925

START = reason("game from level {a}", kind="start")


@inner
def draw(s: State, r: Rules) -> int:
    """The next piece. Play has no effect on the generator, so the seed fixes the whole game."""
    if r.supplied[PIECE_LIST]:
        return take(s, r, PIECE_LIST)
    s.rng = (wide(s.rng) * MULTIPLIER + INCREMENT) % RNG_STATES
    return ORDER[at(len(ORDER) * s.rng // RNG_STATES)]


@inner
def spawn(s: State, r: Rules, log: Log) -> None:
    """Bring the next piece in. The game ends if it overlaps the stack."""
    s.piece, s.turn, s.x, s.y = s.next, 0, SPAWN_X, 0
    s.next = draw(s, r)
    s.landed, s.previews = 0, s.preview
    s.shown = s.active = 1
    if not fits(s, r, 0, SPAWN_X, 0):
        s.over, s.active = 1, 0
        note(log, TOP_OUT)


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game before its tick 0. `seed` is the count of keyboard polls at the level prompt."""
    s.rng, s.preview = seed % RNG_STATES, r.preview
    if s.level == 0:  # lines may have been given, but no level
        s.level = level_earned(r, wide(s.lines))
    note(log, START, wide(s.level))
    s.next = draw(s, r)
    spawn(s, r, log)


@inner
def obey(s: State, r: Rules, keys: int) -> None:
    """One keystroke. The program reads one key a tick, so of several buttons only one counts."""
    if keys & (LEFT | RIGHT | A | B):
        step = -1 if keys & LEFT else 1 if keys & RIGHT else 0
        turn = wide(s.turn) if step else (s.turn + TURNS - 1) % TURNS
        if fits(s, r, turn, s.x + step, wide(s.y)):  # so an O can always put off its lock
            s.turn, s.x, s.landed = turn, s.x + step, 0
    elif keys & UP:
        s.y += room_below(s, r)
        s.landed = 1
    elif keys & SELECT:
        s.preview ^= 1
        s.previews += s.preview
    elif keys & DOWN:
        s.level = min(s.level + 1, r.last_level)


@inner
def lock(s: State, r: Rules, log: Log) -> None:
    """Lock, score, clear and spawn, all at once."""
    land(s)
    stamp(s, r)
    score_piece(s, r, log)
    cleared = 0
    for row in range(HEIGHT):
        if s.rows[row] == FULL_ROW:
            remove_row(s, row, 0)
            cleared += 1
    if cleared:
        count_rows(s, r, log, cleared)
    spawn(s, r, log)


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one tick. Buttons are keystrokes: one that stays down acts on every tick."""
    if rarely(s.over):
        return
    if keys:
        obey(s, r, keys)
    if not s.odd:
        s.falls += 1
        if fits(s, r, wide(s.turn), wide(s.x), s.y + 1):
            s.y += 1
        else:
            s.landed = 1
    elif rarely(s.landed):
        lock(s, r, log)
    s.odd ^= 1


@inner
def row_frames(s: State, r: Rules) -> int:
    """The ticks that a row takes, on every level: a higher level only waits less between them."""
    return TICKS_A_ROW

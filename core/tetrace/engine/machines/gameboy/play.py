"""What buttons and gravity do to a piece, and what its lock does to the board."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import TURNS
from tetrace.engine.machines.gameboy.rules import Rules
from tetrace.engine.machines.gameboy.scoring import count_rows, forfeit_bank, pay_drop, row_frames
from tetrace.engine.machines.gameboy.state import (
    ABOVE,
    ENTRY,
    FALLING,
    FLASH,
    FULL_ROW,
    GAME_OVER,
    HEIGHT,
    LOCKED,
    REDRAW,
    SPAWN_X,
    SPAWN_Y,
    State,
)
from tetrace.engine.parts.board import fits, land
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, A, B
from tetrace.engine.parts.colours import copy_row, set_row, stamp_coloured
from tetrace.engine.parts.ledger import TOP_OUT, Log, note, reason

UNCHECKED_ROWS = 2
ENTRY_FRAMES = 2


def _quirk(name: str, text: str) -> int:
    return reason(text, kind="quirk", quirk=name)


LONG_SHIFT = _quirk("long-first-shift", "a direction held from the menu waits 256 frames")
EXTRA_STEP = _quirk("extra-step", "gravity moves the locked piece once more, unseen")
SECOND_LOCK = _quirk("second-lock", "the revived piece locks again")
SPAWN_LOCK = _quirk("two-lock-top-out", "a lock at the spawn position, and play goes on")
ROW_ABOVE = _quirk("row-above", "a cell locks above the field, and will stay there")
TOP_ROWS = _quirk("top-rows-stay", "a full row is too near the top to be cleared")
ROW_COPY = _quirk("top-row-copy", "the clear copies the top row")


@inner
def spawn(s: State, r: Rules) -> None:
    """Put `next` in play, whether it fits or not. The caller picks the new `queued`."""
    s.piece, s.next = s.next, s.queued
    s.turn, s.x, s.y = 0, SPAWN_X, SPAWN_Y
    s.fall_timer = row_frames(s, r) - 1
    s.shown = s.active = s.awake = 1


@inner
def is_free(s: State, r: Rules, turn: int, x: int) -> bool:
    """Whether the piece may take this pose. Only the walls stop one that is off the screen."""
    if s.awake:
        return fits(s, r, turn, x, wide(s.y))
    pose = at(s.piece * TURNS + turn)
    return r.min_x[pose] <= x <= r.max_x[pose]


@inner
def can_steer(s: State, r: Rules) -> bool:
    return s.awake != 0 or r.buttons_between_pieces != 0


@inner
def turned(s: State, pressed: int) -> int:
    """The orientation that A or B asks for. B beats A."""
    return (s.turn + (-1 if pressed & B else 1)) & (TURNS - 1)


@inner
def rotate(s: State, r: Rules, pressed: int) -> None:
    if pressed & (A | B) and is_free(s, r, turned(s, pressed), wide(s.x)):
        s.turn = turned(s, pressed)


@inner
def direction_of(keys: int) -> int:
    """Right beats Left."""
    return RIGHT if keys & RIGHT else keys & LEFT


@inner
def shift(s: State, r: Rules, keys: int, pressed: int, log: Log) -> int:
    """By a tap or by DAS. Returns the move that was tried: -1, 0 or 1."""
    direction = direction_of(keys)
    if not direction:
        s.das = r.das_delay
        return 0
    if pressed & direction:
        s.das = r.das_delay
    elif s.das == 1:
        s.das = r.das_repeat
    else:
        if s.das == 0:  # quirk: long-first-shift (DAS is 0 after power-on, and wraps to 255)
            note(log, LONG_SHIFT)
        s.das = (s.das - 1) & 255
        return 0
    move = 1 if direction == RIGHT else -1
    if is_free(s, r, wide(s.turn), s.x + move):
        s.x += move
    else:
        s.das = 1
    return move


@inner
def down_counts(s: State, keys: int, pressed: int) -> bool:
    """Whether this is a frame of soft drop. After a lock it takes a fresh press."""
    return (keys & (DOWN | LEFT | RIGHT)) == DOWN and ((pressed & DOWN) != 0 or not s.down_latch)


@inner
def descends(s: State, r: Rules, keys: int, pressed: int) -> bool:
    """Whether soft drop or gravity takes a step. Soft drop holds gravity's count where it is."""
    if down_counts(s, keys, pressed):
        s.down_latch = 0
        if s.phase != FALLING or s.drop_timer:
            return False
        s.drop_timer = r.soft_drop_frames
        s.soft_drop += 1
        return True
    s.soft_drop = 0
    if s.fall_timer:  # quirk: tapped-drop (gravity counts on between taps of Down)
        s.fall_timer -= 1
        return False
    if s.phase > LOCKED:
        return False
    s.fall_timer = row_frames(s, r) - 1
    return True


@inner
def is_resting(s: State, r: Rules) -> bool:
    """Whether a step down would lock the piece."""
    # quirk: extra-step (nothing stops a piece that is off the screen)
    return s.awake != 0 and not fits(s, r, wide(s.turn), wide(s.x), s.y + 1)


@inner
def step_down(s: State, r: Rules, log: Log) -> bool:
    """Move the piece down a row, or lock it. Returns whether it locked."""
    if is_resting(s, r):
        lock(s, r, log)
        return True
    if not s.awake:
        note(log, EXTRA_STEP)
    s.y += 1
    return False


@inner
def lock(s: State, r: Rules, log: Log) -> None:
    above = s.rows[0]
    stamp_coloured(s, r)
    if s.rows[0] != above:  # quirk: row-above (no clear ever moves that row)
        note(log, ROW_ABOVE)
    if s.active:
        land(s)
    else:  # quirk: second-lock (an unpause revived the piece)
        note(log, SECOND_LOCK)
    s.phase, s.awake, s.down_latch = LOCKED, 0, 1
    pay_drop(s, r, log)
    if s.x == SPAWN_X and s.y == SPAWN_Y:
        if s.spawn_locks + 1 < r.top_out_locks:  # quirk: two-lock-top-out
            s.spawn_locks += 1
            note(log, SPAWN_LOCK)
        else:
            s.phase, s.over = GAME_OVER, 1
            forfeit_bank(s, log)
            note(log, TOP_OUT)


@inner
def first_checked(r: Rules) -> int:
    """The index in `rows` of the highest row that can clear."""
    return ABOVE + (UNCHECKED_ROWS if r.top_rows_bug else 0)


@inner
def check_rows(s: State, r: Rules, log: Log) -> None:
    """Count the full rows. They stay on the board until the collapse."""
    full = 0
    for row in range(ABOVE, ABOVE + HEIGHT):
        if s.rows[row] == FULL_ROW:
            if row >= first_checked(r):
                full += 1
            else:  # quirk: top-rows-stay
                note(log, TOP_ROWS)
    s.phase, s.timer = FLASH if full else ENTRY, ENTRY_FRAMES
    if full:
        count_rows(s, r, full, log)


@inner
def collapse(s: State, r: Rules, log: Log) -> None:
    """Remove the full rows. The program empties the top row only after the last of them."""
    if r.row_copy_bug and s.cleared > 1 and s.rows[ABOVE]:
        note(log, ROW_COPY)
    for full in range(first_checked(r), ABOVE + HEIGHT):
        if s.rows[at(full)] == FULL_ROW:
            for row in range(full, ABOVE, -1):
                copy_row(s, row - 1, row)
            if not r.row_copy_bug:  # quirk: top-row-copy (the top row moves down, but also stays)
                set_row(s, ABOVE, 0)
    set_row(s, ABOVE, 0)
    s.phase, s.step = REDRAW, 0

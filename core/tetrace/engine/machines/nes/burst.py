"""The frames of one piece, played faster than `step` plays them one by one.

No rule is written here. The phases' own functions are called in the order in which they come, and
the tables are made by running `tick`. The time is saved on the ticks: the waits of the ARE are
passed over at once, and the frame counter and the LFSR are brought up to date only when needed.
Frames with Start, Select or half speed, and the frame that scores, are left to `step`.
"""

from typing import Any

import numpy as np

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.compile.records import dtype_of
from tetrace.engine.machines.nes.falling import move, piece_of, put_back
from tetrace.engine.machines.nes.frame import CLEAR_STEPS, HALF_SPEED, tick
from tetrace.engine.machines.nes.play import check_goal, enter_next, lock, scan
from tetrace.engine.machines.nes.randomizer import lfsr_step
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import (
    CLEAR,
    COPIED,
    FALLING,
    GAP,
    GOAL,
    LOCK,
    PAUSED,
    SCAN,
    SPAWN,
    State,
)
from tetrace.engine.parts.buttons import DOWN, SELECT, START
from tetrace.engine.parts.ledger import Log

WORD = 8  # frames whose buttons are tested at once; no part of the ARE below takes longer
EACH_FRAME = 0x0101010101010101
LONGEST_JUMP = 63  # steps of the LFSR that one look-up makes


def _redraw_tables() -> tuple[Any, Any]:
    """For each value of `redraw`: its value a frame later, and the frames until it is COPIED."""
    s: Any = np.zeros(1, dtype_of(State))[0]
    following, waits = np.zeros((2, COPIED + 1), np.int8)
    for redraw in range(COPIED, -1, -1):
        s.redraw = redraw
        tick(s, 1)
        following[redraw] = s.redraw
        waits[redraw] = 1 if s.redraw == COPIED else 1 + waits[s.redraw]
    return following, waits


def _jump_table() -> Any:
    """By steps, hex digit and its value: that digit's share of the LFSR. The shares are XORed."""
    shares: list[Any] = [np.arange(16) << np.arange(0, 16, 4)[:, None]]
    while len(shares) <= LONGEST_JUMP:
        shares.append(lfsr_step(shares[-1]))
    return np.array(shares, np.uint16)


NEXT_REDRAW, REDRAW_WAIT = _redraw_tables()
JUMPS = _jump_table()


@inner
def is_special(keys: int) -> bool:
    """Whether these buttons do more than move the piece."""
    return ((keys & (START | SELECT)) != 0) | (keys == HALF_SPEED)


@inner
def eight_frames(buttons: Any, first: int) -> int:
    """Their buttons as one number, the first lowest. LLVM makes one load of this."""
    word = wide(0)
    for frame in range(WORD):
        word |= wide(buttons[np.uint64(first + frame)]) << (8 * frame)
    return word


@inner
def are_plain(buttons: Any, first: int, stop: int) -> bool:
    """Whether eight more frames are to come, none with Start, Select or Left+Right+Down."""
    if first + WORD > stop:
        return False
    word = eight_frames(buttons, first)
    half_speed = word & (word >> 1) & (word >> 2) & (EACH_FRAME * DOWN)
    return (word & (EACH_FRAME * (START | SELECT)) | half_speed) == 0


@inner
def catch_up(s: State, frames: int) -> None:
    """What so many ticks do to the frame counter and the LFSR."""
    s.frame_counter = (s.frame_counter + frames) & 0xFFFF
    bits = wide(s.rng)
    while frames:
        steps, before, bits = min(frames, LONGEST_JUMP), bits, 0
        for digit in range(4):
            bits ^= wide(JUMPS[at(steps), digit, at((before >> (4 * digit)) & 15)])
        frames -= steps
    s.rng = bits


@inner
def wait(s: State, for_redraw: bool) -> int:
    """Begin the next frame, or the first on which the board has been redrawn. Gives the frames."""
    frames = wide(REDRAW_WAIT[at(s.redraw)]) if for_redraw else 1
    s.redraw = COPIED if for_redraw else NEXT_REDRAW[at(s.redraw)]
    s.fall_timer = (s.fall_timer + frames) & 255
    return frames


@inner
def fall(s: State, r: Rules, buttons: Any, frame: int, stop: int, held: int) -> int:
    """Play the `falling` phase, once the board has been redrawn. Gives the next frame."""
    piece = piece_of(s)
    while frame < stop and not piece.landed:
        keys, timer = wide(buttons[np.uint64(frame)]), (piece.fall_timer + 1) & 255
        if keys == 0:  # most frames; with the buttons known, `move` compiles to very little
            piece = move(s, r, piece, timer, 0, 0)
        elif rarely(is_special(keys)):
            break
        else:
            piece = move(s, r, piece, timer, keys, keys & ~held)
        held, frame = keys, frame + 1
    put_back(s, piece)
    return frame


@inner
def stand_still(s: State, buttons: Any, frame: int, stop: int) -> int:
    """Pass over a pause, or a wait between screens, up to its last frame. Gives that frame."""
    if s.task > PAUSED:
        return min(frame + max(s.wait - 1, 0), stop)
    held = wide(s.held)
    while frame < stop and (buttons[np.uint64(frame)] & ~held) != START:
        held, frame = wide(buttons[np.uint64(frame)]), frame + 1
    return frame


@inner
def burst(s: State, r: Rules, buttons: Any, log: Log, first: int, stop: int) -> int:
    """See `Machine.burst`."""
    frame = first
    if not rarely(s.task | s.in_demo):
        if are_plain(buttons, first, stop):
            frame = play_piece(s, r, buttons, log, first, stop)
    elif first + WORD <= stop and not s.live | s.lags | s.in_demo and s.task >= PAUSED:
        frame = stand_still(s, buttons, first, stop)
        s.wait = max(s.wait - (frame - first), 0)
        catch_up(s, frame - first)
    if frame > first:
        s.held = s.buttons = buttons[np.uint64(frame - 1)]
        s.frame += frame - first
    return frame


@inner
def play_piece(s: State, r: Rules, buttons: Any, log: Log, first: int, stop: int) -> int:
    """From eight plain frames, play on up to the frame that scores. Gives the next frame."""
    frame = ticked = first
    if GOAL <= s.phase <= SPAWN:
        if s.phase == GOAL:
            frame += wait(s, False)
            check_goal(s, r, 0, log)
        if s.phase == GAP:
            frame += wait(s, False)
            s.phase = SPAWN
        if s.phase == SPAWN:
            frame += wait(s, True)
            catch_up(s, frame - ticked)
            ticked = frame
            enter_next(s, r)

    if s.phase == FALLING and s.redraw == COPIED:
        held = wide(buttons[np.uint64(frame - 1)]) if frame > first else wide(s.held)
        frame = fall(s, r, buttons, frame, stop, held)

    if s.phase == LOCK and are_plain(buttons, frame, stop):
        while s.phase == LOCK:
            frame += wait(s, 0 < s.fall_timer < 128)  # the first frame tests for a top-out
            lock(s, r, log)
    if s.phase == SCAN and are_plain(buttons, frame, stop):
        while s.phase == SCAN and not log.count:
            frame += wait(s, True)
            scan(s, r, log)
    catch_up(s, frame - ticked)

    while rarely(s.phase == CLEAR) and not log.count and are_plain(buttons, frame, stop):
        if s.animation >= CLEAR_STEPS - 1 and (s.frame_counter & 3) == 0:
            break  # this frame scores
        tick(s, 1)
        s.fall_timer = (s.fall_timer + 1) & 255
        frame += 1
    return frame

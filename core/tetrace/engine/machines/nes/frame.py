"""One frame: the tick, and then whatever the program was waiting to do.

The program is one long routine that stops to wait for frames. `task` says where it stopped and
`wait` for how long.
"""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.machines.nes.cycles.state import UNKNOWN
from tetrace.engine.machines.nes.endings import run_endings
from tetrace.engine.machines.nes.menus import run_menus
from tetrace.engine.machines.nes.play import act
from tetrace.engine.machines.nes.randomizer import lfsr_step
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.screens import enter_legal, enter_title
from tetrace.engine.machines.nes.state import (
    AFTER_STALL,
    BEFORE_ENDING,
    CLEAR,
    COPIED,
    CURTAIN,
    DEMO_ENDED,
    GAME,
    GAME_LOADED,
    GAME_RESET,
    HEIGHT,
    PAUSE,
    PAUSED,
    PLAY,
    SCORE,
    State,
)
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, A, B
from tetrace.engine.parts.ledger import Log, note, reason

RESET_COMBINATION = A | B | SELECT | START
HALF_SPEED = LEFT | RIGHT | DOWN
ROWS_A_FRAME = 4
CLEAR_STEPS = 5

RESET = reason("reset", kind="end")
DEMO_OVER = reason("demo over", kind="end")


@inner
def tick(s: State, live: int) -> None:
    """The vertical blank. Its copy of the board to the screen is what makes the ARE."""
    if not live:
        pass
    elif rarely(s.phase == CLEAR):
        s.redraw = 0
        if (s.frame_counter & 3) == 0:
            s.animation += 1
            if s.animation >= CLEAR_STEPS:
                s.phase = SCORE
    else:
        s.redraw = s.redraw + ROWS_A_FRAME if s.redraw < HEIGHT - ROWS_A_FRAME else COPIED
    s.frame_counter = (s.frame_counter + 1) & 0xFFFF
    s.rng = lfsr_step(s.rng)


@inner
def abandon(s: State, history: int, code: int, log: Log) -> None:
    """Leave play by the reset combination or the end of the demo. Nothing is cleared."""
    if not s.over:
        note(log, code)
    s.live = s.active = s.in_demo = 0
    s.history, s.over, s.count = history, 1, UNKNOWN


@inner
def demo_buttons(s: State, r: Rules, keys: int, log: Log) -> int:
    """What the demo holds in place of `keys`. When it ends, the real buttons are back."""
    if s.task == GAME_LOADED:
        return 0
    scripted = wide(r.demo_script[at(s.demo_frame)])
    if scripted >= 0 and (keys & ~s.held) != START:
        s.demo_frame += 1
        return scripted
    abandon(s, DEMO_ENDED, DEMO_OVER, log)
    s.frame_counter &= 255
    enter_title(s, 0)
    s.wait += 1  # this frame's own count is still to come
    return keys


@inner
def resume(s: State, r: Rules, keys: int, log: Log) -> tuple[int, int]:
    """The start of any frame but an ordinary one of play. Gives the buttons held and pressed.

    It may hand the frame on to play, by changing `task`.
    """
    lagging = s.lags & 1
    s.lags >>= 1
    if lagging:
        return 0, 0
    tick(s, wide(s.live))
    held = demo_buttons(s, r, keys, log) if s.in_demo else keys
    pressed, s.held = held & ~s.held, held
    s.wait = max(s.wait - 1, 0)
    if s.wait:
        pass
    elif s.task >= BEFORE_ENDING:
        run_endings(s, r, pressed, log)
    elif s.task > PAUSED:
        run_menus(s, r, held, pressed, log)
    return held, pressed


@inner
def reset_game(s: State, r: Rules, log: Log) -> None:
    abandon(s, GAME_RESET, RESET, log)
    enter_legal(s, r)


@inner
def may_pause(s: State, pressed: int) -> bool:
    return (pressed & START) != 0 and s.live != 0 and s.phase < CURTAIN


@inner
def pause(s: State) -> None:
    s.screen, s.task, s.live = PAUSE, PAUSED, 0


@inner
def unpause(s: State) -> None:
    s.screen, s.task, s.live, s.redraw = GAME, PLAY, 1, 0


@inner
def begin_play_frame(s: State, pressed: int) -> None:
    """What comes between the tick and the phase's action."""
    s.fall_timer = (s.fall_timer + 1) & 255
    if rarely(pressed & SELECT):
        s.preview ^= 1


@inner
def finish(s: State, r: Rules, held: int, pressed: int, log: Log) -> None:
    """What follows the phase's action: the reset combination, half speed, and pause."""
    if s.task == PAUSED:
        if pressed == START:
            unpause(s)
    elif s.task > PAUSED:
        pass
    elif s.task != AFTER_STALL and held == RESET_COMBINATION:
        reset_game(s, r, log)
    elif s.task != AFTER_STALL and held == HALF_SPEED:
        s.task = AFTER_STALL
    elif may_pause(s, pressed):
        pause(s)
    else:
        s.task = PLAY


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame."""
    if rarely(s.task | s.in_demo):
        held, pressed = resume(s, r, keys, log)
        playing = s.task == PLAY
    else:
        tick(s, 1)  # in play the display is live, or after an ending has nothing left to copy
        held, pressed, playing = keys, keys & ~s.held, True
        s.held = keys
    if playing:
        begin_play_frame(s, pressed)
        act(s, r, held, pressed, log)
    if rarely(not playing) or rarely(held == HALF_SPEED) or rarely(held & START):
        finish(s, r, held, pressed, log)

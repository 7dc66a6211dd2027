"""The rockets of a high A-type score, and the shuttle of a B-type win on level 9, height 5."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.clock import load_screen, write_tile
from tetrace.engine.machines.gameboy.power_on.endings import WAITING
from tetrace.engine.machines.gameboy.power_on.rules import LIFTOFF, Rules
from tetrace.engine.machines.gameboy.power_on.sound import silence
from tetrace.engine.machines.gameboy.power_on.state import (
    FLIGHT,
    LAUNCH_END,
    LAUNCH_SETUP,
    LAUNCH_WAIT,
    LEVEL_SETUP,
    LIFT,
    MORE_SMOKE,
    NOISE,
    PAD,
    PULSE,
    SHUTTLE,
    SMOKE,
    TEXT,
    WON_SCREEN,
    State,
)
from tetrace.engine.parts.ledger import Log

# A pair is for a rocket and for the shuttle.
PAD_FRAMES, SMOKE_FRAMES, MORE_SMOKE_FRAMES, END_FRAMES = 187, (160, 255), (128, 255), 255
PUFF_FRAMES, FLAME_FRAMES, RISE_FRAMES, LETTER_FRAMES = 10, 6, 10, 6
LIFT_STEPS, FLIGHT_STEPS, LETTERS, TOWER_TILES = (5, 7), (138, 136), 16, 4

# Cycles.
CRAFT = (5616, 6808, 9192, 16_976)
DRAW_SMOKE, DRAW_GROWN_SMOKE = (5012, 5092), (8576, 8680)  # shown and hidden
ROCKET_FLAME, SHUTTLE_FLAME = 5052, (8628, 10_356)  # short and long
NO_PUFF, PUFF, SAME_FLAME, NEW_FLAME, DRAW_FLAME = 76, 244, 28, 80, 24
TO_SETUP, BEFORE_LOAD, LOAD, AFTER_LOAD, TO_SMOKE = 60, 24, (269_452, 270_856), 80, 124
SMOKING, SMOKE_ENDS = 24, (5536, 5580)
BEFORE_TOWER, TOWER_TILE, AFTER_TOWER = 56, (36, 24), 16
BETWEEN_STEPS, LIFTING, IGNITION, FLYING, GONE = 28, 96, 252, 116, (148, 188)
LETTER_TILE, UNDERLINE_TILE, LAST_LETTER = (192, 92), (0, 128), 44
UNLOAD_ROCKET, UNLOAD_SHUTTLE, ROCKET_LEFTOVER = (0, 203_508, 36), (24, 203_160, 36), 2492


@inner
def puff(s: State) -> int:
    """Blink the smoke, if it is time. Returns cycles."""
    if s.drop_timer:
        return NO_PUFF
    s.drop_timer, s.effect_requests[NOISE] = PUFF_FRAMES, effects.PUFF
    s.smoke_hidden ^= 1
    smoke = DRAW_GROWN_SMOKE if s.craft == SHUTTLE and s.screen > SMOKE else DRAW_SMOKE
    return PUFF + CRAFT[at(s.craft)] + smoke[at(s.smoke_hidden)]


@inner
def flying_cycles(s: State) -> int:
    """For drawing the craft and its flame."""
    flame = SHUTTLE_FLAME[at(s.long_flame)] if s.craft == SHUTTLE else ROCKET_FLAME
    return CRAFT[at(s.craft)] + flame


@inner
def flicker(s: State) -> int:
    """Change the flame, if it is time. Returns cycles."""
    cycles = SAME_FLAME
    if not s.drop_timer:
        s.drop_timer, s.long_flame, cycles = FLAME_FRAMES, s.long_flame ^ 1, NEW_FLAME
    return cycles + DRAW_FLAME + flying_cycles(s)


@inner
def rise(s: State, shuttle: int) -> None:
    """`lift` and `flight`. `count` is the steps made in each."""
    if s.timer:
        s.clock += BETWEEN_STEPS + (puff(s) if s.screen == LIFT else flicker(s))
        return
    s.timer, s.count = RISE_FRAMES, s.count + 1
    if s.screen == LIFT and s.count < LIFT_STEPS[shuttle]:
        s.clock += LIFTING + puff(s)
    elif s.screen == LIFT:
        s.screen, s.count, s.long_flame, s.effect_requests[NOISE] = FLIGHT, 0, 0, effects.ENGINE
        s.clock += IGNITION + flying_cycles(s)
    elif s.count < FLIGHT_STEPS[shuttle]:
        s.clock += FLYING + flicker(s)
    else:
        s.clock += GONE[shuttle]
        s.screen, s.count = TEXT if shuttle else LAUNCH_END, 0


@inner
def write_letter(s: State, r: Rules, log: Log) -> None:
    """Of the congratulations. `count` is the letters so far."""
    write_tile(s, r, LETTER_TILE, log)
    write_tile(s, r, UNDERLINE_TILE, log)
    s.timer, s.count, s.effect_requests[PULSE] = LETTER_FRAMES, s.count + 1, effects.CONFIRM
    if s.count >= LETTERS:
        s.clock += LAST_LETTER
        s.screen, s.timer = LAUNCH_END, END_FRAMES


@seldom
def run_launch(s: State, r: Rules, log: Log) -> None:
    """The work of the rocket's and the shuttle's screens."""
    shuttle = wide(s.craft == SHUTTLE)
    if s.screen == LAUNCH_SETUP:
        load_screen(s, r, (BEFORE_LOAD, LOAD[shuttle] + CRAFT[at(s.craft)], AFTER_LOAD), log)
        s.screen, s.timer, s.count, s.tune_request = PAD, PAD_FRAMES, 0, LIFTOFF
    elif LIFT <= s.screen <= FLIGHT:
        rise(s, shuttle)
    elif s.screen == LAUNCH_END and not shuttle:
        load_screen(s, r, UNLOAD_ROCKET, log)
        silence(s)
        s.screen, s.leftover = LEVEL_SETUP, ROCKET_LEFTOVER
    elif s.timer:
        s.clock += SMOKING + puff(s) if SMOKE <= s.screen <= MORE_SMOKE else WAITING
    elif s.screen == LAUNCH_WAIT:
        s.clock += TO_SETUP
        s.screen = LAUNCH_SETUP
    elif s.screen == PAD:
        s.clock += TO_SMOKE
        s.screen, s.timer, s.smoke_hidden = SMOKE, SMOKE_FRAMES[shuttle], 0
    elif s.screen == SMOKE:
        s.clock += SMOKE_ENDS[shuttle]
        s.screen, s.timer, s.redraw = MORE_SMOKE if shuttle else LIFT, MORE_SMOKE_FRAMES[shuttle], 1
    elif s.screen == MORE_SMOKE:
        s.clock += BEFORE_TOWER
        for _ in range(TOWER_TILES):
            write_tile(s, r, TOWER_TILE, log)
        s.clock += AFTER_TOWER
        s.screen = LIFT
    elif s.screen == TEXT:
        write_letter(s, r, log)
    else:
        load_screen(s, r, UNLOAD_SHUTTLE, log)
        s.screen = WON_SCREEN

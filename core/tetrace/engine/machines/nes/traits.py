"""What the tools may rely on in the NES game."""

import functools
from typing import Any

import numpy as np

from tetrace.engine.contract.traits import Loophole, Menu, Movement, Scoring, Traits
from tetrace.engine.machines.nes.frame import HALF_SPEED
from tetrace.engine.machines.nes.randomizer import LFSR_PERIOD, lfsr_step
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import (
    A_TYPE,
    B_TYPE,
    GAME_LOAD,
    LEVEL_MENU,
    POWER_ON_RNG,
    TYPE_MENU,
    State,
)
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, START, UP, A

SELECT_CHEAT = Loophole("Select held as pieces lock (select_cheat)", gain_a_piece=10_000)
BONUS = Loophole("the B-type bonus, which depends on the height", loss=14_000, gain=14_000)


def movement(r: Rules) -> Movement:
    return Movement(
        ignored=("frame_counter", "rng", "held", "drop_points", "redraw"),
        das_fields=("das",),
        diagonals=False,
        taps_suffice=r.das_repeat >= 2,
    )


def scoring(r: Rules) -> Scoring:
    if r.mode == B_TYPE:
        return Scoring(("score_digits", "tally"), (BONUS,))
    return Scoring(("score_digits", "tally"), (SELECT_CHEAT,) if r.select_cheat else ())


@functools.cache
def step_numbers() -> Any:
    """For each value of the LFSR, its place in the cycle."""
    numbers, register = np.zeros(1 << 16, np.int64), POWER_ON_RNG
    for number in range(LFSR_PERIOD):
        register = lfsr_step(register)
        numbers[register] = number
    return numbers


def menu(s: State, r: Rules, level: int) -> Menu:
    """Start on every screen; the cursor keys on the two menus; A for a level above 9."""
    chosen = s.game_type == r.mode and (r.mode == A_TYPE or s.height == r.height)
    place = (s.task, s.wait, s.lags, s.held, s.game_type, s.start_level, s.height, s.on_height_grid)
    if s.screen == GAME_LOAD:
        return Menu(place, (), bool(chosen and s.start_level == level))
    if s.wait > 2:
        return Menu(place, (0,))
    if s.screen == LEVEL_MENU:
        keys = (0, DOWN, LEFT, RIGHT, UP, START)
        return Menu(place, (*keys, *(key | A for key in keys)))
    if s.screen == TYPE_MENU and s.game_type != r.mode:
        return Menu(place, (0, LEFT, RIGHT))
    return Menu(place, (0, START))


TRAITS = Traits(
    movement=movement,
    scoring=scoring,
    lfsr=("rng", step_numbers),
    moves=(
        (LEFT | RIGHT,),  # a press of Left moves right while Right is held
        (LEFT | START, 0, START),  # a pause lets go of the button while the piece stands still
        (RIGHT | START, 0, START),
    ),
    turns_with_moves=True,
    slow_keys=HALF_SPEED,
    lead=6,
    levels=(19, 18),
    chosen=("mode", "height"),
    menu=menu,
)

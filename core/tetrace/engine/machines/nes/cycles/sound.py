"""The cost of the sound update, which comes last in a frame and so decides whether it fits."""

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes.cycles.state import MUSIC_OFF, NO_TUNE
from tetrace.engine.machines.nes.cycles.tables import (
    TUNE_COSTS,
    TUNE_LOOPS,
    TUNE_SPANS,
    TUNE_UPDATES,
)
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import ABOVE, PAUSE, State

SHORTEST_UPDATE, LONGEST_UPDATE = 302, 4100
TEMPO_ROW = 5  # the music is fast while this row has a filled cell

CURSOR, MENU_LEFT, SHIFT, TETRIS, ROTATE, LEVEL_UP, LANDING = range(1, 8)
TETRIS_FLASH, LINE_CLEAR = 9, 10

# By effect: the cost of its start and of a plain update, the updates to a step on NTSC and PAL,
# and the cost of each step.
_EFFECTS = {
    CURSOR: (248, 107, (3, 3), [234, 151]),
    MENU_LEFT: (279, 125, (3, 3), [185, 185, 185, 169]),
    SHIFT: (314, 143, (2, 2), [170]),
    TETRIS: (319, 161, (5, 4), [326] * 8 + [539]),
    ROTATE: (398, 179, (4, 4), [209, 308, 312, 233]),
    LEVEL_UP: (334, 197, (6, 5), [231] * 9 + [244]),
    LANDING: (386, 215, (15, 15), [242]),
    TETRIS_FLASH: (406, 251, (4, 3), [413] * 8 + [440]),
    LINE_CLEAR: (427, 269, (5, 4), [434] * 8 + [461]),
}
_ROWS = [_EFFECTS.get(effect, (0, 0, (1, 1), [])) for effect in range(LINE_CLEAR + 1)]
START_COSTS, PLAIN_COSTS, PERIODS = (np.array([row[i] for row in _ROWS]) for i in range(3))
STEP_COUNTS = np.array([len(row[3]) for row in _ROWS])
STEP_COSTS = np.array([row[3] + [0] * (STEP_COUNTS.max() - len(row[3])) for row in _ROWS])

# A small effect cannot interrupt a large one. Refusing costs the sum of their two numbers.
_SMALL = {SHIFT: 118, ROTATE: 154, LANDING: 190}
_LARGE = {TETRIS: 0, LEVEL_UP: 4, TETRIS_FLASH: 8, LINE_CLEAR: 12}
SMALL_COSTS, LARGE_COSTS = (
    np.array([costs.get(effect, -1) for effect in range(len(_ROWS))]) for costs in (_SMALL, _LARGE)
)

# The updates of a pause: four beeps, and then silence.
PAUSE_COSTS = np.array([86, *[58, 58, 58, 188, 58, 58, 58, 189] * 2, 58, 58, 47])


@inner
def silence(s: State) -> None:
    s.tune_position, s.effect, s.tune_restore = NO_TUNE, 0, 0


@inner
def update_effect(s: State, r: Rules) -> int:
    request, effect = at(s.effect_request), at(s.effect)
    s.effect_request = 0
    if SMALL_COSTS[request] >= 0 and LARGE_COSTS[effect] >= 0:
        return wide(SMALL_COSTS[request] + LARGE_COSTS[effect])
    if request:
        s.effect, s.effect_age, s.tune_restore = request, request == ROTATE, 0
        return wide(START_COSTS[request])
    if not effect:
        return 0
    s.effect_age += 1
    period = PERIODS[effect, at(r.pal)]
    if s.effect_age % period:
        return wide(PLAIN_COSTS[effect])
    step = max(min(s.effect_age // period, STEP_COUNTS[effect]), 1)  # in range in any saved game
    if step < STEP_COUNTS[effect]:
        pass
    elif effect == TETRIS:
        s.effect, s.effect_age = TETRIS_FLASH, 0
    else:
        s.effect, s.tune_restore = 0, 1
    return wide(STEP_COSTS[effect, at(step - 1)])


@inner
def update_tune(s: State, r: Rules) -> int:
    if s.tune_restart:
        s.tune_restart = s.tune_position = 0
        if s.music == MUSIC_OFF:
            silence(s)
            return 172
    if s.tune_position == NO_TUNE or s.music == MUSIC_OFF:
        return 0
    pal, music, fast = at(r.pal), at(s.music - 1), at(s.fast_music)
    length = TUNE_SPANS[pal, music, fast, 1]
    update = at(TUNE_SPANS[pal, music, fast, 0] + min(s.tune_position, length - 1))
    cost = wide(TUNE_COSTS[at(TUNE_UPDATES[update]), at(s.effect != 0)])
    cost += 32 * s.tune_restore
    s.tune_restore = 0
    s.tune_position += 1
    if s.tune_position >= length:
        s.tune_position = TUNE_LOOPS[pal, music, fast]
    return cost


@inner
def update_sound(s: State, r: Rules) -> int:
    """Move the sound on by one update, and give its cost."""
    if s.screen == PAUSE:
        update = min(s.pause_updates, len(PAUSE_COSTS) - 1)
        s.pause_updates = update + 1
        return wide(PAUSE_COSTS[at(update)])
    return SHORTEST_UPDATE + update_effect(s, r) + update_tune(s, r)


@inner
def lowest_bit(bits: int) -> int:
    """The leftmost column of those in a row's bits, which are not 0."""
    column = 0
    while not (bits >> column) & 1:
        column += 1
    return column


@inner
def check_tempo(s: State) -> int:
    """Change between the normal and the fast music if the stack calls for it. Gives the cost."""
    bits = wide(s.rows[TEMPO_ROW + ABOVE])
    cost = 32 + 16 * lowest_bit(bits) if bits else 181
    if (bits != 0) != (s.fast_music != 0):
        s.fast_music, s.tune_restart = bits != 0, 1
        cost += 41 if bits else 38
    return cost

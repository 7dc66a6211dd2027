"""Measuring a `Handling`, by trying inputs on a piece in an empty field.

Two states count as the same input state if the same inputs move the piece alike. So nothing here
needs to know which fields a machine keeps its timers in.
"""

from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records, clone, dtype_of
from tetrace.engine.contract.common import TURNS
from tetrace.engine.finder.handling import INPUT_STATES, INPUTS, NEVER, ROWS, SIDEWAYS, Handling
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.runtime.stepper import Stepper

HORIZON = 8  # frames for which two states are compared; slower gravity than this goes unseen
TO_THE_FLOOR = ROWS - 1  # the fall of an input that takes the piece all the way down
TURN_ALONE = (0, 0)  # a frame for the turn button, and one to let go of it


def measure_handling(stepper: Stepper, start: Records) -> Records:
    """An array of one `Handling`, for the piece in play in `start`."""
    r, traits, preview = stepper.rules[0], stepper.machine.traits, stepper.preview
    drops = [int(key) for key in (r.soft_button, r.hard_button) if key]
    extra = traits.moves if traits.turns_with_moves else (TURN_ALONE, *traits.moves)
    scripts = [(0,), *((key,) for key in (*drops, LEFT, RIGHT)), *extra][:INPUTS]
    pose = start["piece"][0] * TURNS + start["turn"][0]
    # Where the piece has room on every side.
    home = (int(r.min_x[pose] + r.max_x[pose]) // 2, min(2, int(r.max_y[pose]) - 1))

    def centred(states: Records) -> Records:
        states = clone(states)
        states["x"], states["y"], states["rows"] = *home, 0
        return states

    def behaviour(states: Records) -> bytes:
        probes = [(*script, 0) for script in scripts] + [(key,) * HORIZON for key in (0, *drops)]
        histories = [preview(states, probe) for probe in probes]
        return b"".join(history[name].tobytes() for history in histories for name in ("x", "y"))

    handlings = np.zeros(1, dtype_of(Handling))
    h = handlings[0]
    h.row_frames = max(stepper.machine.row_frames(start[0], r), 1)
    found = [centred(start)]
    numbers = {behaviour(found[0]): 0}
    for input_state, states in enumerate(found):  # it grows on the way
        for script in scripts:
            after = preview(states, script)[-1:]
            shift, fall = int(after["x"][0]) - home[0], int(after["y"][0]) - home[1]
            if after["locks"][0] != states["locks"][0] or fall > r.field_height // 2:
                shift, fall, after = 0 if abs(shift) > 1 else shift, TO_THE_FLOOR, states
            if abs(shift) > 1 or fall < 0 or ((script[0] & (LEFT | RIGHT)) and not shift):
                continue
            if len(script) > 1 and preview(after, (0, LEFT))["x"][-1] == after["x"][0]:
                continue  # it has left the game paused
            after = centred(after)
            if (seen := behaviour(after)) not in numbers:
                if len(found) == INPUT_STATES:
                    continue
                numbers[seen] = len(found)
                found.append(after)
            slot = input_state, h.inputs[input_state]
            h.leads_to[slot], h.frames[slot] = numbers[seen], len(script)
            h.shift[slot], h.fall[slot] = shift, fall
            h.turns[slot] = traits.turns_with_moves or script == TURN_ALONE
            h.keys[slot] = int.from_bytes(bytes(script), "little")
            h.inputs[input_state] += 1
    _time_landings(h, len(found))
    return handlings


def _time_landings(h: Any, input_states: int) -> None:
    """Fill `soonest`. A piece locks on the frame on which it would have left its row."""
    best = np.full((input_states, ROWS, 2 * SIDEWAYS), NEVER)
    best[0, 0, SIDEWAYS] = 0
    soonest = np.full(best.shape[1:], NEVER)
    before = None
    while not np.array_equal(best, before):  # type: ignore[arg-type]
        before = best.copy()
        for input_state in range(input_states):
            for slot in ((input_state, i) for i in range(h.inputs[input_state])):
                fall = int(h.fall[slot])
                times = np.roll(best[input_state], h.shift[slot], axis=1) + h.frames[slot]
                reached = best[h.leads_to[slot], fall:]
                np.minimum(reached, times[: ROWS - fall], out=reached)
                for row in range(fall):
                    np.minimum(soonest[row:], times[: ROWS - row], out=soonest[row:])
    h.soonest = soonest

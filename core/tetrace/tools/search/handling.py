"""How a piece handles, learnt by stepping the engine on an empty field.

A *grip* is all that the game remembers of the buttons and of the fall: timers, what is held, a
soft drop under way. Two states have the same grip if the same inputs move the piece alike. Each
input then leads from one grip to another, and that small graph is all that steering needs.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from tetrace.engine.compile.records import Int, Ints, Records, clone, dtype_of
from tetrace.engine.contract.traits import Traits
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.runtime.stepper import Stepper

GRIPS = 64
INPUTS = 8  # for each grip
INPUT_FRAMES = 3
ROWS = 48  # that a piece can fall
SIDEWAYS = 16  # columns that it can go each way
NEVER = 1 << 14  # frames
HORIZON = 8  # frames for which two grips are compared; slower gravity than this goes unseen
FLOOR = ROWS - 1  # the fall of an input that takes the piece all the way down
TURN_ALONE = (0, 0)  # a frame for the turn button, and one to let go of it

_EACH = Int(shape=(GRIPS, INPUTS))


class Handling(Protocol):
    """The graph of grips, from grip 0."""

    inputs: Annotated[Ints, Int(shape=(GRIPS,))]  # how many each has; and for each of them:
    leads_to: Annotated[Ints, _EACH]
    frames: Annotated[Ints, _EACH]
    shift: Annotated[Ints, _EACH]  # -1, 0 or 1
    fall: Annotated[Ints, _EACH]
    turns: Annotated[Ints, _EACH]  # whether a turn can go with it
    keys: Annotated[Ints, _EACH]  # one byte a frame, the first lowest
    # With nothing in the way, the fewest frames to come to rest so many rows down and across.
    soonest: Annotated[Ints, Int(shape=(ROWS, 2 * SIDEWAYS), bits=16)]
    row_frames: int


def learn_handling(play: Stepper, start: Records, traits: Traits, row_frames: int) -> Records:
    """An array of one `Handling`, for the piece in play in `start`."""
    r = play.rules[0]
    drops = [int(key) for key in (r.soft_button, r.hard_button) if key]
    extra = traits.moves if traits.turns_with_moves else (TURN_ALONE, *traits.moves)
    scripts = [(0,), *((key,) for key in (*drops, LEFT, RIGHT)), *extra][:INPUTS]
    home = (int(r.field_width) // 2, 2)  # where a piece has room on every side

    def centred(states: Records) -> Records:
        states = clone(states)
        states["x"], states["y"], states["rows"] = *home, 0
        return states

    def behaviour(states: Records) -> bytes:
        probes = [(*script, 0) for script in scripts] + [(key,) * HORIZON for key in (0, *drops)]
        tapes = [play.preview(states, probe) for probe in probes]
        return b"".join(tape[name].tobytes() for tape in tapes for name in ("x", "y"))

    handlings = np.zeros(1, dtype_of(Handling))
    h = handlings[0]
    h.row_frames = row_frames
    found = [centred(start)]
    grips = {behaviour(found[0]): 0}
    for grip, states in enumerate(found):
        for script in scripts:
            after = play.preview(states, script)[-1:]
            shift, fall = int(after["x"][0]) - home[0], int(after["y"][0]) - home[1]
            if after["locks"][0] != states["locks"][0] or fall > r.field_height // 2:
                shift, fall, after = 0 if abs(shift) > 1 else shift, FLOOR, states
            if abs(shift) > 1 or fall < 0 or (script[0] & (LEFT | RIGHT) and not shift):
                continue
            if len(script) > 1 and play.preview(after, (0, LEFT))["x"][-1] == after["x"][0]:
                continue  # it has left the game paused
            after = centred(after)
            if (seen := behaviour(after)) not in grips:
                if len(found) == GRIPS:
                    continue
                grips[seen] = len(found)
                found.append(after)
            slot = grip, h.inputs[grip]
            h.leads_to[slot], h.frames[slot] = grips[seen], len(script)
            h.shift[slot], h.fall[slot] = shift, fall
            h.turns[slot] = traits.turns_with_moves or script == TURN_ALONE
            h.keys[slot] = int.from_bytes(bytes(script), "little")
            h.inputs[grip] += 1
    _time_landings(h, len(found))
    return handlings


def _time_landings(h: Any, grips: int) -> None:
    """Fill `soonest`. A piece rests on the frame on which it would have left its row."""
    best = np.full((grips, ROWS, 2 * SIDEWAYS), NEVER)
    best[0, 0, SIDEWAYS] = 0
    soonest = np.full(best.shape[1:], NEVER)
    before = None
    while not np.array_equal(best, before):  # type: ignore[arg-type]
        before = best.copy()
        for grip in range(grips):
            for slot in ((grip, i) for i in range(h.inputs[grip])):
                fall = int(h.fall[slot])
                times = np.roll(best[grip], h.shift[slot], axis=1) + h.frames[slot]
                reached = best[h.leads_to[slot], fall:]
                np.minimum(reached, times[: ROWS - fall], out=reached)
                for row in range(fall):
                    np.minimum(soonest[row:], times[: ROWS - row], out=soonest[row:])
    h.soonest = soonest

"""Letting go of the buttons as early as can be, for the clock that stops at the last input."""

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.parts.buttons import LEFT, RIGHT, Buttons, input_frames
from tetrace.runtime.stepper import Stepper
from tetrace.tools.search.goals import Goal

MOST_STEERING = 12  # frames; no piece needs more to reach its column


def let_go_early(stepper: Stepper, goal: Goal, buttons: Buttons, freely: bool) -> Buttons:
    """Other buttons for the piece that has the last input, which also end at the goal.

    Its own are cut short. With `freely`, every other way to steer it is tried too.
    """
    last = input_frames(buttons)
    history = np.concatenate([stepper.states, stepper.preview(stepper.states, buttons[:last])])
    history = history.astype(stepper.states.dtype)
    in_play = (history["active"] > 0) & (history["locks"] == history["locks"][max(last - 1, 0)])
    entry = int(in_play.argmax()) if in_play.any() else last
    start, own = history[entry : entry + 1], buttons[entry:last]
    ways: dict[bytes, Records] = {b"": start}
    for frames in range(len(own) + 1):
        others = ways if freely and frames <= MOST_STEERING else {}
        for keys in (own[:frames], *(np.frombuffer(way, np.uint8) for way in others)):
            if (whole := goal.cut(stepper, start, keys)) is not None:
                return np.concatenate([buttons[:entry], whole])
        ways = _steered(stepper, others)
    return buttons


def _steered(stepper: Stepper, ways: dict[bytes, Records]) -> dict[bytes, Records]:
    """The ways that are a frame longer: one to each place, with each choice of buttons held."""
    r = stepper.rules[0]
    longer: dict[tuple[int, ...], tuple[bytes, Records]] = {}
    moves = (move[0] for move in stepper.machine.traits.moves if len(move) == 1)
    pads = {0, LEFT, RIGHT, int(r.hard_button), *moves}
    choices = sorted({pad | int(turn) for pad in pads for turn in (0, r.turn_up, r.turn_down)})
    for way, states in ways.items():
        for keys in choices:
            after = stepper.preview(states, [keys])
            place = (keys, *(int(after[name][0]) for name in ("x", "y", "turn")))
            longer.setdefault(place, (way + bytes([keys]), after))
    return dict(longer.values())

"""Where a search begins: with a piece in play, and the buttons that lead there."""

from dataclasses import dataclass

import numpy as np

from tetrace.engine.compile.records import Records, clone
from tetrace.engine.parts.buttons import START, Buttons
from tetrace.errors import TetraceError
from tetrace.runtime.stepper import Stepper
from tetrace.tools.manip.menus import menu_route, to_first_piece, with_waits
from tetrace.tools.search.course import drop_keys
from tetrace.variants import Variant

MENU_DELAYS = 12  # frames that may be spent on the menus, for the sake of the first pieces


@dataclass(frozen=True)
class Start:
    """A state with a piece in play, and the buttons that lead to it."""

    buttons: Buttons
    states: Records


def entered(stepper: Stepper, states: Records) -> tuple[Records, int] | None:
    """The game once a piece is in play or it is over, and the frames to that."""
    return stepper.until(states, lambda _: 0, lambda history: history["active"] | history["over"])


def dropped(stepper: Stepper, states: Records) -> tuple[Records, int] | None:
    """The game once the piece in play has been dropped, and the frames to that."""
    r, locks = stepper.rules[0], states["locks"][0]
    return stepper.until(
        states, lambda frame: drop_keys(r, frame), lambda history: history["locks"] != locks
    )


def start_in_play(stepper: Stepper) -> Start:
    """The game as it is, once it has a piece that moves."""
    for unpause in ((), (0, START)):
        states = stepper.preview(stepper.states, unpause)[-1:] if unpause else stepper.states
        found = entered(stepper, states)
        if found and not found[0]["over"][0] and dropped(stepper, found[0]):
            return Start(np.array([*unpause, *[0] * found[1]], np.uint8), clone(found[0]))
    raise TetraceError("no piece can be played from this position")


def starts_from_menus(
    stepper: Stepper, wanted: Variant, level: int, manipulate: bool
) -> list[Start]:
    """The quickest way to a game on this level, and the same with waits that change the pieces."""
    route, starts = menu_route(stepper, wanted, level), []
    most = MENU_DELAYS if manipulate else 0
    for early in range(most + 1):
        for late in range(most + 1 - early):
            if buttons := to_first_piece(stepper, with_waits(route, early, late)):
                states = clone(stepper.preview(stepper.states, buttons)[-1:])
                starts.append(Start(np.array(buttons, np.uint8), states))
    return starts

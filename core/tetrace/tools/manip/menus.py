"""Ways through a game's menus, for `manip` and `search` alike."""

from collections.abc import Hashable

from tetrace.engine.contract.traits import Script
from tetrace.engine.parts.buttons import START
from tetrace.errors import TetraceError
from tetrace.runtime.stepper import Stepper
from tetrace.variants import Variant

MAX_PLACES = 20_000  # in the menus, that are looked at


def menu_route(stepper: Stepper, wanted: Variant, level: int) -> Script:
    """The quickest buttons to a game on this level, in the mode that `wanted` is set to."""
    menu, r = stepper.machine.traits.menu, wanted.rules[0]
    assert menu
    route: Script = ()
    queue = [(stepper.states, route, menu(stepper.states[0], r, level))]
    seen: set[Hashable] = set()
    for states, route, here in queue:  # it grows on the way: a breadth-first search
        for keys in here.buttons:
            after = stepper.preview(states, (keys,))
            there = menu(after[0], r, level)
            if there.arrived:
                return (*route, keys)
            if there.place not in seen and len(seen) < MAX_PLACES:
                seen.add(there.place)
                queue.append((after, (*route, keys), there))
    raise TetraceError(f"the menus of {stepper.variant.id} do not lead to level {level}")


def with_waits(route: Script, early: int, late: int) -> list[int]:
    """The route with `early` more frames before its first Start, and `late` before its last.

    The two are not the same: the NES steps its LFSR once a frame on the first screen, and several
    times on the last.
    """
    presses = [frame for frame, keys in enumerate(route) if keys & START]
    buttons = list(route)
    for frame, wait in ((presses[-1], late), (presses[0], early)):
        held = route[frame - 1] & ~START if frame else 0
        buttons[frame:frame] = [held] * wait
    return buttons

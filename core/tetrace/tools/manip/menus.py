"""Ways through a game's menus, for `manip` and `search` alike."""

from collections.abc import Hashable

import numpy as np

from tetrace.engine.contract.machine import POWER_ON
from tetrace.engine.contract.traits import Script
from tetrace.engine.parts.buttons import LEFT, START
from tetrace.errors import TetraceError
from tetrace.files import PathLike, to_path
from tetrace.formats.movie import Movie, under
from tetrace.runtime import playback
from tetrace.runtime.position import Position, in_movie
from tetrace.runtime.stepper import Stepper
from tetrace.variants import Variant

MAX_PLACES = 20_000  # in the menus, that are looked at
LONGEST_FREEZE = 64  # frames for which a first piece may be shown before it can be moved


def needs_power_on(output: PathLike | None) -> bool:
    """Whether a file of this name is an emulator's movie, which can only start at power-on."""
    return output is not None and to_path(output).suffix.lower() in (".fm2", ".bk2")


def switched_on(wanted: Variant) -> Position:
    """The console at power-on. The switches that its menus choose are left for them to choose."""
    traits = wanted.starting(at_power_on=True).machine.traits
    if traits.menu is None:
        raise TetraceError(f"the menus of {wanted.id} are not modelled, so it starts in play")
    fixed = {name: value for name, value in wanted.settings.items() if name not in traits.chosen}
    movie = Movie(np.zeros(0, np.uint8), wanted.reference, POWER_ON, fixed, source="the new game")
    movie = under(movie, wanted)
    return Position(playback.begin(movie), movie)


def first_piece(wanted: Variant, level: int) -> Position:
    """The quickest way from power-on to a game on this level, up to its first piece."""
    console = switched_on(wanted)
    route = list(menu_route(console.stepper, wanted, level))
    return in_movie(console.continued(np.array(to_first_piece(console.stepper, route), np.uint8)))


def menu_route(stepper: Stepper, wanted: Variant, level: int) -> Script:
    """The quickest buttons to a game on this level, in the mode that `wanted` is set to."""
    menu, r = stepper.machine.traits.menu, wanted.starting(at_power_on=True).rules[0]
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


def to_first_piece(stepper: Stepper, route: list[int]) -> list[int]:
    """The route, and the wait until its first piece can be moved. Empty if none comes."""
    chosen = stepper.preview(stepper.states, route)[-1:]
    found = stepper.until(chosen, lambda _: 0, lambda history: history["active"] & ~history["over"])
    if not found:
        return []
    states, shown = found
    keys = int(stepper.rules[0].turn_up) | LEFT
    waits = range(LONGEST_FREEZE)
    moves = (n for n in waits if stepper.preview(states, [0] * n + [keys])["x"][-1] != states["x"])
    return route + [0] * (shown + next(moves, 0))

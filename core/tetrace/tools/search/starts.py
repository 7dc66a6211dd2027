"""Where a search begins: with a piece in play, and the buttons that lead there."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records, clone
from tetrace.engine.contract.traits import Script
from tetrace.engine.parts.buttons import LEFT, START, Buttons
from tetrace.errors import TetraceError
from tetrace.game import Game
from tetrace.runtime.stepper import Stepper, stepper_of
from tetrace.tools.search.course import drop_keys
from tetrace.variants import Variant

MENU_PLACES = 20_000
MENU_DELAYS = 12  # frames that may be spent on the menus, for the sake of the first pieces
STRIDE = 64  # frames played at a time while waiting


@dataclass(frozen=True)
class Start:
    """A state with a piece in play, and the buttons that lead to it."""

    buttons: Buttons
    states: Records


def entered(play: Stepper, states: Records) -> tuple[Records, int] | None:
    """The game once a piece is in play or it is over, and the frames to that."""
    return play.until(states, lambda _: 0, lambda tape: tape["active"] | tape["over"])


def starts_in_play(game: Game) -> list[Start]:
    """The game as it is, once it has a piece that moves."""
    play = stepper_of(game)
    for wake in ((), (0, START)):  # it may be paused
        states = (
            play.preview(stepper_of(game).states, wake)[-1:] if wake else stepper_of(game).states
        )
        found = entered(play, states)
        if found and not found[0]["over"][0] and dropped(play, found[0]):
            return [Start(np.array([*wake, *[0] * found[1]], np.uint8), clone(found[0]))]
    raise TetraceError("no piece can be played from this position")


def starts_from_menus(game: Game, variant: Variant, level: int) -> list[Start]:
    """The quickest way to a game on this level, and the same with waits that change the pieces."""
    play = stepper_of(game)
    route = menu_route(game, play, variant.rules[0], level)
    presses = [frame for frame, keys in enumerate(route) if keys & START]
    starts = []
    for early in range(MENU_DELAYS + 1):
        for late in range(MENU_DELAYS + 1 - early):
            buttons = list(route)
            for frame, wait in ((presses[-1], late), (presses[0], early)):
                buttons[frame:frame] = [buttons[frame - 1] & ~START if frame else 0] * wait
            chosen = play.preview(stepper_of(game).states, buttons)[-1:]
            # The first piece is shown before the game reads its buttons.
            found = play.until(chosen, lambda _: 0, lambda tape: tape["active"] & ~tape["over"])
            if found:
                wait = _until_moving(play, found[0])
                buttons += [0] * (found[1] + wait)
                starts.append(
                    Start(
                        np.array(buttons, np.uint8),
                        play.preview(stepper_of(game).states, buttons)[-1:].copy(),
                    )
                )
    return starts


def _until_moving(play: Stepper, states: Records) -> int:
    """The frames before a piece that is in play answers to the buttons."""
    key = int(play.rules[0].turn_up) | LEFT
    for wait in range(STRIDE):
        if play.preview(states, [0] * wait + [key])["x"][-1] != states["x"][0]:
            return wait
    return 0


def menu_route(game: Game, play: Stepper, r: Any, level: int) -> Script:
    """A breadth-first search of the menus."""
    menu = game.variant.machine.traits.menu
    assert menu
    queue: list[tuple[Records, Script, Any]] = [
        (stepper_of(game).states, (), menu(stepper_of(game).states[0], r, level))
    ]
    seen: set[Hashable] = set()
    for states, route, here in queue:
        for keys in here.buttons:
            after = play.preview(states, (keys,))
            there = menu(after[0], r, level)
            if there.arrived:
                return (*route, keys)
            if there.place not in seen and len(seen) < MENU_PLACES:
                seen.add(there.place)
                queue.append((after, (*route, keys), there))
    raise TetraceError(f"the menus of {game.variant.id} do not lead to level {level}")


def dropped(play: Stepper, states: Records) -> tuple[Records, int] | None:
    """The game once the piece in play has been dropped, and the frames to that."""
    r, locks = play.rules[0], states["locks"][0]
    return play.until(states, lambda f: drop_keys(r, f), lambda tape: tape["locks"] != locks)

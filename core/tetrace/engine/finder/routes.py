"""The buttons for one piece, and the frames before a player can move it."""

from typing import Annotated, Protocol

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.compile.records import Int, Ints
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.contract.machine import advance
from tetrace.engine.finder.limits import Limits
from tetrace.engine.parts.buttons import A
from tetrace.engine.parts.ledger import Log

MAX_CHANGES = 250  # of the buttons, in one route
LONGEST_WAIT = 4096  # frames for a piece to come, or to fall one row; after these it never will
IDLE_PRESS_FRAMES = 128  # with no piece, after which a screen may be waiting for a press


class Route(Protocol):
    """The buttons for one piece. The last of them are held until it lands."""

    count: int
    changes: Annotated[Ints, Int(shape=(MAX_CHANGES,))]  # frame * 256 + the buttons from then on

    # How far it has been played:
    locks: int  # the game's count of landed pieces once this one has landed
    frame: int
    passed: int  # changes
    idle: int  # frames since it landed
    done: int


@inner
def change_keys(route: Route, frame: int, keys: int) -> None:
    """Hold `keys` from this frame on. No earlier change may be for a later frame."""
    count = wide(route.count)
    if count and (route.changes[at(count - 1)] >> 8) == frame:
        count -= 1
    held = route.changes[at(count - 1)] & 255 if count else 0
    if keys != held and count < MAX_CHANGES:
        route.changes[at(count)] = (frame << 8) | keys
        count += 1
    route.count = count


@inner
def next_keys(route: Route) -> int:
    """The buttons for the coming frame, which is counted as played."""
    if route.passed < route.count and (route.changes[at(route.passed)] >> 8) == route.frame:
        route.passed += 1
    route.frame += 1
    return wide(route.changes[at(route.passed - 1)]) & 255 if route.passed else 0


@inner
def idle_keys(frames: int) -> int:
    """The buttons after so many frames with no piece to move."""
    return A if frames % IDLE_PRESS_FRAMES == IDLE_PRESS_FRAMES - 1 else 0


@outlined
def try_frame(s: State, r: Rules, keys: int, log: Log) -> None:
    """`advance`, compiled once for all the places in the finder that call it."""
    advance(s, r, keys, log)


@inner
def await_control(s: State, r: Rules, limits: Limits, route: Route, log: Log) -> int:
    """Play on until a piece is in play and the player has reacted. Returns the frames played.

    It stops early if the game ends, or if the piece lands first.
    """
    frames, reacting, locks, held = 0, wide(limits.reaction), wide(s.locks), wide(s.buttons)
    while (reacting or not s.active) and s.locks == locks and not s.over and frames < LONGEST_WAIT:
        keys = held if reacting and (s.active or frames < IDLE_PRESS_FRAMES - 1) else 0
        if s.active:
            reacting -= 1
        else:
            keys |= idle_keys(frames)
        change_keys(route, frames, keys)
        try_frame(s, r, keys, log)
        frames += 1
    return frames

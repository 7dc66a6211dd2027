"""A queue of several coming pieces, and the figures that show them."""

from typing import Protocol

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.records import Int, Ints
from tetrace.engine.contract import common
from tetrace.engine.contract.scene import Figure
from tetrace.engine.parts.board import cells_of


def queue_field(length: int) -> Int:
    """The annotation for a state's `queue`."""
    return Int(0, len(common.PIECES) - 1, (length,), bits=8)


class State(common.State, Protocol):
    """What a machine's state needs for this."""

    queue: Ints  # `next` first; each machine sizes it with `queue_field`


@inner
def move_up(s: State, newest: int) -> int:
    """Put a piece at the back of the queue, and take the one at the front."""
    front = wide(s.queue[0])
    for place in range(len(s.queue) - 1):
        s.queue[place] = s.queue[place + 1]
    s.queue[len(s.queue) - 1] = newest
    s.next = s.queue[0]
    return front


def boxed(r: common.Rules, piece: int) -> Figure:
    """A piece as a preview or the hold box shows it, in a look whose tiles follow PIECES."""
    return Figure(cells_of(r, piece), int(piece) + 1)


def figures(s: State, r: common.Rules) -> tuple[Figure, ...]:
    """The queue, for a scene."""
    return tuple(boxed(r, s.queue[place]) for place in range(len(s.queue)))

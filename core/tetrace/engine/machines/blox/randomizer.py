"""A 7-bag with a biased shuffle, drawn from the Mac's `rand`."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import I, J, L, O, S, T, Z
from tetrace.engine.machines.blox.rules import Rules
from tetrace.engine.machines.blox.state import State
from tetrace.engine.parts.previews import move_up
from tetrace.engine.parts.supply import PIECE_LIST, take

ORDER = (I, J, L, O, S, T, Z)
MULTIPLIER, MODULUS = 16807, (1 << 31) - 1


@inner
def draw(s: State, r: Rules) -> int:
    """Take one piece from the end of the bag."""
    if s.bag_left == 0:
        s.bag_left = len(ORDER)
        for entry in range(len(ORDER)):
            s.bag[entry] = ORDER[entry]
        for entry in range(len(ORDER) - 1, -1, -1):
            s.rng = wide(s.rng) * MULTIPLIER % MODULUS
            other = at(s.rng % len(ORDER) if r.biased_shuffle else s.rng % (entry + 1))
            s.bag[entry], s.bag[other] = s.bag[other], s.bag[entry]
    s.bag_left -= 1
    return wide(s.bag[at(s.bag_left)])


@inner
def deal(s: State, r: Rules) -> int:
    """The first piece of the queue, which moves up."""
    return move_up(s, take(s, r, PIECE_LIST) if r.supplied[PIECE_LIST] else draw(s, r))

"""The bag of 63, and the queue that it feeds."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import I, J, L, O, S, T, Z
from tetrace.engine.machines.new_tetris.rules import Rules
from tetrace.engine.machines.new_tetris.state import BAG, State
from tetrace.engine.parts.previews import move_up
from tetrace.engine.parts.supply import PIECE_LIST, take

ORDER = (L, J, Z, S, T, I, O)
HOLD_DRAW = 25  # the draw whose number also picks the first held piece
MASK = 0xFFFFFFFF
TAPS = 0x80500000


@inner
def lfsr_step(register: int) -> int:
    """The register after one draw."""
    bits, result = (wide(register) + 1) & MASK, 0
    for place in range(32):
        bits = (bits << 3 | bits >> 29) & MASK ^ TAPS
        result |= (bits & 1) << place
    return result


@inner
def seeded_hold(seed: int) -> int:
    """The piece that starts in the hold box."""
    register = wide(seed)
    for _ in range(HOLD_DRAW):
        register = lfsr_step(register)
    return ORDER[at(register % len(ORDER))]


@inner
def draw(s: State) -> int:
    """Take one piece out of the bag."""
    if s.bag_left == 0:
        s.bag_left = BAG
        for entry in range(BAG):
            s.bag[entry] = ORDER[entry % len(ORDER)]
    s.rng = lfsr_step(s.rng)
    chosen = s.rng % s.bag_left
    piece = wide(s.bag[at(chosen)])
    s.bag_left -= 1
    for entry in range(chosen, s.bag_left):
        s.bag[at(entry)] = s.bag[at(entry + 1)]
    return piece


@inner
def deal(s: State, r: Rules) -> int:
    """The first piece of the queue, which moves up."""
    return move_up(s, take(s, r, PIECE_LIST) if r.supplied[PIECE_LIST] else draw(s))

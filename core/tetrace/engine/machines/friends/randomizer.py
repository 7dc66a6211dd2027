"""A 7-bag, filled by drawing until a new piece turns up."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import I, J, L, O, S, T, Z
from tetrace.engine.machines.friends.rules import Rules
from tetrace.engine.machines.friends.state import WORDS, State
from tetrace.engine.parts.previews import move_up
from tetrace.engine.parts.supply import PIECE_LIST, take

ORDER = (Z, L, O, S, I, J, T)
WHOLE_BAG = (1 << len(ORDER)) - 1
LAG = 10
WARM_UP = 100
MOST_TRIES = 4096  # no seed comes near it, but a saved game's words could be stuck


@inner
def rotated(word: int, places: int) -> int:
    """A 16-bit left rotation."""
    return (wide(word) << places | word >> (16 - places)) & 0xFFFF


@inner
def number(s: State) -> int:
    """One draw, from 0 to 2,047."""
    first = wide(s.rng_index)
    second = first + LAG if first + LAG < WORDS else first + LAG - WORDS
    word = (rotated(s.rng[at(first)], 3) + rotated(s.rng[at(second)], 5)) & 0xFFFF
    s.rng[at(first)] = word
    s.rng_index = first - 1 if first else WORDS - 1
    return word & 0x7FF


@inner
def seed_rng(s: State, seed: int) -> None:
    """Start the generator."""
    word = wide(seed)
    for index in range(WORDS):
        s.rng[index] = word
        word = (rotated(word, 5) + 97) & 0xFFFF
    for _ in range(WARM_UP):
        number(s)


@inner
def draw(s: State) -> int:
    """The next piece of the bag."""
    if s.dealt == WHOLE_BAG:
        s.dealt = 0
    piece = 0
    for _ in range(MOST_TRIES):
        piece = ORDER[at(number(s) % len(ORDER))]
        if not s.dealt >> piece & 1:
            break
    s.dealt |= 1 << piece
    return piece


@inner
def deal(s: State, r: Rules) -> int:
    """The first piece of the queue, which moves up."""
    return move_up(s, take(s, r, PIECE_LIST) if r.supplied[PIECE_LIST] else draw(s))

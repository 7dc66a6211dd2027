"""A plain, fair generator, for players and for games whose own generator is not known.

It keeps 32 bits in a signed 64-bit number and never overflows, so it gives the same results
compiled, on a GPU and in Python.
"""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.jit import inner, wide
from tetrace.engine.compile.records import Int

MASK = 0xFFFFFFFF
STATE = Int(0, MASK)
_STRIDE = 0x9E3779B9  # odd, so a state visits all 2^32 values
_MIXER = 0x045D9F3B


@inner
def scramble(value: int) -> int:
    """32 well-mixed bits from the low 32 of `value`; no two give the same. Also seeds a state."""
    bits = wide(value) & MASK
    bits = (bits ^ bits >> 16) * _MIXER & MASK
    bits = (bits ^ bits >> 16) * _MIXER & MASK
    return bits ^ bits >> 16


@inner
def next_state(state: int) -> int:
    """The state after one draw."""
    return (wide(state) + _STRIDE) & MASK


@inner
def randrange(state: int, limit: int) -> int:
    """This state's draw, from 0 to `limit` - 1."""
    return scramble(state) * limit >> 32


def scramble_all(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """`scramble` for each value of an array."""
    return cast(NDArray[np.int64], scramble(cast(int, values)))

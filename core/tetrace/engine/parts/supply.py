"""Lists that stand in for a game's randomness, such as the pieces to deal."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import LISTS, PIECES, SUPPLY_SIZE, Rules, State
from tetrace.errors import TetraceError, error_context, quote, require_int, unknown

PIECE_LIST = 0  # every machine's first list is "pieces"

# Turns one entry of a user's list into the numbers that `take` will give; 0 to 32767 each.
Encoder = Callable[[Any], list[int]]


def piece_number(letter: Any) -> int:
    """The number of the piece with this letter."""
    if not isinstance(letter, str) or len(letter) != 1 or letter.upper() not in PIECES:
        raise TetraceError(f"{quote(letter)} is not a piece; use letters from {PIECES}")
    return PIECES.index(letter.upper())


def encode_piece(letter: Any) -> list[int]:
    """The encoder for a plain list of pieces."""
    return [piece_number(letter)]


def numbers_up_to(high: int) -> Encoder:
    """The encoder for a list of whole numbers."""
    return lambda value: [require_int("it", value, 0, high)]


def entries_of(name: str, given: Any) -> list[Any]:
    """A user's list as a plain one. Text is a list of letters, with or without separators."""
    if isinstance(given, str):
        return [letter for letter in given if letter not in " ,\t\r\n"]
    if isinstance(given, np.ndarray) and given.ndim:
        return list(given.tolist())
    if not isinstance(given, list | tuple | bytes):
        raise TetraceError(f"{name} must be a list, not {quote(given)}")
    return [item.item() if isinstance(item, np.generic) else item for item in given]


def stock(r: Any, encoders: Mapping[str, Encoder], lists: Mapping[str, list[Any]]) -> None:
    """Check the lists and put them into the rules record, in the order of `encoders`."""
    for name in lists.keys() - encoders.keys():
        raise unknown("supplied list", name, encoders)
    numbers: list[int] = []
    for index, (name, encode) in enumerate(encoders.items()):
        r.supplied[index] = name in lists
        for position, item in enumerate(lists.get(name, ())):
            with error_context(f"{name}, entry {position + 1}"):
                numbers += encode(item)
            if len(numbers) > SUPPLY_SIZE:
                raise TetraceError(
                    f"{name}: supplied lists may hold {SUPPLY_SIZE:,} numbers in all"
                )
        r.supply_start[index + 1 : LISTS + 1] = len(numbers)
    r.supply[: len(numbers)] = numbers


@inner
def take(s: State, r: Rules, which: int) -> int:
    """The next number of a supplied list. Past its end: 0, and `ran_out` tells the caller."""
    position = r.supply_start[which] + s.taken[which]
    if position >= r.supply_start[which + 1]:
        if not s.ran_out:
            s.ran_out = which + 1
        return 0
    s.taken[which] += 1
    return wide(r.supply[at(position)])

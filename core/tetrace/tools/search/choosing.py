"""Which children become the next layer.

One board can be reached at several frames, and with the randomizer in several states. Each of those
is another try at the pieces to come, but is worth less than a new board. So it is taken at a cost.
"""

from typing import Any

import numpy as np

from tetrace.engine.compile.jit import inner
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.tools.search.children import CHILDREN, MAX_DELAYS, TIMING_BITS
from tetrace.tools.search.evaluator import FRAME

REPEAT_COST = 5 * FRAME  # for each time that the board has come before
CANDIDATES = 12  # children that are looked at, for each that is chosen
SAME = -1  # in place of a count: board and timing have both come before
_INDEX_BITS = 32


@inner
def count_key(keys: Any, counts: Any, key: int) -> int:
    """Put a key in a hash table. Returns how often it has been put there before."""
    key |= 1 << 62  # 0 is an empty slot
    slot = key % len(keys)
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) % len(keys)
    keys[slot] = key
    counts[slot] += 1
    return int(counts[slot]) - 1


@kernel
def count_repeats(states: Records, children: Any, keys: Any, counts: Any, repeats: Any) -> None:
    """How often the board of each child has come before. `states` only names the machine."""
    for index in range(len(children)):
        key = children[index]
        same = count_key(keys, counts, key)
        repeats[index] = SAME if same else count_key(keys, counts, key >> TIMING_BITS)


def _best(worth: Any, count: int) -> Any:
    """The indices of the greatest values, in order, and of equal ones the first."""
    behind = np.minimum(worth.max() - worth, (1 << 30) - 1)
    packed = behind << _INDEX_BITS | np.arange(len(worth))
    if count < len(packed):
        packed = np.partition(packed, count)[:count]
    return np.sort(packed) & ((1 << _INDEX_BITS) - 1)


def choose(states: Records, nodes: Records, bonus: Any, chosen: Records) -> int:
    """Put the best children of `nodes` in `chosen`. Returns how many there are.

    Each node's `bonus` is added to the worth of its children.
    """
    children = np.flatnonzero(np.arange(CHILDREN) < nodes["count"][:, None])
    if not len(children):
        return 0
    worth = nodes["worth"][np.divmod(children, CHILDREN)] + bonus[children // CHILDREN]
    best = _best(worth, CANDIDATES * len(chosen))
    children, worth, repeats = children[best], worth[best], np.zeros(len(best), np.int64)
    keys, counts = np.zeros((2, 3 * len(best) + 1), np.int64)
    count_repeats(states, nodes["key"][np.divmod(children, CHILDREN)], keys, counts, repeats)
    new = repeats != SAME
    worth = worth[new] - REPEAT_COST * repeats[new]
    parents, slots = np.divmod(children[new][_best(worth, len(chosen))], CHILDREN)
    taken = chosen[: len(parents)]
    taken["parent"] = parents
    taken["placement"], taken["delay"] = np.divmod(nodes["choice"][parents, slots], MAX_DELAYS)
    return len(parents)

"""The garbage of Bullet-Proof Software's games: the Famicom's rule, drawn with fair bits."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import Rules, State
from tetrace.engine.parts import rng

FEWEST_CELLS = 2


@inner
def garbage_row(bits: int, width: int) -> int:
    """One row, from 4 + `width` random bits. It is owed 2 to 8 cells, and is never full."""
    owed = min(FEWEST_CELLS + (bits & 3) + (bits >> 2 & 3), width - 1)
    row = 0
    for column in range(width - 1, -1, -1):
        if owed and (owed > column or bits >> (4 + column) & 1):
            row |= 1 << column
            owed -= 1
    return row


@inner
def make_garbage(s: State, r: Rules, height: int, state: int) -> int:
    """Empty the field and fill its lowest `height` rows. Takes and returns an `rng` state."""
    floor = r.hidden_rows + r.field_height
    for row in range(floor):
        s.rows[at(row)] = 0
        if row >= floor - height:
            state = rng.next_state(state)
            s.rows[at(row)] = garbage_row(rng.scramble(state), wide(r.field_width))
    return state

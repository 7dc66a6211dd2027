"""The locked cells and their colours: writing a piece, removing rows, raising garbage."""

from tetrace.engine.compile.jit import at, inner, rarely, seldom, wide
from tetrace.engine.contract.common import T
from tetrace.engine.contract.moves import FULL_SPIN, MINI_SPIN, NO_SPIN
from tetrace.engine.machines.general.choices import (
    Minis,
)
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.state import COLOUR_BITS, FLASHING, State
from tetrace.engine.parts import squares, srs
from tetrace.engine.parts.board import PIECE_ROWS, piece_row, top_row
from tetrace.engine.parts.squares import STRIDE, floor_of

EVERY_CELL = 0x0111_1111_1111_1111  # the lowest bit of each colour


@inner
def spread(bits: int) -> int:
    """A row with each bit moved to the lowest bit of its cell's colour."""
    bits = (bits | bits << 6 * COLOUR_BITS) & 0x0000_00FF_0000_00FF
    bits = (bits | bits << 3 * COLOUR_BITS) & 0x000F_000F_000F_000F
    bits = (bits | bits << 6) & 0x0303_0303_0303_0303
    return (bits | bits << 3) & EVERY_CELL


@inner
def spin_of(s: State, r: Rules) -> int:
    """The kind of T-spin that the piece makes by locking here."""
    if not (r.spins and s.piece == T and s.kick):
        return NO_SPIN
    last_kick = 1 if r.last_kick and s.kick == srs.TESTS else 0
    spin = srs.t_spin(s, r, wide(r.spin_walls), last_kick)
    if spin == NO_SPIN or r.minis == Minis.FRONT_CORNERS:
        return spin
    return MINI_SPIN if r.minis == Minis.KICK and s.kick > 1 else FULL_SPIN


@inner
def write_piece(s: State, r: Rules) -> bool:
    """Make the piece part of the field. Returns whether it completed a square."""
    if r.linked:
        squares.place(s, r)
        return r.squares != 0 and squares.form_square(s, r) != 0
    top = top_row(s, r)
    if top >= 0:
        for line in range(PIECE_ROWS):
            bits = wide(piece_row(s, r, line))
            s.rows[at(top + line)] |= bits
            s.colours[at(top + line)] |= spread(bits) * (s.piece + 1)
    if rarely(r.corner_ceiling):
        for row in range(r.hidden_rows):
            s.rows[at(row)] = s.colours[at(row)] = 0
    return False


@inner
def full_rows(s: State, r: Rules) -> int:
    """A bit for each full row."""
    found = False
    for row in range(len(s.rows)):  # nearly always all that is needed, and it has no branch
        found |= s.rows[row] == r.full_row
    return squares.full_rows(s, r) if found else 0


@inner
def remove_rows(s: State, r: Rules, full: int) -> None:
    """Clear these rows, and move those above them down."""
    target = floor_of(r) - 1
    for row in range(target, -1, -1):
        bits, colours = s.rows[at(row)], s.colours[at(row)]
        s.rows[at(row)] = s.colours[at(row)] = 0
        if not full >> row & 1:
            s.rows[at(target)], s.colours[at(target)] = bits, colours
            target -= 1


@seldom
def remove_linked_rows(s: State, r: Rules, full: int, shaken: bool) -> tuple[int, int]:
    """The same for blocks that remember their piece. What falls may complete more rows.

    Returns the rows of gold and of silver squares that pay.
    """
    if r.cascade:
        squares.cascade(s, r, full)
        return 0, 0
    if shaken:
        squares.hit(s, r, full)
        for row in range(floor_of(r)):
            if full >> row & 1:
                s.rows[at(row)] = 0
                for cell in range(row * STRIDE, (row + 1) * STRIDE):
                    s.blocks[at(cell)] = 0
        squares.avalanche(s, r, full)
        for row in range(floor_of(r)):
            if s.rows[at(row)]:  # blocks have fallen into it, so there is no gap to close
                full &= ~(1 << row)
    paying = squares.squares_in(s, r, full)
    squares.remove_rows(s, r, full)
    squares.form_squares(s, r)
    return paying


@inner
def is_empty(s: State) -> bool:
    cells = 0
    for row in range(len(s.rows)):
        cells |= wide(s.rows[row])
    return cells == 0


@seldom
def flashes(s: State) -> bool:
    """Whether any flashing cell is left."""
    colours = 0
    for row in range(len(s.colours)):
        colours |= s.colours[row]
    return (colours & EVERY_CELL * FLASHING) != 0


@seldom
def raise_row(s: State, r: Rules) -> None:
    """Push the pattern's next row in at the floor. What goes out at the top is lost."""
    bottom = floor_of(r) - 1
    for row in range(bottom):
        s.rows[at(row)], s.colours[at(row)] = s.rows[at(row + 1)], s.colours[at(row + 1)]
    s.rows[at(bottom)], s.colours[at(bottom)] = r.full_row & ~r.rise_holes[at(s.pattern_row)], 0
    s.pattern_row = s.pattern_row + 1 if r.rise_holes[at(s.pattern_row + 1)] else 0

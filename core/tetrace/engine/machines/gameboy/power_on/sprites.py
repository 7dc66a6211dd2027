"""The cycles of drawing the piece and the preview, and of testing a pose."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.contract.common import TURNS
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.state import State
from tetrace.engine.machines.gameboy.state import ABOVE, HEIGHT, WIDTH
from tetrace.engine.parts.board import PIECE_ROWS, ROW_BITS

DRAW = (  # by piece and orientation
    *(4404, 4404, 4032, 4404),  # T
    *(4528, 4404, 4032, 4404),  # J
    *(4528, 4280, 4528, 4280),  # Z
    *(4528, 4528, 4528, 4528),  # O
    *(4404, 4404, 4404, 4404),  # S
    *(4280, 4404, 4156, 4528),  # L
    *(4156, 4404, 4156, 4404),  # I
)
HIDDEN = 44
TEST_PASSES, TEST_FAILS, TEST_A_CELL = 4696, 60, 1156

PREVIEW_Y = 14
COUNT_BITS = 3  # for each row, in `piece_drawn` and its like
COUNT_MASK = (1 << COUNT_BITS) - 1


@inner
def draw_cycles(piece: int, turn: int, hidden: bool) -> int:
    return DRAW[at(piece * TURNS + turn)] + (HIDDEN if hidden else 0)


@inner
def has_cell(r: Rules, pose: int, cell: int) -> int:
    """Whether a pose has this cell of its 4 x 4 box, counted as one reads."""
    return (r.masks[at(pose)] >> (cell // PIECE_ROWS * ROW_BITS + cell % PIECE_ROWS)) & 1


@inner
def cells_by_row(r: Rules, pose: int, y: int) -> int:
    """How many cells a pose has in each visible row."""
    counts = 0
    for cell in range(PIECE_ROWS * PIECE_ROWS):
        row = y - r.min_y[at(pose)] - ABOVE + cell // PIECE_ROWS
        if 0 <= row < HEIGHT:
            counts += has_cell(r, pose, cell) << (COUNT_BITS * row)
    return counts


@inner
def cells_shown(s: State, row: int) -> int:
    shift = COUNT_BITS * row
    return ((s.piece_shown >> shift) & COUNT_MASK) + ((s.preview_shown >> shift) & COUNT_MASK)


@seldom
def draw_piece(s: State, r: Rules) -> int:
    """Returns cycles."""
    s.piece_drawn = cells_by_row(r, s.piece * TURNS + s.turn, wide(s.y)) if s.awake else 0
    return draw_cycles(wide(s.piece), wide(s.turn), not s.awake)


@seldom
def draw_preview(s: State, r: Rules) -> int:
    """Returns cycles."""
    s.preview_drawn = 0 if s.preview_off else cells_by_row(r, s.next * TURNS, PREVIEW_Y)
    return draw_cycles(wide(s.next), 0, s.preview_off != 0)


@inner
def passed_cycles(s: State, r: Rules) -> int:
    """For a move that was made: the piece is drawn in its new pose, and tested there."""
    return draw_piece(s, r) + TEST_PASSES


@seldom
def failed_cycles(s: State, r: Rules, turn: int, x: int, y: int) -> int:
    """For a pose that does not fit: it is drawn, tested up to a solid cell, and drawn back."""
    pose = s.piece * TURNS + turn
    cycles = draw_cycles(wide(s.piece), turn, not s.awake) + TEST_FAILS
    for cell in range(PIECE_ROWS * PIECE_ROWS):
        if has_cell(r, pose, cell):
            cycles += TEST_A_CELL
            column = x - r.min_x[at(pose)] + cell % PIECE_ROWS
            row = y - r.min_y[at(pose)] + cell // PIECE_ROWS
            if not 0 <= column < WIDTH:
                break
            if s.awake and (not 0 <= row < ABOVE + HEIGHT or (s.rows[at(row)] >> column) & 1):
                break
    return cycles + draw_piece(s, r)

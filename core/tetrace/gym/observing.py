"""What an agent sees of a game. It is compiled, so that one game costs about a microsecond."""

from typing import Any

from tetrace.engine.compile.jit import at, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts.board import PIECE_ROWS, piece_row, top_row

NO_PIECE = len(PIECES)
IN_PLAY = 2  # a cell of the piece that can be moved; a locked one is 1
HIGHEST_LEVEL = 9999
NUMBERS = 8
PIECE, NEXT, LEVEL, SCORE, LINES, FRAME, POINTS, OVER = range(NUMBERS)


@kernel
def observe(states: Records, rules: Records, boards: Any, numbers: Any) -> None:
    """Fill `boards`, by game, row and column, and `numbers`, by the names above and by game."""
    r = rules[0]
    for game in range(len(states)):
        s = states[game]
        top = top_row(s, r) if s.active else -1
        for y in range(r.field_height):
            index = y + r.hidden_rows
            locked, moving = wide(s.rows[at(index)]), 0
            if top >= 0 and 0 <= index - top < PIECE_ROWS:
                moving = piece_row(s, r, index - top)
            for x in range(r.field_width):
                boards[game, y, x] = IN_PLAY if (moving >> x) & 1 else (locked >> x) & 1
        numbers[PIECE, game] = s.piece if s.active else NO_PIECE
        numbers[NEXT, game], numbers[LEVEL, game] = s.next, min(s.level, HIGHEST_LEVEL)
        numbers[SCORE, game], numbers[LINES, game], numbers[FRAME, game] = s.score, s.lines, s.frame
        numbers[POINTS, game], numbers[OVER, game] = s.score + s.banked, s.over

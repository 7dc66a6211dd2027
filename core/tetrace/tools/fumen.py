"""A game's frame as a fumen."""

import numpy as np

from tetrace.checks import require
from tetrace.errors import TetraceError
from tetrace.formats.fumen import GREY, HEIGHT, WIDTH, Page, encode, fits, piece_at
from tetrace.game import Game
from tetrace.runtime.stepper import stepper_of


def to_fumen(game: Game, comment: str = "") -> str:
    """A game's present frame as a fumen code: its locked cells in grey, and the piece in play."""
    require("the game", game, Game)
    require("the comment", comment, str)
    board, figure = game.board, stepper_of(game).scene().piece
    height, width = board.shape
    if width != WIDTH or board[:-HEIGHT].any():
        raise TetraceError(
            f"a fumen holds {WIDTH} columns and {HEIGHT} rows, but this board of "
            f"{game.variant.id} has {width} and {height}"
        )
    piece = piece_at((x, height - 1 - row) for x, row in figure.cells) if figure else None
    cells = np.where(board[-HEIGHT:], GREY, 0).astype(np.int8)
    return encode([Page(cells, piece if piece and fits(piece) else None, comment)])

"""The columns of The New Tetris's traces."""

from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.new_tetris.rules import Rules
from tetrace.engine.machines.new_tetris.state import ENTRY
from tetrace.engine.parts import squares

# By status and shape. The last shape is a block of a board that the user gave.
_LETTERS = np.array(list(f"{PIECES}X{PIECES.lower()}x{'V' * 8}{'G' * 8}"))


def tile_rows(s: Any, r: Rules) -> list[str]:
    """The board as letters, without its empty top rows."""
    blocks = squares.visible(s, r)
    letters = np.where(blocks, _LETTERS[blocks & (squares.STATUS | squares.SHAPE)], ".")
    used = np.flatnonzero(blocks.any(axis=1))
    return ["".join(row) for row in letters[used[0] :]] if len(used) else []


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    shown = history["shown"] == 1
    dealt = (before["phase"] == ENTRY) & (history["phase"] != ENTRY)
    return {
        "piece": text.only(shown, text.named(history["piece"], PIECES)),
        "cells": text.only(shown, text.piece_cells(history, r)),
        "hold": text.named(history["hold"], PIECES),
        "score": text.spell(history["score"]),
        "over": text.spell(history["over"]),
        "next": text.only(dealt, text.letters(history["queue"])),
        "speed": text.only(dealt, text.spell(history["speed"])),
        "rows_cleared": text.only(dealt, text.spell(history["rows_cleared"])),
        "tiles": text.sparse(dealt, history, lambda s: "/".join(tile_rows(s, r)) or "-"),
    }

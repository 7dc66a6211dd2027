"""The columns of The New Tetris's traces."""

from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.new_tetris.records import ENTRY, Rules
from tetrace.engine.parts import squares

# By status and shape. The last shape is a block of a board that the user gave.
_MARKS = np.array(list(f"{PIECES}X{PIECES.lower()}x{'V' * 8}{'G' * 8}"))


def tile_rows(s: Any, r: Rules) -> list[str]:
    """The board as letters, without its empty top rows."""
    blocks = squares.visible(s, r)
    marks = np.where(blocks, _MARKS[blocks & (squares.STATUS | squares.SHAPE)], ".")
    used = np.flatnonzero(blocks.any(axis=1))
    return ["".join(row) for row in marks[used[0] :]] if len(used) else []


def columns(tape: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    shown = tape["shown"] == 1
    dealt = (before["phase"] == ENTRY) & (tape["phase"] != ENTRY)
    return {
        "piece": text.only(shown, text.named(tape["piece"], PIECES)),
        "cells": text.only(shown, text.piece_cells(tape, r)),
        "hold": text.named(tape["hold"], PIECES),
        "score": text.spell(tape["score"]),
        "over": text.spell(tape["over"]),
        "next": text.only(dealt, text.letters(tape["queue"])),
        "speed": text.only(dealt, text.spell(tape["speed"])),
        "rows_cleared": text.only(dealt, text.spell(tape["rows_cleared"])),
        "tiles": text.sparse(dealt, tape, lambda s: "/".join(tile_rows(s, r)) or "-"),
    }

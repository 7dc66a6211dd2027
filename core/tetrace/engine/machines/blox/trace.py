"""The columns of Blox's traces. Their rows count from the upper hidden one."""

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.blox.rules import Rules
from tetrace.engine.machines.blox.state import ABOVE, HEIGHT, STORED


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    changed = text.differs(history["rows"], before["rows"]) | (before["frame"] == 0)
    return {
        "piece": text.named(history["piece"], PIECES),
        "cells": text.only(history["over"] == 0, text.piece_cells(history, r, ABOVE - STORED)),
        "hold": text.named(history["hold"], [*PIECES, ""]),
        "next": text.letters(history["queue"]),
        **{name: text.spell(history[name]) for name in ("score", "level", "goal", "over")},
        "board": text.sparse(changed, history["rows"][:, STORED : ABOVE + HEIGHT], text.spell_rows),
    }

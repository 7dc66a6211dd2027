"""The columns of Tetris Friends' traces. Row 0 is the top visible one."""

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.friends.rules import Rules
from tetrace.engine.machines.friends.state import ABOVE, HEIGHT, NO_CHANGE, PHASES


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns, in their order."""
    shown = history["shown"] == 1
    changed = text.differs(history["rows"], before["rows"]) | (before["frame"] == 0)
    changing = (history["coming"] != NO_CHANGE) & (history["over"] == 0)
    return {
        "phase": text.named(np.where(changing, history["coming"], history["phase"]), PHASES),
        "piece": text.only(shown, text.named(history["piece"], PIECES)),
        "cells": text.only(shown, text.piece_cells(history, r)),
        "hold": text.named(history["hold"], [*PIECES, ""]),
        "next": text.letters(history["queue"]),
        **{name: text.spell(history[name]) for name in ("score", "lines", "level")},
        "goal": text.spell(np.maximum(history["goal"], 0)),
        "combo": text.spell(np.maximum(history["run"] - 1, 0)),
        "chain": text.spell(history["chain"]),
        "over": text.spell(history["over"]),
        "board": text.sparse(changed, history["rows"][:, : ABOVE + HEIGHT], text.spell_rows),
    }

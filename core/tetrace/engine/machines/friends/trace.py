"""The columns of Tetris Friends' traces. Row 0 is the top visible one."""

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.friends.records import ABOVE, HEIGHT, NO_CHANGE, PHASES, Rules


def columns(tape: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns, in their order."""
    shown = tape["shown"] == 1
    changed = text.differs(tape["rows"], before["rows"]) | (before["frame"] == 0)
    changing = (tape["coming"] != NO_CHANGE) & (tape["over"] == 0)
    return {
        "phase": text.named(np.where(changing, tape["coming"], tape["phase"]), PHASES),
        "piece": text.only(shown, text.named(tape["piece"], PIECES)),
        "cells": text.only(shown, text.piece_cells(tape, r)),
        "hold": text.named(tape["hold"], [*PIECES, ""]),
        "next": text.letters(tape["queue"]),
        **{name: text.spell(tape[name]) for name in ("score", "lines", "level")},
        "goal": text.spell(np.maximum(tape["goal"], 0)),
        "combo": text.spell(np.maximum(tape["run"] - 1, 0)),
        "chain": text.spell(tape["chain"]),
        "over": text.spell(tape["over"]),
        "board": text.sparse(changed, tape["rows"][:, : ABOVE + HEIGHT], text.spell_rows),
    }

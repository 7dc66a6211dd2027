"""The columns of Blox's traces. Their rows count from the upper hidden one."""

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.blox.records import ABOVE, HEIGHT, STORED, Rules


def columns(tape: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    changed = text.differs(tape["rows"], before["rows"]) | (before["frame"] == 0)
    return {
        "piece": text.named(tape["piece"], PIECES),
        "cells": text.only(tape["over"] == 0, text.piece_cells(tape, r, ABOVE - STORED)),
        "hold": text.named(tape["hold"], [*PIECES, ""]),
        "next": text.letters(tape["queue"]),
        **{name: text.spell(tape[name]) for name in ("score", "level", "goal", "over")},
        "board": text.sparse(changed, tape["rows"][:, STORED : ABOVE + HEIGHT], text.spell_rows),
    }

"""The columns of the Electronika 60 game's traces."""

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.electronika.rules import Rules
from tetrace.engine.machines.electronika.scoring import wrapped
from tetrace.engine.machines.electronika.state import HEIGHT


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The columns of the recordings, in their order."""
    rows = history["rows"][:, :HEIGHT]
    changed = text.differs(history["rows"], before["rows"]) | (before["frame"] == 0)
    total = history["score"] - history["falls"] * r.fall_cost - history["previews"] * r.preview_cost
    return {
        "piece": text.named(history["piece"], PIECES),
        "cells": text.piece_cells(history, r),
        "next": text.named(history["next"], PIECES),
        "preview": text.spell(history["preview"]),
        "counter": text.spell(total, lambda each: str(wrapped(r, each))),
        **{name: text.spell(history[name]) for name in ("score", "lines", "level", "over")},
        "board": text.sparse(changed, rows, lambda each: text.spell_rows(each).lower()),
    }

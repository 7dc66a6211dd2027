"""The general machine's trace columns, and the check of a saved state."""

from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records
from tetrace.engine.contract import columns as text
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.state import FALLING, OVER, PHASES, State
from tetrace.engine.parts import squares
from tetrace.engine.parts.board import fits, top_row
from tetrace.errors import TetraceError, require_int

_NUMBERS = (
    *("score", "banked", "lines", "level", "lives", "stage", "height", "preview"),
    *("das", "fall", "rested", "wait", "chain", "run"),
)


def columns(history: Records, before: Records, r: Rules) -> dict[str, text.Column]:
    """The same columns for every variant."""
    shown = history["shown"] == 1
    visible = slice(r.hidden_rows, r.hidden_rows + r.field_height)
    rows = history["rows"][:, visible]
    changed = text.differs(rows, before["rows"][:, visible]) | (before["frame"] == 0)
    return {
        "phase": text.named(history["phase"], PHASES),
        "piece": text.only(shown, text.named(history["piece"], PIECES), "-"),
        "orientation": text.only(shown, text.spell(history["turn"]), "-"),
        "x": text.spell(history["x"]),
        "y": text.spell(history["y"]),
        "next": text.named(history["next"], PIECES),
        "hold": text.named(history["hold"], PIECES + "-"),
        **{name: text.spell(history[name]) for name in _NUMBERS},
        "board": text.sparse(changed, rows, lambda each: text.spell_rows(each, int(r.field_width))),
    }


def check(s: Any, r: Rules) -> None:
    """Refuse a state that these rules cannot reach and the engine should not run."""
    require_int("level", s.level, int(r.lowest_level), int(r.highest_level))
    require_int("score", s.score, 0, int(r.last_score))
    floor = r.hidden_rows + r.field_height
    if s.rows[floor:].any() or s.rows.max() > r.full_row:
        raise TetraceError("rows has cells outside the field")
    if (s.phase == OVER) != s.over or (s.active and s.phase != FALLING):
        raise TetraceError("phase, active and over disagree")
    overlaps = r.overlap_after_clear and s.run and top_row(s, r) >= 0
    if s.active and not overlaps and not fits(s, r, s.turn, s.x, s.y):
        raise TetraceError("the piece in play does not fit where it is")
    if r.linked and not _blocks_match(s, r):
        raise TetraceError("rows and blocks disagree")


def _blocks_match(s: State, r: Rules) -> bool:
    filled = np.asarray(s.blocks).reshape(-1, squares.STRIDE) != 0
    rows = (filled << np.arange(squares.STRIDE)).sum(axis=1)
    return bool((rows == np.asarray(s.rows)[: len(rows)]).all())

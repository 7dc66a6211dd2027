"""The plan that keeps a movie's boards: each stage fills just the cells that the movie's did.

The pieces that fill them, their order and their timing are free.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tetrace.engine.compile.records import Records, dtype_of
from tetrace.engine.contract.common import Rules
from tetrace.tools.search.children import MAX_DELAYS
from tetrace.tools.search.evaluator import FRAME, Evaluator, lay_tuples
from tetrace.tools.search.heuristics import (
    BURIED_COST,
    CELL_WORTH,
    CLEAR_WORTH,
    HOLE_COST,
    LOW_EDGE_COST,
    SEALED_COST,
    edges,
)


def tiling_plan(r: Rules, stages: Sequence[tuple[Any, Any]]) -> tuple[Records, list[float]]:
    """Evaluators and rewards, given each stage's rows as it begins and just before its clear."""
    width, hidden = int(r.field_width), int(r.hidden_rows)
    floor, patterns = hidden + int(r.field_height), np.arange(1 << width)
    cells = (patterns[:, None] >> np.arange(width)) & 1
    filled, ragged = cells.sum(axis=1), edges(cells)
    evaluators, rewards = np.zeros(len(stages), dtype_of(Evaluator)), []
    for stage, (before, after) in enumerate(stages):
        e = evaluators[stage]
        e.visible, e.floor, e.width, e.weight_group = hidden, floor, width, stage
        changed = np.flatnonzero(before[:floor] != after[:floor])
        e.last = e.lowest_cleared = max(changed.max(initial=0), hidden)
        e.delays, e.hole_cost, e.sealed_cost = MAX_DELAYS, FRAME * HOLE_COST, FRAME * SEALED_COST
        e.wanted[:floor] = after[:floor]
        for y in range(floor):
            new, taken = patterns & ~before[y], patterns | (patterns[-1] & ~after[y])
            worth = CELL_WORTH * filled[new] - BURIED_COST * filled[new & ~after[y]]
            worth -= LOW_EDGE_COST * (ragged[taken] - ragged[taken[before[y]]])
            e.row_worth[y, : len(patterns)] = FRAME * worth
        lay_tuples(e, int(e.last) - hidden - 3, shallow=False)
        new_cells = filled[after[:floor] & ~before[:floor]].sum()
        rewards.append(float(CELL_WORTH * new_cells + CLEAR_WORTH))
    return evaluators, rewards

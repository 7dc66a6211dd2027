"""The first guess at what a board is worth, as tables for the compiled judge."""

import numpy as np

from tetrace.engine.common import Rules
from tetrace.engine.records import Records, dtype_of
from tetrace.engine.search.judging import FRAME, Judge

P = {
    "cell": 6.3,
    "above": 0.85,
    "hidden": 2,
    "edge": 2.0,
    "hole": 30,
    "sealed": 14,
    "well": 40,
    "wellup": 0,
    "lowest": 2,
    "under": 0,
    "shaft": 30,
    "shaftx": 1,
    "hill": 40,
    "hilldecay": 0.4,
    "slope": 2.5,
    "slopedecay": 0.7,
    "low": 0,
    "centre": 0,
    "climb": 14,
    "gap": 1,
    "slack": 1,
    "clear": 45,
    "rate": 16,
    "keep": 240,
    "patches": 0,
    "death": 40,
    "below": 2,
    "children": 12,
    "piecekey": 1,
    "margin": 30,
    "depth": 3,
    "small": 1.0,
}


def new_judge(r: Rules, top: int, size: int, entry_x: int) -> Records:
    """An array of one `Judge`, for the window of `size` rows from the field's row `top`."""
    judges = np.zeros(1, dtype_of(Judge))
    j, width = judges[0], int(r.field_width)
    j.visible, j.floor, j.width = r.hidden_rows, r.hidden_rows + r.field_height, width
    j.first, j.last = j.visible + top, j.visible + top + size - 1
    count = 1 << width
    cells = np.arange(count)[:, None] >> np.arange(width) & 1
    filled = cells.sum(axis=1)
    edges = np.abs(np.diff(np.pad(cells, ((0, 0), (1, 1)), constant_values=1))).sum(axis=1)
    # Empty cells that a piece could only reach over or under a filled one, coming from the middle.
    sides = (cells[:, :entry_x][:, ::-1], cells[:, entry_x:])
    cut_off = sum((np.maximum.accumulate(side, axis=1) - side).sum(axis=1) for side in sides)
    far = np.abs(np.arange(width) - entry_x + P["centre"])
    for row in range(j.last + 1):
        y = row - j.visible
        if y < 0:
            worth = -P["hidden"] * filled
        else:
            worth = P["cell"] * filled * (1 if y >= top else P["above"])
            worth = worth - P["edge"] * (edges - 2) - P["hill"] * P["hilldecay"] ** y * cut_off
            worth = (
                worth
                + P["slope"] * P["slopedecay"] ** y * (cells @ (far - far.mean()))
                + P["low"] * (y - top - (size - 1) / 2) * filled * (y >= top)
            )
            worth = worth - P["well"] * cells[:, entry_x] * (y >= top - P["wellup"])
        j.row_worth[row, :count] = np.clip(worth * FRAME, -32000, 32000)
    j.lowest = min(j.last + P["lowest"], j.floor - 1)
    for row in range(j.last + 1, j.lowest + 1):
        j.row_worth[row, :count] = FRAME * (
            P["under"] * filled - P["shaft"] * cells[:, P["shaftx"]]
        )
    j.hole_cost[:count] = P["hole"] * FRAME * filled
    j.sealed_cost[:count] = P["sealed"] * FRAME * filled
    apart = np.abs(np.arange(width)[:, None] - np.arange(width))
    nearest = np.where(cells[:, None, :], apart, width // 2 + 1).min(axis=2)
    spans = np.maximum(nearest - P["slack"], 0).sum(axis=1)
    j.span_cost[:count] = FRAME * P["gap"] * spans
    j.span_cost[0] = FRAME * P["climb"]

    j.patch_rows = 60 // width
    j.patch_top = max(min(j.first - 1, j.floor - j.patch_rows), 0)

    def patch(x, w, y, h):
        return sum((1 << w) - 1 << x << row * width for row in range(y, y + h))

    R = int(j.patch_rows)
    patches = [
        [],
        [patch(x, 4, 0, R) for x in range(width - 3)],
        [patch(x, 3, 0, R) for x in range(width - 2)],
        [patch(x, 3, 0, R) for x in range(width - 2)] + [patch(x, 5, 1, 4) for x in (0, 2, 3, 5)],
        [patch(x, 3, 0, R) for x in range(width - 2)]
        + [patch(x, 5, 1, 5) for x in (0, 5)]
        + [patch(0, width, y, 2) for y in (1, 2, 3, 4)],
        [patch(x, 4, 1, 4) for x in range(width - 3)]
        + [patch(x, 5, 0, 6) for x in (0, 5)]
        + [patch(0, width, 4, 2), patch(0, width, 1, 3)],
    ][P["patches"]]
    j.patch_count = len(patches)
    j.patches[: len(patches)] = patches
    return judges

"""Points for how a piece came down: by the row, and by the piece as in the first games."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.general.choices import (
    Deferral,
    PiecePoints,
    PreviewPenalty,
    SoftPoints,
)
from tetrace.engine.machines.general.levels import level_index
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.scoring import capped, multiplier_of
from tetrace.engine.machines.general.state import MAX_ROW_COUNT, State
from tetrace.engine.parts.clears import earn
from tetrace.engine.parts.ledger import Log, reason

SOFT_DROP = reason("{a:row} soft-dropped")
HARD_DROP = reason("{a:row} hard-dropped")
FALL = reason("{a:row} fallen")
LOCK = reason("the lock")
SPARED = reason("{a:row} not fallen, and {b} for the level")
HEIGHT = reason("a height of {a}, and {b} for the level")
PREVIEW_BONUS = reason("preview hidden", quirk="preview-penalty")
PREVIEW_CUT = reason("a quarter off for the preview", quirk="preview-penalty")


@inner
def pay_rows(s: State, r: Rules, log: Log, code: int, rows: int, each: int) -> None:
    points = rows * each
    if points and r.drops_multiplied:
        points *= capped(r, multiplier_of(s, r))
    earn(s, log, r.deferred == Deferral.TO_STAGE_END, code, points, rows, 0)


@inner
def score_soft_rows(s: State, r: Rules, log: Log, rows: int) -> None:
    """Count rows of a soft drop as they go by."""
    s.soft_rows = min(s.soft_rows + rows, MAX_ROW_COUNT)
    # quirk: live-drop-points
    if r.soft_points == SoftPoints.EACH_ROW:
        pay_rows(s, r, log, SOFT_DROP, rows, wide(r.soft_row_points))


@inner
def score_drop(s: State, r: Rules, log: Log, height: int) -> None:
    """Pay a piece that has locked. `height` is its top's, from 1, before any hard drop."""
    if r.soft_points == SoftPoints.LAST_PRESS:
        rows = wide(min(s.soft_rows, r.soft_rows_cap) if r.soft_rows_cap else s.soft_rows)
        pay_rows(s, r, log, SOFT_DROP, rows, wide(r.soft_row_points))
    pay_rows(s, r, log, HARD_DROP, wide(s.hard_rows), wide(r.hard_row_points))
    pay_rows(s, r, log, FALL, wide(s.fall_rows), wide(r.fall_row_points))
    pay_rows(s, r, log, LOCK, 1, wide(r.lock_points))
    if not r.piece_points:
        return

    deferred = r.deferred == Deferral.TO_STAGE_END
    code, own, extra = HEIGHT, height, wide(r.piece_level_points[at(level_index(s, r))])
    if r.piece_points == PiecePoints.ROWS_SPARED:
        code, own = SPARED, max(wide(r.field_height) - 1 - s.fall_rows, 0)
    points = own + extra
    earn(s, log, deferred, code, points, own, extra)
    # quirk: preview-penalty
    if (
        r.preview_penalty == PreviewPenalty.QUARTER and s.preview
    ):  # each part is rounded down on its own
        earn(s, log, deferred, PREVIEW_CUT, points // 2 + points // 4 - points, 0, 0)
    elif (r.preview_penalty == PreviewPenalty.BONUS and not s.preview) or (
        r.preview_penalty == PreviewPenalty.BONUS_THROUGHOUT and not s.previewed
    ):
        earn(s, log, deferred, PREVIEW_BONUS, wide(r.preview_bonus), 0, 0)

"""From a variant file to compiled rules: the tables to work out, and the combinations to refuse."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.general import rotation, rules
from tetrace.engine.machines.general.choices import (
    Kicks,
    LockReset,
    Minis,
    Rotation,
    SoftDrop,
    Spawn,
    StageRule,
)
from tetrace.engine.machines.general.kinds import FASTEST
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.state import ABOVE, LINKED_ROWS
from tetrace.engine.parts import board, squares
from tetrace.engine.parts.buttons import DOWN, SELECT, UP, A, B
from tetrace.errors import TetraceError

ALL_BUTTONS = 0xFF
_SPAWNS_ABOVE = (Spawn.ABOVE, Spawn.ABOVE_THEN_DOWN)


def derive(r: Rules) -> None:
    """Fill the fields that no variant file gives."""
    for conflict, message in _conflicts(r):
        if conflict:
            raise TetraceError(message)
    _lay_out(r)
    _set_speeds(r)
    r.turn_up, r.turn_down = (A, B) if r.clockwise else (0, A | B)
    r.soft_button = DOWN if r.soft_drop else 0
    r.hard_button = UP if r.hard_drop else 0
    r.hold_button = SELECT if r.hold else 0
    r.timed_buttons = (A | B if r.held_turn else 0) | (DOWN if r.soft_drop_das else 0)
    r.timed_buttons |= ALL_BUTTONS if r.release_ends_soft_drop else 0
    r.lowest_level = r.first_level
    r.highest_level = r.first_level + r.level_count - 1 if r.level_count else rules.MAX_LEVEL
    r.last_line = r.lines_cap or rules.MAX_LINES
    goals = [goal - 1 for goal in (r.line_goal, r.stage_lines) if goal]
    r.highest_lines = min([r.last_line, *goals])
    r.highest_score = r.last_score = r.score_cap or rules.MAX_SCORE
    r.linked = r.squares | r.cascade
    chosen = {int(row) for row in np.asarray(r.flashing_rows) if row}
    r.flashing = (
        sum(1 << (int(r.visible_rows) - row) for row in chosen) or (1 << r.visible_rows) - 1
    )


def _lay_out(r: Any) -> None:
    shapes = rotation.SHAPES[Rotation(r.rotation)]
    width = int(r.columns)
    board.lay_out(r, width, int(r.visible_rows), 0 if r.ceiling else ABOVE, shapes)
    r.full_row = (1 << width) - 1
    r.spawn_x = (width - board.PIECE_ROWS) // 2
    for piece in range(len(PIECES)):
        turn = 2 * (r.spawn_flipped >> piece & 1)
        ys = [y for _, y in board.cells_of(r, piece, turn)]
        top = 1 if r.spawn == Spawn.SECOND_ROW else 0
        r.spawn_y[piece] = -1 - max(ys) if r.spawn in _SPAWNS_ABOVE else top - min(ys)
    shifts = rotation.kick_shifts(Kicks(r.kicks))
    r.kick_tests = shifts.shape[-2]
    every = np.broadcast_to(shifts, (len(PIECES), *shifts.shape[-4:])).reshape(-1, r.kick_tests, 2)
    r.kick_x[:, : r.kick_tests], r.kick_y[:, : r.kick_tests] = every[..., 0], every[..., 1]


def _set_speeds(r: Any) -> None:
    factor = 0 if r.soft_drop == SoftDrop.ADDED else int(r.soft_drop_factor) or 1
    levels = zip(r.gravity.tolist(), r.soft_drop_speed.tolist(), strict=True)
    r.speeds[:] = [_in_units(*gravity, *soft, factor) for gravity, soft in levels]


@functools.lru_cache(maxsize=1024)
def _in_units(rows: int, frames: int, soft_rows: int, soft_frames: int, factor: int) -> list[int]:
    """A unit of which both speeds are whole numbers, so that no fraction of a row is rounded."""
    gravity = Fraction(rows, frames)
    soft = min(max(gravity * factor, Fraction(soft_rows, soft_frames or 1)), FASTEST)
    unit = math.lcm(gravity.denominator, soft.denominator)
    return [unit, int(gravity * unit), int(soft * unit)]


def _conflicts(r: Any) -> Iterator[tuple[Any, str]]:
    """Each combination that cannot work: whether these rules have it, and what to say."""
    srs_cells = r.rotation == Rotation.SRS
    kicks = Kicks(r.kicks)
    linked = r.squares or r.cascade
    by_lines = r.stages in (StageRule.ONE, StageRule.HEIGHT_THEN_LEVEL, StageRule.LEVEL_THEN_HEIGHT)
    flashing = r.stages == StageRule.FLASHING_CELLS
    yield r.ceiling and r.spawn in _SPAWNS_ABOVE, "a piece cannot spawn above a ceiling"
    yield r.hold and r.preview_switch, "hold and preview_switch both need Select: choose one"
    yield (
        kicks in (Kicks.SRS, Kicks.SECOND_CENTRE) and not srs_cells,
        f'{kicks.word} kicks need rotation "srs"',
    )
    yield r.spins and not srs_cells, 'spins need rotation "srs"'
    yield r.last_kick and kicks != Kicks.SRS, 'last_kick needs kicks "srs"'
    yield r.minis == Minis.KICK and not r.kicks, 'minis "kick" needs kicks'
    yield r.mini_points.any() and not r.minis, 'mini_points has no effect while minis is "none"'
    yield (
        r.lock_reset == LockReset.FALL_OR_KICK and not r.kicks,
        'lock_reset "fall-or-kick" needs kicks',
    )
    yield (
        linked and (r.columns > squares.STRIDE or r.visible_rows > LINKED_ROWS),
        f"squares and cascade need a field of {squares.STRIDE} by {LINKED_ROWS} at most",
    )
    yield (
        linked and (r.stages or r.rising_garbage),
        "squares and cascade do not go with stages or rising_garbage",
    )
    yield (
        linked and (r.overlap_after_clear or r.corner_ceiling),
        "squares and cascade do not go with overlap_after_clear or corner_ceiling",
    )
    yield r.level_past_cap and not r.lines_cap, "level_past_cap needs a lines_cap"
    yield r.hot_lines[r.visible_rows :].any(), "hot_lines pays above the field: end the list with 0"
    yield by_lines and r.levels, 'these stages decide the level, so levels must be "fixed"'
    yield by_lines and not r.level_count, "these stages need a level_count"
    yield by_lines and r.line_goal, "line_goal does not go with stages that count lines afresh"
    yield (
        r.garbage_rows.max() > r.visible_rows - board.PIECE_ROWS,
        f"garbage_rows must leave {board.PIECE_ROWS} of the field's {r.visible_rows} rows empty",
    )
    yield flashing and r.rising_garbage, "rising_garbage does not go with flashing cells"
    yield r.stage > r.stage_count, f"stage must be from 1 to {r.stage_count}, not {r.stage}"
    yield r.flashing_rows.max() > r.visible_rows, "flashing_rows names a row above the field"
    yield r.rise_holes.max() >> r.columns, "rise_holes names a column outside the field"
    yield r.time_per_level and not r.time_limit, "time_per_level needs a time_limit"
    yield (
        0 < r.lines_cap < max(r.line_goal, r.stage_lines),
        "lines_cap would keep the line count from reaching its goal",
    )

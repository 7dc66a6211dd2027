"""The line counter, and the rules by which a level rises."""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.general.choices import (
    LevelRule,
    LineCount,
)
from tetrace.engine.machines.general.kinds import LEVELS
from tetrace.engine.machines.general.rules import MAX_LINES, Rules
from tetrace.engine.machines.general.state import GAME_WON, NEVER, NOTHING, STAGE_WON, State
from tetrace.engine.parts.clears import TETRIS


@inner
def level_index(s: State, r: Rules) -> int:
    """The level's place in a table."""
    return min((wide(s.level) - r.first_level) & 0xFFFFFFFF, LEVELS - 1)  # never negative


@inner
def clear_kind(s: State, rows: int) -> int:
    """A clear's place in a table for 1 to 4 rows and a back-to-back 4."""
    return rows - 1 if rows < TETRIS else TETRIS - 1 + s.back_to_back


@inner
def level_by_total(r: Rules, lines: int) -> int:
    """The level that a line count has earned, for a game begun on the first."""
    return r.first_level + max(lines - r.level_lag, 0) // r.level_lines


@inner
def set_level(s: State, r: Rules, level: int) -> None:
    """Begin a level, with its count and its clocks afresh."""
    s.level = max(min(level, r.highest_level), r.first_level)
    s.progress, s.level_due = 0, NEVER
    if r.time_per_level:
        s.deadline = s.frame + r.time_limit


@inner
def count_lines(s: State, r: Rules, rows: int, value: int) -> int:
    """Count a lock that was worth `value` before any multiplier. Returns what that brings about."""
    if r.line_count == LineCount.ROWS:
        credit = rows
    elif r.line_count == LineCount.CREDITS:
        credit = wide(r.line_credits[at(clear_kind(s, rows))]) if rows else 0
    else:
        credit = value if r.line_count == LineCount.POINTS else value // 100
    if not credit and r.levels != LevelRule.LINES_OR_TIMER:
        return NOTHING

    before, level = wide(s.lines), wide(s.level)
    lines = min(before + credit, r.last_line)
    s.lines, s.progress = lines, min(wide(s.progress) + credit, MAX_LINES)
    if r.levels == LevelRule.TOTAL:
        if r.level_past_cap:
            s.uncounted = min(s.uncounted + before + credit - lines, MAX_LINES)
        level = max(level, level_by_total(r, lines + s.uncounted))
    elif (
        r.levels == LevelRule.TOTAL_BCD
    ):  # the tens are read as two hex digits, so 100 lines are worth 16
        earned = r.first_level + lines // 100 * 16 + lines // 10 % 10
        level += 1 if lines // 10 > before // 10 and level < earned else 0
    elif r.levels == LevelRule.EVERY:
        level += lines // r.level_lines - before // r.level_lines
    elif r.levels == LevelRule.GOAL:
        level += 1 if s.progress >= (level - r.first_level + 1) * r.level_lines else 0
        if level > r.highest_level:
            return GAME_WON
    elif r.levels == LevelRule.LINES_OR_TIMER:
        late = not rows and s.frame + 1 >= s.level_due
        level += 1 if late or s.progress >= r.level_lines else 0
    if s.level < min(level, r.highest_level):
        set_level(s, r, level)

    if 0 < r.line_goal <= lines:
        return GAME_WON
    return STAGE_WON if 0 < r.stage_lines <= lines else NOTHING

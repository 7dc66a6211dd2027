"""Stages and lives: the field that each begins with, and what follows its end."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.machines.general.choices import (
    StageRule,
)
from tetrace.engine.machines.general.field import spread
from tetrace.engine.machines.general.levels import set_level
from tetrace.engine.machines.general.randomizers import restart_sequence
from tetrace.engine.machines.general.rules import Rules
from tetrace.engine.machines.general.scoring import pay_bank
from tetrace.engine.machines.general.state import (
    FLASHING,
    GAME_WON,
    HEIGHTS,
    OVER,
    STAGE_WON,
    TIME_UP,
    TOPPED_OUT,
    State,
)
from tetrace.engine.parts.garbage import make_garbage
from tetrace.engine.parts.ledger import TOP_OUT, WON, Log, note, pay, reason

DRAIN_FRAMES = 60

STAGE_BONUS = reason("bonus of stage {a}")
RECORD_BONUS = reason("best time of stage {a} beaten")
STAGE_CLEARED = reason("stage cleared", kind="stage")
LIFE_LOST = reason("life lost, {a} left", kind="stage")
OUT_OF_TIME = reason("time is up", kind="end")


@seldom
def lay_field(s: State, r: Rules) -> None:
    """The field of a new stage or life: empty, garbage, or the layout with its flashing cells."""
    height = wide(r.garbage_rows[at(s.height)])
    s.garbage_rng = make_garbage(s, r, height, s.garbage_rng)
    for row in range(len(s.colours)):
        s.colours[row] = 0
    if r.linked:
        for cell in range(len(s.blocks)):
            s.blocks[cell] = 0
    if r.stages == StageRule.FLASHING_CELLS:
        for row in range(r.field_height):
            bits, index = wide(s.layout[at(row)]) & r.full_row, at(r.hidden_rows + row)
            s.rows[index] = bits
            s.colours[index] = spread(bits) * FLASHING if r.flashing >> row & 1 else 0


@inner
def full_bonus(s: State, r: Rules) -> int:
    """The stage's bonus before it drains."""
    return wide(r.stage_bonus) * ((s.stage + r.stage_bonus_every - 1) // r.stage_bonus_every)


@inner
def bonus_left(s: State, r: Rules) -> int:
    elapsed = min(max(s.frame - s.stage_began, 0), 1 << 32)
    return max(full_bonus(s, r) - elapsed // DRAIN_FRAMES * r.bonus_drain, 0)


@inner
def pay_stage(s: State, r: Rules, log: Log, bonus: int, record: bool) -> None:
    """Pay for the last flashing cell."""
    pay(s, log, STAGE_BONUS, bonus, wide(s.stage))
    if record:
        pay(s, log, RECORD_BONUS, full_bonus(s, r), wide(s.stage))


@seldom
def next_stage(s: State, r: Rules) -> bool:
    """Go on to the next stage, if there is one."""
    level, height = wide(s.level), wide(s.height)
    if r.stages == StageRule.HEIGHT_THEN_LEVEL:
        level, height = level + (height + 1) // HEIGHTS, (height + 1) % HEIGHTS
    elif r.stages == StageRule.LEVEL_THEN_HEIGHT:
        if level < r.highest_level:
            level += 1
        else:
            level, height = wide(r.first_level), height + 1
    elif r.stages == StageRule.ONE or s.stage >= r.stage_count:
        return False
    else:
        s.stage += 1
        if r.stage_restarts_pieces:
            restart_sequence(s, r)
        if s.frame < r.relief_frames:
            level = min(level - 1, r.relief_level)
    if level > r.highest_level or height == HEIGHTS:
        return False
    s.height = height
    set_level(s, r, level)
    return True


@inner
def conclude(s: State, r: Rules, log: Log, outcome: int) -> None:
    """End a stage, a life or the game. Whichever it is, the bank is paid."""
    pay_bank(s, r, log)
    s.run = s.chain = s.active = 0
    if outcome == TOPPED_OUT:
        s.lives = max(s.lives - 1, 0)
    elif outcome == STAGE_WON and not next_stage(s, r):
        outcome = GAME_WON

    if outcome == STAGE_WON or (outcome == TOPPED_OUT and s.lives):
        code = STAGE_CLEARED if outcome == STAGE_WON else LIFE_LOST
        s.lines = 0 if r.stage_lines else s.lines
        s.shown = 0
        s.stage_began = s.meter_began = s.frame + 1
        lay_field(s, r)
    else:
        code = TOP_OUT if outcome == TOPPED_OUT else OUT_OF_TIME if outcome == TIME_UP else WON
        s.phase, s.over = OVER, 1
    note(log, code, wide(s.lives))

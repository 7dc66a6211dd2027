"""The start of a game, and the order of one frame.

Each large part is called from one place here, because every call is inlined.
"""

from tetrace.engine.compile.jit import at, inner, rarely, wide
from tetrace.engine.contract.moves import NO_SPIN
from tetrace.engine.machines.general import field
from tetrace.engine.machines.general.choices import (
    HeldTurn,
    LevelRule,
    LockOut,
    Randomizer,
    SoftDrop,
    StageRule,
)
from tetrace.engine.machines.general.drops import score_drop, score_soft_rows
from tetrace.engine.machines.general.falling import (
    ALL_THE_WAY,
    descend,
    is_grounded,
    locks_now,
    rows_due,
    rows_pushed,
    spawn,
    takes_key,
)
from tetrace.engine.machines.general.levels import level_by_total, level_index, set_level
from tetrace.engine.machines.general.movement import (
    NO_SHIFT,
    REPEAT,
    read_shift,
    read_turn,
    shift,
    turn,
)
from tetrace.engine.machines.general.randomizers import draw, seed_rng
from tetrace.engine.machines.general.rules import BY_GRAVITY, BY_SOFT_DROP, Rules
from tetrace.engine.machines.general.scoring import count_wave, score_clear
from tetrace.engine.machines.general.stages import bonus_left, conclude, lay_field, pay_stage
from tetrace.engine.machines.general.state import (
    CLEAR,
    ENTRY,
    FALLING,
    MAX_DELAY,
    MAX_ROW_COUNT,
    NEVER,
    NO_PIECE,
    NOTHING,
    STAGE_WON,
    TIME_UP,
    TOPPED_OUT,
    State,
)
from tetrace.engine.parts import squares
from tetrace.engine.parts.board import land, top_row
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT
from tetrace.engine.parts.ledger import Log, cap_score, note, reason
from tetrace.engine.parts.supply import PIECE_LIST

START = reason("game from level {a}", kind="start")


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game with its first piece at the top. A given board stands for the first garbage."""
    seed_rng(s, r, seed)
    s.hold, s.may_hold, s.preview, s.das = NO_PIECE, 1, r.preview, r.das_delay
    s.lives, s.height, s.stage = r.lives, r.height, r.stage
    s.level_due, s.deadline = NEVER, r.time_limit - 1 if r.time_limit else NEVER
    if r.levels == LevelRule.TOTAL and s.level == r.first_level:  # lines were given, but no level
        s.level = min(level_by_total(r, wide(s.lines)), r.highest_level)
    if s.level == r.first_level and s.lines < r.level_lines:  # no rise yet, so they all count
        s.progress = s.lines
    if r.stages == StageRule.FLASHING_CELLS:
        for row in range(r.field_height):
            s.layout[at(row)] = s.rows[at(r.hidden_rows + row)]
    if r.stages == StageRule.FLASHING_CELLS or (r.stages and field.is_empty(s)):
        lay_field(s, r)
    elif r.linked:
        squares.adopt_rows(s, r, squares.GARBAGE)
    skipped = r.randomizer == Randomizer.BAG_OF_8 and not r.supplied[PIECE_LIST]
    for _ in range(3 if skipped else 2):
        s.piece, s.next = s.next, draw(s, r)
    note(log, START, wide(s.level))
    spawn(s, r)  # if it does not fit, the first frame tops out


@inner
def control(s: State, r: Rules, keys: int, pressed: int, shifting: int, log: Log) -> bool:
    """One frame of a piece in play. Returns whether it locks."""
    index = level_index(s, r)
    hard = soft = tapped = False
    if keys & (r.soft_button | r.hard_button):
        hard, tapped = (pressed & r.hard_button) != 0, (pressed & r.soft_button) != 0
        s.down_latch = 0 if tapped else s.down_latch
        soft = ((keys & r.soft_button) != 0) & (s.down_latch == 0)
    if not soft:
        s.soft_rows = 0
    elif rarely(s.down_wait) and not tapped:
        soft = False

    if rarely(s.turning | shifting) and not hard:
        moved = s.turning != 0 and turn(s, r)
        if shifting:
            moved |= shift(s, r, shifting == REPEAT, index)
        if moved:
            s.grounded = is_grounded(s, r)
    added, due = soft and r.soft_drop == SoftDrop.ADDED, 0
    if not hard or r.gravity_runs_on:
        due = rows_due(s, r, index, soft and not added, tapped and not added)
    if hard:
        due = ALL_THE_WAY
    elif rarely(added):
        due += rows_pushed(s, r, index, tapped)
    if not due | s.grounded:  # the commonest frame ends here
        return False
    fallen = descend(s, r, due)
    if hard:
        s.hard_rows, s.turning = fallen, 0
        return True

    if fallen:
        faster = r.speeds[at(index), BY_SOFT_DROP] > r.speeds[at(index), BY_GRAVITY]
        if soft and (faster or not r.soft_points_need_speed):
            score_soft_rows(s, r, log, fallen)
        else:
            s.fall_rows = min(s.fall_rows + fallen, MAX_ROW_COUNT)
    if s.y > s.lowest:
        s.lowest, s.moves = s.y, 0
    stopped = due > fallen and (added or not fallen)  # two timers make two attempts to fall
    return s.grounded != 0 and locks_now(s, r, index, soft, stopped)


@inner
def locks_out(s: State, r: Rules) -> bool:
    """Whether the piece has locked too high."""
    top = top_row(s, r) - r.hidden_rows
    if r.lock_out == LockOut.WHOLLY_ABOVE:
        return top + squares.piece_height(s, r) <= 0
    return r.lock_out == LockOut.PARTLY_ABOVE and top < 0


@inner
def begin_wait(s: State, r: Rules, cleared: bool) -> None:
    s.phase = CLEAR if cleared else ENTRY
    s.wait = r.clear_delay if cleared else r.entry_delay[at(level_index(s, r))]


@inner
def bring_in(s: State, r: Rules, entering: bool, holding: bool) -> bool:
    """Spawn from the queue, or by a hold, or one and then the other. Returns whether it fits."""
    while entering or holding:
        piece = NO_PIECE
        if entering:
            entering, s.may_hold = False, 1
        else:
            piece, s.hold = wide(s.hold), s.piece
            holding, s.may_hold = False, 0
        if piece == NO_PIECE:
            piece = wide(s.next)
            s.next = draw(s, r)
        s.piece = piece
        if not spawn(s, r):
            return False
    return True


@inner
def between_pieces(s: State, r: Rules, pressed: int) -> tuple[int, bool, bool]:
    """A frame with no piece in play, or with a press of hold.

    Returns what it brings about, whether a piece can be moved, and whether a cascade goes on.
    """
    outcome, entering, wave = NOTHING, False, False
    if not s.active:
        if rarely(s.phase == CLEAR and not s.wait):
            wave = r.linked != 0 and field.full_rows(s, r) != 0  # what fell has filled rows
            begin_wait(s, r, False)
        if rarely(s.phase == FALLING):  # the first piece did not fit
            outcome = TOPPED_OUT
        elif s.wait and not (r.entry_cancel and pressed and s.phase == ENTRY):
            s.wait -= 1
        else:
            entering, s.wait = not wave, 0

    holding = (pressed & r.hold_button) != 0 and (entering or (s.active & s.may_hold) != 0)
    if rarely(entering or holding) and not bring_in(s, r, entering, holding):
        outcome = TOPPED_OUT
    return outcome, s.active != 0 and not holding, wave


@inner
def read_buttons(s: State, r: Rules, keys: int, pressed: int, in_control: bool) -> int:
    """What is read in every phase. Returns the shift that is asked for."""
    if rarely(pressed | (keys | s.buttons) & r.timed_buttons):
        read_turn(s, r, keys, pressed)
        if not in_control and r.held_turn != HeldTurn.RETRIES and not r.entry_turns:
            s.turning = 0
        if r.soft_drop_das:
            left = max(s.down_wait - 1, 0) if keys & DOWN else 0
            s.down_wait = r.das_delay if pressed & DOWN else left
        if r.release_ends_soft_drop and (pressed & DOWN or s.buttons & ~keys):
            s.down_latch = 0 if pressed & DOWN else 1
        if r.level_key and pressed & DOWN:
            set_level(s, r, s.level + 1)
        if r.preview_switch and pressed & SELECT:
            s.preview ^= 1
            s.previewed |= s.preview
    return read_shift(s, r, keys, pressed)


@inner
def settle(s: State, r: Rules, log: Log, locking: bool) -> int:
    """Lock the piece if there is one, then clear and score. Returns what that brings about."""
    spin, shaken, level = NO_SPIN, False, s.level
    count_wave(s, locking)
    if locking:
        land(s)
        s.shown = 0
        spin = field.spin_of(s, r)
        squared = field.write_piece(s, r)
        shaken = r.avalanche != 0 and spin != NO_SPIN and not squared
        if locks_out(s, r):
            return TOPPED_OUT
        score_drop(s, r, log, squares.floor_of(r) - top_row(s, r) + s.hard_rows)

    full, gold, silver = field.full_rows(s, r), 0, 0
    perfect = flashed = risen = False
    if rarely(full):
        flashed = r.stages == StageRule.FLASHING_CELLS and field.flashes(s)
        if r.linked:
            gold, silver = field.remove_linked_rows(s, r, full, shaken)
        else:
            field.remove_rows(s, r, full)
        perfect = field.is_empty(s)
        s.meter_began += r.clear_delay  # the garbage meter stands still meanwhile
    elif r.rising_garbage and s.frame + 1 - s.meter_began >= r.rise_frames[at(level_index(s, r))]:
        field.raise_row(s, r)
        s.meter_began, risen = s.frame + 1, True
    outcome = score_clear(s, r, log, full, spin, gold, silver, perfect)
    begin_wait(s, r, full != 0)
    if risen:
        s.wait = min(s.wait + r.rise_delay, MAX_DELAY)
    if rarely(r.level_empties_field) and s.level != level:
        lay_field(s, r)
    if flashed and not field.flashes(s):
        pay_stage(s, r, log, bonus_left(s, r), s.frame + 1 - s.stage_began < r.best_time)
        return outcome if outcome else STAGE_WON
    return outcome


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """One frame. The frame that ends a wait is the new piece's first."""
    if rarely(s.over):
        return
    pressed, before = keys & ~wide(s.buttons), s.score
    outcome, in_control, wave = NOTHING, True, False
    if not s.active or rarely(pressed & r.hold_button):
        outcome, in_control, wave = between_pieces(s, r, pressed)
    limited = rarely(r.keys_a_row) and in_control
    if limited and pressed:
        pressed = pressed & -pressed if takes_key(s, r) else 0  # of several, the lowest bit
    shifting = read_buttons(s, r, keys, pressed, in_control)
    if limited and shifting and not (pressed & (LEFT | RIGHT) or takes_key(s, r)):
        shifting = NO_SHIFT
    locking = in_control and control(s, r, keys, pressed, shifting, log)
    if rarely(locking or wave):
        outcome = settle(s, r, log, locking)

    if rarely(outcome or s.frame >= s.deadline):
        if s.phase == FALLING:
            begin_wait(s, r, False)
        conclude(s, r, log, outcome if outcome else TIME_UP)
    if rarely(s.score != before):
        # quirk: score-cap
        cap_score(s, log, r.last_score, before)

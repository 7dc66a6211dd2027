"""The timed step: one frame, with its cost wherever that is known or matters."""

from tetrace.engine.compile.jit import inner, outlined, rarely, wide
from tetrace.engine.machines.nes.cycles import reasons
from tetrace.engine.machines.nes.cycles.clock import await_tick, timed_tick
from tetrace.engine.machines.nes.cycles.jumps import begin_jump
from tetrace.engine.machines.nes.cycles.menus import (
    after_menu_frame,
    before_menu_frame,
    begin_count,
)
from tetrace.engine.machines.nes.cycles.odds import drawn_case, take_case, weigh_nes_cases
from tetrace.engine.machines.nes.cycles.phases import timed_act
from tetrace.engine.machines.nes.cycles.rounds import begin_rounds, begin_score, paid_level
from tetrace.engine.machines.nes.cycles.sound import TEMPO_ROW
from tetrace.engine.machines.nes.cycles.sprites import sprites_cost
from tetrace.engine.machines.nes.cycles.state import (
    CHANGED_ROUNDS,
    COUNTED,
    CRASHED,
    DEFERRED,
    HAND_OVER,
    IDLE,
    LOST_FRAME,
    ON_TIME,
    PIECE_CONFETTI,
    PREVIEW_CONFETTI,
    RESETTING,
    TIMED_LEVEL,
    UNDEFINED,
    UNKNOWN,
)
from tetrace.engine.machines.nes.cycles.work import (
    HAND_OVER_CYCLES,
    begin_ending,
    do_nes_work,
    wait,
)
from tetrace.engine.machines.nes.frame import (
    CLEAR_STEPS,
    begin_play_frame,
    reset_game,
    step,
    unpause,
)
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.scoring import itemise
from tetrace.engine.machines.nes.state import (
    A_TYPE,
    ABOVE,
    AFTER_STALL,
    CLEAR,
    GAME,
    MAKING_GARBAGE,
    ON_LEGAL,
    PAUSED,
    PLAY,
    SCAN,
    SCORE,
    State,
)
from tetrace.engine.parts.buttons import SELECT, START
from tetrace.engine.parts.ledger import Log, count_clear, note, warn

FRAME_START = 4025  # from the tick to the phase's action
FIRST_FRAME = 74  # more, on a game's first frame
AFTER_STALL_WAIT, AFTER_FIRST_PAUSE_WAIT, AFTER_PAUSE_WAIT = 2888, 2883, 2880


@inner
def scores_next(s: State) -> bool:
    """Whether the coming frame is a `score` frame."""
    if s.phase == CLEAR:
        return s.task == PLAY and s.animation >= CLEAR_STEPS - 1 and (s.frame_counter & 3) == 0
    return s.phase == SCORE and s.task == PLAY


@inner
def begin_frame(s: State, keys: int) -> None:
    """A frame of play, as far as the phase's action."""
    timed_tick(s, keys, wide(s.cleared))
    begin_play_frame(s, wide(s.pressed))
    s.cycles += FRAME_START + (7 if s.pressed & SELECT else 0)


@inner
def begin_unknown_rounds(s: State, r: Rules, log: Log) -> None:
    """Say what is in doubt, and begin the rounds with a drawn jitter."""
    if log.room or not s.warned:  # otherwise nobody would learn anything
        counts, differ = weigh_nes_cases(s, r)
        confetti = (counts >> (8 * PIECE_CONFETTI)) & 0xFFFF
        if differ or confetti:
            warn(s, log, reasons.UNKNOWN_JITTER, counts)
    take_case(s, r, drawn_case(s, r))


@inner
def begin_work(s: State, r: Rules, keys: int, log: Log) -> None:
    """A frame that begins in time, as far as its first checkpoint."""
    if s.count == COUNTED:
        await_tick(s, r)
    else:
        s.cycles = s.tick_extra = s.stale = 0
    if s.task == AFTER_STALL or s.task == PAUSED:
        timed_tick(s, keys, wide(s.cleared))
        resume_wait(s, r)
        return
    if s.task == MAKING_GARBAGE:
        s.screen, s.task, s.tune_restart = GAME, PLAY, 1
        s.cycles += FIRST_FRAME
    begin_frame(s, keys)
    if s.phase != SCORE:
        timed_act(s, r, log)
        s.cycles += sprites_cost(s) + HAND_OVER_CYCLES
        s.outcome = ON_TIME
        begin_ending(s, r)
        return
    begin_score(s, r)
    if s.count == COUNTED:
        begin_rounds(s, r)
    else:
        begin_unknown_rounds(s, r, log)


@inner
def resume_wait(s: State, r: Rules) -> None:
    """The second frame at half speed, or a frame of a pause."""
    s.outcome = ON_TIME
    if s.task == AFTER_STALL:
        s.task = PLAY
        s.cycles += AFTER_STALL_WAIT
        begin_jump(s, r, 5)
        return
    s.cycles += (AFTER_FIRST_PAUSE_WAIT if s.pause_updates == 1 else AFTER_PAUSE_WAIT) + 487
    if s.pressed == START:
        unpause(s)
        s.cycles += 57
        begin_jump(s, r, 7)
    else:
        s.cycles += 8
        wait(s, r)


@inner
def pay_score(s: State, r: Rules, log: Log) -> None:
    """Enter what the hand-over has shown in the ledger."""
    rows, level, old_level = wide(s.paid_rows), paid_level(s, r), wide(s.old_level)
    if rows:
        count_clear(s, log, rows)
    more_rounds = s.rounds_done - level - 1
    itemise(
        s,
        r,
        log,
        rows,
        old_level,
        level,
        more_rounds,
        wide(s.dropped),
        s.after_drop,
        s.hit_cap != 0,
    )
    s.unpaid = 0


@inner
def report(s: State, r: Rules, outcome: int, log: Log) -> None:
    """Log what this frame's work has done. `outcome` is the one that was known before it."""
    if s.unpaid and not IDLE < s.stage <= HAND_OVER:
        pay_score(s, r, log)
    if s.outcome == outcome:
        pass
    elif s.outcome == PIECE_CONFETTI:
        note(log, reasons.PIECE_CONFETTI)
    elif s.outcome == PREVIEW_CONFETTI:
        note(log, reasons.PREVIEW_CONFETTI)
    elif s.outcome == CHANGED_ROUNDS:
        note(log, reasons.CHANGED_ROUNDS)
    elif s.outcome == LOST_FRAME:
        note(log, reasons.LOST_FRAME)
    if s.sound_in_doubt and not s.warned and s.stage < CRASHED:
        warn(s, log, reasons.UNKNOWN_SOUND)
    s.sound_in_doubt = 0

    if s.stage == RESETTING:
        s.stage = IDLE
        reset_game(s, r, log)
    elif s.stage == CRASHED:
        s.crash = s.frame + 1
        note(log, reasons.CRASH, wide(s.jump))
    elif s.stage == UNDEFINED:
        warn(s, log, reasons.UNDEFINED_RESET if s.jump else reasons.UNDEFINED_CONFETTI)
        note(log, reasons.STOPPED)
    if s.stage >= CRASHED:
        s.over = s.lags = 1  # the buttons are never read again
    if s.over:
        s.count = UNKNOWN


@outlined
def play_nes_work(s: State, r: Rules, keys: int, log: Log) -> bool:
    """Play a frame by its cycles, if it needs that. Gives whether it did."""
    if s.stage >= CRASHED:
        return True
    if s.stage != IDLE:
        outcome = wide(s.outcome)
        ticked = do_nes_work(s, r, keys, False)
        report(s, r, outcome, log)
        if ticked or s.stage >= CRASHED:
            return True
    scoring = scores_next(s)
    if scoring and (s.game_type != A_TYPE or s.cleared > 4):
        s.count = UNKNOWN
        if s.level >= TIMED_LEVEL and not s.warned:
            warn(s, log, reasons.NOT_COVERED)
        return False
    if s.count == COUNTED:
        if s.task > PAUSED and s.task != MAKING_GARBAGE:
            return False
    elif not scoring or s.level < TIMED_LEVEL:
        return False
    begin_work(s, r, keys, log)
    do_nes_work(s, r, keys, True)
    report(s, r, ON_TIME, log)
    return True


@inner
def timed_step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame. Where nothing depends on the count, this is the plain step."""
    if rarely(s.count == DEFERRED):
        if not s.in_menus:  # its input was not played again from power-on
            s.count = UNKNOWN
        elif s.task == ON_LEGAL and s.wait == 1:
            begin_count(s, r)
    if rarely(s.count == COUNTED or s.stage or s.phase == CLEAR or s.phase == SCORE):
        if r.overruns and play_nes_work(s, r, keys, log):
            return
    elif rarely(s.phase == SCAN and s.scanned == 0):  # as the tempo check of `lock` has left it
        s.fast_music = s.rows[TEMPO_ROW + ABOVE] != 0
    counted = s.count == COUNTED
    before = before_menu_frame(s, r) if rarely(counted) else (0, 0, 0, 0, 0, 0, 0, 0)
    step(s, r, keys, log)
    if rarely(counted):
        after_menu_frame(s, r, before)

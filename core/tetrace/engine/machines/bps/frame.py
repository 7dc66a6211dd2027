"""One frame. The program does one thing at a time, so each phase is a wait for its own end."""

from tetrace.engine.compile.jit import inner, rarely, wide
from tetrace.engine.machines.bps.play import control, remove_rows
from tetrace.engine.machines.bps.rules import Rules, row_frames
from tetrace.engine.machines.bps.scoring import begin_tally, count_rows, stage_is_clear, tally_frame
from tetrace.engine.machines.bps.stages import (
    BEFORE_INTERLUDE,
    begin_interlude,
    leave_tally,
    run_interlude,
    set_up,
    spawn,
)
from tetrace.engine.machines.bps.state import (
    ENTRY,
    FALLING,
    INTERLUDE,
    LOCKING,
    PAUSED,
    RELEASE,
    SELECTING,
    SETUP,
    STALLED,
    TALLY,
    TOPOUT,
    State,
    begin,
)
from tetrace.engine.parts.board import fits
from tetrace.engine.parts.buttons import SELECT, START
from tetrace.engine.parts.ledger import Log, reason, warn

COUNTED_AFTER, REMOVED_BEFORE = 6, 6  # frames from the start of a clear, and to its end
TOPOUT_FRAMES = 213
LIFE_OFF, LIFE_ON, LIFE_GONE = (TOPOUT_FRAMES - frame for frame in (130, 151, 172))  # as `wait`
RESUME_FRAMES = 8
TALLY_LINGERS = 120

START_HELD, AWAITING_START, START_HELD_AGAIN, RESUMING = range(4)  # the parts of a pause
PAYING, AWAITING_RELEASE, LINGERING = range(3)  # and of a tally

FALL_RACE = reason(
    "the buttons change on the frame of a fall: the fall is taken first, as the console does "
    "about 7 times in 8",
    kind="warning",
)
RELEASE_RACE = reason(
    "the buttons were released for frame {a:,} alone: that is seen here, as the console sees it "
    "about 7 times in 8",
    kind="warning",
)


@inner
def warn_of_races(s: State, log: Log) -> None:
    """On a `falling` frame the program's loop runs free, and the frame may end anywhere in it."""
    if s.fall_timer == 0:
        warn(s, log, FALL_RACE)
    if s.just_released:
        warn(s, log, RELEASE_RACE, s.frame)


@inner
def pause_is_over(s: State, keys: int) -> bool:
    if s.part == RESUMING:
        return True
    if (keys & (START | SELECT)) == START if s.part == AWAITING_START else keys == 0:
        s.part += 1
        s.wait = RESUME_FRAMES if s.part == RESUMING else 0
    return False


@inner
def resumes(s: State, r: Rules, keys: int) -> bool:
    """Whether a piece whose `wait` is over becomes active on this frame."""
    if s.phase == ENTRY:
        if not fits(s, r, wide(s.turn), wide(s.x), wide(s.y)):
            begin(s, TOPOUT, TOPOUT_FRAMES)
            s.shown = s.active = 0
            return False
        s.fall_timer = row_frames(s, r)
        return True
    return keys == 0 if s.phase == SELECTING else pause_is_over(s, keys)


@inner
def run_locking(s: State, r: Rules, log: Log) -> None:
    if s.cleared and s.wait == r.clear_frames - COUNTED_AFTER:
        count_rows(s, r, wide(s.cleared), log)
    elif s.cleared and s.wait == REMOVED_BEFORE:
        remove_rows(s)


@inner
def run_tally(s: State, r: Rules, keys: int, log: Log) -> None:
    if s.part == PAYING:
        if tally_frame(s, r, log):
            s.part = AWAITING_RELEASE
    elif s.part == AWAITING_RELEASE:
        if not keys:
            s.part, s.wait = LINGERING, TALLY_LINGERS
    elif keys or not s.wait:
        leave_tally(s, r, log)


@inner
def between_pieces(s: State, r: Rules, keys: int, log: Log) -> bool:
    """One frame with no piece in play. Returns whether the next one spawns."""
    if s.phase == LOCKING and s.wait:
        run_locking(s, r, log)
    elif s.phase == TOPOUT and s.wait:
        if s.wait == LIFE_ON:  # the count blinks
            s.lives += 1
        elif s.wait == LIFE_OFF or s.wait == LIFE_GONE:
            s.lives = max(s.lives - 1, 0)
    elif s.phase == TOPOUT or (s.phase == LOCKING and stage_is_clear(s, r)):
        begin_tally(s, r, log)
    elif s.phase == LOCKING:
        s.phase = RELEASE
        return not s.hard_dropped
    elif s.phase == RELEASE:
        return keys == 0
    elif s.phase == TALLY:
        run_tally(s, r, keys, log)
    elif s.phase == INTERLUDE:
        run_interlude(s, r, keys, log)
    elif s.phase == SETUP and not s.wait:
        if s.part != BEFORE_INTERLUDE:
            set_up(s, r, log)
            return True
        begin_interlude(s, r, log)
    return False


@inner
def step(s: State, r: Rules, keys: int, log: Log) -> None:
    """Play one frame."""
    if s.phase == FALLING:
        s.fall_timer = max(s.fall_timer - 1, 0)
        if keys != s.buttons and rarely(s.fall_timer == 0 or s.just_released):
            warn_of_races(s, log)
        s.just_released = keys == 0 and s.buttons != 0 and s.fall_timer != 0
    else:
        s.wait = max(s.wait - 1, 0)
        if s.phase > PAUSED:
            if between_pieces(s, r, keys, log):
                spawn(s, r, log)
            return
        if s.wait or (s.phase != STALLED and not resumes(s, r, keys)):
            return
    control(s, r, keys, log)

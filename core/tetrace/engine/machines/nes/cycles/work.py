"""The work that a tick can interrupt, from checkpoint to checkpoint.

`stage` is the checkpoint at which the work stands. A `score` frame goes through them all; any other
frame of play joins at the jumps. Nothing here writes to the log, so `odds` can try a frame out.
"""

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.machines.nes.cycles import sprites
from tetrace.engine.machines.nes.cycles.clock import (
    NO_LEFTOVER,
    frame_length,
    row_is_taken,
    timed_tick,
)
from tetrace.engine.machines.nes.cycles.jumps import begin_jump, carry_on_jump
from tetrace.engine.machines.nes.cycles.rounds import after_round
from tetrace.engine.machines.nes.cycles.sound import LONGEST_UPDATE, SHORTEST_UPDATE, update_sound
from tetrace.engine.machines.nes.cycles.sprites import (
    change_source,
    draw_block,
    draw_item,
    held_byte,
    preview_verdict,
    shown_shape,
)
from tetrace.engine.machines.nes.cycles.state import (
    AFTER_BLOCK,
    AFTER_ROUND,
    BEGIN_PAUSE,
    CHECK_START,
    COMBINATIONS,
    COUNTED,
    FIND_PREVIEW,
    FIND_SHAPE,
    FIRST_BLOCK,
    FORGET_CLEARED,
    HAND_OVER,
    IDLE,
    INDEX_SHAPE,
    JUMP,
    LOST_FRAME,
    MARK_STALE,
    NO_SOURCE,
    NOTE_STALE,
    PIECE_CONFETTI,
    PREVIEW_ADDRESS,
    PREVIEW_ITEM,
    PREVIEW_POINTER,
    RESETTING,
    STALE_SCORE,
    UNDEFINED,
    WAIT,
)
from tetrace.engine.machines.nes.frame import HALF_SPEED, RESET_COMBINATION, may_pause, pause
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.state import AFTER_STALL, GOAL, PAUSE, State

# The hand-over copies the frame's results to where they are shown, one byte after another.
HAND_OVER_CYCLES = 501
COPIES = (147, 162, 177, 192, 222, 237, 252, 338, 342, 357, 417, HAND_OVER_CYCLES)
CLEARED, HIGH, MIDDLE, LOW, HUNDREDS, LINES, DROP_POINTS, READ_REDRAW, REDRAW, PHASE, LEVEL = range(
    11
)

BEFORE_JUMPS = 34
BEFORE_WAIT, IN_WAIT = 2, 5
RESET_MARGIN = 5000  # what the reset combination does this near a tick is not known


@inner
def sound_is_known(s: State) -> bool:
    return s.count == COUNTED or s.screen == PAUSE


@inner
def wait(s: State, r: Rules) -> None:
    """Update the sound, and go to the frame's last checkpoint. An unknown sound is the shortest."""
    s.cycles += (update_sound(s, r) if sound_is_known(s) else SHORTEST_UPDATE) + BEFORE_WAIT
    s.stage = WAIT


@inner
def sound_may_overrun(s: State, r: Rules) -> bool:
    """At the last checkpoint, whether a longer sound update would have lost the frame."""
    spare = frame_length(s, r) - s.cycles
    return 0 < spare < LONGEST_UPDATE - SHORTEST_UPDATE - BEFORE_WAIT


@inner
def begin_ending(s: State, r: Rules) -> None:
    s.cycles += BEFORE_JUMPS
    begin_jump(s, r, 1)


@inner
def after_rounds(s: State) -> None:
    if s.stage == NOTE_STALE:
        s.place = s.stale
        s.cycles += 5
    elif s.stage == MARK_STALE:
        s.stale |= (s.place & 15) | STALE_SCORE
        s.cycles += 5
    else:
        s.new_cleared = 0
        s.cycles += 14 + 59
    s.stage += 1


@inner
def draw_piece(s: State, hit: bool, leftover: int) -> None:
    if s.stage == FIND_SHAPE:
        s.place = sprites.SHAPE_BYTES * shown_shape(s)
        s.cycles += 5
    elif s.stage == INDEX_SHAPE:
        if hit:
            s.place = (8 * shown_shape(s) + leftover) & 255
        s.cycles += 10
    elif s.stage == FIRST_BLOCK:
        s.cycles += 3
        s.turns = 4
        draw_block(s)
    else:
        if hit:  # quirk: confetti
            s.turns, s.outcome = held_byte(s) if s.held else 256, PIECE_CONFETTI
        s.cycles += sprites.NEXT_BLOCK
        if s.turns > 1:
            s.turns -= 1
            draw_block(s)
            return
        s.cycles += 5 + COPIES[0]
        s.place = 0
    s.stage += 1


@inner
def hand_over(s: State, r: Rules, hit: bool, redraw: int) -> None:
    """Show one more value. `redraw` is as it was before the tick, if there has been one."""
    copy = wide(min(s.place, LEVEL))
    if copy == CLEARED:
        s.cleared = 0
    elif copy <= LOW:
        below = 8 * (LOW - copy)
        s.score_digits = (s.new_digits >> below << below) | (s.score_digits & ((1 << below) - 1))
    elif copy == HUNDREDS:
        s.lines = s.new_lines // 100 * 100 + s.lines % 100
    elif copy == LINES:
        s.lines = s.new_lines
    elif copy == DROP_POINTS:
        s.drop_points = 0
    elif copy == REDRAW and hit:  # it was read before the tick, and is written back after it
        s.redraw = redraw
    elif copy == PHASE:
        s.phase = GOAL
    elif copy == LEVEL:
        s.level = s.new_level
    s.cycles += COPIES[at(copy + 1)] - COPIES[at(copy)]
    s.place = copy + 1
    if copy < LEVEL:
        pass
    elif s.preview:
        s.cycles += 47
        s.stage = FIND_PREVIEW
    else:
        s.cycles += sprites.NO_PREVIEW
        begin_ending(s, r)


@inner
def draw_preview(s: State, r: Rules, hit: bool) -> None:
    stage = wide(s.stage)
    if stage == FIND_PREVIEW:
        s.source, s.source_facts, s.place = NO_SOURCE, 0, 0
    elif hit:
        change_source(s, sprites.STRAY_ADDRESS if stage == PREVIEW_ADDRESS else held_byte(s))
        s.source_facts |= sprites.POINTER_HIT if stage == PREVIEW_POINTER else 0
    if stage != PREVIEW_ITEM:
        s.cycles += 9 if stage == FIND_PREVIEW else 3 if stage == PREVIEW_ADDRESS else 5
        s.stage += 1
        return
    verdict = preview_verdict(s, r)
    if verdict == sprites.GOES_ON:
        draw_item(s)
    elif verdict == sprites.STOPS:
        s.cycles += 16 + (s.place > sprites.FAR_ITEM)
        begin_ending(s, r)
    else:
        s.stage = UNDEFINED


@inner
def after_jumps(s: State, r: Rules) -> None:
    if s.jump == 2:
        s.cycles += 42
        begin_jump(s, r, 3)
    elif s.jump == 4:
        s.stage = COMBINATIONS
    elif s.jump == 6:
        s.cycles += 15
        s.stage = CHECK_START
    else:
        s.cycles += 40
        wait(s, r)


@inner
def obey_buttons(s: State, r: Rules) -> None:
    """The timed `frame.finish`. Each part sees the buttons of the frame that it falls on."""
    if s.stage == BEGIN_PAUSE:
        pause(s)
        s.cycles += 9
        s.pause_updates = 0
        wait(s, r)
    elif s.stage == CHECK_START and may_pause(s, wide(s.pressed)):
        s.cycles += 24
        s.stage = BEGIN_PAUSE
    elif s.stage == CHECK_START:
        s.cycles += 44
        begin_jump(s, r, 7)
    elif s.held == RESET_COMBINATION:
        s.stage = UNDEFINED if frame_length(s, r) - s.cycles < RESET_MARGIN else RESETTING
    elif s.held == HALF_SPEED:
        s.task = AFTER_STALL
        s.cycles += 35
        wait(s, r)
    else:
        s.cycles += 41
        begin_jump(s, r, 5)


@inner
def shows_a_change(s: State) -> bool:
    """Whether what follows this checkpoint changes a column of a trace."""
    return s.stage == HAND_OVER or s.stage == BEGIN_PAUSE


@outlined
def do_nes_work(s: State, r: Rules, keys: int, ticked: bool) -> bool:
    """Work until this frame ends, or until the work does.

    Unless the frame has `ticked`, the work is left over from the last one, and the tick is taken at
    the checkpoint that it hits. Gives whether the frame has had its tick: it has not if that work
    was finished in the few cycles between the last row of the trace and the tick.
    """
    while IDLE < s.stage < RESETTING:
        hit, leftover, redraw = s.cycles >= frame_length(s, r), NO_LEFTOVER, wide(s.redraw)
        if ticked and (hit or (shows_a_change(s) and row_is_taken(s, r))):
            break
        if hit:  # quirk: lost-frame
            s.cycles -= frame_length(s, r)
            leftover, ticked = timed_tick(s, keys, wide(s.new_cleared)), True
            s.outcome = max(s.outcome, LOST_FRAME)

        stage = s.stage
        if stage == JUMP:
            if carry_on_jump(s, r, hit):
                after_jumps(s, r)
        elif stage == AFTER_ROUND:
            after_round(s, r, leftover)
        elif stage <= FORGET_CLEARED:
            after_rounds(s)
        elif stage <= AFTER_BLOCK:
            draw_piece(s, hit, leftover)
        elif stage == HAND_OVER:
            hand_over(s, r, hit, redraw)
        elif stage <= PREVIEW_ITEM:
            draw_preview(s, r, hit)
        elif stage != WAIT:
            obey_buttons(s, r)
        else:
            s.sound_in_doubt |= not sound_is_known(s) and sound_may_overrun(s, r)
            s.cycles += IN_WAIT
            s.stage = IDLE
    return ticked

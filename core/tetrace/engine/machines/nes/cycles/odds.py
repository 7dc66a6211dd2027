"""A `score` frame whose jitter is unknown: trying every case, and drawing one to play.

A case is a jitter, a frame length and, on a console, what a tick costs more than in FCEUX. All are
equally likely. The counts of the outcomes are packed into one number, a byte each.
"""

import numpy as np

from tetrace.engine.compile.jit import at, inner, outlined, wide
from tetrace.engine.machines.nes.cycles.clock import LENGTHS
from tetrace.engine.machines.nes.cycles.rounds import begin_rounds
from tetrace.engine.machines.nes.cycles.state import (
    CHECK_START,
    CLOCK_PERIOD,
    COMBINATIONS,
    IDLE,
    JITTERS,
    JUMP,
    ON_TIME,
    OUTCOMES,
    PIECE_CONFETTI,
    RESETTING,
)
from tetrace.engine.machines.nes.cycles.work import do_nes_work
from tetrace.engine.machines.nes.rules import CONSOLE, Rules
from tetrace.engine.machines.nes.state import State
from tetrace.engine.parts.rng import randrange

# Two frames in a row, one of each length, for NTSC and PAL. A console has both equally often.
UNEQUAL_FRAMES = np.argmax(np.diff(LENGTHS) != 0, axis=1)
LONGEST_TRIAL = 8  # frames; only confetti lasts longer


@inner
def frame_cases(r: Rules) -> int:
    return CLOCK_PERIOD if r.pal and r.hardware != CONSOLE else 2


@inner
def case_count(r: Rules) -> int:
    return JITTERS * frame_cases(r) * (2 if r.hardware == CONSOLE else 1)


@inner
def take_case(s: State, r: Rules, case: int) -> None:
    """Begin the rounds under one case. The cycles so far are those of FCEUX with no jitter."""
    frame, extra = case // JITTERS % frame_cases(r), case // JITTERS // frame_cases(r)
    s.clock = (UNEQUAL_FRAMES[at(r.pal)] + frame) % CLOCK_PERIOD
    s.tick_extra = 1 + extra if r.hardware == CONSOLE else 0
    s.cycles += case % JITTERS + s.tick_extra
    begin_rounds(s, r)


@inner
def drawn_case(s: State, r: Rules) -> int:
    """A case that depends on the game's seed and the frame, and on nothing that a player does."""
    return randrange(wide(s.jitter_seed) * 0x9E3779B1 + s.frame, case_count(r))


@inner
def fingerprint(s: State, so_far: int) -> int:
    """A hash of all that a frame's end shows, and of which buttons are still to be looked at."""
    progress = 2 * s.jump if s.stage == JUMP else 0
    progress = 9 if s.stage == COMBINATIONS else 13 if s.stage == CHECK_START else progress
    looked_at = (progress > 9) + (progress > 13) if IDLE < s.stage <= CHECK_START else 2
    shown = wide(s.lines), wide(s.level), wide(s.cleared), wide(s.drop_points), wide(s.redraw)
    for value in (*shown, s.score_digits, wide(s.phase), wide(s.screen), wide(looked_at)):
        so_far = (so_far * 1_000_003 + value) & 0xFF_FFFF_FFFF
    return so_far


@outlined
def weigh_nes_cases(s: State, r: Rules) -> tuple[int, bool]:
    """Try the frame from its rounds on under every case, and leave the state ready to play it.

    Gives the packed counts, and whether the cases differ in anything that a player could see. The
    buttons are taken to stay as they are; confetti, whose end depends on them, is not followed.
    """
    shown = s.score_digits, s.lines, s.level, s.cleared, s.drop_points, s.phase
    ticks = s.cycles, s.stale, s.redraw, s.frame_counter, s.rng, s.pressed
    screen = s.screen, s.task, s.live
    counts, first, differ = 0, 0, False
    for case in range(case_count(r)):
        take_case(s, r, case)
        seen = 0
        for frame in range(LONGEST_TRIAL):
            if not do_nes_work(s, r, wide(s.held), frame == 0):
                break
            seen = fingerprint(s, seen)
            if s.stage == IDLE or s.stage >= RESETTING or s.outcome >= PIECE_CONFETTI:
                break
        seen = seen * len(OUTCOMES) + s.outcome
        counts += 1 << (8 * wide(s.outcome))
        first = first if case else seen
        differ |= seen != first
        roomy = case == 0 and s.outcome == ON_TIME and s.stage == IDLE and not s.sound_in_doubt
        s.score_digits, s.lines, s.level, s.cleared, s.drop_points, s.phase = shown
        s.cycles, s.stale, s.redraw, s.frame_counter, s.rng, s.pressed = ticks
        s.screen, s.task, s.live = screen
        if roomy:  # thousands of cycles to spare
            return case_count(r), False
    return counts, differ

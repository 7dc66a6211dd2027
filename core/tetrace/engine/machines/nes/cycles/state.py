"""The fields of the cycle count. `nes.state.State` includes them."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import LONG, Int, Ints

# No frame can overrun below this level. At 136 cycles a round at most, and 9,600 for the rest of
# the work, 117 rounds leave room for the longest sound update.
TIMED_LEVEL = 116

# What is known of the count. It is deferred while the plain step plays a game from power-on:
# playing the same input again with the timed step would give it.
UNKNOWN, DEFERRED, COUNTED = range(3)

JITTERS = 6
CLOCK_PERIOD = 32  # frames after which their lengths repeat
MUSIC_OFF = 4
NO_TUNE = NO_SOURCE = -1
DISPLAYS = ("lines", "level", "score", "statistics")
STALE_LINES, STALE_LEVEL, STALE_SCORE, STALE_STATISTICS = 1, 2, 4, 8
ALL_STALE = 15

# The checkpoint at which the work stands, in the order in which a `score` frame meets them.
IDLE, AFTER_ROUND, NOTE_STALE, MARK_STALE, FORGET_CLEARED = range(5)
FIND_SHAPE, INDEX_SHAPE, FIRST_BLOCK, AFTER_BLOCK, HAND_OVER = range(5, 10)
FIND_PREVIEW, PREVIEW_ADDRESS, PREVIEW_POINTER, PREVIEW_ITEM = range(10, 14)
JUMP, COMBINATIONS, CHECK_START, BEGIN_PAUSE, WAIT = range(14, 19)
RESETTING, CRASHED, UNDEFINED = range(19, 22)  # ways in which the work ends early

OUTCOMES = ("on time", "lost frame", "changed rounds", "confetti", "confetti", "crash")
ON_TIME, LOST_FRAME, CHANGED_ROUNDS, PIECE_CONFETTI, PREVIEW_CONFETTI, CRASH = range(6)


def _small(low: int, high: int, default: int = 0) -> Int:
    return Int(low, high, bits=16, default=default)  # every copy of a state pays for these fields


_FLAG, _BYTE, _DIGITS = _small(0, 1), _small(0, 255), Int(0, LONG, default=0)


class Count(Protocol):
    """All that decides how long the work takes, and the work that a tick has interrupted."""

    count: Annotated[int, _small(0, COUNTED)]
    jitter_seed: Annotated[int, Int(0, 0xFFFF, default=0)]  # an unknown jitter is drawn from this
    clock: Annotated[int, _small(0, CLOCK_PERIOD - 1)]  # the last tick's frame, from power-on
    cycles: Annotated[int, Int(0, 1 << 17, default=0)]  # since that tick was due
    tick_extra: Annotated[int, _small(0, 2)]  # what a tick costs more on a console than in FCEUX
    stale: Annotated[int, _small(0, ALL_STALE)]  # the displays that the next tick draws
    tally: Annotated[Ints, Int(0, 9, (4,), bits=8, default=0)]  # clears by size, modulo 10

    music: Annotated[int, _small(1, MUSIC_OFF, 1)]
    fast_music: Annotated[int, _FLAG]
    tune_position: Annotated[int, _small(NO_TUNE, 4095)]
    tune_restart: Annotated[int, _FLAG]
    tune_restore: Annotated[int, _FLAG]  # an effect has ended, and the tune takes its channel back
    effect: Annotated[int, _small(0, 10)]
    effect_age: Annotated[int, _BYTE]
    effect_request: Annotated[int, _small(0, 10)]
    pause_updates: Annotated[int, _BYTE]

    stage: Annotated[int, _small(0, UNDEFINED)]
    outcome: Annotated[int, _small(0, CRASH)]  # of the last `score` frame, so far
    sound_in_doubt: Annotated[int, _FLAG]  # an unknown sound might have lost a frame
    pressed: Annotated[int, _BYTE]  # at the last controller read
    turns: Annotated[int, _small(0, 256)]  # left in the loop of rounds or of blocks
    place: Annotated[int, _BYTE]  # within a stage: a sprite's index, or a checkpoint's number
    jump: Annotated[int, _small(0, 8)]
    # Preview confetti: the buttons that stand in for the sprite's address, and facts about them.
    source: Annotated[int, _small(NO_SOURCE, 255)]
    source_facts: Annotated[int, _small(0, 7)]

    # The `score` frame works on its own copies, and shows them only in the hand-over.
    new_cleared: Annotated[int, _small(0, 4)]
    new_level: Annotated[int, _BYTE]
    new_lines: Annotated[int, _small(0, 25_599)]
    new_digits: Annotated[int, _DIGITS]
    # What the ledger needs by then.
    unpaid: Annotated[int, _FLAG]
    paid_rows: Annotated[int, _small(0, 4)]
    old_level: Annotated[int, _BYTE]
    dropped: Annotated[int, _BYTE]
    after_drop: Annotated[int, _DIGITS]
    rounds_done: Annotated[int, _small(0, 4095)]
    hit_cap: Annotated[int, _FLAG]

"""The randomizer. It reads the divider: the high byte of a counter that gains 1 every cycle.

What the program does with one byte takes a time that depends on the byte, so a read follows from
the one before it. The numbers here are processor cycles.
"""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.gameboy.rules import ENTROPY_LIST, Rules
from tetrace.engine.machines.gameboy.state import A_TYPE, REDRAW, State
from tetrace.engine.parts.ledger import Log, reason, warn
from tetrace.engine.parts.supply import PIECE_LIST, take

ORDER = "LJIOZST"  # the program's own numbering, on whose bits a refusal depends
FROM_CODE = tuple(PIECES.index(letter) for letter in ORDER)
TO_CODE = tuple(ORDER.index(letter) for letter in PIECES)
TRIES = 3

COUNTER_MASK = 0xFFFF
FRAME_CYCLES = 70_224
A_COUNT, A_WRAP = 56, 4  # each step of the count, and what one from 6 to 0 saves
RETRY_CYCLES = 100
LAST_TRY_SAVING = 24  # the third proposal is not tested
PRINT_CYCLES = (868, 844)  # for the line counter, by mode, apart from its digits
JITTERS = (4, 0, 8)  # by which the rest of the frame may delay a read; the likeliest first

UNCERTAIN = reason(
    "the piece picked here, for two spawns on, depends on single processor cycles: the console "
    "may pick another",
    kind="warning",
)
DIVIDER_UNKNOWN = reason(
    "a given state does not hold the divider, so the pieces picked from here on are not the "
    "console's; supply entropy or pieces",
    kind="warning",
)


@inner
def read(s: State, r: Rules, which: int, counter: int) -> int:
    """The divider's byte, or the one that a supplied list has in its place."""
    return take(s, r, which) if r.supplied[which] else (counter >> 8) & 255


@inner
def pick(s: State, r: Rules, counter: int) -> tuple[int, int]:
    """The piece to follow `piece` and `next`, and the counter once it is chosen."""
    spawning = TO_CODE[at(s.piece)]
    both = spawning | TO_CODE[at(s.next)]
    code = 0
    for attempt in range(TRIES):
        count = (read(s, r, ENTROPY_LIST, counter) - 1) & 255
        code = count % 7
        counter += A_COUNT * count - A_WRAP * (count // 7)  # it finds the remainder by counting
        if attempt == TRIES - 1:
            counter -= LAST_TRY_SAVING
        elif (both | code) == spawning:
            counter += RETRY_CYCLES
        else:
            break
    return FROM_CODE[at(code)], counter


@inner
def printing_cycles(s: State, r: Rules) -> int:
    """The time spent on the line counter, which a spawn after a clear has to wait for."""
    cycles = PRINT_CYCLES[at(r.mode)]
    place = 1000 if r.mode == A_TYPE else 10
    while place:
        if s.lines // place % 10:
            cycles += 72
        elif s.lines >= place:
            cycles += 44
        else:  # a leading zero
            cycles += 76 if place == 100 else 48
        place //= 10
    return cycles


@inner
def choose_piece(s: State, r: Rules, log: Log) -> int:
    """The pick of a spawn during play."""
    if r.supplied[PIECE_LIST]:
        return take(s, r, PIECE_LIST)
    seeded = not r.supplied[ENTROPY_LIST]
    if seeded and s.adrift:
        s.adrift = 0
        warn(s, log, DIVIDER_UNKNOWN)
    counter = s.divider + ((wide(s.frame) + 1) & COUNTER_MASK) * FRAME_CYCLES
    if s.phase == REDRAW:
        counter += printing_cycles(s, r)
    chosen = 0
    # The other jitters are tried only for the sake of the warning.
    for trial in range(len(JITTERS) if seeded and (log.room or not s.warned) else 1):
        piece, _ = pick(s, r, counter + JITTERS[trial])
        if trial == 0:
            chosen = piece
        elif piece != chosen:
            warn(s, log, UNCERTAIN)
            break
    return chosen

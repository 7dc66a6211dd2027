"""The randomizer. It reads the divider: the high byte of a counter that gains 1 every cycle.

What the program does with one byte takes a time that depends on the byte, so a read follows from
the one before it. The numbers here are processor cycles.
"""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.gameboy.rules import ENTROPY_LIST, Rules
from tetrace.engine.machines.gameboy.state import REDRAW, State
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
PRINT, PRINT_A_DIGIT, DIGIT, ZERO = 44, 38, 72, 44
LEADING_ZERO = (76, 48)  # in an even place and in an odd one
LINE_DIGITS = (4, 2)  # by mode
AFTER_CLEAR = (672, 724)  # by mode: how much later a spawn is after a clear, printing aside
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
def printing_cycles(number: int, digits: int) -> int:
    """The time taken to put a number on the screen."""
    cycles, rest = PRINT + PRINT_A_DIGIT * digits, number
    for place in range(digits, 0, -1):  # counted from the left
        if rest % 10 or (place == digits and not rest):
            cycles += DIGIT
        else:
            cycles += ZERO if rest else LEADING_ZERO[place & 1]
        rest //= 10
    return cycles


@inner
def line_count_cycles(s: State) -> int:
    """The time spent printing the line count, which a spawn after a clear has to wait for."""
    return printing_cycles(wide(s.lines), LINE_DIGITS[at(s.mode)])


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
        counter += AFTER_CLEAR[at(s.mode)] + line_count_cycles(s)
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

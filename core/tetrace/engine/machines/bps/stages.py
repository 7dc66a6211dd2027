"""Drawing pieces, and going from one stage, round or life to the next.

The program steps its random bits dozens of times a frame, as often as its loop happens to run.
So all that is random comes from supplied lists, or else from a fair generator.
"""

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.contract.common import POSES, TURNS
from tetrace.engine.contract.moves import LIFE_LOST, STAGE_CLEAR, Move, accept
from tetrace.engine.machines.bps.rules import Rules
from tetrace.engine.machines.bps.scoring import (
    count_drop,
    count_rows,
    stage_is_clear,
    tally_at_once,
)
from tetrace.engine.machines.bps.state import (
    ENTRY,
    GARBAGE_FRAMES_LIST,
    GARBAGE_LIST,
    HEIGHT,
    INTERLUDE,
    INTERLUDE_LIST,
    LIST_BITS,
    OVER,
    ROUNDS,
    SETUP,
    SPAWN_X,
    STAGES,
    TALLY,
    State,
    begin,
)
from tetrace.engine.parts import rng
from tetrace.engine.parts.colours import copy_row, set_row
from tetrace.engine.parts.garbage import make_garbage
from tetrace.engine.parts.ledger import TOP_OUT, Log, note, reason, warn
from tetrace.engine.parts.supply import PIECE_LIST, take

LONGEST_DROP = 17

# Frames of `setup`.
TO_NEXT_LIFE, TO_NEXT_STAGE, TO_INTERLUDE, AFTER_INTERLUDE = 11, 18, 8, 10
BEFORE_INTERLUDE = 1  # the `part` of the setup that leads to it

# As measured, by round, for games that do not supply them. The last interlude waits for a button.
GARBAGE_FRAMES = (0, 0, 0, 1, 1, 1)
SHORTEST_INTERLUDE = (338, 338, 408, 408, 408, 540)
LONGEST_INTERLUDE = (2259, 2259, 2329, 2329, 2329, 0)
TOO_SOON, SKIPPABLE, FIXED = range(3)  # its parts

START = reason("stage {level} of round {a}", kind="start")
RNG_UNKNOWN = reason(
    "the pieces drawn from here on are not the console's, which its buttons do not decide; "
    "supply pieces",
    kind="warning",
)
GARBAGE_ASSUMED = reason("this garbage is not the console's; supply garbage", kind="warning")
GARBAGE_FRAMES_ASSUMED = reason(
    "the frames lost to making garbage are assumed; supply garbage_frames", kind="warning"
)
INTERLUDE_ASSUMED = reason(
    "the length of this interlude is assumed; supply interlude_frames", kind="warning"
)


@inner
def draw(s: State, r: Rules, log: Log) -> None:
    """Give the preview a new piece, in any of its orientations."""
    if r.supplied[PIECE_LIST]:
        pose = take(s, r, PIECE_LIST)
    else:
        s.rng = rng.next_state(s.rng)
        pose = rng.randrange(s.rng, POSES)
        if s.adrift:
            s.adrift = 0
            warn(s, log, RNG_UNKNOWN)
    s.next, s.next_turn = pose // TURNS, pose % TURNS


@inner
def spawn(s: State, r: Rules, log: Log) -> None:
    s.piece, s.turn, s.x, s.y = s.next, s.next_turn, SPAWN_X, 0
    s.shown = s.active = 1
    draw(s, r, log)
    begin(s, ENTRY, wide(r.entry_frames))


@inner
def follows_console(r: Rules, round_number: int) -> bool:
    """Whether made-up garbage needs a warning: the round has some, and the pieces are supplied."""
    return r.supplied[PIECE_LIST] != 0 and r.garbage_rows[at(round_number)] != 0


@inner
def new_garbage(s: State, r: Rules, log: Log) -> None:
    supplied = r.supplied[GARBAGE_LIST]
    for row in range(HEIGHT):
        set_row(s, row, take(s, r, GARBAGE_LIST) if supplied else 0)
    if not supplied:
        s.rng = make_garbage(s, r, wide(r.garbage_rows[at(s.round_number)]), s.rng)
        if follows_console(r, wide(s.round_number)):
            warn(s, log, GARBAGE_ASSUMED)


@inner
def stack_top(s: State) -> int:
    """The highest row with a cell in it; HEIGHT in an empty field."""
    top = 0
    while top < HEIGHT and not s.rows[top]:
        top += 1
    return top


@inner
def carry_over(s: State, r: Rules) -> None:
    """Keep as many of the stack's top rows as the round has of garbage, and sink them."""
    sunk = max(HEIGHT - stack_top(s) - r.garbage_rows[at(s.round_number)], 0)
    for row in range(HEIGHT - 1, -1, -1):
        if row >= sunk:
            copy_row(s, row - sunk, row)
        else:
            set_row(s, row, 0)


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game whose first piece has just spawned."""
    s.rng, s.round_number, s.lives, s.preview = rng.scramble(seed), r.round_, r.lives, 1
    if stack_top(s) == HEIGHT:
        new_garbage(s, r, log)
    draw(s, r, log)
    spawn(s, r, log)
    note(log, START, wide(r.round_))


@inner
def garbage_frames(s: State, r: Rules, round_number: int, log: Log) -> int:
    """The frames lost to making new garbage."""
    if r.supplied[GARBAGE_FRAMES_LIST]:
        return take(s, r, GARBAGE_FRAMES_LIST)
    if follows_console(r, round_number):
        warn(s, log, GARBAGE_FRAMES_ASSUMED)
    return GARBAGE_FRAMES[at(round_number)]


@inner
def next_round(s: State) -> int:
    return min(s.round_number + 1, ROUNDS - 1)


@inner
def end_game(s: State, log: Log) -> None:
    begin(s, OVER, 0)
    s.over = 1
    note(log, TOP_OUT)


@inner
def leave_tally(s: State, r: Rules, log: Log) -> None:
    if s.lives == 0:
        end_game(s, log)
    elif not stage_is_clear(s, r):
        begin(s, SETUP, TO_NEXT_LIFE + garbage_frames(s, r, wide(s.round_number), log))
    elif s.level < STAGES - 1:
        begin(s, SETUP, TO_NEXT_STAGE)
    else:
        begin(s, SETUP, TO_INTERLUDE)
        s.part = BEFORE_INTERLUDE


@inner
def begin_interlude(s: State, r: Rules, log: Log) -> None:
    if r.supplied[INTERLUDE_LIST]:
        high = take(s, r, INTERLUDE_LIST)
        begin(s, INTERLUDE, high << LIST_BITS | take(s, r, INTERLUDE_LIST))
        s.part = FIXED
    else:
        begin(s, INTERLUDE, SHORTEST_INTERLUDE[at(s.round_number)])
        warn(s, log, INTERLUDE_ASSUMED)


@inner
def run_interlude(s: State, r: Rules, keys: int, log: Log) -> None:
    """The dance after a round. A button ends it as soon as it can be ended."""
    longest = LONGEST_INTERLUDE[at(s.round_number)]
    if keys and s.part != FIXED:
        s.wait = s.wait if s.part == TOO_SOON else 0
        s.part = FIXED
    if s.wait:
        return
    if s.part == TOO_SOON:
        s.part, s.wait = SKIPPABLE, max(longest - SHORTEST_INTERLUDE[at(s.round_number)], 0)
    elif s.part == FIXED or longest:
        begin(s, SETUP, AFTER_INTERLUDE + garbage_frames(s, r, next_round(s), log))


@inner
def move_on(s: State, r: Rules) -> bool:
    """Count the next stage, if this one is clear. Returns whether the stack goes with it."""
    cleared, s.lines = stage_is_clear(s, r), 0
    if cleared:
        s.level = (s.level + 1) % STAGES
        if s.level == 0:
            s.round_number = next_round(s)
    return cleared and s.level != 0 and r.carry_over != 0


@inner
def set_up(s: State, r: Rules, log: Log) -> None:
    """All that changes between stages or lives. The piece in the preview is never dealt."""
    if move_on(s, r):
        carry_over(s, r)
    else:
        new_garbage(s, r, log)
    draw(s, r, log)


def score_move(s: State, r: Rules, move: Move, log: Log) -> None:
    """Score one event of the calculator."""
    just_cleared, s.phase = s.phase == TALLY, ENTRY
    if move.name in (STAGE_CLEAR, LIFE_LOST):
        accept(move, ends=(STAGE_CLEAR, LIFE_LOST))
    else:
        accept(move, hard=LONGEST_DROP)
    if "hard" in move.modifiers:
        count_drop(s, r, move.modifier("hard"), log)
    if move.rows:
        count_rows(s, r, move.rows, log)

    if move.name == STAGE_CLEAR and not just_cleared:  # else it names what the lines have done
        s.lines = r.stage_lines
    if move.name == LIFE_LOST:
        s.lives -= 1
    elif not stage_is_clear(s, r):
        return
    tally_at_once(s, r, log)
    if s.lives == 0:
        end_game(s, log)
        return
    move_on(s, r)
    s.phase = TALLY if move.rows else ENTRY

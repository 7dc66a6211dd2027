"""Beginning: power-on and Reset, the set-up of a game, and B-type garbage."""

from typing import Any

from tetrace.engine.compile.jit import at, inner, wide
from tetrace.engine.machines.nes.cycles.state import DEFERRED, NO_TUNE
from tetrace.engine.machines.nes.field import mirror_tiles, set_tile
from tetrace.engine.machines.nes.play import spawn
from tetrace.engine.machines.nes.randomizer import choose_piece, draw_digit, lfsr_step
from tetrace.engine.machines.nes.rules import FCEUX, Rules
from tetrace.engine.machines.nes.scoring import digits_of, watch_level
from tetrace.engine.machines.nes.state import (
    ABOVE,
    B_TYPE,
    BOOTED,
    GAME,
    HEIGHT,
    POWER_ON_RNG,
    WIDTH,
    State,
)
from tetrace.engine.parts.ledger import Log, note, pay, reason
from tetrace.engine.parts.supply import PIECE_LIST

BOOT_LAGS = 0b101111  # frames 0 to 3 and 5, as FCEUX counts them
BOOT_FRAMES = 4
HIGH_SCORES = ((0x10000, 0x7500, 0x5000), (0x2000, 0x1000, 0x500))
B_TYPE_LINES = 25
GARBAGE_ROWS = 12  # made at every height, and then trimmed
GARBAGE_TILES = (0, 1, 0, 2, 3, 3, 0, 0)
LAST_EMPTIED = (200, 170, 150, 120, 100, 80)  # by height; one cell more than whole rows

A_TYPE_START = reason("A-type from level {level}", kind="start")
B_TYPE_START = reason("B-type on level {level}, height {a}", kind="start")
DEMO_START = reason("attract demo", kind="start")
SCORE_RESET = reason("a new game resets the score")
CONSOLE_BUTTONS = {
    name: reason(f"{name.title()} pressed", kind="end") for name in ("reset", "power")
}

# The high scores, and what is tetrace's own: its counts, and the result of the last game.
OUTLAST_A_RESET = (
    *("high_scores", "frame", "buttons", "taken", "ran_out", "warned", "timed", "jitter_seed"),
    *("score", "score_digits", "capped", "lines", "rows_cleared", "level", "over", "in_menus"),
    *("crash", "locks", "landed_piece", "landed_turn", "landed_x", "landed_y"),
)


@inner
def reset_high_scores(s: State) -> None:
    for game_type in range(2):
        for rank in range(3):
            s.high_scores[game_type, rank] = HIGH_SCORES[game_type][rank]


def boot(s: State) -> None:
    s.rng, s.preview, s.music, s.tune_position = POWER_ON_RNG, 1, 1, NO_TUNE
    s.task, s.wait, s.lags = BOOTED, BOOT_FRAMES, BOOT_LAGS


def switch_on(s: State, r: Rules) -> None:
    """The state before frame 0 of a movie."""
    boot(s)
    s.in_menus, s.jitter_seed = 1, POWER_ON_RNG
    reset_high_scores(s)
    own_pieces = not r.supplied[PIECE_LIST] and not r.gym_seed
    if r.overruns and r.hardware == FCEUX and own_pieces and not r.double_gravity_level:
        s.count = DEFERRED


def press_console_button(s: Any, r: Rules, name: str, log: Log) -> None:
    """Reset or Power. Either begins again as at power-on, but Reset keeps the high scores."""
    if not s.frame and s.in_menus:  # it has only just been switched on
        return
    if not s.over and not s.in_menus:
        note(log, CONSOLE_BUTTONS[name])
        s.over = 1
    for field in s.dtype.names:
        if field not in OUTLAST_A_RESET:
            s[field] = 0
    boot(s)
    if name == "power":
        reset_high_scores(s)


@inner
def deal_opening(s: State, r: Rules, log: Log) -> None:
    """Choose the first two pieces. `das`, `drop_points` and `cleared` stay as they were left."""
    for piece in range(7):
        s.statistics[piece] = 0
    s.previous_offset = s.demo_piece = s.demo_frame = 0
    s.gym_rng, s.gym_count = r.gym_seed >> 8, r.gym_seed & 255
    spawn(s, choose_piece(s, r))
    s.rng = lfsr_step(s.rng)
    s.next = choose_piece(s, r)
    s.soft_drop = -r.first_delay
    s.live = 1
    s.redraw = s.over = s.in_menus = 0
    code = DEMO_START if s.in_demo else B_TYPE_START if s.game_type == B_TYPE else A_TYPE_START
    note(log, code, wide(s.height))


@inner
def wipe(s: State, log: Log) -> None:
    """Forget the last game, as the menu's Start does."""
    for line in range(len(s.tiles)):
        s.tiles[line] = 0
    for row in range(len(s.rows)):
        s.rows[row] = 0
    for size in range(len(s.tally)):
        s.tally[size] = 0
    pay(s, log, SCORE_RESET, -s.score)
    s.score_digits = s.capped = s.rows_cleared = 0
    s.level = s.start_level
    s.lines = B_TYPE_LINES if s.game_type == B_TYPE else 0


@inner
def make_garbage_row(s: State, made: int) -> None:
    first = (HEIGHT - GARBAGE_ROWS + made) * WIDTH
    for column in range(WIDTH - 1, -1, -1):
        s.rng = lfsr_step(s.rng)
        set_tile(s, first + column, GARBAGE_TILES[(s.rng >> 8) & 7])
    set_tile(s, first + draw_digit(s), 0)
    s.redraw = 0


@inner
def trim_garbage(s: State) -> None:
    for cell in range(LAST_EMPTIED[at(s.height)] + 1):
        set_tile(s, cell, 0)
    mirror_tiles(s, 0, HEIGHT)


@inner
def start(s: State, r: Rules, seed: int, log: Log) -> None:
    """A game whose next frame is its first of play. `seed` is the LFSR as set-up begins."""
    s.rng, s.screen, s.preview = seed, GAME, 1
    s.game_type, s.height = r.mode, r.height
    s.jitter_seed, s.music, s.tune_position = seed, 1, NO_TUNE
    watch_level(s, r)
    s.start_level = s.level if s.level < 20 else s.level % 10
    s.score_digits = digits_of(s.score)
    reset_high_scores(s)
    given = 0
    for row in range(HEIGHT):
        given |= s.rows[row + ABOVE]
        for column in range(WIDTH if s.rows[row + ABOVE] else 0):
            if (s.rows[row + ABOVE] >> column) & 1:
                set_tile(s, row * WIDTH + column, 1 + (row + column // 2) % 3)
    deal_opening(s, r, log)
    if s.game_type == B_TYPE:
        s.lines = s.lines if s.lines else B_TYPE_LINES
        if not given:
            for made in range(GARBAGE_ROWS):
                s.rng = lfsr_step(s.rng)  # the console takes a frame for each row
                make_garbage_row(s, made)
            trim_garbage(s)

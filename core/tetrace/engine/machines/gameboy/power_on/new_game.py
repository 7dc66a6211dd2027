"""Setting up a game, while the display is off."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.contract.common import L
from tetrace.engine.machines.gameboy.power_on.clock import display_off, display_on
from tetrace.engine.machines.gameboy.power_on.interval import deal
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.sprites import draw_piece
from tetrace.engine.machines.gameboy.power_on.state import PLAY, State
from tetrace.engine.machines.gameboy.rules import VERSION_1_0
from tetrace.engine.machines.gameboy.setup import FIRST_PICKS, begin_game, make_garbage
from tetrace.engine.machines.gameboy.state import ABOVE, B_TYPE, FALLING, HEIGHT, KINDS
from tetrace.engine.parts.colours import set_row
from tetrace.engine.parts.ledger import Log, pay, reason

DEMO_GARBAGE = (0b1110011101, 0b0101011110, 0b0111101010, 0b0010101101)  # bit 0 is leftmost

# Cycles. A pair is by mode.
LOAD, LOAD_HEART, TEST_PREVIEW, HIDE_PREVIEW = (48_876, 48_856), 68, 20, 20
BEFORE_SPAWN, AFTER_PIECE = 24, (68, 148)
BEFORE_GARBAGE, GARBAGE_A_HEIGHT, AFTER_GARBAGE, COPY_GARBAGE = 56, 32, 20, 4648
AFTER_LOAD = 32

SCORE_RESET = reason("a new game begins")


@inner
def forget_last_game(s: State, log: Log) -> None:
    """`das`, `soft_drop`, `down_latch`, `paused`, `preview_hidden` and `queued` are kept."""
    for row in range(ABOVE + HEIGHT):
        set_row(s, row, 0)
    for kind in range(KINDS):
        s.clears[kind] = 0
    pay(s, log, SCORE_RESET, -s.score)
    s.capped = s.lines = s.rows_cleared = s.level_lines = s.drop_total = s.spawn_locks = 0
    s.over = s.in_menus = s.step = s.redraw = s.demo_frame = s.demo_held = s.demo_pieces = 0


@seldom
def set_up_game(s: State, r: Rules, log: Log) -> None:
    """The work of the screen `game_setup`."""
    off = display_off(s, r, log)
    forget_last_game(s, log)
    s.phase, s.screen, s.next, s.score_waits = FALLING, PLAY, L, 1
    s.level = s.menu_levels[at(s.mode)]
    s.clock += LOAD[at(s.mode)] + LOAD_HEART * s.heart
    s.preview_off = 0
    if r.program_version != VERSION_1_0:
        s.preview_off = s.preview_hidden
        s.clock += TEST_PREVIEW + HIDE_PREVIEW * s.preview_hidden
    for _ in range(FIRST_PICKS):
        s.clock += BEFORE_SPAWN
        s.clock += deal(s, r, s.clock)
    s.clock += draw_piece(s, r) + AFTER_PIECE[at(s.mode)]

    height = wide(s.height) if s.mode == B_TYPE else 0
    if height and s.demo:
        for row in range(len(DEMO_GARBAGE)):
            set_row(s, ABOVE + HEIGHT - len(DEMO_GARBAGE) + row, DEMO_GARBAGE[row])
        s.clock += COPY_GARBAGE
    elif height:
        counter = s.divider + s.clock + BEFORE_GARBAGE + GARBAGE_A_HEIGHT * height
        s.clock = make_garbage(s, r, height, counter) - s.divider + AFTER_GARBAGE
    begin_game(s, r, height, s.demo != 0, log)
    display_on(s, off)
    s.clock += AFTER_LOAD

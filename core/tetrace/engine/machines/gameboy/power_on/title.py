"""The copyright and title screens."""

from tetrace.engine.compile.jit import at, inner, seldom
from tetrace.engine.machines.gameboy.power_on.clock import (
    IDLE_LOOP,
    link_time,
    load_screen,
    serve_link,
    spin,
)
from tetrace.engine.machines.gameboy.power_on.rules import TITLE_TUNE, Rules
from tetrace.engine.machines.gameboy.power_on.state import (
    COPYRIGHT,
    COPYRIGHT_SETUP,
    COPYRIGHT_SKIP,
    DEMO_A,
    DEMO_B,
    GAME_SETUP,
    OPTIONS_SETUP,
    TITLE,
    TITLE_SETUP,
    State,
)
from tetrace.engine.machines.gameboy.rules import VERSION_1_0
from tetrace.engine.machines.gameboy.state import A_TYPE, B_TYPE, RESET
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START
from tetrace.engine.parts.ledger import Log

COPYRIGHT_FRAMES, SKIPPABLE_FRAMES = (250, 125), 250  # the pair is by version
ROUND_FRAMES, ROUNDS_TO_FIRST_DEMO, ROUNDS_TO_DEMO = 125, 19, 4
DEMO_LEVEL, DEMO_HEIGHT = 9, 2

# Cycles. Three are a load: before the display goes off, while it is off, and after.
LOAD_COPYRIGHT = (0, 235_216, 56)
COPYRIGHT_STAYS, TO_SKIPPABLE, TO_TITLE = 36, 80, 60
SKIPPED, NOT_SKIPPED, TIMED_OUT = 64, 60, 84
LOAD_TITLE = ((0, 267_640, 96), (0, 267_652, 96))  # by version
FIRST_TITLE = 24
LOAD_DEMO = ((264, 222_980, 16), (388, 222_980, 16))  # by mode
ROUND_GOES_ON, NEW_ROUND, CALL_PARTNER, AFTER_LINK, NO_LINK = 28, 76, 5128, 144, 48
ON_SELECT, ON_RIGHT, ON_LEFT = (92, 88), (136, 52), (68, 140)  # by `two_players`
ON_START, WITH_DOWN, ON_START_AND_MORE, ON_NOTHING = 244, 8, 108, 68
BEFORE_LINK, LINK_INTERRUPT, NO_PARTNER = 164, 420, 136


@inner
def begin_demo(s: State, r: Rules, log: Log) -> None:
    if s.demo == DEMO_A:
        s.demo, s.mode, s.height = DEMO_B, B_TYPE, DEMO_HEIGHT
    else:
        s.demo, s.mode = DEMO_A, A_TYPE
    s.menu_levels[at(s.mode)], s.two_players = DEMO_LEVEL, 0
    load_screen(s, r, LOAD_DEMO[at(s.mode)], log)
    s.screen = GAME_SETUP


@inner
def press_start(s: State, keys: int, pressed: int) -> None:
    if not s.two_players:
        s.clock += ON_START
        if keys & DOWN:
            s.clock += WITH_DOWN
            s.heart = 1
        s.timer = s.menu_levels[A_TYPE] = s.menu_levels[B_TYPE] = s.height = s.demo = 0
        s.screen = OPTIONS_SETUP
    elif pressed != START:
        s.clock += ON_START_AND_MORE
    else:  # nothing is plugged into the link port
        s.clock += BEFORE_LINK
        spin(s, IDLE_LOOP, link_time(s))
        serve_link(s, LINK_INTERRUPT)
        s.clock += NO_PARTNER
        s.two_players = 0


@inner
def run_title(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    """`count` is the rounds of `timer` that are left before a demo."""
    if s.timer:
        s.clock += ROUND_GOES_ON
    elif s.count <= 1:
        begin_demo(s, r, log)
        return
    else:
        s.clock += NEW_ROUND
        s.count, s.timer = s.count - 1, ROUND_FRAMES
    s.clock += CALL_PARTNER + (AFTER_LINK if s.link_seen else NO_LINK)
    cursor = at(s.two_players)
    if s.link_seen:
        s.link_seen = 0
    elif pressed & SELECT:
        s.clock += ON_SELECT[cursor]
        s.two_players ^= 1
    elif pressed & (RIGHT | LEFT):
        s.clock += ON_RIGHT[cursor] if pressed & RIGHT else ON_LEFT[cursor]
        s.two_players = 1 if pressed & RIGHT else 0
    elif pressed & START:
        press_start(s, keys, pressed)
    else:
        s.clock += ON_NOTHING


@seldom
def run_first_screens(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    """The work of the screens up to `title`."""
    version = at(r.program_version)
    if s.screen == COPYRIGHT_SETUP:
        load_screen(s, r, LOAD_COPYRIGHT, log)
        s.screen, s.timer = COPYRIGHT, COPYRIGHT_FRAMES[version]
    elif s.screen == COPYRIGHT:
        if s.timer:
            s.clock += COPYRIGHT_STAYS
        elif version == VERSION_1_0:
            s.clock += TO_TITLE
            s.screen = TITLE_SETUP
        else:
            s.clock += TO_SKIPPABLE
            s.screen, s.timer = COPYRIGHT_SKIP, SKIPPABLE_FRAMES
    elif s.screen == COPYRIGHT_SKIP:
        s.clock += SKIPPED if pressed else NOT_SKIPPED if s.timer else TIMED_OUT
        if pressed or not s.timer:
            s.screen = TITLE_SETUP
    elif s.screen == TITLE_SETUP:
        load_screen(s, r, LOAD_TITLE[version], log)
        s.clock += 0 if s.demo else FIRST_TITLE
        s.count = ROUNDS_TO_DEMO if s.demo else ROUNDS_TO_FIRST_DEMO
        s.screen, s.timer, s.tune_request = TITLE, ROUND_FRAMES, TITLE_TUNE
        s.phase, s.redraw, s.score_waits = RESET, 0, 0  # whatever a demo left running stops
        s.active = s.shown = 0
    else:
        run_title(s, r, keys, pressed, log)

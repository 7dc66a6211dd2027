"""What a game from power-on remembers besides play: the clock, the menus and the sound."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import BYTE, COUNT, FLAG, Int, Ints
from tetrace.engine.machines.gameboy import state

SCREENS = (
    *("copyright_setup", "copyright", "copyright_skip", "title_setup", "title"),
    *("options_setup", "type", "music", "level_setup", "level", "height", "name"),
    *("game_setup", "play"),
    *("curtain_setup", "curtain", "ended", "won", "tally", "dance_setup", "dance"),
    # A trace puts "rocket_" or "shuttle_" before these.
    *("wait", "setup", "pad", "smoke", "smoke2", "lift", "flight", "text", "end"),
)
COPYRIGHT_SETUP, COPYRIGHT, COPYRIGHT_SKIP, TITLE_SETUP, TITLE = range(5)
OPTIONS_SETUP, TYPE_MENU, MUSIC_MENU, LEVEL_SETUP, LEVEL_MENU, HEIGHT_MENU, NAME = range(5, 12)
GAME_SETUP, PLAY = range(12, 14)
CURTAIN_SETUP, CURTAIN, ENDED, WON_SCREEN, TALLY_SCREEN, DANCE_SETUP, DANCE = range(14, 21)
LAUNCH_WAIT, LAUNCH_SETUP, PAD, SMOKE, MORE_SMOKE, LIFT, FLIGHT, TEXT, LAUNCH_END = range(21, 30)

DEMOS = ("", "A", "B")
NO_DEMO, DEMO_A, DEMO_B = range(3)
DEMO_FRAMES = 2048  # room for the longer one
SMALL_ROCKET, MIDDLE_ROCKET, LARGE_ROCKET, SHUTTLE = range(4)

MENU_LEVELS, MENU_HEIGHTS = 10, 6
SCORE_TABLES, PLACES = MENU_LEVELS * (1 + MENU_HEIGHTS), 3
NAME_LENGTH, BLANK = 6, 31

PULSE, NOISE, WAVE = range(3)  # the kinds of sound effect
EFFECT_KINDS = 3
EFFECT_COUNT, LONGEST_EFFECT = 14, 1776  # effect 0 is none
TUNE_COUNT, TUNE_LINES = 15, 15_755  # tune 0 is none
STOP_TUNE = TUNE_COUNT  # a request for silence
LONGEST_JINGLE = 32  # the sound of a pause

_EFFECTS = Int(0, EFFECT_COUNT - 1, (EFFECT_KINDS,))
_CYCLES = Int(0, 1 << 24)


class State(state.State, Protocol):
    """The whole console at the end of a frame. Here `divider` is its counter at cycle 0."""

    clock: Annotated[int, COUNT]  # processor cycles since power-on
    vblank: Annotated[int, COUNT]  # when the next display interrupt is due
    interrupted: Annotated[int, FLAG]  # one has been served in this frame
    link_due: Annotated[int, COUNT]  # when the link port's interrupt is due, or 0
    link_seen: Annotated[int, FLAG]  # it has come, and the title is yet to notice
    cycles: Annotated[int, _CYCLES]  # of the last frame, and three parts of them:
    logic_cycles: Annotated[int, _CYCLES]
    sound_cycles: Annotated[int, _CYCLES]
    interrupt_cycles: Annotated[int, _CYCLES]

    row: Annotated[int, COUNT]  # of an emulator's movie: the one that the last picture began
    row_began: Annotated[int, COUNT]
    direction_row: Annotated[int, COUNT]  # the one that gave the last frame its directions
    movie_row: Annotated[int, COUNT]  # and its other buttons

    screen: Annotated[int, Int(0, LAUNCH_END)]  # whose work the next frame does
    held: Annotated[int, BYTE]  # `buttons`, except that a restart forgets them
    count: Annotated[int, COUNT]  # the screen's own: rounds of the title, dance steps and so on
    two_players: Annotated[int, FLAG]  # the title's cursor
    demo: Annotated[int, Int(0, DEMO_B)]
    demo_frame: Annotated[int, Int(0, DEMO_FRAMES - 1)]
    demo_held: Annotated[int, BYTE]
    demo_pieces: Annotated[int, BYTE]  # dealt from its list

    music: Annotated[int, Int(0, state.MUSIC_OFF)]
    menu_levels: Annotated[Ints, Int(0, MENU_LEVELS - 1, (2,))]  # by mode
    height: Annotated[int, Int(0, MENU_HEIGHTS - 1)]
    cursors_hidden: Annotated[Ints, Int(0, 1, (2,))]  # a menu's first and second
    leftover: Annotated[int, _CYCLES]  # the cost of an unseen sprite that the last screen left
    table_due: Annotated[int, FLAG]  # the high scores are to be copied to the screen
    score_waits: Annotated[int, FLAG]  # `score` is yet to be offered to the high scores
    high_scores: Annotated[Ints, Int(0, 1 << 30, (SCORE_TABLES, PLACES))]
    score_place: Annotated[int, Int(0, PLACES)]  # the one just taken, from 1; or 0
    name: Annotated[Ints, Int(0, BLANK, (NAME_LENGTH,))]
    name_cursor: Annotated[int, Int(0, NAME_LENGTH - 1)]
    name_blink: Annotated[int, FLAG]

    # Sprites slow the display, so a wait for it depends on them. Each of these holds three bits
    # for each row of the field: the number of cells there.
    piece_drawn: Annotated[int, COUNT]
    preview_drawn: Annotated[int, COUNT]
    piece_shown: Annotated[int, COUNT]  # as drawn by the end of the last display interval
    preview_shown: Annotated[int, COUNT]
    preview_off: Annotated[int, FLAG]  # by Select or by a pause
    score_stale: Annotated[int, FLAG]  # it has changed since it was printed
    dropped: Annotated[int, FLAG]  # a soft drop was paid, and the score is to be printed
    redraw: Annotated[int, Int(0, state.HEIGHT)]  # outside play: the row to come, from 1; or 0
    tick_due: Annotated[int, FLAG]  # of the tally
    tally_printing: Annotated[int, FLAG]  # the score is to be printed after a tick
    craft: Annotated[int, Int(0, SHUTTLE)]
    smoke_hidden: Annotated[int, FLAG]
    long_flame: Annotated[int, FLAG]

    effect_requests: Annotated[Ints, _EFFECTS]
    effects: Annotated[Ints, _EFFECTS]
    effect_calls: Annotated[Ints, Int(0, LONGEST_EFFECT, (EFFECT_KINDS,))]
    voices_taken: Annotated[Ints, Int(0, 1, (EFFECT_KINDS,))]  # from the tune, by an effect
    tune_request: Annotated[int, Int(0, STOP_TUNE)]
    tune: Annotated[int, Int(0, TUNE_COUNT - 1)]
    tune_line: Annotated[int, Int(0, TUNE_LINES - 1)]  # in the table of costs
    tune_calls: Annotated[int, COUNT]
    jingle: Annotated[int, Int(0, LONGEST_JINGLE)]  # calls since the pause began, or 0

"""The tables of high scores, one for each level and height, and entering a name."""

from tetrace.engine.compile.jit import at, inner, seldom, wide
from tetrace.engine.machines.gameboy.power_on import effects
from tetrace.engine.machines.gameboy.power_on.clock import write_tile
from tetrace.engine.machines.gameboy.power_on.rules import Rules
from tetrace.engine.machines.gameboy.power_on.sound import request_music
from tetrace.engine.machines.gameboy.power_on.state import (
    BLANK,
    LEVEL_MENU,
    MENU_LEVELS,
    NAME,
    NAME_LENGTH,
    PLACES,
    PULSE,
    State,
)
from tetrace.engine.machines.gameboy.state import B_TYPE, CAP, MUSIC_OFF
from tetrace.engine.parts.buttons import DOWN, START, UP, A, B
from tetrace.engine.parts.ledger import Log

LETTER_A, CHARACTERS = 0, 30  # in a ring that ends with the space; heart mode adds one before it
BLINK_FRAMES, REPEAT_DELAY, REPEAT_FRAMES = 7, 23, 9

# Cycles. For a tile, a pair is the work before and after its wait.
FIND_TABLE, PASS_A_TABLE = (3384, 3424), 36  # the pair is by mode
TAKE_PLACE, MOVE_A_SCORE, LOWER, EQUAL, SAME_TWO_DIGITS, LAST_PLACE = 788, 496, 124, 264, 60, 8
PRINT_SCORE = (260, 556, 580, 564, 588, 572, 596)  # by its number of digits
FIND_NAME, PASS_A_NAME, NO_BLINK, BLINK, TEST_BUTTONS = 132, 32, 12, ((108, 24), (112, 24)), 48
UP_HELD, DOWN_HELD, REPEAT_RUNS, REPEAT_FIRES, REPEAT_WAITS = 12, 44, 44, 16, 20
FROM_A, FROM_SPACE, UP_FROM_LAST, UP_FROM_OTHER, DOWN_FROM_OTHER = 144, 156, 128, 144, 160
IN_HEART_MODE = 4
ON_A, AT_LAST_LETTER, TO_LETTER, TO_BLANK = (112, 72), 12, 104, 116
ON_B, AT_FIRST_LETTER, ON_START, ON_NOTHING = (156, 120), 132, 108, 120
FINISH, FINISH_B_TYPE, FINISH_SILENT = (36, 204), 4, 4


@inner
def comparing_cycles(score: int, other: int) -> int:
    """Two scores are compared two digits at a time, from the left."""
    return SAME_TWO_DIGITS * (
        wide(score // 10_000 == other // 10_000) + wide(score // 100 == other // 100)
    )


@seldom
def show_table(s: State) -> int:
    """Offer the last game's score to the chosen table, and print it. Returns cycles."""
    level, height = wide(s.menu_levels[at(s.mode)]), s.height if s.mode == B_TYPE else 0
    table = level + MENU_LEVELS * (s.mode + height)
    cycles = FIND_TABLE[at(s.mode)] + PASS_A_TABLE * (level + height)
    score = min(s.score, CAP) if s.score_waits else 0
    s.score_waits = s.score_place = 0
    for place in range(PLACES):
        other = wide(s.high_scores[table, place])
        if score > other:
            cycles += TAKE_PLACE + comparing_cycles(score, other)
            for lower in range(PLACES - 1, place, -1):
                s.high_scores[table, lower] = s.high_scores[table, lower - 1]
                cycles += MOVE_A_SCORE
            s.high_scores[table, place], s.score_place = score, place + 1
            break
        cycles += EQUAL if score == other else LOWER + comparing_cycles(score, other)
        cycles += LAST_PLACE if place == PLACES - 1 else 0
    for place in range(PLACES):
        rest, digits = min(s.high_scores[table, place], CAP), 0
        while rest:
            rest, digits = rest // 10, digits + 1
        cycles += PRINT_SCORE[digits]
    return cycles


@inner
def begin_name(s: State) -> None:
    for position in range(NAME_LENGTH):
        s.name[position] = BLANK
    s.screen, s.name[0], s.name_cursor, s.name_blink = NAME, LETTER_A, 0, 0


@inner
def change_letter(s: State, direction: int, pressed: int) -> None:
    """Up or Down is held. They repeat by play's `das`, which the next game inherits."""
    s.clock += UP_HELD if direction == UP else DOWN_HELD
    if pressed & direction:
        s.das = REPEAT_DELAY
    else:
        s.das = (s.das - 1) & 255
        s.clock += REPEAT_RUNS + (REPEAT_WAITS if s.das else REPEAT_FIRES)
        if s.das:
            return
        s.das = REPEAT_FRAMES
    ring, letter = CHARACTERS + s.heart, s.name[at(s.name_cursor)]
    if letter == LETTER_A or letter == ring - 1:
        s.clock += FROM_A if letter == LETTER_A else FROM_SPACE
    elif direction == UP:
        s.clock += UP_FROM_LAST if letter == ring - 2 else UP_FROM_OTHER
    else:
        s.clock += DOWN_FROM_OTHER
    s.clock += IN_HEART_MODE * s.heart
    s.name[at(s.name_cursor)] = (letter + (1 if direction == UP else -1)) % ring
    s.effect_requests[PULSE] = effects.CURSOR


@inner
def move_cursor(s: State, r: Rules, pressed: int, log: Log) -> bool:
    """Returns whether the name is finished."""
    if pressed & A:
        write_tile(s, r, ON_A, log)
        s.effect_requests[PULSE] = effects.CONFIRM
        if s.name_cursor == NAME_LENGTH - 1:
            s.clock += AT_LAST_LETTER
            return True
        s.name_cursor += 1
        if s.name[at(s.name_cursor)] == BLANK:
            s.name[at(s.name_cursor)] = LETTER_A
            s.clock += TO_BLANK
        else:
            s.clock += TO_LETTER
    elif pressed & B and s.name_cursor:
        write_tile(s, r, ON_B, log)
        s.name_cursor -= 1
    elif pressed & B:
        s.clock += AT_FIRST_LETTER
    else:
        s.clock += ON_START if pressed & START else ON_NOTHING
        return (pressed & START) != 0
    return False


@seldom
def run_name(s: State, r: Rules, keys: int, pressed: int, log: Log) -> None:
    """The work of the screen `name`."""
    s.clock += FIND_NAME + PASS_A_NAME * (PLACES - s.score_place)
    if s.timer:
        s.clock += NO_BLINK
    else:
        s.timer, s.name_blink = BLINK_FRAMES, s.name_blink ^ 1
        write_tile(s, r, BLINK[at(s.name_blink)], log)
    s.clock += TEST_BUTTONS
    if keys & (UP | DOWN):
        change_letter(s, UP if keys & UP else DOWN, pressed)
    elif move_cursor(s, r, pressed, log):
        write_tile(s, r, FINISH, log)
        s.clock += FINISH_B_TYPE * s.mode + (FINISH_SILENT if s.music == MUSIC_OFF else 0)
        request_music(s)
        s.screen = LEVEL_MENU

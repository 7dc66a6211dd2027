"""From the end of a game back to the menu: the rocket, the B-type bonus and the high scores."""

from tetrace.engine.compile.jit import at, inner
from tetrace.engine.machines.nes.cycles.state import UNKNOWN
from tetrace.engine.machines.nes.rules import Rules
from tetrace.engine.machines.nes.scoring import pay_instalment
from tetrace.engine.machines.nes.screens import LOAD_FRAMES, load
from tetrace.engine.machines.nes.state import (
    AFTER_GAME,
    AFTER_PHASE,
    B_TYPE,
    BEFORE_ENDING,
    BONUS_PAID,
    GAME,
    GAME_ENDED,
    GAME_EXIT,
    LEVEL_MENU,
    LEVEL_MENU_LOADED,
    NAME_ENTRY,
    NAMING,
    ON_ROCKET,
    OVER,
    PAYING_BONUS,
    State,
)
from tetrace.engine.parts.buttons import START
from tetrace.engine.parts.ledger import Log

BIGGEST_ROCKET = 0x120000  # as digits; it stands higher, and so takes longer
COUNTDOWN = 240
INSTALMENTS = 10  # of 100 points, for each level and each height


@inner
def fly_rocket(s: State) -> None:
    if s.timer:
        s.timer -= 1
    elif s.altitude >= 176:
        s.altitude -= 1 - (s.frame_counter & 1)
    else:
        s.altitude = max(s.altitude - (1 if s.altitude > 128 else 2), 0)


@inner
def pay_bonus(s: State, r: Rules, log: Log) -> None:
    """Pay the next instalment, for the level and then for the height; `timer` counts them."""
    for_level = s.level % 10 * INSTALMENTS
    total = for_level + s.height * INSTALMENTS
    if s.timer >= total:
        s.task = BONUS_PAID
        return
    pay_instalment(s, log)
    s.timer += 1
    s.wait = r.ending_waits[3]
    if s.timer == for_level or s.timer == total:
        s.wait += r.ending_waits[2]


@inner
def leave_game(s: State) -> None:
    """Enter the score in the table of its game type, if it is good enough."""
    s.live, s.history, s.count = 0, GAME_ENDED, UNKNOWN  # only a first game's cycles are counted
    table = at(s.game_type)
    if s.score_digits < s.high_scores[table, 2]:
        s.screen, s.task = GAME_EXIT, AFTER_GAME
        return
    entering = s.score_digits
    for rank in range(3):
        if entering >= s.high_scores[table, rank]:
            entering, s.high_scores[table, rank] = s.high_scores[table, rank], entering
    load(s, NAME_ENTRY, NAMING, 0)


@inner
def run_endings(s: State, r: Rules, pressed: int, log: Log) -> None:
    """Do the task that is due, from BEFORE_ENDING to AFTER_GAME."""
    task = s.task
    if task == BEFORE_ENDING:
        s.live = 0
        if s.game_type == B_TYPE:
            s.task, s.wait, s.timer = PAYING_BONUS, LOAD_FRAMES + r.ending_waits[1], 0
        else:
            s.task, s.wait, s.timer = ON_ROCKET, LOAD_FRAMES, COUNTDOWN
            s.altitude = 199 if s.score_digits >= BIGGEST_ROCKET else 191
    elif task == ON_ROCKET and s.altitude:
        fly_rocket(s)
    elif task == PAYING_BONUS:
        pay_bonus(s, r, log)
    elif task <= BONUS_PAID:
        if pressed == START:
            s.screen, s.phase, s.task = GAME, OVER, AFTER_PHASE
    elif task == NAMING:
        if pressed & START:
            s.task, s.wait = AFTER_GAME, 2
    else:
        load(s, LEVEL_MENU, LEVEL_MENU_LOADED, 1)

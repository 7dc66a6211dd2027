"""How a player plays, its state in one game, and the statistics of that game."""

from typing import Annotated, Protocol

from tetrace.engine.compile.records import COUNT, LONG, Int, Ints
from tetrace.engine.parts import rng

CHOICES = 16  # of the random player
FEATURES = 14  # that the bot weighs
TAP = 1 << 16  # the `tap_credit` that one tap uses up
QUIRKS = 16  # more kinds of entry with a quirk and points than any variant has
LONGEST_DROUGHT = 63  # that is counted on its own; longer ones are counted with it


class Strategy(Protocol):
    """What is the same in all the games of a run."""

    is_bot: int
    choices: Annotated[Ints, Int(shape=(CHOICES,))]

    tap_credit_rate: int  # gained a frame, in TAPs
    shift_time: int  # what the bot expects a shift to take, in 256ths of a frame
    das: int
    reaction: int
    drops: int
    weights: Annotated[Ints, Int(shape=(2, FEATURES))]  # while the stack is safe, and when not
    safe_height: int

    restarts: int  # whether a finished game makes way for a new one, with one of these seeds:
    lowest_seed: Annotated[int, COUNT]
    seed_count: Annotated[int, COUNT]
    seed_step: int


class PlayerState(Protocol):
    """One player in one game."""

    rng: Annotated[int, rng.STATE]
    frames_left: Annotated[int, COUNT]
    seed: Annotated[int, COUNT]  # of the game that it is playing, after a restart
    keys: int
    wait: int  # frames until the random player chooses again, or until the bot reacts

    planned_for: int  # 1 + `locks` when the bot last made a plan
    goal_mask: Annotated[int, COUNT]  # the shape that it wants, and its leftmost column
    goal_column: int
    turn_button: int
    tap_credit: int
    taps: int
    idle: int  # frames since it last had a piece to move
    spawn_x: int
    spawn_y: int
    das_wait: int  # a DAS player's last `Motion`; 0 if it has seen none
    das_delay: int
    das_repeat: int


class Tally(Protocol):
    """One game's statistics, by the pieces in the order that they landed."""

    pieces: int
    last_piece: int
    counts: Annotated[Ints, Int(shape=(7,))]
    pairs: Annotated[Ints, Int(shape=(7, 7))]
    drought: int  # pieces since the last I
    longest_drought: int
    droughts: Annotated[Ints, Int(shape=(LONGEST_DROUGHT + 1,))]  # those that ended, by length
    tetrises: int
    quirk_codes: Annotated[Ints, Int(0, LONG, (QUIRKS,))]  # in the order that they first came
    quirk_points: Annotated[Ints, Int(-LONG, LONG, (QUIRKS,))]

"""One player playing one game. The CPU's loops and the GPU's kernels both come here."""

from typing import Any

from tetrace.engine.compile.jit import at, inner, outlined, rarely, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import I, Rules, State
from tetrace.engine.contract.machine import advance, start
from tetrace.engine.parts import rng
from tetrace.engine.parts.ledger import CLEAR, CODE, FIRST, NAMES_A_QUIRK, POINTS, Log
from tetrace.engine.players.bot import bot_keys
from tetrace.engine.players.records import (
    CHOICES,
    LONGEST_DROUGHT,
    QUIRKS,
    Mind,
    Style,
    Tally,
)

LONGEST_HOLD = 16


@inner
def random_keys(style: Style, mind: Mind) -> int:
    """One of the style's choices, held for 1 to 16 frames."""
    if not mind.wait:
        draw = mind.luck  # made at the last change, so that this frame need not wait for it
        mind.luck = rng.scramble(rng.next_state(draw))
        mind.keys, mind.wait = (
            style.choices[draw & (CHOICES - 1)],
            (draw >> 8 & (LONGEST_HOLD - 1)) + 1,
        )
    mind.wait -= 1
    return wide(mind.keys)


@inner
def count_piece(tally: Tally, piece: int) -> None:
    if tally.pieces:
        tally.pairs[at(tally.last_piece), at(piece)] += 1
    tally.counts[at(piece)] += 1
    tally.pieces += 1
    tally.last_piece = piece
    if piece == I:
        tally.droughts[at(min(tally.drought, LONGEST_DROUGHT))] += 1
        tally.drought = 0
    else:
        tally.drought += 1
        tally.longest_drought = max(tally.longest_drought, tally.drought)


@inner
def count_entries(tally: Tally, log: Log) -> None:
    for line in range(log.count):
        code = log.entries[line, CODE]
        tally.tetrises += code == CLEAR and log.entries[line, FIRST] == 4
        if code & NAMES_A_QUIRK and log.entries[line, POINTS]:
            slot = 0
            while slot < QUIRKS - 1 and tally.quirk_codes[slot] not in (0, code):
                slot += 1
            tally.quirk_codes[slot] = code
            tally.quirk_points[slot] += log.entries[line, POINTS]
    log.count = 0


@inner
def finished(s: State) -> bool:
    """Whether the game is over, and all that it earned has been paid."""
    return s.over != 0 and s.banked == 0


@outlined
def begin_again(
    s: State, r: Rules, style: Style, mind: Mind, own: Any, blank: Any, log: Log
) -> None:
    """Put a new game in the place of a finished one. `own` is the state as words."""
    for word in range(len(own)):
        own[word] = blank[word]
    mind.luck = rng.next_state(mind.luck)
    mind.seed = style.lowest_seed + rng.scramble(mind.luck) % style.seed_count * style.seed_step
    mind.planned_for = 0
    start(s, r, mind.seed, log)


@inner
def autoplay(
    s: State,
    r: Rules,
    style: Style,
    mind: Mind,
    tally: Tally,
    log: Log,
    own: Any,
    blank: Any,
    is_bot: bool,
    most: int,
) -> int:
    """Play up to `most` of the frames that `mind` has left, and return how many.

    The tally is kept only if the log has room.
    """
    frames = min(most, mind.frames_left)
    for played in range(frames):
        if rarely(s.over) and finished(s):
            if not style.restarts:
                mind.frames_left = 0
                return played
            begin_again(s, r, style, mind, own, blank, log)
        advance(s, r, bot_keys(s, r, style, mind) if is_bot else random_keys(style, mind), log)
        if log.room:
            if rarely(s.locks != tally.pieces):
                count_piece(tally, wide(s.landed_piece))
            if rarely(log.count):
                count_entries(tally, log)
    mind.frames_left -= frames
    return frames


@kernel
def autoplay_many(
    states: Records,
    rules: Records,
    styles: Records,
    minds: Records,
    tallies: Records,
    logs: Records,
    words: Any,
    blank: Any,
    budget: int,
) -> tuple[int, int]:
    """Let players play until `budget` frames are spent. Returns the games done, and the frames."""
    style, spent = styles[0], 0
    for game in range(len(states)):
        mind, tally = minds[game], tallies[game if logs[0].room else 0]
        s, own, is_bot = states[game], words[game], style.is_bot != 0
        spent += autoplay(
            s, rules[0], style, mind, tally, logs[0], own, blank, is_bot, budget - spent
        )
        if mind.frames_left:
            return game, spent
    return len(states), spent

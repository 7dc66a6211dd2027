"""One player playing one game. The CPU's loops and the GPU's kernels both come here."""

from typing import Any

from tetrace.engine.compile.jit import at, inner, outlined, rarely, wide
from tetrace.engine.compile.kernels import kernel
from tetrace.engine.compile.records import Records
from tetrace.engine.contract.common import I, Rules, State
from tetrace.engine.contract.machine import advance, hands_over, start
from tetrace.engine.parts import rng
from tetrace.engine.parts.ledger import CLEAR, CODE, FIRST, NAMES_A_QUIRK, POINTS, Log
from tetrace.engine.players.bot import bot_keys
from tetrace.engine.players.state import (
    CHOICES,
    LONGEST_DROUGHT,
    QUIRKS,
    PlayerState,
    Strategy,
    Tally,
)

LONGEST_HOLD = 16


@inner
def random_keys(strategy: Strategy, player: PlayerState) -> int:
    """One of the `choices`, held for 1 to 16 frames."""
    if not player.wait:
        draw = player.rng  # made at the last change, so that this frame need not wait for it
        player.rng = rng.scramble(rng.next_state(draw))
        player.keys, player.wait = (
            strategy.choices[draw & (CHOICES - 1)],
            (draw >> 8 & (LONGEST_HOLD - 1)) + 1,
        )
    player.wait -= 1
    return wide(player.keys)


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
def keep_tally(s: State, tally: Tally, log: Log) -> None:
    """Count what the last frame did, if the log has room."""
    if log.room:
        if rarely(s.locks != tally.pieces):
            count_piece(tally, wide(s.landed_piece))
        if rarely(log.count):
            count_entries(tally, log)


@inner
def finished(s: State) -> bool:
    """Whether the game is over, and all that it earned has been paid."""
    return s.over != 0 and s.banked == 0


@inner
def start_anew(s: State, r: Rules, strategy: Strategy, player: PlayerState, log: Log) -> None:
    """Begin a game on a blank state, with a seed that the player draws."""
    player.rng = rng.next_state(player.rng)
    drawn = rng.scramble(player.rng) % strategy.seed_count
    player.seed, player.planned_for = strategy.lowest_seed + drawn * strategy.seed_step, 0
    start(s, r, player.seed, log)


@outlined
def restart_game(
    s: State, r: Rules, strategy: Strategy, player: PlayerState, words: Any, blank: Any, log: Log
) -> None:
    """Put a new game in the place of a finished one. `words` is the state as words."""
    for word in range(len(words)):
        words[word] = blank[word]
    start_anew(s, r, strategy, player, log)


@kernel
def restart_many(
    states: Records, rules: Records, strategies: Records, players: Records, logs: Records
) -> None:
    """`start_anew` on each blank state."""
    for game in range(len(states)):
        start_anew(states[game], rules[0], strategies[0], players[game], logs[0])


@inner
def autoplay(
    s: State,
    r: Rules,
    strategy: Strategy,
    player: PlayerState,
    tally: Tally,
    log: Log,
    state_words: Any,
    blank: Any,
    is_bot: bool,
    most: int,
) -> int:
    """Play up to `most` of the frames that `player` has left, and return how many.

    It stops where the timed step must take over. The tally is kept only if the log has room.
    """
    frames = min(most, player.frames_left)
    for played in range(frames):
        if rarely(hands_over(s)) and not finished(s):
            player.frames_left -= played
            return played
        if rarely(s.over) and finished(s):
            if not strategy.restarts:
                player.frames_left = 0
                return played
            restart_game(s, r, strategy, player, state_words, blank, log)
        keys = bot_keys(s, r, strategy, player) if is_bot else random_keys(strategy, player)
        advance(s, r, keys, log)
        keep_tally(s, tally, log)
    player.frames_left -= frames
    return frames


@kernel
def autoplay_many(
    states: Records,
    rules: Records,
    strategies: Records,
    players: Records,
    tallies: Records,
    logs: Records,
    words: Any,
    blank: Any,
    budget: int,
) -> tuple[int, int]:
    """Let players play until `budget` frames are spent. Returns the games done, and the frames."""
    strategy, spent = strategies[0], 0
    for game in range(len(states)):
        player, tally = players[game], tallies[game if logs[0].room else 0]
        s, state_words, is_bot = states[game], words[game], strategy.is_bot != 0
        spent += autoplay(
            s,
            rules[0],
            strategy,
            player,
            tally,
            logs[0],
            state_words,
            blank,
            is_bot,
            budget - spent,
        )
        if player.frames_left and not (hands_over(s) and spent < budget):
            return game, spent
    return len(states), spent

"""The players that `Batch.play` and `simulate` can use: "random", "bot" or a `Bot` of your own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, dtype_of
from tetrace.engine.parts import rng
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.players.state import TAP, PlayerState, Strategy
from tetrace.errors import TetraceError, quote, require_int, unknown
from tetrace.variants import Variant

MAX_REACTION = 600
DAS_SHIFT_FRAMES = 6  # what the bot expects of auto-shift; the NES's is among the slowest

# The weights in `evaluation.cost`, found by a cross-entropy search on NES games from level 18.
_SURVIVAL = (402, 309, 752, 4, 283, 730, 426, -35, 929, 10, -106, 74, -300, -770)
_TETRIS = (3823, 390, 384, -50, 405, 1033, 206, 783, 1278, 281, -309, -113, 1575, -1745)
# Each style's weights, and the height of the stack up to which it uses them.
_STYLES = {"survival": (_SURVIVAL, 0), "tetris": (_TETRIS, 9)}


@dataclass(frozen=True, kw_only=True)
class Bot:
    """A heuristic player with human limits.

    Attributes:
        tap_rate: Taps a second; at most one on every second frame has any effect.
        das: Hold a direction and let the game repeat it, in place of tapping it.
        reaction: Frames from a piece's appearance to the first press.
        style: "survival" keeps the stack low; "tetris" builds for tetrises while that is safe.
        drop: Drop the piece once it is lined up, with a hard drop where the game has one.
    """

    tap_rate: float = 12
    das: bool = False
    reaction: int = 0
    style: str = "survival"
    drop: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.tap_rate, int | float) or not 0.1 <= self.tap_rate <= 1000:
            raise TetraceError(f"tap_rate must be from 0.1 to 1,000, not {quote(self.tap_rate)}")
        require_int("reaction", self.reaction, 0, MAX_REACTION)
        if self.style not in list(_STYLES):
            raise unknown("style", self.style, _STYLES)


Player = Bot | str


def check_player(player: Player) -> Bot | None:
    """The bot that `player` names, or None for random input."""
    if isinstance(player, Bot):
        return player
    if player not in ("bot", "random"):
        raise unknown("player", player, ("bot", "random"))
    return Bot() if player == "bot" else None


def strategy_of(player: Player, variant: Variant, *, restart: bool = False) -> Records:
    """An array of one `Strategy`."""
    strategies = np.zeros(1, dtype_of(Strategy))
    strategy, r, seeds = strategies[0], variant.rules[0], variant.machine.seeds
    strategy.restarts = bool(restart)
    strategy.lowest_seed, strategy.seed_count, strategy.seed_step = (
        seeds.start,
        len(seeds),
        seeds.step,
    )
    up, down = r.turn_up or r.turn_down, r.turn_down or r.turn_up
    moves = [LEFT, LEFT, RIGHT, RIGHT, up, up, down, up | RIGHT, down | LEFT]
    strategy.choices = [0, 0, 0, *moves, r.soft_button, r.soft_button, r.hard_button, r.hold_button]
    if bot := check_player(player):
        frames = max(variant.frame_rate / bot.tap_rate, 2)
        strategy.is_bot, strategy.tap_credit_rate = 1, round(TAP / frames)
        strategy.shift_time = round(256 * (DAS_SHIFT_FRAMES if bot.das else frames))
        strategy.das, strategy.reaction, strategy.drops = (
            bool(bot.das),
            bot.reaction,
            bool(bot.drop),
        )
        weights, strategy.safe_height = _STYLES[bot.style]
        strategy.weights = [weights, _SURVIVAL]
    return strategies


def new_players(seeds: NDArray[np.int64]) -> Records:
    """A player for each of these seeds."""
    players = np.zeros(len(seeds), dtype_of(PlayerState))
    players["rng"] = rng.scramble_all(seeds + rng.scramble_all((~seeds) >> 32))
    players["tap_credit"] = TAP
    return players


new_minds, style_of = new_players, strategy_of

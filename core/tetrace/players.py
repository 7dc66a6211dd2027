"""The players that `Batch.play` and `simulate` can use: "random", "bot", a `Bot` or a policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from tetrace.checks import require
from tetrace.engine.compile.records import Records, dtype_of
from tetrace.engine.finder.features import FEATURES
from tetrace.engine.parts import rng
from tetrace.engine.parts.board import MAX_WIDTH
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.players.state import TAP, PlayerState, Strategy
from tetrace.errors import TetraceError, quote, require_int, unknown
from tetrace.runtime.batch_finder import Finder, Hands
from tetrace.runtime.batch_policy import BotPolicy, Policy, PolicyPlayer
from tetrace.runtime.setup import Setup
from tetrace.variants import Variant

MAX_REACTION = 600
MAX_WEIGHT = 1e15
DAS_SHIFT_FRAMES = 6  # what the bot expects of auto-shift where a machine has no `Motion`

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
        tucks: Tuck and spin pieces under overhangs.
        lookahead: 1 to try the next piece too before it chooses.
        weights: In place of the style: it takes the placement with the greatest sum of these
            weights times the `features` of the same names.
    """

    tap_rate: float = 12
    das: bool = False
    reaction: int = 0
    style: str = "survival"
    drop: bool = True
    tucks: bool = False
    lookahead: int = 0
    weights: Mapping[str, float] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.tap_rate, Real) or not 0.1 <= self.tap_rate <= 1000:
            raise TetraceError(f"tap_rate must be from 0.1 to 1,000, not {quote(self.tap_rate)}")
        require_int("reaction", self.reaction, 0, MAX_REACTION)
        if self.style not in list(_STYLES):
            raise unknown("style", self.style, _STYLES)
        if not isinstance(self.lookahead, bool):
            require_int("lookahead", self.lookahead, 0, 1)
        if self.weights is not None:
            object.__setattr__(self, "weights", _checked(self.weights))
            if self.style != Bot.style:
                raise TetraceError("weights take the place of a style, so give only one of them")
        if _uses_finder(self):
            Hands(self.tap_rate)


Player = Bot | str | Policy


def _checked(weights: Mapping[str, float]) -> dict[str, float]:
    require("weights", weights, dict, "a dict from the names of features to numbers")
    for name, weight in weights.items():
        if name not in FEATURES:
            raise unknown("feature", name, FEATURES)
        if not isinstance(weight, Real) or not abs(weight) <= MAX_WEIGHT:
            raise TetraceError(
                f"the weight of {name} must be a number within {MAX_WEIGHT:g} of 0, "
                f"not {quote(weight)}"
            )
    return {name: float(weight) for name, weight in weights.items()}


def _uses_finder(bot: Bot) -> bool:
    return bool(bot.tucks or bot.lookahead) or bot.weights is not None


def check_player(player: Player) -> Bot | None:
    """The bot that `player` names, or None for random input or a policy."""
    if isinstance(player, Bot):
        return player
    if callable(player):
        return None
    if not isinstance(player, str) or player not in ("bot", "random"):
        raise unknown("player", player, ("bot", "random"))
    return Bot() if player == "bot" else None


def policy_of(player: Player, setup: Setup, hands: Hands, threads: int) -> PolicyPlayer | None:
    """What plays for a player that thinks a piece at a time; None for the others.

    `hands` are a policy's limits; a bot has its own.
    """
    if callable(player):
        return PolicyPlayer(Finder(setup, hands, threads), player)
    if hands != Hands():
        raise TetraceError(
            "tap_rate, das, reaction, hold and drop are a policy's; a Bot has its own"
        )
    bot = check_player(player)
    if bot is None or not _uses_finder(bot):
        return None
    own_hands = Hands(bot.tap_rate, bool(bot.das), bot.reaction, drop=bool(bot.drop))
    finder, strategies = Finder(setup, own_hands, threads), strategy_of(bot, setup.variant)
    policy = BotPolicy(finder, strategies, bot.weights, bool(bot.tucks), bot.lookahead)
    return PolicyPlayer(finder, policy)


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
        if r.field_width > MAX_WIDTH:  # it counts a row's cells, and one wall, in 16 bits
            raise TetraceError(f"the bot plays in fields of up to {MAX_WIDTH} columns")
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

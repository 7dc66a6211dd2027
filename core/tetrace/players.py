"""The players that `Batch.play` and `simulate` can use: "random", "bot" or a `Bot` of your own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tetrace.engine.compile.records import Records, dtype_of
from tetrace.engine.parts import rng
from tetrace.engine.parts.buttons import LEFT, RIGHT
from tetrace.engine.players.records import TAP, Mind, Style
from tetrace.errors import TetraceError, quote, require_int, unknown
from tetrace.variants import Variant

MAX_REACTION = 600
DAS_SHIFT_FRAMES = 6  # what the bot expects of auto-shift; the NES's is among the slowest

# The weights of `judge`'s features, found by a cross-entropy search on NES games from level 18.
_DIG = (402, 309, 752, 4, 283, 730, 426, -35, 929, 10, -106, 74, -300, -770)
_BUILD = (3823, 390, 384, -50, 405, 1033, 206, 783, 1278, 281, -309, -113, 1575, -1745)
_STYLES = {"survival": (_DIG, 0), "tetris": (_BUILD, 9)}  # with the height up to which they hold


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


def style_of(player: Player, variant: Variant, *, restart: bool = False) -> Records:
    """An array of one `Style`."""
    styles = np.zeros(1, dtype_of(Style))
    style, r, seeds = styles[0], variant.rules[0], variant.machine.seeds
    style.restarts = bool(restart)
    style.lowest_seed, style.seed_count, style.seed_step = seeds.start, len(seeds), seeds.step
    up, down = r.turn_up or r.turn_down, r.turn_down or r.turn_up
    moves = [LEFT, LEFT, RIGHT, RIGHT, up, up, down, up | RIGHT, down | LEFT]
    style.choices = [0, 0, 0, *moves, r.soft_button, r.soft_button, r.hard_button, r.hold_button]
    if bot := check_player(player):
        frames = max(variant.frame_rate / bot.tap_rate, 2)
        style.is_bot, style.charge_rate = 1, round(TAP / frames)
        style.shift_time = round(256 * (DAS_SHIFT_FRAMES if bot.das else frames))
        style.das, style.reaction, style.drops = bool(bot.das), bot.reaction, bool(bot.drop)
        weights, style.safe_height = _STYLES[bot.style]
        style.weights = [weights, _DIG]
    return styles


def new_minds(seeds: NDArray[np.int64]) -> Records:
    """A player for each of these seeds."""
    minds = np.zeros(len(seeds), dtype_of(Mind))
    minds["luck"] = rng.scramble_all(seeds + rng.scramble_all(~seeds >> 32))
    minds["charge"] = TAP
    return minds

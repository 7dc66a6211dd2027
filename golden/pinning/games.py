"""The games that are pinned. Each recipe suits any variant that has the rules it is after."""

from collections.abc import Callable, Collection
from functools import cache, partial
from random import Random
from typing import Any

from pinning.tables import setups
from pinning.take import PAD, Take
from tetrace import Game, Variant, new
from tetrace.engine.contract.common import PIECES
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, START, A, B
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.calculator import apply, parse_events
from tetrace.variants import find

Recipe = Callable[[Variant, Random], Take]

ATTEMPTS = 12
HIGH_LEVEL = 55  # where multipliers have stopped and 16-bit awards wrap round
MOST_LINES_A_LEVEL = 1000

# A board, the pieces to place on it, and the moves of each.
SPINS = {
    "t-spin": ("...#....../###...####/####.#####/#.########", "T", ["A_A"]),
    "wall-spin": (".#########/#.########", "T", ["LLL_A"]),
    "last-kick": ("##......../#........./#.########/#..#######/#..#######", "T", ["_LLA"]),
    "mini-double": ("##......../........../#........./#..#######/#.########", "T", ["AA_LLLB"]),
    "triple-spin": ("##......../#........./#.########/#..#######/#.########", "T", ["_LLA"]),
}
SQUARES = {
    "gold": ("/".join([".....#####"] * 4), "OOOOI", ["LLLL", "LL", "LLLL", "LL"]),
    "silver": ("/".join([".....#####"] * 4), "OOIII", ["LLLL", "LL", "LLL", "LLL"]),
}


def level_above_first(variant: Variant, steps: int) -> int:
    """So many levels up, but short of the last."""
    r = variant.rules[0]
    return int(max(min(r.lowest_level + steps, r.highest_level - 1), r.lowest_level))


@cache
def lines_before_rise(variant: Variant, level: int) -> int:
    """The line count from which one more row raises this level or ends the stage."""
    game, single = new(variant, level=level), parse_events("single")[0]
    for _ in range(MOST_LINES_A_LEVEL):
        lines = game.lines
        apply(game, single)
        if game.level != level or game.over or game.lines < lines:
            return min(lines, int(variant.rules[0].highest_lines))
    return 0


def well(rows: int, column: int, width: int = 1) -> str:
    """A board of rows that are full but for one gap."""
    return "/".join([("#" * column + "." * width).ljust(10, "#")] * rows)


def _then_any(pieces: str, random: Random) -> str:
    return pieces + "".join(random.choices(PIECES, k=120))


def climb(variant: Variant, random: Random) -> Take:
    """A tapping player goes up from the first level."""
    level = level_above_first(variant, 0)
    lines = max(lines_before_rise(variant, level) - 5, 0)
    take = Take(variant, random, level=level, lines=lines, board=well(5, random.randrange(9), 2))
    take.bot(3600)
    return take


def das(variant: Variant, random: Random) -> Take:
    """A DAS player builds for tetrises at speed, and lets some pieces fall by themselves."""
    seed = variant.machine.default_seed  # in Sega's games, the power-on pattern
    take = Take(variant, random, level=level_above_first(variant, 7), seed=seed)
    take.bot(1500, das=True, style="tetris")
    take.bot(900, das=True, drop=False)
    return take


def tetrises(variant: Variant, random: Random) -> Take:
    """Two in a row on a high level: the first ends the level, and the second empties the field."""
    level = level_above_first(variant, random.choice([HIGH_LEVEL, HIGH_LEVEL, 12, 8]))
    start = {"level": level, "lines": lines_before_rise(variant, level)}
    pieces = _then_any("II", random)
    take = Take(variant, random, board=well(8, random.choice([4, 5])), pieces=pieces, **start)
    take.bot(600, tap_rate=30)
    return take


def max_out(variant: Variant, random: Random) -> Take:
    """A game that begins just short of the highest score."""
    score = int(variant.rules[0].highest_score) - 150
    take = Take(
        variant, random, level=level_above_first(variant, 3), score=score, board=well(4, 4, 2)
    )
    take.bot(600)
    return take


def mash(variant: Variant, random: Random) -> Take:
    """Random buttons over a deep gap, to the end of the game."""
    take = Take(variant, random, level=level_above_first(variant, 4), board=well(6, 3, 4))
    take.mash(2500)
    return take


def slide(variant: Variant, random: Random) -> Take:
    """Turns and shifts on a ragged stack, with few drops: lock delays, their resets, and kicks."""
    heights = [random.randrange(5, 12) for _ in range(10)]
    board = ["".join("#" if row < top else "." for top in heights) for row in range(12)[::-1]]
    board = [row[:9] + "." for row in board]
    take = Take(variant, random, level=level_above_first(variant, 8), board="/".join(board))
    take.mash(600, (LEFT, RIGHT, A, B))
    take.mash(900, (LEFT, RIGHT, A, B, DOWN, SELECT))
    return take


def brink(variant: Variant, random: Random) -> Take:
    """Random buttons, Start among them, on a stack that nearly reaches the top."""
    rows = int(variant.rules[0].field_height) - random.choice([0, 0, 1, 2, 4])
    board = well(rows, *random.choice([(3, 4), (4, 3), (4, 2)]))
    if random.random() < 0.5:  # only its upper rows can be filled
        board = "/".join([*board.split("/")[: random.choice([1, 2, 3])], *[well(1, 0)] * rows])
    board = "/".join(board.split("/")[:rows])
    take = Take(variant, random, level=level_above_first(variant, 6), board=board)
    take.mash(800, (*PAD, START) if random.random() < 0.5 else PAD)
    return take


def overhead(variant: Variant, random: Random) -> Take:
    """An upright I fills one of the two top rows, and juts out of the field."""
    rows = int(variant.rules[0].field_height) - random.choice([1, 2])
    board = f"{well(1, random.choice([4, 5]))}/{well(rows, 0)}"
    return prepared((board, "I", ["A"]), variant, random)


def hot_lines(variant: Variant, random: Random) -> Take:
    """Rows that clear half-way up the field."""
    take = Take(
        variant, random, board=f"{well(6, 4, 2)}/{well(9, 0)}", pieces=_then_any("OOO", random)
    )
    for _ in range(3):
        take.place("")
    take.bot(600)
    return take


def prepared(plan: tuple[str, str, list[str]], variant: Variant, random: Random) -> Take:
    """Set moves on a set board, and then the bot."""
    board, pieces, moves = plan
    pieces = _then_any(pieces, random)
    take = Take(variant, random, level=level_above_first(variant, 3), board=board, pieces=pieces)
    for each in moves:
        take.place(each)
    take.bot(400)
    return take


def _with(settings: dict[str, Any], variant: Variant, random: Random) -> Take:
    """The end of a level or stage under other settings."""
    variant = find(variant, settings)
    level = level_above_first(variant, 5)
    take = Take(variant, random, level=level, lines=lines_before_rise(variant, level))
    take.bot(2000, tap_rate=20)
    return take


def recipes(variant: Variant) -> dict[str, Recipe]:
    """The games of one variant, by name."""
    rules = variant.stored
    found: dict[str, Recipe] = {
        each.__name__: each for each in (climb, das, tetrises, mash, slide, brink, overhead)
    }
    if rules.get("score_cap"):
        found["max-out"] = max_out
    if rules.get("lock_moves"):
        found["stall"] = partial(prepared, ("", "T", ["_" + "LR" * 12]))
    if "round" in rules:
        found["garbage"] = partial(_with, {"round": 2})
    if any(rules.get("hot_lines", ())):
        found["hot-lines"] = hot_lines
    if rules.get("spins") or rules.get("avalanche"):
        found |= {name: partial(prepared, plan) for name, plan in SPINS.items()}
    if rules.get("squares") or rules.get("gold_lines"):
        found |= {name: partial(prepared, plan) for name, plan in SQUARES.items()}
    for mode in [each["mode"] for each in setups(variant) if "mode" in each]:
        found[f"mode-{mode.lower()}"] = partial(_with, {"mode": mode})
    return found


def quirks_of(game: Game) -> set[str]:
    """The quirks that a game has triggered."""
    return {entry.quirk for entry in game.events if entry.quirk}


def changes_level(game: Game) -> bool:
    """Whether a game has been on two levels."""
    return len({entry.level for entry in game.events} | {game.level}) > 1


def best_take(variant: Variant, name: str, shown: Collection[str]) -> Take:
    """The most eventful of several attempts. `shown` has the quirks that other games show."""

    def merit(take: Take) -> tuple[int, ...]:
        game = take.game
        fresh = quirks_of(game).difference(shown)
        return (
            len(fresh),
            changes_level(game),
            stepper_of(game).get("rows_cleared"),
            stepper_of(game).get("locks"),
        )

    recipe, random = recipes(variant)[name], Random(f"{variant.id} {name}")
    return max((recipe(variant, random) for _ in range(ATTEMPTS)), key=merit)

"""Scores in the general machine's games, through the calculator.

One figure is published: the 464 of a tetris at level 55 in Tetris 2 + Bombliss. Every other is
derived, by working a source's rule or table out apart from the engine.
"""

import numpy as np
import pytest

import tetrace
from support import IDS, random_buttons
from tetrace.engine.compile import records
from tetrace.engine.machines.general import calculator, field
from tetrace.engine.parts import board
from tetrace.engine.parts.buttons import DOWN, SELECT, UP, A
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.calculator.calculator import EVENTS

GENERAL = [each for each in IDS if tetrace.new(each).variant.machine.name == "general"]
NINTENDO_TABLE = {0: (40, 100, 300, 1200), 1: (80, 200, 600, 2400), 2: (120, 300, 900, 3600)}
NINTENDO_TABLE[9] = (400, 1000, 3000, 12000)
CLEARS = "single double triple tetris"

# The variant, the events, where they start, and what each event pays.
EXAMPLES = [
    ("electronika-60@1", "none none+fall=19", {}, [22, 3]),
    ("electronika-60@1", "none+fall=4+hidden", {"level": 9}, [50]),
    ("electronika-60@1", "none none+fall=19", {"level_term": "from-level-1"}, [19, 0]),
    ("electronika-60@1", "none", {"level_term": "from-level-1", "level": 1}, [25]),
    ("electronika-60@1", "none+peeked tetris", {"preview": False}, [27, 27]),
    ("ibm-pc", "none+fall=5+hard=13 none+fall=18 none+hidden", {"preview": True}, [14, 1, 24]),
    ("ibm-pc", "none+hidden", {"level": 9}, [51]),
    ("ibm-pc", "none+fall=2+peeked", {"level": 3}, [26]),
    (
        "spectrum-holobyte",
        "none+hidden none none+height=1+hidden none+height=1",
        {},
        [24, 18, 5, 3],
    ),
    ("spectrum-holobyte", "none+height=17+hidden none+fall=3", {"level": 9}, [39, 28]),
    ("sega", "triple", {"level": 1}, [900]),
    ("sega", "single+soft=10", {"level": 2}, [220]),
    ("sega", "tetris", {"level": 99}, [10_000]),
    ("sega", "double+pc", {}, [4000]),
    ("sega", "tetris+pc+soft=16", {"level": 8}, [100_080]),
    ("sega", "tetris tetris tetris", {}, [2000, 2000, 4000]),
    ("sega", "tetris+pc", {"score": 990_000}, [9999]),
    ("bloxeed", "tetris+pc+soft=16", {"level": 8}, [100_080]),
    ("tetris-s", "tetris+pc+soft=16", {"level": 8}, [100_080]),
    ("flash-point", "tetris+pc+soft=3", {"level": 2}, [6]),
    ("flash-point", "tetris+pc", {"mode": "normal"}, [20_000]),
    ("flash-point", "stage-clear stage-clear", {"stage": 4}, [1000, 2000]),
    ("flash-point", "stage-clear", {"stage": 100}, [25_000]),
    ("flash-point", "stage-clear+bonus=640+record", {"stage": 5}, [2640]),
    ("tetris2-bombliss", "single", {"level": 1}, [40]),
    ("tetris2-bombliss", "tetris", {"level": 30}, [36_000]),
    ("tetris2-bombliss", "tetris", {"level": 54}, [64_800]),
    ("tetris2-bombliss", "tetris triple", {"level": 55}, [464, 16_500]),
    ("tetris2-bombliss", "tetris", {"level": 56}, [1664]),
    ("tetris2-bombliss", "tetris", {"level": 109}, [65_264]),
    ("tetris2-bombliss", "tetris", {"level": 110}, [928]),
    ("tetris2-bombliss", "triple", {"level": 219}, [164]),
    ("tetris2-bombliss", "double", {"level": 656}, [64]),
    ("tetris2-bombliss", "single", {"level": 1639}, [24]),
    ("tetris2-bombliss", "single", {"first_level": 0}, [40]),
    ("tetris2-bombliss", "tetris", {"first_level": 0, "level": 54}, [464]),
    ("tetris2-bombliss", "tetris", {"first_level": 0, "level": 55}, [1664]),
    ("tetris2-bombliss", "none+soft=4 none+soft=17", {}, [4, 5]),
    ("super-tetris2-bombliss", "tetris+soft=9", {"level": 54}, [66_005]),
    ("tetris-dr-mario", "tetris", {"lines": 8}, [2400]),
    ("tetris-dr-mario", "double", {"level": 8, "lines": 88}, [1000]),
    ("tetris-dr-mario", "tetris none+soft=8", {"level": 15}, [12_000, 8]),
    ("super-tetris3", "tetris none+soft=9", {"level": 20}, [25_200, 6]),
    ("super-tetris3-standard", "tetris+soft=9 stage-clear", {"level": 9}, [0, 1206]),
    ("super-tetris3-standard", "single single triple life-lost", {}, [0, 0, 0, 380]),
    ("super-tetris3-standard", "tetris stage-clear", {"lines": 24}, [1200, 0]),
    ("bps-pc", "tetris+hard=16 stage-clear", {}, [0, 1217]),
    ("tetris-x", "single+soft=5", {"level": 11}, [480]),
    ("tetris-x", "tetris", {"level": 51}, [62_400]),
    ("tetris-x", "tetris", {"level": 120}, [145_200]),
    ("tetris-64", "tetris+soft=12", {"level": 30}, [1200]),
    ("dx", "tetris", {"level": 19}, [24_000]),
    ("dx", "tetris", {"level": 20}, [25_200]),
    ("dx", "tetris", {"level": 30}, [25_200]),
    ("dx", "none+earlier=5+soft=3", {}, [8]),
    ("dx", "tetris", {"score": 9_999_000}, [999]),
    ("superlite-1500", "double+soft=4", {"level": 5}, [600]),
    ("superlite-1500", "tetris+pc", {}, [1_001_200]),
    ("worlds-popular", "tetris", {}, [1200]),
    ("worlds-popular", "double", {"level": 5}, [500]),
    ("worlds-popular", "single", {"level": 10}, [400]),
    ("worlds-popular", "none+earlier=5+soft=3 none+earlier=5+soft=7 none+hard=18", {}, [3, 7, 18]),
    ("worlds-popular", "tetris", {"score": 999_000}, [1000]),
    ("wonderswan", "single+hard=9", {}, [40]),
    ("wonderswan", "triple", {"level": 3}, [900]),
    ("wonderswan", "tetris+pc", {"level": 2}, [1_002_400]),
    ("wonderswan", "tetris tetris", {}, [1200, 1200]),
    ("tetris-advance", "tetris tetris single tetris", {}, [1200, 1800, 40, 1200]),
    ("tetris-advance", "tetris none tetris", {}, [1200, 0, 1800]),
    ("kiwamemichi", "tetris", {"level": 2, "lines": 28}, [4800]),
    ("dtet", "single none", {}, [0, 40]),
    ("dtet", "single double tetris none", {}, [0, 0, 0, 2680]),
    ("dtet", "single single none", {"level": 2}, [0, 0, 360]),
    ("dtet", "single single life-lost single none", {}, [0, 0, 120, 0, 40]),
    ("n-blox", "single+fall=16 single+fall=6+soft=4+hard=6", {}, [57, 57]),
    ("n-blox", "tetris", {"level": 10}, [12_001]),
    ("tetris-4d", "single tetris+soft=3", {}, [80, 2400]),
    ("tetris-4d", "tetris", {"level": 50}, [122_400]),
    ("tetris-4d", "none+soft=8", {"drop_points": True}, [16]),
    ("guideline", "triple", {"level": 7}, [3500]),
    ("guideline", "tetris+b2b", {"level": 4}, [4800]),
    ("guideline", "mini-double", {"level": 3}, [1200]),
    ("guideline", "mini-double+b2b", {}, [600]),
    ("guideline", "double+combo=3", {"level": 6}, [2700]),
    ("guideline", "tetris none single", {"lines": 8}, [800, 0, 200]),
    ("guideline", "mini tspin none+soft=4+hard=15 single+pc", {"level": 2}, [200, 800, 34, 200]),
    ("guideline", "single single", {"combo_points": 0}, [100, 100]),
    ("guideline", "single+pc", {"perfect_clear_bonus": True, "level": 2}, [1800]),
    ("guideline", "tspin-double tspin-triple", {"goal": "variable"}, [1200, 4900]),
    ("practice", "tspin-double none double", {}, [1200, 0, 300]),
    ("practice", "quad none none tspin-double", {}, [800, 0, 0, 1800]),
    ("practice", "quad none single none quad", {}, [800, 0, 100, 0, 800]),
    ("practice", "single single single", {}, [100, 150, 200]),
    ("practice", "quad tspin-double", {}, [800, 1850]),
    ("practice", "single+pc none double+pc none triple+pc", {}, [900, 0, 1500, 0, 2300]),
    ("practice", "quad+pc none quad+pc", {}, [2800, 0, 4400]),
    ("practice", "double+pc+combo=2", {}, [1600]),
    ("practice", "mini-single tspin mini-single mini mini-double", {}, [200, 0, 300, 0, 600]),
    ("practice", "tspin-single none tspin-triple none+soft=3+hard=9", {}, [800, 0, 2400, 0]),
    ("tetris-ds", "tetris", {}, [800]),
    ("tetris-ds", "tetris single single", {"lines": 8}, [800, 200, 200]),
    ("tetris-ds", "tetris+b2b", {"lines": 12}, [2400]),
    ("tetris-ds", "mini-single", {"lines": 25}, [600]),
    ("tetris-ds", "tspin-single", {"lines": 25}, [2400]),
    ("tetris-ds", "tspin-triple+b2b", {"lines": 195}, [48_000]),
    ("tetris-ds", "mini tspin mini-double none+soft=4+hard=15", {}, [100, 400, 1200, 34]),
    ("worlds-tetris", CLEARS, {}, [1, 3, 5, 8]),
    ("worlds-tetris", "tetris tetris single tetris", {}, [8, 12, 1, 8]),
    ("worlds-tetris", "tspin-double tetris", {}, [7, 12]),
    ("worlds-tetris", "tspin tspin-single tspin-double tspin-triple", {}, [1, 3, 7, 6]),
    ("worlds-square", "single+silver tetris+gold tetris+gold+silver tetris", {}, [6, 48, 68, 8]),
    ("worlds-cascade", "double single+wave tetris+wave tetris+wave", {}, [3, 3, 11, 13]),
    ("worlds-hotline", "tetris tetris+row=2 tetris+row=17", {}, [0, 1, 15]),
    ("worlds-hotline", "double+row=14+top=17 triple+row=17+middle=19+top=20", {}, [7, 15]),
    ("tetris-deluxe", "tetris tetris double", {}, [8, 12, 3]),
]


@pytest.mark.parametrize(("variant", "events", "given", "points"), EXAMPLES)
def test_example(variant, events, given, points):
    assert [step.points for step in tetrace.score(variant, events, **given).steps] == points


@pytest.mark.parametrize("variant", ["sega", "bloxeed", "tetris-s"])
@pytest.mark.parametrize("level", [*range(10), 99])
def test_the_sega_table(variant, level):
    paid = [tetrace.score(variant, each, level=level).score for each in CLEARS.split()]
    paid.append(tetrace.score(variant, "none+soft=1", level=level).score)
    assert paid == [base * (min(level // 2, 4) + 1) for base in (100, 400, 900, 2000, 1)]


@pytest.mark.parametrize(
    "variant",
    "super-tetris2-bombliss tetris-dr-mario super-tetris3 tetris-x tetris-dx superlite-1500 "  # noqa: SIM905
    "tetris-advance kiwamemichi".split(),
)
@pytest.mark.parametrize("level", NINTENDO_TABLE)
def test_the_nintendo_table(variant, level):
    paid = tuple(tetrace.score(variant, each, level=level).score for each in CLEARS.split())
    assert paid == NINTENDO_TABLE[level]


# The variant, the events, where they start, and the lines and level after each event.
PROGRESS = [
    ("ibm-pc", "double single", {"lines": 8}, [(10, 0), (11, 1)]),
    ("ibm-pc", "tetris", {"lines": 99, "level": 9}, [(103, 9)]),
    ("sega", "triple triple triple single", {}, [(3, 0), (6, 1), (9, 1), (10, 2)]),
    ("sega", "single+timeout none+timeout none", {}, [(1, 0), (1, 1), (1, 1)]),
    ("sega", "single", {"lines": 3}, [(4, 1)]),
    ("sega", "single", {"lines": 3, "level": 2}, [(4, 2)]),
    ("worlds-tetris", "single", {"lines": 4}, [(5, 2)]),
    ("sega", "tetris", {"lines": 998, "level": 99}, [(999, 99)]),
    ("tetris-x", "triple single", {"lines": 516, "level": 51}, [(519, 51), (520, 52)]),
    ("tetris-4d", "triple single", {"lines": 6, "level": 50}, [(9, 50), (10, 51)]),
    ("dx", "tetris", {"lines": 309, "level": 30}, [(313, 30)]),
    ("super-tetris3", "tetris", {"lines": 99, "level": 10}, [(103, 10)]),
    ("tetris-dr-mario", "single", {"lines": 89, "level": 15}, [(90, 15)]),
    ("tetris-dr-mario", "single", {"lines": 99, "level": 15}, [(100, 16)]),
    ("tetris-dr-mario", "single", {"lines": 129, "level": 18}, [(130, 19)]),
    ("dtet", "tetris tetris", {}, [(4, 0), (8, 1)]),
    ("wonderswan", f"{CLEARS} tetris", {}, [(1, 1), (4, 1), (9, 1), (17, 2), (29, 3)]),
    ("tetris-deluxe", "tetris double", {}, [(8, 1), (11, 2)]),
    ("tetris-deluxe", "tetris tetris", {}, [(8, 1), (20, 3)]),
    ("tetris-ds", "tetris", {"lines": 8}, [(12, 2)]),
    ("tetris-ds", "tetris", {"lines": 8, "level": 5}, [(12, 5)]),
    ("worlds-tetris", "tetris triple double double", {}, [(8, 2), (13, 2), (16, 2), (19, 3)]),
    ("worlds-square", "tetris double", {}, [(8, 1), (11, 2)]),
    ("guideline", "tspin tspin tetris", {"goal": "variable"}, [(4, 1), (8, 2), (16, 2)]),
    ("practice", "quad*3", {}, [(4, 0), (8, 0), (12, 0)]),
    ("super-tetris3-standard", "tetris stage-clear", {"lines": 24}, [(0, 1), (0, 1)]),
    ("super-tetris3-standard", "stage-clear", {"level": 9}, [(0, 0)]),
    ("tetris2-bombliss", "stage-clear*2", {"mode": "B", "height": 4}, [(0, 1), (0, 2)]),
    ("flash-point", "stage-clear*2", {"level": 12}, [(0, 6), (0, 5)]),
]


@pytest.mark.parametrize(("variant", "events", "given", "after"), PROGRESS)
def test_lines_and_levels(variant, events, given, after):
    steps = tetrace.score(variant, events, **given).steps
    assert [(step.lines, step.level) for step in steps] == after


@pytest.mark.parametrize(
    ("variant", "events", "given"),
    [
        ("tetris-ds", "single", {"lines": 199}),
        ("dx", "single", {"mode": "40-lines", "lines": 39}),
        ("worlds-tetris", "tetris*7", {"level": 15}),
        ("tetris2-bombliss", "stage-clear", {"mode": "B", "level": 30, "height": 5}),
        ("super-tetris2-bombliss", "stage-clear", {"mode": "B", "level": 29, "height": 5}),
        ("super-tetris3-standard", "stage-clear", {"level": 9, "height": 5}),
        ("flash-point", "stage-clear", {"stage": 100}),
    ],
)
def test_a_game_is_won(variant, events, given):
    assert tetrace.score(variant, events, **given).steps[-1].working[-1].kind == "won"


@pytest.mark.parametrize(
    ("variant", "events", "given", "quirk", "points"),
    [
        ("tetris2-bombliss", "tetris", {"level": 55}, "award-overflow", -65_536),
        ("dx", "tetris", {"level": 30}, "multiplier-cap", -12_000),
        ("tetris-dr-mario", "tetris", {"level": 15}, "multiplier-cap", -7200),
        ("kiwamemichi", "tetris", {"lines": 9}, "level-after-clear", 1200),
        ("super-tetris3-standard", "double life-lost", {}, "deferred-total", 100),
        ("dtet", "single single none", {}, "deferred-combo", 40),
        ("sega", "double+pc", {}, "perfect-clear", 3600),
        ("ibm-pc", "none+hidden", {}, "preview-penalty", 5),
        ("spectrum-holobyte", "none", {}, "preview-penalty", -6),
        ("sega", "single", {"score": 999_950}, "score-cap", -51),
    ],
)
def test_a_quirk_is_an_entry_of_its_own(variant, events, given, quirk, points):
    working = tetrace.score(variant, events, **given).steps[-1].working
    assert [(entry.quirk, entry.points) for entry in working if entry.quirk] == [(quirk, points)]


def test_flash_point_claims_a_level_for_clears_only_where_they_pay():
    stage, normal = (tetrace.new("flash-point", mode=mode).variant for mode in ("stage", "normal"))
    assert "level_after_clear" in normal.claims.keys() - stage.claims.keys()


@pytest.mark.parametrize("variant", GENERAL)
def test_plain_events_work_everywhere(variant):
    assert len(tetrace.score(variant, f"none {CLEARS} tetris+pc").steps) == 6


@pytest.mark.parametrize(
    ("variant", "event", "message"),
    [
        ("sega", "tspin-double", "T-spins"),
        ("sega", "tetris+hard=3", r"no \+hard"),
        ("sega", "none+soft=20", "from 0 to 19"),
        ("sega", "stage-clear", "no stage-clear"),
        ("dx", "life-lost", "no life-lost"),
        ("ibm-pc", "none+soft=1", r"no \+soft"),
        ("worlds-tetris", "mini-single", "no mini"),
        ("worlds-hotline", "tetris+row=18", "from 1 to 20"),
        ("worlds-hotline", "single+row=5+top=7", "in order"),
        ("worlds-hotline", "double+row=5+top=10", "one piece"),
        ("worlds-cascade", "single+wave+hard=2", "no piece"),
        ("guideline", "single+b2b", "needs a tetris"),
        ("flash-point", "stage-clear+bonus=1001", "from 0 to 1,000"),
    ],
)
def test_an_event_that_cannot_happen_is_refused(variant, event, message):
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.score(variant, event)


def played_events(game, buttons):
    """The calculator's events for the pieces that these buttons lock, and the totals after each."""
    r, soft = stepper_of(game).rules[0], 0
    knows = calculator._piece_modifiers(r).keys() | {"pc"}
    for history, before in stepper_of(game).record(buttons):
        for now, was in zip(history, before, strict=True):
            same_press = was.active and now.may_hold == was.may_hold
            if now.active or now.locks != was.locks:
                soft += max(now.soft_rows - (was.soft_rows if same_press else 0), 0)
            if now.lives < was.lives or now.over:
                return
            rows = now.rows_cleared - was.rows_cleared
            if now.locks == was.locks:
                if rows:
                    yield f"{CLEARS.split()[min(rows, 4) - 1]}+wave", now
                continue
            landed = records.clone(np.array([now]))[0]
            landed.rows[:] = was.rows
            spin = field.spin_of(landed, r)
            board.stamp(landed, r)
            floor = r.hidden_rows + r.field_height
            heights = sorted(floor - np.flatnonzero(landed.rows == r.full_row))
            marks = {
                "soft": now.soft_rows,
                "earlier": soft - now.soft_rows,
                "hard": now.hard_rows,
                "fall": now.fall_rows,
                "height": floor - board.top_row(landed, r) + now.hard_rows,
                "hidden": int(not now.preview),
                "peeked": int(now.previewed and not now.preview),
                "timeout": int(now.frame >= was.level_due),
                "pc": int(rows and not now.rows.any()),
                **({"row": heights[0], "top": heights[-1]} if rows else {}),
                **({"middle": heights[1]} if rows == 3 else {}),
            }
            name = next(name for name, event in EVENTS.items() if event == (rows, spin))
            given = {k: v for k, v in marks.items() if k in knows and (v or k == "hidden")}
            yield name + "".join(f"+{k}={v}" for k, v in given.items()), now
            soft = 0


@pytest.mark.parametrize("variant", GENERAL)
def test_the_calculator_agrees_with_play(variant):
    cleared = 0
    for seed in range(3):
        rules = tetrace.new(variant).variant.rules[0]
        level = min(int(rules.highest_level), 3 + 26 * seed)
        rows = ["####..####"] * 12 + ["#########."]  # the last keeps a stage from being won
        game = tetrace.new(variant, level=level, board=rows, pieces="OOIOTOJOSZL" * 20)
        buttons = random_buttons(
            seed, 1200, DOWN * (not rules.level_key) | UP | (SELECT | A) * (seed == 1)
        )
        played = list(played_events(game, buttons))
        steps = tetrace.score(variant, [event for event, _ in played], level=level).steps
        assert [step[3:] for step in steps] == [
            (s.score, s.banked, s.lines, s.level) for _, s in played
        ]
        cleared += stepper_of(game).get("rows_cleared")
    assert cleared

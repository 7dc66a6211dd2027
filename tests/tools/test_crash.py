"""`tetrace crash`, against the community's published odds and against played games."""

import pytest
from PIL import Image

import tetrace
from support import RECORDED, command

CRASH_155 = RECORDED / "nes-ntsc" / "cycle-level" / "ntsc-crash-155.csv.xz"


def test_the_best_known_odds():
    table = tetrace.crash_odds(level=[155, 157], clear="single")
    odds = {(row.level, row.level_up): (row.console["crash"], row.fceux["crash"]) for row in table}
    assert odds[155, True] == (1, 1)
    assert odds[157, False] == (0.75, 0.5)


def test_nothing_crashes_before_a_single_into_155():
    table = tetrace.crash_odds(level=range(145, 156), soft_drop=[0, 1, 7], preview=[True, False])
    assert {(row.level, row.clear) for row in table if not row.safe} == {(155, "single")}
    assert all(sum(row.fceux.values()) == pytest.approx(1) for row in table)


@pytest.mark.parametrize(
    ("variant", "clear", "confetti", "rounds"),
    [
        ("nes", "single", [161, 162, 163, 168, 169, 170], 172),
        ("nes-pal", "tetris", [200, 201, 202, 207, 208, 209, 210], 211),
    ],
)
def test_where_the_tick_lands_by_level(variant, clear, confetti, rounds):
    table = tetrace.crash_odds(variant, level=range(150, 220), clear=clear, level_up=False)
    assert [row.level for row in table if row.fceux["confetti"]] == confetti
    assert min(row.level for row in table if row.fceux["changed_rounds"]) == rounds


def test_the_game_genie_puts_the_crash_off():
    code = {"game_genie": "XNEOOGEX"}
    assert all(row.safe for row in tetrace.crash_odds(level=range(150, 190), settings=code))


def test_a_position_is_judged_as_it_then_plays():
    for preview in ("", "S"):
        game = tetrace.new(
            "nes", level=154, lines=1489, score=999_999, board=["###....###"], pieces="IOO"
        )
        game.step("D" + preview)
        before = game.copy()
        single = tetrace.safe_clears(game)[1]
        assert game.events == before.events and game.frame == before.frame
        game.run([0] * 50)
        assert single.fceux["crash"] == (game.crash is not None) == (not preview)


def test_the_command(tmp_path):
    rows = command("crash", "--level", 157, "--clear", "single", "--json").json["rows"]
    assert {(row["soft_drop"], row["preview"]) for row in rows} >= {(0, True), (7, False)}
    assert (rows[0]["console"]["crash"], rows[0]["safe"]) == (0.75, False)
    safe = "Safe now: none, double, triple, tetris"
    assert safe in command("crash", CRASH_155, "--frame", 0).out
    assert safe in command("crash", "--level", 154, "--lines", 1489).out
    assert command("crash", "nes-pal", "--level", 183, "-o", tmp_path / "chart.png").status == 0
    with Image.open(tmp_path / "chart.png") as chart:
        assert (240, 72, 64) in {colour for _, colour in chart.convert("RGB").getcolors()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gb"], "no crash that is modelled"),
        (["--level", 256], "level must be from 0 to 255"),
        (["--clear", "singel"], "single"),
        (["--lines", 1489], "--lines needs --level"),
        (["--soft-drop", 20], "soft_drop must be"),
        (["--set", "mode=B", "--level", 157], "only for A-type"),
        ([CRASH_155, "--tenth"], "--tenth cannot be used"),
    ],
)
def test_bad_questions_are_refused(arguments, message):
    result = command("crash", *arguments)
    assert result.status == 2 and message in result.err

"""A result names the rules that it used, and no others; and `compare --levels` in each form."""

import csv
import io

import numpy as np
import pytest
from PIL import Image

import tetrace
from support import IDS, command
from tetrace.tools.calculator.levels import compare_levels
from tetrace.tools.calculator.markup import WRITERS, Grid

SOME = ["--variant", "nes", "--variant", "dx", "--variant", "tetris2-bombliss"]


def test_the_plateau_has_no_caveat_and_a_soft_drop_has_one():
    plateau = tetrace.score("dx", "tetris", level=30)
    assert (plateau.caveat, plateau.grade) == (None, "documented")
    out = command("score", "dx", "--level", 30, "tetris", "--sources").out
    assert "assumed" not in out and "documented: https://tetris.wiki/Scoring" in out
    dropped = command("score", "dx", "single+soft=4", "--json").json
    assert dropped["grade"] == "assumed" and "(soft_row_points)" in dropped["caveat"]
    assert {"name": "line_points", "grade": "documented"}.items() <= dropped["evidence"][0].items()


@pytest.mark.parametrize(
    ("variant", "events", "start", "rule", "used"),
    [
        ("dx", "tetris", {"level": 30}, "multiplier_cap", True),
        ("dx", "tetris", {"level": 5}, "multiplier_cap", False),
        ("dx", "tetris", {}, "score_cap", False),
        ("dx", "tetris", {"score": 9_999_000}, "score_cap", True),
        ("dx", "none", {}, "line_points", False),
        ("nes", "none+soft=8", {"score": 9}, "bcd_bug", True),
        ("nes", "none+soft=8", {}, "bcd_bug", False),
        ("nes", "tetris", {"level": 18, "lines": 128}, "level_after_clear", True),
        ("nes", "tetris", {"level": 18, "lines": 128}, "levels", True),
        ("nes", "tetris", {"level": 18}, "levels", False),
        ("nes", "nonex500 tetrisx43 nonex500", {"level": 18}, "score_cap", True),
        ("nes", "tetris", {}, "top_row_bug", False),
        ("tetris2-bombliss", "tetris", {"level": 55}, "award_wrap", True),
        ("tetris2-bombliss", "tetris", {"level": 54}, "award_wrap", False),
        ("tetris2-bombliss", "tetris", {}, "score_cap", False),  # that it has none is assumed
        ("tetris2-bombliss", "tetris", {"score": 999_000}, "score_cap", True),
        ("guideline", "tetris none tetris", {}, "back_to_back", True),
        ("guideline", "tetris", {}, "spin_points", False),
        ("guideline", "tspin", {}, "spins", True),
        ("gb", "none+soft=3", {}, "drop_points", True),
        ("gb", "single", {}, "drop_points", False),
    ],
)
def test_which_rules_are_used(variant, events, start, rule, used):
    assert rule in tetrace.variants.find(variant).claims
    assert (rule in tetrace.score(variant, events, **start).evidence) == used


def test_a_changed_rule_is_a_doubt_only_where_it_counts():
    assert tetrace.score("nes", "tetris", bcd_bug=False).grade == "verified"
    assert "bcd_bug" in tetrace.score("nes", "none+soft=8", score=9, bcd_bug=False).caveat
    assert tetrace.score("nes", "none").grade is None


def test_every_level_is_what_score_gives():
    found = compare_levels("tetris single", [55, 0, 9, 30, 9])
    assert found.levels == (0, 9, 30, 55) and list(found.points) == IDS
    for name, points in found.points.items():
        grades = set()
        for level in found.levels:
            try:
                result = tetrace.score(name, "tetris single", level=level)
            except tetrace.TetraceError:
                assert level not in points
            else:
                assert points[level] == result.score + result.banked
                grades.add(result.grade)
        assert found.grades[name] in grades


def test_the_plateau_and_the_overflow_in_each_form(tmp_path):
    def run(*more):
        return command("compare", "--levels", "0-255", "tetris", *SOME, *more)

    rows = list(csv.DictReader(io.StringIO(run("--format", "csv").out)))
    assert [row["tetris-dx"] for row in rows[19:32]] == ["24000", *["25200"] * 11, ""]
    assert [row["tetris2-bombliss"] for row in rows[54:57]] == ["64800", "464", "1664"]
    assert (len(rows), rows[255]["nes-ntsc"]) == (256, "307200")
    assert "| 55 | 67,200 |  | 464 |\n" in run("--format", "markdown").out
    assert "| 55 || 67,200 ||  || 464\n" in run("--format", "wiki").out
    table = [line.split() for line in run().out.splitlines()]
    assert ["55", "67,200", "464"] in table
    assert table[0] == ["Level", "nes-ntsc", "tetris-dx", "tetris2-bombliss", "*"]
    dx = run("--json", "--sources").json[1]
    assert (dx["levels"][-1], dx["points"][-1], dx["grade"]) == (30, 25_200, "documented")
    assert "multiplier_cap" in [rule["name"] for rule in dx["evidence"]]
    for name, style in (("t.csv", "csv"), ("t.md", "markdown"), ("t.wiki", "wiki")):
        assert run("-o", tmp_path / name).status == 0
        assert (tmp_path / name).read_text() == run("--format", style).out
    assert run("-o", tmp_path / "t.png").status == 0
    assert Image.open(tmp_path / "t.png").format == "PNG"


def test_the_chart_draws_the_overflow():
    """In the upper plot, the line comes back to the axis once for each wrap of the award."""
    pixels = np.asarray(compare_levels("tetris", range(256), among=["tetris2-bombliss"]).image(1))
    line = (pixels[:240] == (86, 180, 233)).all(axis=2)
    lowest = line.nonzero()[0].max()
    near_the_axis = line[lowest - 8 :].any(axis=0).astype(int)
    assert (np.diff(near_the_axis) == 1).sum() == 1 + 255 * 1200 // 65_536


def test_one_level_as_markup_too():
    out = command("compare", "--level", 40, "tetris", *SOME, "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [(row["Score"], row["Evidence"]) for row in rows] == [
        ("49200", "verified"),
        ("48000", "assumed"),
        ("", ""),
    ]


def test_results_have_a_short_repr_and_a_table_for_notebooks():
    among = ["dx", "tetris2-bombliss"]
    for result in (
        tetrace.score("dx", "tetrisx99", level=30),
        tetrace.compare("tetris", level=30, among=among),
        compare_levels("tetris", range(256), among=among),
    ):
        assert len(repr(result)) < 100 and ">25,200</td>" in result._repr_html_()
    assert "<table>" in tetrace.score("dx", [])._repr_html_()


def test_a_users_text_stays_text():
    grid = Grid(["-1+1", "a|b"], [["=A1", "{{x}} <b> [[y]] __z__"]], ["* note"])
    assert WRITERS["csv"](grid).splitlines()[1].startswith("'=A1,")
    assert r"a\|b" in WRITERS["markdown"](grid) and r"\<b\>" in WRITERS["markdown"](grid)
    assert not any(mark in WRITERS["wiki"](grid) for mark in ("a|b", "{{", "<b>", "[[", "\n*"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--levels 9-3", "write it as 0-255"),
        ("--levels x", "write it as 0-255"),
        ("--levels 0-999999999", "limit of 10,000 levels"),
        ("--levels 0-255 tetrisx200", "30,000 events"),
        ("--levels 0-9 --level 3", "does not go with --level"),
        ("--format cvs", "did you mean 'csv'"),
        ("--format csv --json", "does not go with --json"),
        ("-o chart.png", "needs --levels"),
        ("--levels 0-9 -o chart.jpg", "name it .png"),
        ("--levels 40-50 --variant dx -o chart.png", "nothing to draw"),
        ("--variant nez", "did you mean 'nes'"),
    ],
)
def test_bad_input(line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("compare", "tetris", *line.split())
    assert (result.status, result.out) == (2, "") and message in result.err
    assert not list(tmp_path.iterdir())

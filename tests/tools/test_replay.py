"""What `tetrace replay` says of quirks, tallies and time."""

import csv
import re
from dataclasses import replace

import pytest

import tetrace
from support import RECORDED, ROOT, command, shared
from tetrace.render.tables import MOST_ROWS, html_table
from tetrace.tools.replay.tallies import fold_tallies
from tetrace.tools.replay.worth import CHANGE_A_CLEAR


def credits(path, *options):
    return command("replay", path, *options, "--json").json["games"][-1]["quirks"]


def test_the_record_is_credited_with_its_29_triples_paid_as_tetrises():
    found = command("replay", shared("reference/nes/movies/tasvideos_4853m.fm2"), "--json").json
    assert found["games"][0]["quirks"]["top-row-clear"] == 29 * (1200 - 300) * 19
    assert (found["last_input"], found["exact"]) == (10_404, True)
    assert (found["goal"], found["last_input_seconds"]) == (10_462, pytest.approx(173.13, abs=0.01))


@pytest.mark.parametrize(
    "name", [*CHANGE_A_CLEAR, "bcd-soft-drop", "level-after-clear", "award-overflow", "score-cap"]
)
def test_a_credit_is_the_difference_from_the_same_game_without_the_quirk(name, tmp_path):
    (quirk,) = tetrace.quirks(name)
    shown, without = quirk.plays[:2]
    tetrace.write_movie(shown.movie, tmp_path / "a.csv")
    found = credits(tmp_path / "a.csv", "--extra", 0)
    assert found[name] == shown.game.score - without.game.score != 0


def test_points_that_are_only_paid_late_are_not_credited():
    assert credits(RECORDED / "bps-famicom" / "s4r2-lives.csv.xz") == {"deferred-total": 0}


@pytest.mark.parametrize(
    ("name", "tallies"),
    [("bps-famicom/s4r2-lives", 3), ("gb-1.1/b05_h3", 1), ("nes-ntsc/ntsc-b19-height5", 2),
     ("nes-ntsc/ntsc-a00-drops", 0)],
)  # fmt: skip
def test_a_tally_is_one_row_of_the_ledger(name, tallies):
    path = RECORDED / f"{name}.csv.xz"
    assert command("replay", path, "--ledger").out.count(" steps from frame ") == tallies
    game = tetrace.replay(path)
    folded = fold_tallies(game.events)
    assert sum(entry.points for entry in folded) == game.score
    assert [entry.frame for entry in folded] == sorted(entry.frame for entry in folded)
    assert len(command("replay", path, "--json").json["ledger"]) == len(game.ledger)


@pytest.mark.parametrize(("variant", "last"), [("nes", 2), ("gb", 3)])
def test_the_last_input_is_numbered_as_a_row(variant, last, tmp_path):
    movie = tetrace.Movie(tetrace.parse_buttons("L . R . ."), variant)
    for buttons, expected in (movie.buttons, last), ([0, 0], None):
        tetrace.write_movie(replace(movie, buttons=buttons), tmp_path / "a.csv")
        assert command("replay", tmp_path / "a.csv", "--json").json["last_input"] == expected


def test_a_game_with_no_clock_gets_no_real_time(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "nes-ntsc"\nclock = false\n')
    (tmp_path / "a.txt").write_text("L .*3000")
    run = ["replay", tmp_path / "a.txt", "--variant", tmp_path / "mine.toml", "--level", 19]
    text, found = command(*run).out, command(*run, "--json").json
    assert "Top-out" in text and not re.search(r"\d:\d\d\.\d\d", text)
    assert {found["seconds"], found["last_input_seconds"], found["games"][0]["seconds"]} == {None}


def test_the_trace_in_memory_is_the_one_in_the_file(tmp_path):
    movie = ROOT / "tests" / "samples" / "nes.csv.xz"
    tetrace.replay(movie, trace=tmp_path / "a.csv")
    names, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines()[1:])
    found = tetrace.trace(movie)
    assert list(found) == names and found["frame"].dtype.kind == "i"
    assert [list(map(str, row)) for row in zip(*found.values(), strict=True)] == rows
    assert list(tetrace.trace(movie, columns=["das", "frame"])) == ["das", "frame"]
    for bad, cause in ((["scroe"], "did you mean 'score'"), ("score", "a list of names")):
        with pytest.raises(tetrace.TetraceError, match=cause):
            tetrace.trace(movie, columns=bad)


def test_a_game_gives_the_trace_of_its_input_so_far():
    game = tetrace.new("nes", level=18)
    game.run(tetrace.parse_buttons("L . L"))
    assert list(tetrace.trace(game)["x"]) == ["4", "4", "3"]
    assert tetrace.view(game).frames == range(3)


def test_a_notebooks_table_is_short_and_keeps_text_as_text():
    rows = ((1000 + number, "<b>") for number in range(MOST_ROWS + 5))
    table = html_table("<i>", [">Frame", "<u>"], rows, notes=["<s>"])
    assert table.count("<tr>") == MOST_ROWS + 1 and "1,000" in table and "and 5 more" in table
    assert not re.search("<[bius]>", table)

"""What `tetrace replay` says of quirks, tallies and time."""

from dataclasses import replace

import pytest

import tetrace
from support import RECORDED, command, shared
from tetrace.tools.replay.tallies import fold_tallies
from tetrace.tools.replay.worth import CHANGE_A_CLEAR


def credits(path, *options):
    return command("replay", path, *options, "--json").json["games"][-1]["quirks"]


def test_the_record_is_credited_with_its_29_triples_paid_as_tetrises():
    found = command("replay", shared("reference/nes/movies/tasvideos_4853m.fm2"), "--json").json
    assert found["games"][0]["quirks"]["top-row-clear"] == 29 * (1200 - 300) * 19
    assert (found["last_input"], found["exact"]) == (10_404, True)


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

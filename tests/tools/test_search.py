"""The search: what it finds replays and repeats, and the best movies stand where the docs say."""

from dataclasses import replace

import numpy as np
import pytest

import tetrace
from support import ROOT, command
from tetrace.tools.search.heuristics import row_clear_stages
from tetrace.tools.search.plans import staged
from tetrace.tools.search.search import _open

RECORDS = ROOT / "golden" / "records"
FCEUX_CHECKSUM = "romChecksum base64:Ww5XFVjIx5aTe5avRpVhxg=="


def frames_of(game, kind):
    return [entry.frame for entry in game.events if entry.kind == kind]


def replayed(path):
    return tetrace.replay(tetrace.read_movie(path), extra=0)


def max_out_frame(path):
    """The first frame that shows 999,999, in a movie that must end there."""
    movie = tetrace.read_movie(path)
    game = tetrace.replay(replace(movie, buttons=movie.buttons[:-1]), extra=0)
    assert game.score < 999_999
    game.run(movie.buttons[-1:])
    assert game.score == 999_999
    return len(movie.buttons) - 1


def test_a_max_out_from_power_on_replays(tmp_path):
    path = tmp_path / "best.fm2"
    found = command("search", "maxout", "--width", 128, "-o", path, "--json").json
    assert found["frames"] == max_out_frame(path) < 11_514
    assert found["exact"]
    assert FCEUX_CHECKSUM in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["maxout", "b-type-19-5"])
def test_a_best_movie_replays_to_the_frame_in_the_manual(name):
    path = RECORDS / f"nes-ntsc-{name}.fm2"
    game = replayed(path)
    frame = max_out_frame(path) if name == "maxout" else frames_of(game, "won")[0]
    assert game.exact
    assert f"**{frame:,}**" in (ROOT / "docs" / "search.md").read_text(encoding="utf-8")


def test_b_type_is_chosen_in_the_menus_and_won(tmp_path):
    found = tetrace.search("b-type", level=19, height=5, width=32, output=tmp_path / "b.fm2")
    game = replayed(tmp_path / "b.fm2")
    assert (frames_of(game, "won"), game.level) == ([found.frames], 19)


def test_seed_and_width_fix_the_result_whatever_the_threads():
    one, two = (tetrace.search("lines=1", width=520, seed=7, threads=n) for n in (1, 2))
    assert np.array_equal(one.buttons, two.buttons)


@pytest.mark.parametrize("pause", ["", "T"])
def test_it_carries_on_from_a_game_and_leaves_it_alone(pause):
    game = tetrace.new("nes-ntsc", level=12, seed=77)
    game.run(tetrace.parse_buttons(f"L . D*70 . {pause} ."))
    frame, better = game.frame, []
    found = tetrace.search("score=9000", game, width=32, improved=better.append)
    assert (game.frame, found.movie, better[-1]) == (frame, None, found)
    game.run(found.buttons[:-1])
    assert game.score < 9000
    game.run(found.buttons[-1:])
    assert game.score >= 9000


def test_rules_that_no_recording_shows_are_not_called_exact():
    result = command("search", "lines=1", "--set", "das_delay=12", "--width", 32, "--json")
    assert result.json["exact"] is False and result.json["warnings"]


@pytest.mark.slow
def test_a_movie_that_the_console_may_not_follow_is_not_called_exact():
    result = command("search", "lines=1", "--level", 240, "--game-seed", 9, "--width", 32, "--json")
    assert result.json["exact"] is False
    assert "not certain" in result.err


def test_every_kept_row_is_cleared_later():
    windows = staged([0] * 33 + [1] * 10, 10, 20)
    assert [window.top for window in windows] == (
        [0] * 15 + [4, 8, 12, 16] + [0] * 14 + [1] * 6 + [4, 8, 12, 16]
    )
    for window, stages in zip(windows, row_clear_stages(windows, 20), strict=True):
        assert not window.top_row_clear or stages[3] is not None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fast"], "none of maxout"),
        (["lines=0"], "lines"),
        (["score=1000000"], "stops at 999,999"),
        (["maxout", "--seconds", 0], "seconds"),
        (["maxout", "--seconds", "nan"], "seconds"),
        (["maxout", "--width", 0], "width"),
        (["maxout", "--level", 25], "level 25"),
        (["maxout", "-o", "nowhere/best.fm2"], "cannot write"),
        (["maxout", "-o", "best.txt"], "best.txt"),
        (["lines=1", "--variant", "sega", "--power-on"], "not modelled"),
        (["lines=1", "--game-seed", 9, "--power-on"], "starts at power-on"),
    ],
)
def test_bad_input_is_refused_before_the_search(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("search", *arguments)
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert message in result.err


@pytest.mark.slow
def test_the_game_boy_is_searched_from_power_on_and_its_bk2_replays(tmp_path):
    arguments = ("--variant", "gb", "--level", 9, "--set", "height=5", "--set", "boot=gbc")
    path = tmp_path / "b.bk2"
    found = command("search", "b-type", *arguments, "--width", 32, "-o", path, "--json").json
    game = replayed(path)
    assert frames_of(game, "won") == [found["frames"]] and found["exact"] and game.exact
    assert (game.level, game.variant.settings["boot"]) == (9, "gbc")
    assert found["frames"] < 2000  # which it cannot be without choosing pieces


def test_the_game_boy_starts_in_play_unless_power_on_is_asked_for():
    def start(power_on):
        return _open("gb", "lines=8", 9, {}, power_on)[0].movie.start

    assert (start(False), start(True)) == ({"level": 9}, "power-on")


def test_the_output_may_not_replace_the_position(tmp_path):
    movie = tmp_path / "run.fm2"
    movie.write_bytes((RECORDS / "nes-ntsc-maxout.fm2").read_bytes())
    result = command("search", "lines=4", movie, "--frame", 900, "-o", movie)
    assert result.status == 2 and "would replace the input" in result.err

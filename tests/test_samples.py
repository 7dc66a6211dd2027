"""Files as release 1.0.0 wrote them. Every later release must open them: never rewrite one."""

import json
from pathlib import Path

import numpy as np
import pytest

import tetrace
from tetrace.engine import machines

SAMPLES = Path(__file__).with_name("samples")


@pytest.mark.parametrize("machine", machines.NAMES)
def test_a_trace_verifies_and_a_game_saved_part_way_resumes_to_its_end(machine):
    trace, saved = SAMPLES / f"{machine}.csv.xz", SAMPLES / f"{machine}.json"
    assert tetrace.verify(trace).passed
    game, whole = tetrace.load(saved), tetrace.replay(trace, extra=0)
    assert 0 < game.frame < whole.frame
    assert len(game.events) == len(json.loads(saved.read_bytes())["events"])
    game.run(tetrace.read_movie(trace).buttons[game.frame :])
    assert (game.score, game.lines, game.level) == (whole.score, whole.lines, whole.level)
    assert np.array_equal(game.board, whole.board) and game.board.any()


@pytest.mark.parametrize("name", ["movie.fm2", "movie.bk2", "movie.csv"])
def test_a_movie(name):
    movie = tetrace.read_movie(SAMPLES / name)
    assert (movie.variant, movie.start, movie.comments) == ("nes-ntsc", "power-on", ("a sample",))
    recording = SAMPLES.parents[1] / "golden" / "recorded" / "nes-ntsc" / "ntsc-short-games.csv.xz"
    assert np.array_equal(movie.buttons, tetrace.read_movie(recording).buttons)


def test_a_variant_file_and_a_game_saved_under_it():
    assert tetrace.score(SAMPLES / "variant.toml", "tetris", level=9).score == 20_000
    game = tetrace.load(SAMPLES / "variant.json")
    assert (game.variant.id, game.variant.claims["line_points"].value[-1]) == ("sample", 2000)

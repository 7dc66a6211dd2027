"""One decision on `exact`, which every doubt reaches."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import tetrace
from support import IDS, RECORDED, command

MOVIE = RECORDED / "nes-ntsc" / "ntsc-short-games.csv.xz"


@pytest.mark.parametrize("variant", IDS)
def test_a_game_with_a_caveat_is_never_exact(variant):
    game = tetrace.new(variant)
    assert game.exact == (game.variant.frame_exact and not game.variant.caveat())


def test_made_up_pieces_are_a_doubt_and_supplied_ones_are_not():
    assert not tetrace.new("bps", seed=5).exact
    assert not tetrace.Batch("bps", [5]).exact.any()
    assert tetrace.new("bps", pieces="TJZOSLI").exact


def test_a_setting_that_no_recording_shows(tmp_path):
    assert not tetrace.new("nes", gym_seed="123456").exact
    movie = tetrace.Movie(np.zeros(9, np.uint8), "nes", settings={"gym_seed": "123456"})
    tetrace.write_movie(movie, path := tmp_path / "gym.csv")
    report = command("replay", path, "--extra", 0, "--json").json
    assert not report["exact"] and "gym_seed" in report["caveat"]
    assert "gym_seed" in command("replay", path, "--extra", 0).out.splitlines()[-1]


def test_a_movies_doubt_stays_with_its_game():
    movie = tetrace.read_movie(MOVIE)
    assert tetrace.replay(movie).exact
    game = tetrace.replay(replace(movie, doubts=("the checksum is another",)))
    batch = tetrace.Batch("nes", games=1)
    batch[0] = game
    for each in (game, game.copy(), pickle.loads(pickle.dumps(game))):
        assert not each.exact
        assert [entry.reason for entry in each.warnings] == ["the checksum is another"]
    assert not batch.exact[0] and not batch[0].exact

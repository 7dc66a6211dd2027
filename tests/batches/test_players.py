import numpy as np
import pytest

import tetrace
from support import IDS, slow_but_for
from tetrace import Bot
from tetrace.engine.parts.buttons import LEFT, RIGHT, A, B


def medians(bot, games=40):
    measures = tetrace.simulate("nes", games, level=18, player=bot).measures
    return measures["lines"].median.value, measures["tetris_rate"].median.value


@pytest.mark.parametrize("variant", slow_but_for(IDS, "nes", "gb"))
def test_the_bot_clears_lines_and_its_game_replays(variant, tmp_path):
    simulation = tetrace.simulate(variant, 1, seed=5, max_frames=9000)
    assert simulation.measures["lines"].mean.value >= 10
    tetrace.write_movie(simulation.movie(5), tmp_path / "game.csv")
    game = tetrace.replay(tmp_path / "game.csv", extra=0)
    assert (game.frame, game.score) == (simulation.frames, simulation.measures["score"].mean.value)


def test_at_12_taps_a_second_from_level_18_both_styles_reach_150_lines():
    (lines, rate), (built_lines, built_rate) = medians(Bot()), medians(Bot(style="tetris"))
    assert min(lines, built_lines) >= 150
    assert built_rate > 0.2 and rate < 0.1


def test_slower_hands_do_worse():
    assert medians(Bot())[0] > medians(Bot(tap_rate=5))[0]
    assert medians(Bot())[0] > medians(Bot(reaction=20))[0]
    assert medians(Bot(das=True))[0] >= 100


@pytest.mark.parametrize("rate", [6, 12, 20])
def test_the_bot_keeps_to_its_tap_rate_and_reaction(rate):
    movie = tetrace.simulate(
        "nes", 1, player=Bot(tap_rate=rate, reaction=9), max_frames=4000
    ).movie(0)
    taps = np.flatnonzero(movie.buttons & (LEFT | RIGHT | A | B))
    assert np.diff(taps).min() == 60 // rate
    assert np.flatnonzero(movie.buttons)[0] == 9


def test_the_das_bot_keeps_its_charge_and_so_survives_level_19():
    assert tetrace.simulate("nes", 40, level=19, player=Bot(das=True)).rows["lines"].mean() >= 150


def test_seeds_give_the_games_that_release_1_gave():
    bot = Bot(tap_rate=10, reaction=5, style="tetris")
    assert tetrace.simulate("nes", 100, level=18).frames == 3_280_921
    assert tetrace.simulate("nes", 100, level=19, player=bot).frames == 283_876


@pytest.mark.slow
def test_games_crash_on_the_frame_that_their_movies_do():
    played = tetrace.simulate("nes", 8, level=18, player=Bot(tap_rate=30))
    assert played.crashed == sum(played.crash_levels.values()) >= 6
    assert min(played.crash_levels) >= 155 and not played.exact
    seed = int(played.rows["crash"].argmax())
    movie = played.movie(seed)
    batch = tetrace.Batch("nes", [movie.start["seed"]], level=18)
    batch.run(movie.buttons)
    assert tetrace.replay(movie).crash == played.rows["crash"][seed] == batch.crash[0]


def test_a_das_bot_holds_directions():
    movie = tetrace.simulate("nes", 1, player=Bot(das=True), max_frames=4000).movie(0)
    assert (np.convolve((movie.buttons & LEFT) != 0, np.ones(10)) == 10).any()

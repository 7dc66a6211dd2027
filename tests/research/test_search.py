"""The search: what it finds replays, and repeats."""

import numpy as np

import tetrace
from support import command


def test_a_max_out_from_power_on_replays(tmp_path):
    path = tmp_path / "best.fm2"
    frames = command("search", "maxout", "--width", 32, "-o", path, "--json").json["frames"]
    movie = tetrace.read_movie(path)
    game = tetrace.replay(movie, extra=0)
    assert (game.score, len(movie.buttons), game.exact) == (999_999, frames + 1, True)
    assert frames < 14_586


def test_seed_and_width_fix_the_result_whatever_the_threads():
    one, two = (tetrace.search("lines=8", width=256, threads=n) for n in (1, 2))
    assert np.array_equal(one.buttons, two.buttons)

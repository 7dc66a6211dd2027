"""Files as release 1.0.0 wrote them. Every later release must open them: never rewrite one."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import tetrace

SAMPLES = Path(__file__).with_name("samples")
RELEASE = SAMPLES / "1.0.0"  # a movie and a mid-game save of 40 variants, and of two variant files
RESULTS = json.loads((RELEASE / "results.json").read_bytes())
MACHINES = ("nes", "general", "gameboy", "bps", "new_tetris", "blox", "friends")


@pytest.mark.parametrize("machine", MACHINES)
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


def outcome(game):
    points = [(entry.frame, entry.points, entry.banked) for entry in game.ledger]
    totals = ("frame", "score", "banked", "lines", "level", "over")
    board = np.packbits(game.board).tobytes().hex()
    return {key: getattr(game, key) for key in totals} | {"ledger": digest(points), "board": board}


def digest(value):
    text = value if isinstance(value, str) else repr(value)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", RESULTS)
def test_a_movie_and_a_save_of_every_variant_play_to_the_same_result(name, tmp_path):
    expected, trace = dict(RESULTS[name]), tmp_path / "trace.csv"
    rows = expected.pop("trace")
    movie = tetrace.read_movie(RELEASE / f"{name}.csv.xz")
    assert outcome(tetrace.replay(movie, extra=0, trace=trace)) == expected
    assert digest(trace.read_text().partition("\n")[2]) == rows
    game = tetrace.load(RELEASE / f"{name}.json")
    assert 0 < game.frame < len(movie.buttons)
    game.run(movie.buttons[game.frame :])
    assert outcome(game) == expected

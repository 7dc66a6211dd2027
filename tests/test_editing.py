"""A game keeps its input: it can be rewound, and had as a movie."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetrace
from support import ONE_OF_EACH_MACHINE, RECORDED, random_buttons
from tetrace.runtime import inputs
from tetrace.runtime.stepper import stepper_of

RELEASE = Path(__file__).with_name("samples") / "1.0.0"


def facts(game):
    return stepper_of(game).states.tobytes(), game.events


@pytest.fixture(autouse=True)
def close_checkpoints(monkeypatch):
    monkeypatch.setattr(inputs, "CHECKPOINT_FRAMES", 97)
    monkeypatch.setattr(inputs, "CHECKPOINT_FRAMES_COUNTED", 31)


@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
@given(edits=st.lists(st.integers(-400, 500), max_size=6), seed=st.integers(0, 99))
def test_any_playing_and_rewinding_leaves_the_game_of_its_movie(variant, edits, seed):
    game, expected = tetrace.new(variant, score=7, board=["##.#######"]), []
    for number, frames in enumerate(edits):
        if frames < 0:
            game.rewind(frames := min(-frames, game.frame))
            del expected[len(expected) - frames :]
        else:
            game.run(buttons := random_buttons(seed + number, frames, allowed=0b11110011))
            expected += buttons.tolist()
        if number % 2:
            assert sum(entry.points for entry in game.ledger) == game.score
    assert game.movie().buttons.tolist() == expected
    assert facts(tetrace.replay(game.movie(), extra=0)) == facts(game)


@pytest.mark.parametrize(
    "name",
    [
        "nes-ntsc/ntsc-inj-cap",
        "nes-ntsc/ntsc-inj-level219",
        "nes-ntsc/cycle-level/ntsc-reset-power",
        "gb-1.1/a09_tetrises",
    ],
)
def test_a_saved_game_keeps_its_input(name, tmp_path):
    movie = tetrace.read_movie(RECORDED / f"{name}.csv.xz")
    half = len(movie) // 2
    tetrace.replay(movie, extra=0).save(tmp_path / "game.json")
    game = tetrace.load(tmp_path / "game.json")
    tetrace.write_movie(game.movie(), tmp_path / "movie.csv")
    assert facts(tetrace.replay(tmp_path / "movie.csv", extra=0)) == facts(game)
    game.rewind(len(movie) - half)
    assert facts(game) == facts(tetrace.replay(movie[:half], extra=0))


def test_a_rewind_across_the_hand_over_to_the_cycle_count():
    movie = tetrace.read_movie(RECORDED / "nes-ntsc" / "cycle-level" / "ntsc-rebirth.csv.xz")
    game = tetrace.replay(movie, extra=0)
    end = facts(game)
    for frames in (50_000, 250_000):
        game.rewind(frames)
        game.run(movie.buttons[game.frame :])
        assert facts(game) == end and game.exact


def test_a_branch_leaves_the_trunk_alone():
    trunk = tetrace.new("nes", level=18, pieces="IOTSZ" * 9)
    trunk.run("D*150")
    branch = trunk.copy()
    branch.rewind(100)
    branch.run("L*300")
    assert (len(trunk.movie()), len(branch.movie())) == (150, 350)
    assert facts(pickle.loads(pickle.dumps(branch))) == facts(branch)


def test_reset_is_part_of_the_input():
    game = tetrace.new("nes", start="power-on")
    game.run(".*300")
    game.reset()
    game.run(".*50")
    assert game.movie().commands == {300: "reset"}
    assert facts(tetrace.replay(game.movie(), extra=0)) == facts(game)
    game.rewind(50)
    game.step()
    assert game.movie().commands == {}


def test_a_movies_authors_and_doubts_come_back(tmp_path):
    movie = tetrace.Movie(np.zeros(30, np.uint8), "nes-ntsc", authors=("a",), doubts=("a doubt",))
    tetrace.replay(movie, extra=0).save(tmp_path / "game.json")
    game = tetrace.load(tmp_path / "game.json")
    game.rewind(30)
    assert (game.movie().authors, game.movie().doubts, game.exact) == (("a",), ("a doubt",), False)


def test_frames_past_the_end_of_a_supplied_list_are_not_kept():
    game = tetrace.new("nes", level=29, pieces="IOT")
    with pytest.raises(tetrace.TetraceError, match="ran out"):
        game.run("D .*900")
    assert facts(tetrace.replay(game.movie(), extra=0)) == facts(game)


@pytest.mark.parametrize("source", ["an old save", "a batch"])
def test_without_its_input_a_game_rewinds_only_what_it_plays(source):
    game = (
        tetrace.Batch("nes", [9])[0]
        if source == "a batch"
        else tetrace.load(RELEASE / "nes-ntsc.json")
    )
    before = facts(game)
    game.run("D*200")
    with pytest.raises(tetrace.TetraceError, match="does not have all its input"):
        game.movie()
    with pytest.raises(tetrace.TetraceError, match="from 0 to 200"):
        game.rewind(201)
    game.rewind(200)
    assert facts(game) == before


def test_only_the_latest_input_is_kept(monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FRAMES", 500)
    game, buttons = tetrace.new("nes"), random_buttons(1, 3000, allowed=0b11100011)
    game.run(buttons)
    assert 500 <= len(stepper_of(game).inputs.buttons) < 700
    game.rewind(500)
    assert facts(game) == facts(tetrace.replay(tetrace.Movie(buttons[:2500], "nes"), extra=0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"buttons": "@"}, "damaged"),
        ({"commands": {"x": "reset"}}, "not a frame"),
        ({"commands": {"3": "eject"}}, "unknown command"),
        ({"start": {"seed": 77}}, "does not lead to its state"),
        ({"start": {"level": 999}}, "level must be"),
    ],
)
def test_edited_input(change, message, tmp_path):
    game, path = tetrace.new("nes"), tmp_path / "game.json"
    game.run("D*200")
    game.save(path)
    saved = json.loads(path.read_bytes())
    path.write_text(json.dumps(saved | {"input": saved["input"] | change}))
    with pytest.raises(tetrace.TetraceError, match=message):
        tetrace.load(path).rewind(5)


def test_a_notebook_shows_the_picture():
    assert tetrace.new("nes")._repr_png_().startswith(b"\x89PNG")

"""The single game as a program uses it, and its refusals."""

import copy
import json
import pickle

import numpy as np
import pytest

import tetrace
from support import random_buttons
from tetrace import Button, TetraceError
from tetrace.runtime.stepper import stepper_of


def test_buttons_may_be_letters_numbers_or_flags():
    games = [tetrace.new("NES", level=18, seed=0x8988) for _ in range(4)]
    for game, buttons in zip(games, ["LA", "al", 65, Button.LEFT | Button.A], strict=True):
        game.step(buttons)
    assert len({stepper_of(game).states.tobytes() for game in games}) == 1
    assert all(type(value) is int for value in (games[0].frame, games[0].score, games[0].level))
    assert (games[0].frame, games[0].over, games[0].board.shape) == (1, False, (20, 10))


def test_any_array_of_buttons_plays_alike():
    buttons = random_buttons(1, 1000)
    frozen = np.frombuffer(buttons.tobytes(), np.uint8)
    forms = [
        buttons,
        frozen,
        buttons.astype(int),
        buttons.repeat(2)[::2],
        buttons.tolist(),
        bytes(buttons),
    ]
    games = [tetrace.new("nes") for _ in forms]
    for game, form in zip(games, forms, strict=True):
        game.run(form)
        game.run([])
    assert len({stepper_of(game).states.tobytes() for game in games}) == 1


def test_power_on_has_no_pieces_yet():
    game = tetrace.new("nes", start="power-on")
    assert (game.piece, game.next, game.over, game.ledger) == (None, None, False, [])


def test_copies_are_independent():
    game = tetrace.new("nes", score=120)
    for twin in (game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        twin.run(["D"] * 100)
        assert (game.frame, game.score, len(game.ledger)) == (0, 120, 1)
        assert twin.score > 120


def test_a_long_ledger_is_kept_whole():
    movie = tetrace.simulate("nes", 1, level=18).movie(0)
    game = tetrace.replay(movie, extra=0)
    assert len(game.events) > 600
    assert sum(entry.points for entry in game.ledger) == game.score


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seed": 0}, "dead seed"),
        ({"seed": 65536}, "from 2 to 65,535"),
        ({"level": 256}, "level must be from 0 to 255"),
        ({"level": 1.5}, "whole number"),
        ({"score": -1}, "score must be from 0"),
        ({"board": ["###"]}, "must have 10 cells"),
        ({"board": [[1] * 10, [1]]}, "10 cells"),
        ({"board": np.ones((21, 10))}, "above the field"),
        ({"pieces": "TX"}, "pieces, entry 2: 'X' is not a piece"),
        ({"pieces": "T"}, "ran out before the first frame"),
        ({"heigth": 1}, "did you mean 'height'"),
        ({"mode": "C"}, "mode must be one of A, B"),
        ({"start": "boot"}, "power-on"),
        ({"start": "power-on", "level": 3}, "level cannot be given as well as start"),
        ({"start": {"phase": "scan"}}, "phase must be"),
        ({"start": {"phase": "falling", "rng": "0000"}}, "dead seed"),
        ({"start": {"phase": "falling", "x": 40}}, "outside the field"),
        ({"start": {"phase": "falling", "piece": "O", "orientation": 1}}, "orientation"),
        ({"start": {"phase": "falling", "board": "400" * 20}}, "wider than the field"),
        ({"start": {"phase": "falling", "scor": "000000"}}, "did you mean 'score'"),
    ],
)
def test_bad_starts_are_refused_by_name(keywords, message):
    with pytest.raises(TetraceError, match=message):
        tetrace.new("nes", **keywords)


@pytest.mark.parametrize("buttons", [[256], [-1], [1.5], np.zeros((2, 2), int), "LX", None, ["X"]])
def test_bad_buttons_are_refused(buttons):
    with pytest.raises(TetraceError, match="buttons"):
        tetrace.new("nes").run(buttons)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.update(format=2), "format 2 is not known"),
        (lambda saved: saved.pop("kind"), "not a saved game"),
        (lambda saved: saved["state"].update(piece=7), "state: piece must be from 0 to 6"),
        (lambda saved: saved["state"].update(rows=[0]), "state: rows must be a list of"),
        (lambda saved: saved["state"].pop("das"), "'das' is missing"),
        (lambda saved: saved["state"].update(score=5, score_digits=5), "does not add up"),
        (lambda saved: saved.update(events=[3]), "not an entry"),
    ],
)
def test_a_damaged_save_is_refused(change, message, tmp_path):
    path = tmp_path / "game.json"
    tetrace.new("nes").save(path)
    saved = json.loads(path.read_text())
    change(saved)
    path.write_text(json.dumps(saved))
    with pytest.raises(TetraceError, match=f"game.json: .*{message}"):
        tetrace.load(path)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    trace = tmp_path / "trace.csv"
    trace.write_text("old")
    movie = tetrace.Movie(np.zeros(9000, np.uint8), "nes", supplied={"pieces": "TT"})
    with pytest.raises(TetraceError, match="ran out on frame"):
        tetrace.replay(movie, extra=0, trace=trace)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]

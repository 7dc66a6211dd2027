"""The slips that users make: in the names of files, in Python's types, in pipes and terminals."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tetrace
from support import ROOT, command
from tetrace.cli import output
from tetrace.tools.simulation import simulation

SAMPLES = ROOT / "tests" / "samples"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "movie.fm2", "run.fm2")


@pytest.mark.parametrize("words", ["--histogram no/a.png", "--movie no/a.csv", "--movie a.fm2"])
def test_a_bad_output_is_refused_before_a_long_simulation(words, monkeypatch):
    monkeypatch.setattr(simulation, "simulate", lambda *_, **__: pytest.fail("it began"))
    assert command("simulate", "nes", *words.split()).status == 2


@pytest.mark.parametrize("path", [None, 1.5, b"a.csv", ["a.csv"], "", "a\0.csv"])
def test_what_is_no_path_is_refused(path):
    game, movie = tetrace.new("nes"), tetrace.Movie([0], "nes")
    uses = tetrace.load, tetrace.read_movie, game.save, lambda to: tetrace.write_movie(movie, to)
    for use in uses:
        with pytest.raises(tetrace.TetraceError, match="is not a file's path"):
            use(path)


@pytest.mark.parametrize(
    "call",
    [
        lambda: tetrace.Movie([[0], [0]], "nes"),
        lambda: tetrace.Movie([0], "nes", settings=None),
        lambda: tetrace.Movie([0], "nes", authors="Ada"),
        lambda: tetrace.Movie([0], "nes", comments=[1]),
        lambda: tetrace.write_movie([0], "a.csv"),
        lambda: tetrace.read_movie("run.fm2", settings=["mode=B"]),
        lambda: tetrace.diff("run.fm2", "run.fm2", ignore=1),
        lambda: tetrace.to_fumen(np.zeros((20, 10))),
        lambda: tetrace.to_fumen(tetrace.new("nes"), None),
        lambda: tetrace.simulate("nes", 1, executor=2),
    ],
)
def test_a_wrong_type_is_refused(call):
    with pytest.raises(tetrace.TetraceError, match="must be"):
        call()


def test_an_error_says_what_the_file_or_name_is_not():
    assert "this is a saved game" in command("replay", SAMPLES / "nes.json").err
    Path("house.toml").write_text('extends = "nes"')
    assert "must end in .toml" in command("score", "house", "tetris").err


def test_a_movie_finds_the_variant_that_was_sent_with_it():
    Path("mine").mkdir()
    Path("mine/house.toml").write_text('extends = "nes"')
    tetrace.write_movie(tetrace.Movie([0], "mine/house.toml"), "mine/run.csv")
    Path("mine").rename("theirs")
    assert tetrace.replay("theirs/run.csv", extra=0).variant.id == "house"


def test_numbers_can_be_copied_from_the_output():
    assert command("fumen", "run.fm2", "--frame", "1,000", "--json").json["frame"] == 1000
    assert command("score", "nes", "--score", "1,000", "single", "--json").json["score"] == 1040
    assert command("fumen", "run.fm2", "--frame", "1,00").status == 2


@pytest.mark.parametrize("words", ["--help", "replay --help"])
def test_help_shows_no_value_after_a_flag(words):
    shown = command(*words.split()).out
    assert "--help" in shown and "bool" not in shown


@pytest.mark.parametrize("width", [20, 80])
def test_a_narrow_terminal_breaks_no_name_or_number(width, monkeypatch):
    monkeypatch.setattr(output, "_PIPED_WIDTH", width)
    shown = command("compare", "--level", 55, "tetris").out
    assert {"super-tetris2-bombliss", "134,400"} <= set(shown.split())
    assert max(map(len, shown.splitlines())) <= 80 or width < 80


@pytest.mark.parametrize("words", ["score nes tetris", "score nes tetris --json"])
def test_a_closed_pipe_is_not_taken_for_a_failed_check(words):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [sys.executable, "-m", "tetrace", *words.split()],
            env=os.environ | {"PYTHONPATH": str(ROOT / "core"), "PYTHONUNBUFFERED": ""},
            stdout=pipe,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_placement_stands_out_from_a_stack_of_its_own_colour():
    game = tetrace.new("nes", level=18, pieces="SSSS")
    game.run(tetrace.parse_buttons("D*70"))
    assert game.board.any()
    found = tetrace.placements(game)
    colours = {colour for _, colour in found.image().convert("RGB").getcolors()}
    assert (110, 110, 110) in colours

"""Mending edited movies. Placements are read from the traces, not by the tool's own means."""

import csv
import functools
from dataclasses import replace

import numpy as np
import pytest

import tetrace
from support import RECORDED, ROOT, command, shared

HUMAN = RECORDED / "nes-ntsc" / "ntsc-a18-das.csv.xz"
MAXOUT = ROOT / "golden" / "records" / "nes-ntsc-maxout.fm2"
read = functools.cache(tetrace.read_movie)


def boards(movie, tmp_path):
    """Every board that the game goes through, in its tiles' colours."""
    tetrace.replay(movie, trace=tmp_path / "trace.csv")
    with (tmp_path / "trace.csv").open(encoding="utf-8") as file:
        next(file)
        return [row["tiles"] for row in csv.DictReader(file) if row["tiles"]]


def check(original, at, tmp_path):
    edited = original.splice(at, at, ".")
    found = tetrace.resync(edited, original)
    assert found.failure is None
    assert boards(found.movie, tmp_path) == boards(original, tmp_path)
    assert np.array_equal(found.movie.buttons[:at], edited.buttons[:at]) or not found.edit_kept
    return found


@pytest.mark.parametrize("at", [200, 4000])
def test_a_human_game_wins_the_frame_back_and_rejoins(at, tmp_path):
    original = read(HUMAN)
    assert boards(original.splice(at, at, "."), tmp_path) != boards(original, tmp_path)
    found = check(original, at, tmp_path)
    assert (found.frames_lost, found.edit_kept) == (0, True)
    assert at <= found.changed_from <= found.rejoined < at + 300
    assert np.array_equal(found.movie.buttons[found.rejoined :], original.buttons[found.rejoined :])


@pytest.mark.slow
@pytest.mark.parametrize("at", [270, 360, 1500, 2001, 5050, 6007, 7000, 8200, 9500, 10_000])
def test_the_record_with_an_idle_frame(at, tmp_path):
    found = check(read(shared("reference/nes/movies/tasvideos_4853m.fm2")), at, tmp_path)
    [max_out] = [e.frame for e in tetrace.replay(found.movie).events if e.kind == "max-out"]
    assert abs(max_out - 10_462 - found.frames_lost) <= 3  # a clear's length varies by so much


def test_a_long_pause_is_kept_and_its_cost_reported(tmp_path):
    original = read(MAXOUT)
    at = tetrace.pieces(original, lost=False)[-25].lock + 2  # between two pieces
    found = tetrace.resync(original.splice(at, at, "T .*60 T"), original)
    assert found.edit_kept and found.frames_lost >= 50
    assert boards(found.movie, tmp_path) == boards(original, tmp_path)


def test_a_movie_that_needs_nothing_is_left_alone():
    found = tetrace.resync(HUMAN, HUMAN)
    assert (found.changed_from, found.frames_lost, found.edit_kept) == (None, 0, True)
    assert np.array_equal(found.movie.buttons, read(HUMAN).buttons)


def test_a_reset_moves_with_the_buttons_round_it(tmp_path):
    original = read(RECORDED / "nes-ntsc" / "cycle-level" / "ntsc-reset-power.fm2")
    assert list(check(original, 1000, tmp_path).movie.commands.values()) == ["reset", "power"]


def test_the_piece_that_cannot_be_mended_is_named(tmp_path):
    buttons = tetrace.parse_buttons("D*45 L . L . L . D*45 .*5")
    original = tetrace.Movie(buttons, "nes-ntsc", {"level": 9}, supplied={"pieces": list("OOOO")})
    edited = replace(original, supplied={"pieces": list("OOTO")})
    for name, movie in (("edited.csv", edited), ("original.csv", original)):
        tetrace.write_movie(movie, tmp_path / name)
    out = tmp_path / "out.csv"
    result = command(
        "resync", tmp_path / "edited.csv", "--like", tmp_path / "original.csv", "-o", out
    )
    assert result.status == 1 and not out.exists()
    assert "piece 1, the O" in result.out and "choose O" in result.out


def test_the_command(tmp_path):
    tetrace.write_movie(read(HUMAN).splice(2000, 2000, "."), tmp_path / "edited.fm2")
    out = tmp_path / "mended.fm2"
    found = command("resync", tmp_path / "edited.fm2", "--like", HUMAN, "-o", out, "--json").json
    assert (found["frames"], found["failure"]) == (len(tetrace.read_movie(out)), None)
    assert tetrace.replay(out).lines == tetrace.replay(HUMAN).lines
    other = command("resync", RECORDED / "gb-1.1" / "a09_no_input.csv.xz", "--like", HUMAN)
    assert other.status == 2 and "different games" in other.err

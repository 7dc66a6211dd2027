"""Gambatte's movies: their sync settings, and the way between their rows and the game's frames."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED, command, random_buttons
from tetrace.engine.contract.common import PIECES
from tetrace.engine.machines.gameboy.rules import BOOTS
from tetrace.engine.parts.buttons import START, UP, A
from tetrace.formats import gambatte
from tetrace.runtime.stepper import stepper_of
from tetrace.variants import find

MOVIES = sorted(RECORDED.glob("gb-*/power-on/*.bk2"))
A_MOVIE = RECORDED / "gb-1.1" / "power-on" / "movie_gba_vblank.bk2"


def edited(tmp_path, member, change):
    path = tmp_path / "edited.bk2"
    with zipfile.ZipFile(A_MOVIE) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            target.writestr(name, change(text) if name == member else text)
    return path


def sync_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("SyncSettings.json"))["o"]


@pytest.mark.parametrize("path", MOVIES, ids=lambda path: path.stem)
def test_a_movie_gives_its_recording_and_survives_writing(path, tmp_path):
    recorded = tetrace.read_movie(path.with_suffix(".csv.xz"))
    for name, source in ("from_movie.bk2", tetrace.read_movie(path)), ("from_trace.bk2", recorded):
        tetrace.write_movie(source, tmp_path / name)
        assert sync_of(tmp_path / name) == sync_of(path)
    for each in path, *tmp_path.iterdir():
        movie = tetrace.read_movie(each)
        assert np.array_equal(movie.buttons, recorded.buttons)
        assert (movie.variant, movie.settings) == (recorded.variant, recorded.settings)


def test_the_command_line_replays_a_movie_with_no_options(tmp_path):
    trace = tmp_path / "trace.csv"
    result = command("replay", A_MOVIE, "--trace", trace, "--json")
    assert result.json["exact"]
    assert command("diff", trace, A_MOVIE.with_suffix(".csv.xz")).status == 0


@pytest.mark.parametrize(
    ("variant", "boot", "frame_length", "starts", "first_row", "pieces"),
    [
        ("gb-1.1", "dmg-skip", "vblank", (264, 271, 277, 280), 285, "JZL"),
        ("gb-1.1", "dmg-skip", "equal", (261, 267, 272, 275), 278, "JZL"),
        ("gb-1.1", "dmg", "vblank", (598, 605, 611, 614), 619, "JZL"),
        ("gb-1.0", "dmg", "vblank", (479, 485, 488), 493, "ZLJ"),
        ("gb-1.1", "gbc", "vblank", (450, 457, 463, 466), 471, "IJL"),
        ("gb-1.1", "gba", "vblank", (464, 471, 477, 480), 485, "IJL"),
    ],
)
def test_the_quickest_ways_into_a_game(variant, boot, frame_length, starts, first_row, pieces):
    """The figures were measured in Gambatte."""
    rules = find(variant, {"boot": boot, "frame_length": frame_length})
    rows = np.zeros(first_row + 1, np.uint8)
    rows[list(starts)] = START
    frames, game = gambatte.to_frames(rows, rules), tetrace.new(rules, start="power-on")
    while game.piece is None:
        game.step(int(frames[game.frame]))
    game.step()
    assert stepper_of(game).get("movie_row") == first_row
    assert game.piece + game.next + PIECES[stepper_of(game).get("queued")] == pieces
    assert np.array_equal(gambatte.to_rows(frames, rules), rows)


@settings(max_examples=12)
@given(st.sampled_from(BOOTS), st.sampled_from(["vblank", "equal"]), st.integers(0, 1 << 32))
def test_rows_and_frames_convert_both_ways(boot, frame_length, seed):
    rules = find("gb", {"boot": boot, "frame_length": frame_length})
    frames = gambatte.to_frames(random_buttons(seed, 4000), rules)
    again = gambatte.to_frames(gambatte.to_rows(frames, rules), rules)
    assert np.array_equal(again[: len(frames)], frames)
    assert len(again) <= len(frames) + 1  # which reads the last row a second time
    assert gambatte.settings({}, gambatte.sync_settings(rules)) == rules.settings


def test_a_movie_that_ends_in_the_boot_has_no_frames():
    assert not len(gambatte.to_frames(np.full(300, A, np.uint8), find("gb")))
    assert not len(gambatte.to_rows(np.zeros(0, np.uint8), find("gb")))


def test_equal_rows_cannot_hold_every_game(tmp_path):
    movie = tetrace.read_movie(RECORDED / "gb-1.1" / "power-on" / "menus.csv.xz")
    buttons = movie.buttons ^ np.resize(np.uint8([0, UP]), len(movie.buttons))
    movie = replace(movie, buttons=buttons, settings={"frame_length": "equal"})
    with pytest.raises(tetrace.TetraceError, match="set frame_length to vblank"):
        tetrace.write_movie(movie, tmp_path / "movie.bk2")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("header", "sync", "boot", "frame_length"),
    [
        ({}, {}, "dmg-skip", "equal"),
        ({"emuversion": "Version 1.6.1"}, {}, "dmg-skip", "vblank"),
        ({"emuversion": "Version 1.11.3"}, {}, "dmg-skip", "equal"),
        ({}, {"ConsoleMode": 0, "EnableBIOS": True, "EqualLengthFrames": False}, "dmg", "vblank"),
        ({}, {"ConsoleMode": 2, "GBACGB": True}, "gba-skip", "equal"),
        ({}, {"ConsoleMode": 2, "FrameLength": 0, "EqualLengthFrames": True}, "gbc-skip", "vblank"),
    ],
)
def test_sync_settings(header, sync, boot, frame_length):
    assert gambatte.settings(header, sync) == {"boot": boot, "frame_length": frame_length}


@pytest.mark.parametrize(
    ("member", "old", "new", "why"),
    [
        ("Header.txt", "Core Gambatte", "Core GBHawk", "GBHawk"),
        ("Header.txt", "Platform GB", "Platform SGB", "Super Game Boy"),
        ("SyncSettings.json", '"FrameLength":0', '"FrameLength":2', "FrameLength is 2"),
        ("SyncSettings.json", '"ConsoleMode":3', '"ConsoleMode":4', "ConsoleMode is 4"),
        ("SyncSettings.json", '"EnableBIOS":true', '"EnableBIOS":"no"', "EnableBIOS"),
    ],
)
def test_other_timings_need_their_start_given(member, old, new, why, tmp_path):
    path = edited(tmp_path, member, lambda text: text.replace(old, new))
    with pytest.raises(tetrace.TetraceError, match=f"{why}.*--first-frame"):
        tetrace.replay(path)
    movie = tetrace.read_movie(path, first_frame=9000, seed=0)
    assert tetrace.replay(movie, extra=0).frame == 113


def test_a_button_in_a_colour_boot_is_a_doubt(tmp_path):
    path = edited(tmp_path, "Input Log.txt", lambda text: text.replace("|....", "|U...", 1))
    with pytest.warns(tetrace.TetraceWarning, match="row 0 holds a button"):
        assert not tetrace.replay(path).exact
    rows = np.zeros(300, np.uint8)
    rows[187] = A
    doubted = [boot for boot in BOOTS if gambatte.doubt(rows, find("gb", {"boot": boot}))]
    assert doubted == ["gba"]

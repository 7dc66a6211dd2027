"""`tetrace snapshot`."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import tetrace
from support import IDS, RECORDED, command, random_buttons
from tetrace.game import Game
from tetrace.runtime import playback
from tetrace.tools.snapshots import snapshots

GAME = RECORDED / "nes-ntsc" / "ntsc-a00-human.csv.xz"


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    path = tmp_path_factory.mktemp("movie") / "game.csv"
    tetrace.write_movie(tetrace.read_movie(GAME), path)
    return path


def picture_of(movie, frame, scale=3):
    movie = tetrace.read_movie(movie)
    game = Game(playback.begin(movie))
    game.run(movie.buttons[: frame + 1])
    return game.image(scale)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


@pytest.mark.parametrize(("option", "frame"), [([], 7688), (["--frame", "1,200"], 1200)])
def test_one_frame_is_the_games_picture_after_that_row(movie, tmp_path, option, frame):
    result = command("snapshot", movie, *option, "-o", tmp_path / "a.png", "--json")
    assert result.json["frames"] == [frame]
    assert np.array_equal(read(tmp_path / "a.png"), picture_of(movie, frame))


def test_a_folder_gets_a_png_for_each_frame(movie, tmp_path):
    options = ["--frame", "900-905", "--frame", "7687-", "--every", 3, "--scale", 1]
    assert command("snapshot", movie, *options, "-o", f"{tmp_path}/new/").status == 0
    names = sorted(path.name for path in (tmp_path / "new").iterdir())
    assert names == ["frame-0900.png", "frame-0903.png", "frame-7687.png"]
    assert np.array_equal(read(tmp_path / "new" / names[1]), picture_of(movie, 903, 1))


def test_events_pick_their_frames(movie, tmp_path):
    def frames(*options):
        return command("snapshot", movie, *options, "-o", tmp_path / "a.png", "--json").json[
            "frames"
        ]

    clears = frames("--event", "clear")
    assert len(clears) == 12
    assert read(tmp_path / "a.png").size > 12 * np.asarray(picture_of(movie, 0, 2)).size
    assert frames("--event", "clear", "--frame", f"{clears[3]}-{clears[5]}") == clears[3:6]
    assert len(frames("--event", "double", "--event", "Triple")) == 2
    assert frames("--event", "top-out", "--around", 1) == [7523, 7524, 7525]
    quirks = {entry.frame for entry in tetrace.replay(movie).events if entry.quirk}
    assert frames("--event", "quirk") == sorted(quirks)
    assert set(frames("--event", "level-after-clear")) < quirks


@pytest.mark.parametrize("every", [1, 4])
def test_a_gif_runs_at_the_games_speed(movie, tmp_path, every):
    out = tmp_path / "a.gif"
    command("snapshot", movie, "--frame", "900-1139", "--every", every, "--scale", 1, "-o", out)
    with Image.open(out) as gif:
        delays = [picture.info["duration"] for picture in ImageSequence.Iterator(gif)]
        assert np.array_equal(gif.convert("RGB"), picture_of(movie, 1140 - every, 1))
    assert sum(delays) == pytest.approx(240_000 / 60.0988, abs=20)


@given(
    spans=st.lists(st.tuples(st.integers(1, 60), st.integers(1, 9)), min_size=1, max_size=4),
    moments=st.none() | st.lists(st.integers(1, 69)),
    around=st.integers(0, 12),
    every=st.integers(1, 5),
)
def test_the_chosen_frames_are_those_near_a_wanted_one(spans, moments, around, every):
    played, spans = range(1, 70), [range(first, first + length) for first, length in spans]
    wanted = {frame for span in spans for frame in span if moments is None or frame in moments}
    near = [frame for frame in played if any(abs(frame - other) <= around for other in wanted)]
    parts = snapshots._thin(snapshots._choose(played, spans, moments, around), every)
    assert [frame for part in parts for frame in part] == near[::every]


@pytest.mark.parametrize("options", ["-o a.gif", "--every 2 -o a.png", "--frame 0- -o a/"])
def test_too_many_frames_are_refused_cheaply(movie, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "idle.txt").write_text('# {"variant": "nes"}\n.*5000000\n', "utf-8")
    tetrace.replay(movie)  # a compile takes memory too
    tracemalloc.start()
    result = command("snapshot", "idle.txt", "--extra", 0, *options.split())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.status == 2 and "frames are over the limit" in result.err
    assert peak < 8 * 5_000_000  # a list of their numbers takes 40 bytes a frame


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--frame 7689", "its frames are 0 to 7,688; --extra"),
        ("--frame -1", "write a frame or a range"),
        ("--frame 9-3", "backwards"),
        ("--frame 0-", "limit of 500"),
        ("--frame 0-400 --scale 32", "pixels"),
        ("--frame 1-2 --columns 0", "columns"),
        ("--event topout", "did you mean 'top-out'"),
        ("--event tetris", "no tetris happens"),
        ("--every 0", "every"),
        ("--scale 0", "from 1 to 32"),
        ("-o a.jpg", ".png or .gif"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(movie, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    result = command("snapshot", movie, "-o", "a.png", *options.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert not list(tmp_path.iterdir())


def test_frames_before_the_pieces_run_out_can_be_drawn(tmp_path):
    (tmp_path / "idle.txt").write_text(".*2000", "utf-8")
    start = [
        "snapshot",
        tmp_path / "idle.txt",
        "--variant",
        "nes",
        "--level",
        19,
        "--pieces",
        "TJZ",
    ]
    assert command(*start, "-o", tmp_path / "a.png").status == 2
    result = command(*start, "--frame", 100, "-o", tmp_path / "a.png")
    assert result.status == 0
    assert "pieces" in result.err


def test_a_picture_that_may_not_be_exact_says_so(tmp_path):
    game = tetrace.new("nes", level=157, score=999_999, board=["###....###"], pieces="IOT")
    game.run("D .*80")  # a single that may crash, with the jitter unknown
    tetrace.write_movie(game.movie(), trace := tmp_path / "single.csv")
    assert "not certain from frame" in command("snapshot", trace, "-o", tmp_path / "a.png").err


@pytest.mark.parametrize("variant", IDS)
def test_every_variants_picture_keeps_its_size_and_moves(variant):
    game = tetrace.new(variant)
    images = [game.image(1)]
    for buttons in np.split(random_buttons(1, 3000, allowed=0xF3), 12):
        game.run(buttons)
        images.append(game.image(1))
    assert len({image.size for image in images}) == 1
    assert images[0] != images[1]

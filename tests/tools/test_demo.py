"""`tetrace demo`, and the recording that it carries."""

import numpy as np
from PIL import Image

import tetrace
from support import RECORDED, command
from tetrace.cli import COMMANDS
from tetrace.tools.demo import tour

RECORDING = RECORDED / "nes-ntsc" / "ntsc-a19-marathon.csv.xz"


def test_the_bundled_movie_is_the_recording():
    bundled, recorded = tetrace.read_movie(tour.MOVIE), tetrace.read_movie(RECORDING)
    assert (bundled.variant, bundled.start) == (recorded.variant, recorded.start)
    assert np.array_equal(bundled.buttons, recorded.buttons)


def test_it_needs_no_file_and_writes_a_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("demo")
    assert result.status == 0 and "warning" not in result.err
    for words in "448,576", "bcd-soft-drop: -489", "level-after-clear: +1,020", "464", "Try next":
        assert words in result.out
    assert [path.name for path in tmp_path.iterdir()] == ["tetrace-demo.png"]
    with Image.open("tetrace-demo.png") as image:
        assert len(image.getcolors()) > 20


def test_json_is_the_replay_with_the_five(tmp_path):
    told = command("demo", "--json", "-o", tmp_path / "tour.png").json
    assert told.pop("output") == str(tmp_path / "tour.png")
    assert [quirk["reproduced"] for quirk in told.pop("quirks")] == [True] * 5
    assert told == command("replay", RECORDING, "--json").json


def test_a_picture_that_cannot_be_written_is_bad_input(tmp_path):
    for name in "absent/tour.png", "tour.gif":
        result = command("demo", "-o", tmp_path / name)
        assert (result.status, result.out) == (2, "")


def test_it_is_listed_first():
    assert next(iter(COMMANDS.values()))[0] == "demo"

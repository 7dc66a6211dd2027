"""Pictures of made-up scenes: no engine is needed."""

import hashlib
import typing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from tetrace.engine.contract.scene import Figure, Look, Scene, Style, Tile
from tetrace.errors import TetraceError
from tetrace.render import font
from tetrace.render.charts import histogram
from tetrace.render.picture import draw, pixels
from tetrace.render.saving import save_gif, save_png
from tetrace.render.sheets import contact_sheet, side_by_side
from tetrace.render.tiles import atlas

BLACK, WHITE, RED, BLUE = (0, 0, 0), (250, 250, 250), (220, 40, 0), (30, 60, 240)
STYLES = typing.get_args(Style)
LOOK = Look((60, 60, 60), BLACK, (9, 200, 200), WHITE, tuple(Tile(s, RED, BLUE) for s in STYLES))
T = Figure(((3, 1), (4, 1), (5, 1), (4, 2)), 1)
FIELD = np.zeros((20, 10), np.int8)
FIELD[-1, : len(STYLES)] = range(1, len(STYLES) + 1)
SCENE = Scene(LOOK, FIELD, T, (T,), {"SCORE": "001200", "LINES": "4"}, title="a-game", frame=120)

cells = st.tuples(st.integers(-2, 16), st.integers(-4, 41))
shapes = st.tuples(*[st.tuples(st.integers(0, 3), st.integers(0, 3))] * 4)
tiles = st.integers(1, len(STYLES))
boxed = st.none() | st.builds(Figure, shapes, tiles)
falling = st.none() | st.builds(Figure, st.tuples(*[cells] * 4), tiles)


def count(image, colour):
    return int((np.asarray(image) == colour).all(axis=2).sum())


def test_a_picture_is_the_same_on_every_machine():
    assert hashlib.sha256(pixels(SCENE).tobytes()).hexdigest()[:16] == "f15ac67455d40fe0"


@pytest.mark.parametrize("scale", [2, 3, 7])
def test_every_scale_is_crisp(scale):
    assert np.array_equal(draw(SCENE, scale), pixels(SCENE).repeat(scale, 0).repeat(scale, 1))


@pytest.mark.parametrize("scale", [0, -1, 33, 1.5, "2"])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(TetraceError, match="from 1 to 32"):
        draw(SCENE, scale)


@pytest.mark.parametrize(
    "change",
    [
        {"title": "b-game"},
        {"frame": 121},
        {"piece": None},
        {"previews": (None,)},
        {"counters": {"SCORE": "001201", "LINES": "4"}},
        {"ghost": Figure(((3, 9), (4, 9), (5, 9), (4, 10)), 1)},
        {"banner": "PAUSE"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_every_part_of_a_scene_shows(change):
    changed = pixels(replace(SCENE, **change))
    assert changed.shape == pixels(SCENE).shape
    assert (changed != pixels(SCENE)).any()


def test_buttons_styles_and_letters_all_look_different():
    assert len({pixels(replace(SCENE, buttons=keys)).tobytes() for keys in range(256)}) == 256
    assert len({block.tobytes() for block in atlas(LOOK)[: len(STYLES) + 1]}) == len(STYLES) + 1
    letters = {chr(code) for code in range(32, 127)} - {"O"}  # which shares its shape with zero
    assert len({font.lettering(letter).tobytes() for letter in letters}) == len(letters)


def test_a_piece_above_the_field_does_not_wrap_to_the_floor():
    above = Figure(((0, -1), (1, -1), (0, -2), (-1, 3)), 1)
    assert np.array_equal(pixels(replace(SCENE, piece=above)), pixels(replace(SCENE, piece=None)))


def test_a_black_block_keeps_its_colour_inside_an_outline():
    block = atlas(LOOK._replace(tiles=(Tile("ring", BLACK, BLACK),)))[1]
    assert not block[1:6, 1:6].any()
    assert block[0, :7].all()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    size=st.tuples(st.integers(4, 40), st.integers(4, 15)),
    previews=st.lists(boxed, max_size=6),
    counters=st.dictionaries(st.text(max_size=20), st.text(max_size=20), max_size=6),
    has_hold=st.booleans(),
    moment=st.fixed_dictionaries(
        {"piece": falling, "ghost": falling, "hold": boxed, "banner": st.text(), "title": st.text()}
    ),
)
def test_any_scene_draws_whole_at_a_size_fixed_for_its_game(
    size, previews, counters, has_hold, moment
):
    empty = Scene(
        LOOK, np.zeros(size, np.int8), None, (None,) * len(previews),
        dict.fromkeys(counters, ""), has_hold,
    )  # fmt: skip
    busy = replace(empty, previews=tuple(previews), counters=counters, **moment)
    assert pixels(busy).shape == pixels(empty).shape
    full = replace(empty, field=np.ones(size, np.int8))
    assert count(pixels(full), RED) == 49 * size[0] * size[1]


def test_a_contact_sheet_holds_every_picture_and_caption():
    image = draw(SCENE, 2)
    sheet = contact_sheet([image] * 7, ["a long caption " * 40] * 7)
    assert count(sheet, RED) == 7 * count(image, RED)
    pair = side_by_side([image, image], ["A", "B"], scale=2)
    assert 2 * image.width < pair.width < 3 * image.width
    assert pair != side_by_side([image, image], ["A", "C"], scale=2)
    with pytest.raises(TetraceError, match="as many captions"):
        contact_sheet([image], ["A", "B"])
    with pytest.raises(TetraceError, match="over the limit"):
        contact_sheet([image] * 5000)


@pytest.mark.parametrize("rate", [60.0988, 50.007, 30, 1])
def test_a_gif_keeps_real_time_and_every_pixel(tmp_path, rate):
    scenes = [replace(SCENE, frame=n // 2, buttons=n // 2) for n in range(90)]
    save_gif((draw(scene, 1) for scene in scenes), tmp_path / "a.gif", rate, scale=2)
    clock = 0
    with Image.open(tmp_path / "a.gif") as gif:
        for picture in ImageSequence.Iterator(gif):
            assert picture.info["duration"] >= 20
            clock += picture.info["duration"]
            due = scenes[min(89, round(clock / 1000 * rate) - 1)]
            assert np.array_equal(picture.convert("RGB"), draw(due, 2))
    assert clock == pytest.approx(90_000 / rate, abs=20)


def test_a_failure_leaves_no_file(tmp_path):
    with pytest.raises(TetraceError, match="one size"):
        save_gif([draw(SCENE, 1), draw(SCENE, 2)], tmp_path / "a.gif", 10)
    with pytest.raises(TetraceError, match="cannot write"):
        save_png(draw(SCENE), tmp_path / "missing" / "a.png")
    assert not list(tmp_path.iterdir())


def test_a_histograms_bars_are_in_proportion():
    image = np.asarray(histogram([40, 0, 10], [0, 1, 2, 3], "lines", scale=1)).astype(int)
    heights = (image[..., 2] - image[..., 0] > 80).sum(axis=0)
    assert set(heights) == {0, 40, 160}


@pytest.mark.parametrize("values", [[7], [0, 0], [0.1, 0.13], [-5, 10**12], range(5000)])
def test_a_histogram_takes_whatever_numpy_gives(values):
    assert histogram(*np.histogram(values, 30), "x" * 200, x_label="score", scale=1).width < 500


@pytest.mark.parametrize("bad", [([], [0]), ([1], [0]), ([1], [1, 1]), ([np.nan], [0, 1])])
def test_a_bad_histogram_is_refused(bad):
    with pytest.raises(TetraceError, match="histogram"):
        histogram(*bad, "")

"""Slicing and splicing a movie."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from tetrace import Movie, TetraceError

MOVIE = Movie(
    "L R . D A B", "nes-ntsc", "power-on", authors=("a",), commands={1: "reset", 4: "power"}
)


def frames(movie):
    return [(movie[at], movie.commands.get(at)) for at in range(len(movie))]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.integers(-8, 8)] * 4)
def test_a_movie_is_edited_as_a_list_of_its_frames_is(a, b, c, d):
    listed = frames(MOVIE)
    assert frames(MOVIE[a:b] + MOVIE[c:d]) == listed[a:b] + listed[c:d]
    start, stop = sorted((a % 7, b % 7))
    edited = MOVIE.splice(start, stop, MOVIE[c:d])
    listed[start:stop] = listed[c:d]
    assert frames(edited) == listed
    assert (edited.variant, edited.start, edited.authors) == ("nes-ntsc", "power-on", ("a",))


def test_text_and_arrays_join_on_either_side():
    assert (
        (np.uint8([1, 2]) + MOVIE).commands == (". ." + MOVIE).commands == {3: "reset", 6: "power"}
    )
    assert (MOVIE[:1] + "start*2" + [1]).buttons.tolist() == [64, 8, 8, 1]
    assert MOVIE.splice(1, 5).buttons.tolist() == [64, 2]
    MOVIE[:].buttons[0] = 0
    assert MOVIE[0] == 64
    for edit in (lambda: MOVIE[::2], lambda: MOVIE.splice(3, 2), lambda: MOVIE.splice(0, 7)):
        with pytest.raises(TetraceError):
            edit()


def test_a_slice_gives_the_game_at_any_frame():
    movie, game = Movie("D*200", "nes-ntsc", {"level": 9}), tetrace.new("nes", level=9)
    game.run("D*70")
    there = tetrace.replay(movie[:70], extra=0)
    assert (there.frame, there.score, there.cells) == (70, game.score, game.cells)

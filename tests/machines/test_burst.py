"""Many frames at once give exactly what one frame at a time gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import RECORDED, random_buttons
from tetrace.runtime import playback
from tetrace.runtime.stepper import stepper_of

TRACES = sorted(RECORDED.glob("nes-*/*.csv.xz"))


def agree(start, buttons, cuts=()):
    """A record of every frame cannot use the burst, which needs eight frames to look at."""
    whole, framewise = start.copy(), start.copy()
    for part in np.split(buttons, sorted(cuts)):
        whole.run(part)
    list(framewise.record(buttons))
    return whole.states.tobytes() == framewise.states.tobytes() and whole.events == framewise.events


def test_every_recording():
    for path in TRACES:
        movie = tetrace.read_movie(path)
        assert agree(playback.begin(movie), movie.buttons), path.name


@pytest.mark.parametrize("switches", [{}, {"mode": "B", "height": 3}, {"line_cap": 3}])
@pytest.mark.parametrize("variant", ["nes-ntsc", "nes-pal"])
@settings(max_examples=60)
@given(
    seed=st.integers(2, 0xFFFF),
    level=st.sampled_from([0, 9, 18, 19, 29]),
    full_rows=st.integers(0, 19),
    allowed=st.sampled_from([0b00100000, 0b11100011, 0b11101011, 0b11111111]),
    cuts=st.lists(st.integers(0, 1500), max_size=6),
)
def test_any_buttons(variant, switches, seed, level, full_rows, allowed, cuts):
    board = ["####...###"] * full_rows
    game = tetrace.new(variant, seed=seed, level=level, board=board, **switches)
    assert agree(stepper_of(game), random_buttons(seed, 1500, allowed), cuts)

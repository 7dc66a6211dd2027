"""Ctrl-C leaves a whole game, wherever it falls."""

import signal

import numpy as np
import pytest

import tetrace
from support import random_buttons

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")


def interrupted(play, seconds):
    """Whether `play`, which goes on for ever, was stopped as by Ctrl-C."""
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        play()
    except KeyboardInterrupt:
        return True
    finally:
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("keywords", [{}, {"pieces": "I" * 9000}], ids=["seeded", "supplied"])
@pytest.mark.parametrize("stride", [1, 2_000_000])
def test_the_ledger_keeps_up_with_the_state(stride, keywords, tmp_path):
    buttons = np.resize(random_buttons(3, 4000, allowed=0b11100011), 2_000_000)
    start = tetrace.new("nes", level=18, **keywords)
    start.step()
    for attempt in range(60 if stride == 1 else 3):
        game = start.copy()

        def play(game=game):
            while True:
                game.run(buttons[game.frame % len(buttons) :][:stride])

        assert interrupted(play, 0.0005 + attempt * 0.00007)
        whole = start.copy()
        whole.run(np.resize(buttons, game.frame)[1:])
        assert game.events == whole.events
    game.save(tmp_path / "game.json")
    assert tetrace.load(tmp_path / "game.json").ledger == game.ledger

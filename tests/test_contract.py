"""What must hold for every variant, whatever the buttons."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetrace
from support import IDS, random_buttons
from tetrace.engine.compile.records import annotations
from tetrace.engine.parts.buttons import START
from tetrace.engine.parts.ledger import ROOM
from tetrace.engine.run import loops
from tetrace.runtime.stepper import stepper_of

pytestmark = pytest.mark.parametrize("variant", IDS)
seeds = st.integers(0, 2**32 - 1)


def begin(variant, seed):
    """A game on some level, over nearly full rows, so that random buttons clear some."""
    rules = tetrace.new(variant).variant
    r, random = rules.rules[0], np.random.default_rng(seed)
    board = np.ones((random.integers(0, 12), r.field_width), int)
    board[:, r.field_width // 2 - random.integers(2) : r.field_width // 2 + 1] = 0
    return tetrace.new(
        variant,
        seed=rules.machine.seeds[seed % len(rules.machine.seeds)],
        level=int(random.integers(r.lowest_level, min(r.highest_level, 30) + 1)),
        board=board,
    )


def buttons_for(seed, frames):
    return random_buttons(seed, frames, 255 if seed % 4 == 0 else 255 - START)


def same(game, twin):
    return (
        stepper_of(game).states.tobytes() == stepper_of(twin).states.tobytes()
        and game.events == twin.events
    )


@settings(max_examples=12)
@given(seed=seeds)
def test_any_buttons_keep_the_state_valid_and_the_ledger_whole(variant, seed):
    game = begin(variant, seed)
    machine = game.variant.machine
    for history, _ in stepper_of(game).record(buttons_for(seed, 4000)):
        for name, field in annotations(machine.state).items():
            assert field.low <= history[name].min() and history[name].max() <= field.high, name
        for state in history[::500]:
            machine.check(state, stepper_of(game).rules[0])
            assert stepper_of(game).scene(state).field.shape == game.board.shape
    assert game.frame == 4000
    assert stepper_of(game).get("warned") == bool(game.warnings)
    assert sum(entry.points for entry in game.ledger) == game.score
    assert sum(entry.banked for entry in game.ledger) == game.banked
    assert np.bincount([entry.frame for entry in game.events]).max() < ROOM


@settings(max_examples=4)
@given(seed=seeds, cut=st.integers(0, 1500))
def test_a_copy_and_a_saved_game_resume_identically(variant, seed, cut, tmp_path):
    game, buttons = begin(variant, seed), buttons_for(seed, 3000)
    game.run(buttons[:cut])
    game.save(tmp_path / "game.json")
    twins = [game.copy(), tetrace.load(tmp_path / "game.json")]
    for each in [game, *twins]:
        each.run(buttons[cut:])
    assert all(same(game, twin) for twin in twins)


@settings(max_examples=2)
@given(seed=seeds)
def test_step_equals_run_equals_plain_python(variant, seed):
    game, buttons = begin(variant, seed + 1), buttons_for(seed + 1, 700)
    lfsr_step, plain = game.copy(), game.copy()
    game.run(buttons)
    for keys in buttons.tolist():
        lfsr_step.step(keys)
    with pytest.MonkeyPatch.context() as patch:  # Python checks every index, too
        patch.setattr(loops, "play", loops.play.__wrapped__)
        plain.run(buttons)
    assert same(game, lfsr_step)
    assert same(game, plain)


def test_a_supplied_list_is_dealt_and_its_end_names_the_frame(variant):
    game = tetrace.new(variant, pieces="O" * 8)
    with pytest.raises(tetrace.TetraceError, match=r"'pieces' \(8 entries\) ran out") as error:
        game.run(np.zeros(100_000, np.uint8))
    assert f"on frame {game.frame + game.variant.machine.first_row:,}" in str(error.value)
    assert game.next == "O"

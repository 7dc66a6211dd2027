import threading

import numpy as np
import pytest

import tetrace
from support import IDS, ONE_OF_EACH_MACHINE, random_buttons, slow_but_for
from tetrace import Batch, Bot, TetraceError
from tetrace.runtime.batch import batch_stepper_of
from tetrace.runtime.devices import cpu
from tetrace.runtime.stepper import stepper_of


def states(batch):
    return batch_stepper_of(batch).device.states().tobytes()


@pytest.mark.parametrize("variant", slow_but_for(IDS, "nes", "gb"))
def test_a_batch_plays_as_its_single_games_do(variant):
    seeds = tetrace.new(variant).variant.machine.seeds[5:9]
    shared, own = random_buttons(7, 500, 0xF7), [random_buttons(seed, 2500) for seed in range(4)]
    batch = Batch(variant, seeds)
    batch.run(shared)
    batch.run(np.array(own))
    for index, seed in enumerate(seeds):
        game = tetrace.new(variant, seed=seed)
        game.run(np.concatenate([shared, own[index]]))
        assert stepper_of(batch[index]).states.tobytes() == stepper_of(game).states.tobytes()
        assert (batch.score[index], batch.lines[index]) == (game.score, game.lines)
        assert np.array_equal(batch.board[index], game.board)


@pytest.mark.parametrize("variant", slow_but_for(ONE_OF_EACH_MACHINE, "nes", "gb"))
def test_threads_and_chunks_change_nothing(variant, monkeypatch):
    buttons = np.array([random_buttons(seed, 400, 0xF7) for seed in range(9)])

    def result(threads, cuts):
        batch = Batch(variant, games=9, threads=threads)
        for part in np.array_split(buttons, cuts, axis=1):
            batch.run(part)
        for player in ("bot", "random"):
            for _ in range(cuts):
                batch.play(player, 3000 // cuts, restart=True)
        return states(batch)

    expected = result(1, 1)
    monkeypatch.setattr(cpu, "_CALL_FRAMES", 97)
    monkeypatch.setattr(cpu, "_WORTH_A_THREAD", 1)
    assert result(3, 2) == expected


def test_games_go_in_and_come_out_as_copies():
    batch, game = Batch("nes", range(2, 6)), tetrace.new("nes", level=19, score=500)
    batch[-1] = game
    batch.run(["D"] * 60)
    assert batch.level.tolist() == [0, 0, 0, 19] and game.frame == 0
    taken = batch[3]
    taken.run(["D"] * 60)
    assert batch.frame[3] == 60
    assert sum(entry.points for entry in taken.ledger) == taken.score > 500
    with pytest.raises(TetraceError, match="nes-pal"):
        batch[0] = tetrace.new("nes-pal")
    with pytest.raises(IndexError):
        batch[4]


@pytest.mark.slow
def test_a_batch_can_start_at_power_on():
    batch = Batch("nes", games=2, start="power-on")
    batch.run([[8 * (frame % 2) for frame in range(300)], [0] * 300])
    assert [game.next is not None for game in batch] == [True, False]


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_run_with_every_game_whole(threads):
    batch, shares = Batch("nes", games=64, threads=threads), []

    def interrupt(share):
        shares.append(share)
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        batch.play("random", 10**10, restart=True, progress=interrupt)
    assert 0 <= shares[0] < 0.01 and threading.active_count() == before
    for game in batch:
        game.variant.machine.check(stepper_of(game).states[0], game.variant.rules[0])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Batch("nes"), "seeds"),
        (lambda: Batch("nes", []), "number of games"),
        (lambda: Batch("nes", range(5)), "dead seed"),
        (lambda: Batch("nes", range(2, 10**12)), "number of games"),
        (lambda: Batch("nes", [2, 70_000]), "65,535"),
        (lambda: Batch("nes", [2.5]), "whole number"),
        (lambda: Batch("gb", [0, 5, 8]), "multiple of 4"),
        (lambda: Batch("nes", [2], threads=0), "threads"),
        (lambda: Batch("nes", [2], device="gpu"), "cpu, cuda"),
        (lambda: Batch("nes", [2, 3]).run(np.zeros((3, 5), int)), r"\(2, frames\)"),
        (lambda: Batch("nes", [2], pieces="TT").run(np.zeros(2000, int)), "ran out in game 0"),
        (lambda: Batch("nes", [2]).play("human", 1), "unknown player"),
        (lambda: Bot(tap_rate=0), "tap_rate"),
        (lambda: Bot(style="tetrs"), "did you mean 'tetris'"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(TetraceError, match=message):
        make()

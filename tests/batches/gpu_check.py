"""Run by test_gpu.py in a process of its own, since numba reads its mode at import."""

import sys

import numpy as np

import tetrace
from tetrace.runtime.batch import batch_stepper_of
from tetrace.runtime.stepper import stepper_of


def same(batches):
    cpu, gpu = (batch_stepper_of(batch).device.states().tobytes() for batch in batches)
    return cpu == gpu


def launches(variant, games, frames):
    """Every way of playing gives the CPU's states."""
    from tetrace.runtime.devices import gpu

    gpu._LONGEST_LAUNCH = frames // 2 - 1  # so that the runs are cut into launches
    both = [tetrace.Batch(variant, games=games, device=device) for device in ("cpu", "cuda")]
    assert same(both), "start"
    buttons = np.random.default_rng(1).choice([0, 1, 2, 16, 32, 32, 64, 128], (games, frames // 4))
    game = tetrace.new(variant, score=0, board=["#########."] * 14)
    steps = {
        "shared buttons": lambda batch: batch.run(buttons[0].repeat(4)),
        "a game put in": lambda batch: batch.__setitem__(1, game),
        "separate buttons": lambda batch: batch.run(buttons.repeat(4, axis=1)),
        "random input": lambda batch: batch.play("random", frames, restart=True),
        "a placement": lambda batch: batch.place(batch.placements().count // 2),
        "the bot": lambda batch: batch.play("bot", frames),
    }
    for name, step in steps.items():
        for batch in both:
            step(batch)
        assert same(both), name
    cpu, cuda = (
        tetrace.simulate(variant, games, max_frames=frames, device=device)
        for device in ("cpu", "cuda")
    )
    assert (cpu.measures, cpu.next_piece, cpu.quirks) == (
        cuda.measures,
        cuda.next_piece,
        cuda.quirks,
    )


def ptx(variant):
    """The kernel that reaches all of a machine's code, and the players', compiles."""
    from types import SimpleNamespace

    import numba
    from numba import cuda

    from tetrace.engine.compile.records import as_int64, dtype_of
    from tetrace.engine.parts.ledger import new_logs
    from tetrace.engine.players.state import PlayerState, Strategy, Tally
    from tetrace.engine.run import gpu

    cuda.dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
    game = tetrace.new(variant)
    game.step()  # as in a program that uses both processors
    gpu.register()
    states, numbers = stepper_of(game).states, np.zeros(1, np.int64)
    players = [np.zeros(1, dtype_of(each)) for each in (Strategy, PlayerState, Tally)]
    arguments = (
        states,
        as_int64(states),
        game.variant.rules,
        *players,
        new_logs(False),
        numbers,
        1,
        numbers,
    )
    kernel = gpu.autoplay_kernel(True, True)
    code, _ = cuda.compile_ptx(
        kernel, tuple(map(numba.typeof, arguments)), cc=(9, 0), device=False, abi="numba"
    )
    assert ".entry" in code
    assert gpu.compiled(kernel, game.variant.machine.name)[1], "its cache is guarded"


if __name__ == "__main__":
    for variant in sys.argv[2:]:
        if sys.argv[1] == "ptx":
            ptx(variant)
        else:
            launches(variant, *map(int, sys.argv[1].split("x")))
        print("ok", variant, flush=True)

"""One core's speed, as ratios taken in one run: python bench/ratios.py [--all]

Every figure is in live frames a CPU-second, the best of interleaved passes, with compiling apart
and the final state checked. The ratio to the yardstick, a fixed prototype that runs at about twice
the speed of meta_nestris, needs its folder and the record TAS in `shared/` beside the checkout.
"""

import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import tetrace
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.speed.speed import measure

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
RECORD_TAS = SHARED / "reference" / "nes" / "movies" / "tasvideos_4853m.fm2"
MARATHON = ROOT / "golden" / "recorded" / "nes-ntsc" / "ntsc-a19-marathon.csv.xz"
PASSES = 40
FRAMES = 1 << 20  # in each pass, roughly

Pass = Callable[[], float]  # plays once, and gives frames a CPU-second


def timed(frames: int, work: Callable[[], object]) -> float:
    """The rate of one piece of work."""
    began = time.process_time()
    work()
    return frames / max(time.process_time() - began, 1e-9)


def yardstick() -> Pass:
    """Its own benchmark's workload: level 18, held random buttons, restart on top-out."""
    import numba

    sys.path.insert(0, str(SHARED / "yardstick"))
    sys.dont_write_bytecode = True
    numba.config.CACHE_DIR = os.path.join(tempfile.gettempdir(), "tetrace-yardstick")  # noqa: PTH118
    engine = importlib.import_module("engine")
    numba.config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR", "")
    random = np.random.default_rng(1)
    choices = np.array([0, 0, 1, 2, 4, 0x80, 0x40, 0x81, 0x42], np.uint8)
    buttons = np.repeat(random.choice(choices, FRAMES), random.integers(1, 17, FRAMES))[
        :FRAMES
    ].copy()
    rules = engine.nes_rules(18)
    states = engine.fresh(1, rules)
    return lambda: timed(FRAMES, lambda: engine.run(states, rules, buttons))


def outcome(game: tetrace.Game) -> list[bytes]:
    """Where play has led. Other fields differ in a batch from power-on, which counts cycles."""
    states = stepper_of(game).states
    return [states[name].tobytes() for name in ("frame", "score", "lines", "rng", "tiles")]


def movie(path: Path, *, batched: bool) -> Pass:
    """A movie from power-on. Only its frames from the game's start to its end are counted."""
    loaded = tetrace.read_movie(path)
    frames = {entry.kind: entry.frame for entry in tetrace.replay(loaded, extra=0).events}
    buttons = loaded.buttons[: frames.get("top-out")]
    expected = tetrace.new("nes", start="power-on")
    for keys in buttons.tolist():
        expected.step(keys)
    copies = FRAMES // len(buttons)
    live = copies * (len(buttons) - frames["start"])

    def play() -> float:
        if batched:
            batch = tetrace.Batch("nes", games=copies, start="power-on", threads=1)
            rate, games = timed(live, lambda: batch.run(buttons)), list(batch)
        else:
            games = [tetrace.new("nes", start="power-on") for _ in range(copies)]
            rate = timed(live, lambda: [game.run(buttons) for game in games])  # type: ignore[func-returns-value]
        assert all(outcome(game) == outcome(expected) for game in games)
        return rate

    return play


def random_input(variant: str, level: int | None = None) -> Pass:
    """The workload of `tetrace bench`, which also checks it. Making the input is counted too."""
    assert measure(variant, level=level, threads=1, seconds=0).checked
    batch = tetrace.Batch(variant, games=16, level=level, threads=1)
    return lambda: timed(FRAMES, lambda: batch.play("random", FRAMES // 16, restart=True))


def compare(passes: dict[str, Pass]) -> None:
    """Print each rate, and its ratio to the first."""
    best = dict.fromkeys(passes, 0.0)
    for _ in range(PASSES):
        for name, play in passes.items():
            best[name] = max(best[name], play())
    first = next(iter(best.values()))
    for name, rate in best.items():
        print(f"{name:<44} {rate / 1e6:6.0f} M frames/s  {rate / first:5.2f}x")
    print()


def main() -> None:
    """The NES against the yardstick, then each machine (or with --all, variant) against the NES."""
    began = time.process_time()
    tetrace.new("nes").step()
    print(f"Compiling or loading the NES machine: {time.process_time() - began:.1f} s\n")

    passes = {"yardstick": yardstick()} if (SHARED / "yardstick").is_dir() else {}
    for name, path in (("the record TAS", RECORD_TAS), ("a recorded marathon", MARATHON)):
        if path.exists():
            passes[f"Game.run, {name}"] = movie(path, batched=False)
            passes[f"Batch.run, {name}"] = movie(path, batched=True)
    compare(passes | {"Batch.play, random input, level 18": random_input("nes", 18)})

    every = tetrace.catalogue()
    chosen = every if "--all" in sys.argv else {v.machine.name: v for v in every[::-1]}.values()
    compare({name: random_input(name) for name in ("nes-ntsc", *sorted(v.id for v in chosen))})


if __name__ == "__main__":
    main()

"""`Game.run` against an earlier commit, in one run: python bench/against.py [COMMIT] [MOVIE...]

Each version has a process of its own, and they take turns. A pass plays every movie once, since
a processor's branch predictor can learn one movie that is played over and over. The figures are
frames a CPU-second, of each movie's best pass, and the final states must be equal. By default the
commit is the first release, and the movies are the whole NES games in golden/recorded.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "b64b451"
PASSES = 200


def serve(paths: list[str]) -> None:
    """Play a pass for each line of input. Either version runs this, so it uses the public API."""
    import tetrace

    starts, inputs = [], []
    for movie in map(tetrace.read_movie, paths):
        events = tetrace.replay(movie, extra=0).events
        ends = [entry.frame for entry in events if entry.kind in ("top-out", "won")]
        inputs.append(movie.buttons[: max(ends, default=None)])  # idle screens would flatter it
        starts.append(tetrace.replay(replace(movie, buttons=movie.buttons[:0]), extra=0))
    for request in sys.stdin:
        games = [start.copy() for start in starts]
        costs = []
        for game, buttons in zip(games, inputs, strict=True):
            began = time.process_time()
            game.run(buttons)
            costs.append((time.process_time() - began, len(buttons)))
        print(json.dumps(list(map(state_of, games)) if "states" in request else costs), flush=True)


def state_of(game: Any) -> Any:
    """Every field, as a saved game has it."""
    with tempfile.TemporaryDirectory() as folder:
        game.save(path := Path(folder, "game.json"))
        return json.loads(path.read_bytes())["state"]


class Version:
    """The package in one folder, in its own process."""

    def __init__(self, root: Path, paths: list[str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, __file__, "--serve", *paths],
            env=os.environ | {"PYTHONPATH": str(root / "core")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, request: str) -> Any:
        """A pass's "costs", as seconds and frames for each movie; or its final "states"."""
        assert self._process.stdin and self._process.stdout
        print(request, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def checkout(commit: str) -> Path:
    """The commit's sources. They are kept, and so is what numba compiles from them."""
    folder = ROOT / "build" / commit
    if not folder.is_dir():
        command = ["git", "archive", commit, "core", "variants"]
        archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as sources:
            sources.extractall(folder, filter="data")
    return folder


def main(commit: str = RELEASE, *movies: str) -> None:
    """Print both rates, and their ratio."""
    recordings = sorted(ROOT.glob("golden/recorded/nes-ntsc/ntsc-[ab][0-9-]*.csv.xz"))
    paths = list(movies) or list(map(str, recordings))
    versions = Version(checkout(commit), paths), Version(ROOT, paths)
    for path, then, now in zip(paths, *(each.ask("states") for each in versions), strict=True):
        if unequal := [name for name in then if then[name] != now[name]]:
            sys.exit(f"{path}: the final states differ in {', '.join(unequal)}")
    costs = np.array([[each.ask("costs") for each in versions] for _ in range(PASSES)])
    before, after = (frames / seconds for seconds, frames in costs.min(axis=0).sum(axis=1))
    print(f"{len(paths)} movies, with equal final states")
    print(f"{commit:<12} {before / 1e6:6.0f} M frames/s")
    print(f"{'this tree':<12} {after / 1e6:6.0f} M frames/s  {after / before:5.2f}x")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2:])
    else:
        main(*sys.argv[1:])

"""What many tests share."""

import contextlib
import io
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import tetrace
from tetrace import cli

ROOT = Path(__file__).resolve().parents[1]
RECORDED = ROOT / "golden" / "recorded"
IDS = [variant.id for variant in tetrace.catalogue()]
ONE_OF_EACH_MACHINE = list({v.machine.name: v.id for v in tetrace.catalogue()[::-1]}.values())


def slow_but_for(variants, *quick, marks=(pytest.mark.slow,)):
    """Parameters for a test that compiles each machine anew: only `quick` ones are unmarked."""
    return [pytest.param(each, marks=() if each.startswith(quick) else marks) for each in variants]


def exhaustive_but_for(variants, *usual):
    """The same for a slow test, of which CI runs only the `usual` ones."""
    return slow_but_for(variants, *usual, marks=(pytest.mark.exhaustive,))


def needs(condition, reason):
    """Skip without it; CI must have everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def shared(name):
    """Other people's files, which may not be copied into the project."""
    path = ROOT.parent / "shared" / name
    needs(path.exists(), f"needs third-party samples beside the checkout: shared/{name}")
    return path


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command(*arguments):
    """Run the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = cli.main([str(argument) for argument in arguments])
    return Result(status, out.getvalue(), err.getvalue())


def random_buttons(seed, frames, allowed=255):
    """Each button changes at its own pace, so that there are taps, holds and chords."""
    random = np.random.default_rng(seed)
    buttons = np.zeros(frames, np.uint8)
    for bit in range(8):
        flips = np.cumsum(random.random(frames) < random.choice([0.005, 0.05, 0.3]))
        buttons |= (flips % random.integers(2, 6) == 1).astype(np.uint8) << bit
    return buttons & allowed


def copy_of_package(folder):
    """The package's folder in a copy of the sources, for a test that edits them."""
    for name in ("core", "variants"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "core" / "tetrace"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")

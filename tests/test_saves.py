"""A machine's state can grow, and games saved before go on as they did."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import tetrace
from support import copy_of_package, edit

RELEASE = Path(__file__).with_name("samples") / "1.0.0"
RESUME = """
import sys, tetrace
from tetrace.runtime.stepper import stepper_of
game = tetrace.load(sys.argv[1])
stepper = stepper_of(game)
stepper.compiled = False
print(stepper.get("lives"), stepper.get("doubled") == 2 * game.level)
game.run(tetrace.read_movie(sys.argv[2]).buttons[game.frame :])
print(game.score, game.lines)
game.save("again.json")
print(tetrace.load("again.json").score)
"""


def test_fields_can_be_added_by_a_default_and_by_an_upgrade(tmp_path):
    blox = copy_of_package(tmp_path) / "engine" / "machines" / "blox"
    added = "    lives: Annotated[int, Int(0, 9, default=3)]\n    doubled: int\n"
    edit(blox / "state.py", "    rng: Annotated", f"{added}    rng: Annotated")
    hook = "lambda fields, version, r: fields.update(doubled=2 * fields['level'])"
    edit(blox / "__init__.py", 'name="blox",', f'name="blox", state_version=2, upgrade={hook},')
    files = RELEASE / "blox.json", RELEASE / "blox.csv.xz"
    run = subprocess.run(
        [sys.executable, "-c", RESUME, *files],
        cwd=tmp_path / "core",
        capture_output=True,
        text=True,
    )
    result = json.loads((RELEASE / "results.json").read_bytes())["blox"]
    totals = [str(result[key]) for key in ("score", "lines", "score")]
    assert run.stdout.split() == ["3", "True", *totals], run.stderr
    with pytest.raises(tetrace.TetraceError, match="a later tetrace saved it, in version 2"):
        tetrace.load(tmp_path / "core" / "again.json")


def test_a_field_with_no_default_is_still_required(tmp_path):
    saved = json.loads((RELEASE / "blox.json").read_bytes())
    del saved["state"]["rng"]
    (tmp_path / "cut.json").write_text(json.dumps(saved))
    with pytest.raises(tetrace.TetraceError, match="the field 'rng' is missing"):
        tetrace.load(tmp_path / "cut.json")

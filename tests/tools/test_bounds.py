"""Compiled code checks no bounds, so each tool must refuse what its compiled half cannot hold."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import command


@pytest.mark.parametrize(
    ("variant", "setting", "message"),
    [
        ("sega", "visible_rows=5", "6 to 45 rows, and sega has 5"),
        ("guideline", "columns=13", "6 to 12 columns, and guideline has 13"),
        ("guideline", "columns=5", "6 to 12 columns"),
    ],
)
def test_the_search_refuses_a_field_that_its_tables_cannot_hold(variant, setting, message):
    result = command("search", "lines=1", "--width", 1, "--variant", variant, "--set", setting)
    assert result.status == 2 and message in result.err


def test_a_switch_may_have_the_name_of_an_argument_of_the_search():
    arguments = ("--variant", "guideline", "--set", "goal=variable", "--set", "columns=13")
    result = command("search", "lines=4", *arguments)
    assert result.status == 2 and "6 to 12 columns" in result.err


@pytest.mark.slow
def test_no_tool_leaves_its_arrays_under_random_rules(tmp_path):
    checks = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    script = [sys.executable, Path(__file__).with_name("bounds_check.py"), "general", "0", "16"]
    result = subprocess.run(script, env=os.environ | checks, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr

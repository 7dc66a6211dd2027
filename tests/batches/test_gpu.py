"""The GPU path, without a GPU where there is none."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import ONE_OF_EACH_MACHINE, ROOT, command, exhaustive_but_for, needs


def check(*arguments, **environment):
    needs(importlib.util.find_spec("numba_cuda"), "needs the cuda extra")
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("gpu_check.py"), *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT / "core"), **environment},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr[-3000:]


def has_gpu():
    return (
        importlib.util.find_spec("numba_cuda")
        and importlib.import_module("numba.cuda").is_available()
    )


def test_nothing_falls_back_to_the_cpu():
    if has_gpu():
        pytest.skip("there is a GPU")
    result = command("simulate", "nes", "--device", "cuda")
    assert (result.status, result.out) == (2, "")
    assert "no NVIDIA GPU" in result.err or 'pip install ".[cuda]"' in result.err


@pytest.mark.slow
def test_launches_give_the_cpus_states_in_the_simulator():
    check("3x120", "nes", NUMBA_ENABLE_CUDASIM="1")


@pytest.mark.slow
@pytest.mark.parametrize("variant", exhaustive_but_for(ONE_OF_EACH_MACHINE, "nes"))
def test_each_machine_compiles_to_ptx(variant):
    check("ptx", variant)


@pytest.mark.slow
@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
def test_a_real_gpu_gives_the_cpus_states(variant):
    if not has_gpu():
        pytest.skip("needs an NVIDIA GPU")
    check("1000x3000", variant)

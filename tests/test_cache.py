"""The compiled code's cache, tried on a copy of the package with a loop that compiles quickly."""

import os
import subprocess
import sys

import pytest

import tetrace
from support import ONE_OF_EACH_MACHINE, ROOT, copy_of_package, edit, exhaustive_but_for
from tetrace.engine.compile import stamp
from tetrace.engine.run import loops

SCRIPT = """
import sys, tetrace
from tetrace.runtime.stepper import stepper_of
print(stepper_of(tetrace.Batch("nes", [2])[0]).get("x"))
print(*(name for name in sys.modules if name.count(".") == 3 and ".machines." in name))
"""


@pytest.fixture
def package(tmp_path):
    return copy_of_package(tmp_path)


def launch(package, **environment):
    inherited = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-B", "-c", SCRIPT],
        env=inherited | {"PYTHONPATH": str(package.parent), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def outcome(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    column, *machines = out.split()
    assert machines == ["tetrace.engine.machines.nes"]
    return int(column), "Compiling" in err


@pytest.mark.slow
def test_processes_may_compile_at_once_and_an_edit_is_never_missed(package):
    assert [outcome(each)[0] for each in [launch(package), launch(package)]] == [5, 5]
    assert outcome(launch(package)) == (5, False)
    edit(package / "tools" / "search" / "children.py", "\nCHILDREN = ", "\nCHILDREN = 1 + ")
    edit(package / "engine" / "players" / "bot.py", "\n@inner", "\n# edited\n@inner")
    assert outcome(launch(package)) == (5, False)  # a tool's heuristics are in no play loop
    edit(package / "engine" / "machines" / "nes" / "state.py", "SPAWN_X = 5", "SPAWN_X = 4")
    assert outcome(launch(package)) == (4, True)
    assert len(list(package.rglob("*.nbi"))) == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder as Linux does")
def test_an_install_folder_that_cannot_be_written_to(package, tmp_path):
    (package / "engine" / "run" / "__pycache__").touch()  # unlike permissions, this stops root too
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert [outcome(launch(package, **home)) for _ in range(2)] == [(5, True), (5, False)]
    assert outcome(launch(package, XDG_CACHE_HOME=str(package / "py.typed"))) == (5, True)


@pytest.mark.slow
@pytest.mark.parametrize("variant", exhaustive_but_for(ONE_OF_EACH_MACHINE, "nes", "gb"))
def test_with_bounds_checks_on(variant, tmp_path):
    """numba ignores the switch on a warm cache, so this has one of its own."""
    machine = tetrace.new(variant).variant.machine
    test = "tests/test_contract.py::test_any_buttons_keep_the_state_valid_and_the_ledger_whole"
    tests = [f"{test}[{each.id}]" for each in tetrace.catalogue() if each.machine is machine]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-3000:]


def test_a_play_loop_is_stamped_with_its_own_machine_and_no_tool():
    modules = stamp.covered(loops.__name__, "nes")
    assert {"tetrace.engine.machines.nes.scoring", "tetrace.engine.parts.board"} <= set(modules)
    others = ("tetrace.tools", "tetrace.engine.players", "tetrace.engine.machines.gameboy")
    assert not [module for module in modules if module.startswith(others)]


@pytest.mark.slow
def test_numbas_plain_compiler_gives_the_recording(tmp_path):
    """Users get this path with any release of numba that tetrace has not been tested with."""
    trace = ROOT / "golden" / "recorded" / "nes-ntsc" / "ntsc-a19-marathon.csv.xz"
    script = (
        f"import sys, tetrace; assert tetrace.verify({str(trace)!r}).passed\n"
        "assert 'tetrace.engine.compile.numba_pipeline' not in sys.modules"
    )
    environment = os.environ | {"TETRACE_PLAIN_NUMBA": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=ROOT / "core", env=environment, check=True)


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_costs_a_compile_and_nothing_else(package):
    assert outcome(launch(package)) == (5, True)
    (code,), (index,) = package.rglob("*.nbc"), package.rglob("*.nbi")
    data = code.read_bytes()
    code.write_bytes(data[:4000] + bytes(2000) + data[6000:])  # it would still unpickle
    assert [outcome(launch(package)) for _ in range(2)] == [(5, True), (5, False)]
    index.unlink()
    index.mkdir()  # it can be neither read, deleted nor replaced
    assert outcome(launch(package)) == (5, True)

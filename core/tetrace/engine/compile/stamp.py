"""Naming compiled code after its sources, so that the cache can never run old code.

numba names cache files after a function's `__qualname__`, and watches only the function's own file.
A stamp covers every module that the function's module and its machine import, directly or not, and
the CSV tables beside them. So an edited callee is never missed, and an edit to one tool recompiles
nothing of another's.
"""

import functools
import hashlib
import os
import re
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# Set to 1 for numba's own compiler, as on a release of numba that tetrace has not been tested with.
PLAIN_NUMBA = os.environ.get("TETRACE_PLAIN_NUMBA") == "1"
TIMED = "timed_"  # before a machine's name: the same machine with its timed step
STAMP_DIGITS = 12

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *from (tetrace[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_PATHS = {
    ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in _PACKAGE.rglob("*.py")
}
_SOURCES = {module: path.read_bytes() for module, path in _PATHS.items()}


@functools.cache
def _imports(module: str) -> set[str]:
    found = set()
    for origin, names in _IMPORT.findall(_SOURCES[module].decode()):
        for name in re.findall(r"\w+", names):
            found.add(f"{origin}.{name}" if f"{origin}.{name}" in _SOURCES else origin)
    return found & _SOURCES.keys() - {"tetrace"}


@functools.cache
def covered(module: str, machine: str) -> list[str]:
    """The modules that the stamp of a function in `module` covers."""
    package = f"tetrace.engine.machines.{machine.removeprefix(TIMED)}"
    modules = [each for each in (module, package) if each in _SOURCES]
    for each in modules:  # it grows on the way
        modules += _imports(each).difference(modules)
    return sorted(modules)


def stamped(function: F, machine: str) -> F:
    """A copy of `function` named after the machine and every source file that it may run."""
    modules = covered(function.__module__, machine)
    folders = sorted({_PATHS[each].parent for each in modules})
    tables = [path.read_bytes() for folder in folders for path in sorted(folder.glob("*.csv*"))]
    sources = b"".join([*(_SOURCES[each] for each in modules), *tables])
    stamp = hashlib.sha256(sources + bytes([PLAIN_NUMBA])).hexdigest()[:STAMP_DIGITS]
    copy = types.FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    copy.__qualname__ = f"{function.__name__}_{machine}_{stamp}"
    return cast(F, copy)


def can_cache(function: Callable[..., Any], machine: str) -> bool:
    """Whether the stamp still tells the truth: not if a file changed while this process ran."""
    modules = covered(function.__module__, machine)
    return all(
        _PATHS[each].is_file() and _PATHS[each].read_bytes() == _SOURCES[each] for each in modules
    )

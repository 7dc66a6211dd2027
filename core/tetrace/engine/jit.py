"""The only doorway to numba, which is imported when the first loop is called and no sooner.

Three decorators:

- `inner` marks a function that compiled code may call. It takes records and numbers, never
  allocates or raises, and stays plain Python when Python calls it. So one source serves the CPU,
  the GPU and the score calculator.
- `per_machine` marks a function that each machine supplies, chosen by the type of the state.
- `entry` marks a loop that Python calls. It is compiled once for each machine, and cached.

All compiled code lives under `engine/`, because that is what the cache's stamp covers.
"""

import functools
import hashlib
import logging
import threading
import types
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# Widen before a multiply or a long shift: Python would stay in the field's 16 or 32 bits.
wide = cast(Callable[[Any], int], np.int64)
# An index that cannot be negative: it spares numba's wrap-around test, and fails loudly in Python.
at = cast(Callable[[int], int], np.uint32)

_OPTIONS = {"_nrt": False, "error_model": "numpy"}  # no reference counts, no tests for zero
_ENGINE = Path(__file__).parent
_LOCK = threading.RLock()
_inner: list[tuple[Callable[..., Any], Callable[..., Any]]] = []  # each with what picks its code
_outlined: set[Callable[..., Any]] = set()
SELDOM: set[types.CodeType] = set()
_registered: Counter[str] = Counter()
_machines: dict[frozenset[str], Any] = {}  # by the field names of their state


def _read_sources() -> dict[Path, bytes]:
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in _ENGINE.rglob("*.py")}


_SOURCES = _read_sources()


def enrol(machine: Any) -> None:
    """Make a machine known by its state's type."""
    _machines[frozenset(machine.state_dtype.names)] = machine


def machine_of(dtype: Any) -> Any:
    """The machine whose state has this numpy or numba record type."""
    return _machines[frozenset(dtype.fields)]


def inner(function: F) -> F:
    """Let compiled code call `function`, inlined."""
    _inner.append((function, lambda *_: function))
    return function


def outlined(function: F) -> F:
    """Like `inner`, but not inlined: for a large one with many callers. The state comes first.

    It keeps a symbol in the cached code, so its name must differ from machine to machine.
    """
    _outlined.add(function)
    copies = functools.cache(functools.partial(stamped, function))
    _inner.append((function, lambda s, *_: copies(machine_of(s).name)))
    return function


def seldom(function: F) -> F:
    """Like `outlined`, for a large one that few frames run: it is compiled small, and quickly."""
    SELDOM.add(function.__code__)
    return outlined(function)


def rarely(condition: Any) -> bool:
    """`condition`, with a hint that it is seldom true, so that the common frame stays compact."""
    return bool(condition)


def per_machine(declaration: F) -> F:
    """Stand for the machine's function of the same name. The state is the first argument."""
    name = declaration.__name__

    @functools.wraps(declaration)
    def call(s: Any, *arguments: Any) -> Any:
        return getattr(machine_of(s.dtype), name)(s, *arguments)

    _inner.append((call, lambda s, *_: getattr(machine_of(s), name)))
    return cast(F, call)


def register(target: str, overload: Any, **options: Any) -> None:
    """Tell one of numba's targets of the inner functions defined since it was last told."""
    with _LOCK:
        for function, choose in _inner[_registered[target] :]:
            # A GPU keeps a state in fast memory only while no call takes its address.
            inlined = target == "cuda" or function not in _outlined
            own = options | _OPTIONS | {"forceinline": inlined}
            overload(function, jit_options=own, strict=False, target=target)(choose)
        _registered[target] = len(_inner)


def stamped(function: F, machine: str) -> F:
    """A copy of `function` named after the machine and every source file that it may run.

    numba names cache files after `__qualname__` and watches only the function's own file, so
    without the stamp an edited callee would leave old code running.
    """
    others = {path.parent for path in (_ENGINE / "machines").glob("*/__init__.py")}
    others.discard(_ENGINE / "machines" / machine)
    digests = (digest for path, digest in sorted(_SOURCES.items()) if path.parent not in others)
    stamp = hashlib.sha256(b"".join(digests)).hexdigest()[:12]
    copy = types.FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    copy.__qualname__ = f"{function.__name__}_{machine}_{stamp}"
    return cast(F, copy)


def can_cache() -> bool:
    """Whether the stamp still tells the truth: not if a file changed while this process ran."""
    return _read_sources() == _SOURCES


def entry(function: F) -> F:
    """Compile `function` on its first call for each machine. An array of states comes first."""
    compiled: dict[np.dtype[Any], Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(states: Any, *arguments: Any) -> Any:
        loop = compiled.get(states.dtype)
        if loop is None:
            with _LOCK:
                if states.dtype not in compiled:
                    compiled[states.dtype] = _compile(function, (states, *arguments))
            loop = compiled[states.dtype]
        return loop(states, *arguments)

    return cast(F, call)


def _compile(function: F, arguments: tuple[Any, ...]) -> F:
    import numba
    from numba.core import event

    from tetrace.engine import tuning

    if numba.config.DISABLE_JIT:
        return function
    register("cpu", numba.extending.overload, **tuning.OPTIONS)
    machine = machine_of(arguments[0].dtype).name
    loop = numba.njit(nogil=True, **_OPTIONS)(stamped(function, machine))
    if can_cache():
        with suppress(RuntimeError):  # no folder can be written to: compile in every process
            loop.enable_caching()

    class Notice(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"] is loop:
                announce(f"{function.__name__} for the {machine} machine")
                _prune(loop.stats.cache_path, loop.py_func.__qualname__)

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Notice()), tuning.collector_paused():
        loop.compile(tuple(map(numba.typeof, arguments)))
    # Processes that compile at once can swap the signatures in one cache index, so allow only one.
    loop.disable_compile()
    return cast(F, loop)


def announce(what: str) -> None:
    """Explain the wait."""
    logging.getLogger("tetrace").warning("Compiling %s; this is done once.", what)


def _prune(folder: str | None, name: str) -> None:
    """Delete what earlier stamps of the same function left in the cache."""
    if folder is not None:
        for path in Path(folder).glob(f"*.{name.rpartition('_')[0]}_*.nb[ic]"):
            if name not in path.name:
                with suppress(OSError):
                    path.unlink()

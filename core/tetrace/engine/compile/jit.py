"""Marking the functions that compiled code may call. Nothing here imports numba.

- `inner` marks a function that takes records and numbers, never allocates or raises, and stays
  plain Python when Python calls it. So one source serves the CPU, the GPU and the score calculator.
- `per_machine` marks a function that each machine supplies, chosen by the type of the state.

The loops that Python calls are marked with `kernels.kernel`.
"""

import functools
import threading
import types
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from tetrace.engine.compile.stamp import stamped

F = TypeVar("F", bound=Callable[..., Any])

# Widen before a multiply or a long shift: Python would stay in the field's 16 or 32 bits.
wide = cast(Callable[[Any], int], np.int64)
# An index that cannot be negative: it spares numba's wrap-around test, and fails loudly in Python.
at = cast(Callable[[int], int], np.uint32)

OPTIONS = {"_nrt": False, "error_model": "numpy"}  # no reference counts, no tests for zero
LOCK = threading.RLock()
_inner: list[tuple[Callable[..., Any], Callable[..., Any]]] = []  # each with what picks its code
_outlined: set[Callable[..., Any]] = set()
SELDOM: set[types.CodeType] = set()
_registered: Counter[str] = Counter()
_machines: dict[frozenset[str], Any] = {}  # by the field names of their state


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
    with LOCK:
        for function, choose in _inner[_registered[target] :]:
            # A GPU keeps a state in fast memory only while no call takes its address.
            inlined = target == "cuda" or function not in _outlined
            own = options | OPTIONS | {"forceinline": inlined}
            overload(function, jit_options=own, strict=False, target=target)(choose)
        _registered[target] = len(_inner)

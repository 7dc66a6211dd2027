"""Compiling and caching the loops that Python calls. numba is imported when the first is called."""

import functools
import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import numpy as np

from tetrace.engine.compile import jit
from tetrace.engine.compile.cache import CacheFiles
from tetrace.engine.compile.stamp import PLAIN_NUMBA, F, can_cache, stamped

TESTED_RELEASES = ((0, 68),)  # of numba, whose internals `numba_pipeline` leans on


def kernel(function: F) -> F:
    """Compile `function` on its first call for each machine. An array of states comes first."""
    compiled: dict[np.dtype[Any], Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(states: Any, *arguments: Any) -> Any:
        loop = compiled.get(states.dtype)
        if loop is None:
            with jit.LOCK:
                if states.dtype not in compiled:
                    compiled[states.dtype] = _compile(function, (states, *arguments))
            loop = compiled[states.dtype]
        return loop(states, *arguments)

    return cast(F, call)


def _compile(function: F, arguments: tuple[Any, ...]) -> F:
    import numba
    from numba.core import event

    if numba.config.DISABLE_JIT:
        return function
    jit.register("cpu", numba.extending.overload, **_inner_options())
    machine = jit.machine_of(arguments[0].dtype).name
    copy = stamped(function, machine)
    loop, files = numba.njit(nogil=True, **jit.OPTIONS)(copy), None
    if can_cache(function, machine):
        with suppress(RuntimeError):  # no folder can be written to: compile in every process
            cached = numba.njit(nogil=True, cache=True, **jit.OPTIONS)(copy)
            if (found := CacheFiles(cached.stats.cache_path, copy.__qualname__)).usable():
                loop, files = cached, found

    class Notice(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"] is loop:
                announce(f"{function.__name__} for the {machine} machine")

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Notice()), _collector_paused():
        try:
            loop.compile(tuple(map(numba.typeof, arguments)))
        except OSError:  # as from a full disk: what has been compiled is good all the same
            if not loop.signatures:
                raise
    if files and loop.stats.cache_misses:
        files.seal()
    # Processes that compile at once can swap the signatures in one cache index, so allow only one.
    loop.disable_compile()
    return cast(F, loop)


@functools.cache
def _inner_options() -> dict[str, Any]:
    """numba's options for inner functions on the CPU."""
    import numba

    from tetrace.engine.compile import intrinsics

    intrinsics.install()
    if PLAIN_NUMBA or numba.version_info.short not in TESTED_RELEASES:
        return {}
    from tetrace.engine.compile.numba_pipeline import InlineOnly

    return {"pipeline_class": InlineOnly}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A compile makes millions of objects that stay alive, and collecting among them is wasted."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def announce(what: str) -> None:
    """Explain the wait."""
    logging.getLogger("tetrace").warning("Compiling %s; this is done once.", what)

"""Adjustments to numba's compiler for the CPU, which shorten a cold compile and speed frames."""

import functools
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import codegen, compiler

from tetrace.engine.jit import SELDOM, rarely

TESTED_RELEASES = ((0, 68),)


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    attributes: tuple[str, ...] = ()

    def _optimize_functions(self, module: Any) -> None:
        # Variables become registers at once: left to the entry, that is most of its time.
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())
        for function in module.functions:
            for attribute in () if function.is_declaration else self.attributes:
                function.add_function_attribute(attribute)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class InlineOnly(compiler.Compiler):  # type: ignore[misc]
    """Compiles an inner function only as far as LLVM's intermediate form.

    numba would optimise it and emit machine code, with all that it calls, although it only ever
    runs inlined into an entry. This leans on numba's internals, so only tested releases use it.
    """

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        library = self.state.library = _Unoptimised(context.codegen(), function.__qualname__)
        if function.__code__ in SELDOM:
            library.attributes = ("noinline", "optsize", "minsize")
        self.state.flags = self.state.flags.copy()
        self.state.flags.no_compile = self.state.flags.no_cfunc_wrapper = True
        result = super().compile_extra(function)
        handle = [None].copy  # numba wants a distinct built-in function to file it under
        context.insert_user_function(handle, result.fndesc, [library])
        return result._replace(entry_point=handle)


OPTIONS = {"pipeline_class": InlineOnly} if numba.version_info.short in TESTED_RELEASES else {}
if OPTIONS:  # numba spells out every field of the records before each pass over each function
    numba.types.Record.__repr__ = functools.cache(numba.types.Record.__repr__)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A compile makes millions of objects that stay alive, and collecting among them is wasted."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _type_rarely(context: Any) -> Any:
    return lambda condition: numba.boolean


def _emit_rarely(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    truth = context.is_true(builder, signature.args[0], arguments[0])
    shape = ir.FunctionType(truth.type, [truth.type, truth.type])
    expect = builder.module.declare_intrinsic("llvm.expect.i1", fnty=shape)
    return builder.call(expect, [truth, truth.type(0)])


# Emitted in place, not as a function: LLVM reads such hints before it inlines anything.
numba.extending.type_callable(rarely)(_type_rarely)
numba.extending.lower_builtin(rarely, numba.types.Any)(_emit_rarely)

"""A quicker way through numba for inner functions, which halves the time of a cold compile.

numba optimises every function and turns it into machine code, with all that it calls, although an
inner function only ever runs inlined into an entry. This pipeline leaves both steps to the entry.
It leans on numba's internals, so it is used only with the releases that it was tested on.
"""

from typing import Any

import numba
from numba.core import codegen, compiler

TESTED_RELEASES = ((0, 68),)


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class InlineOnly(compiler.Compiler):  # type: ignore[misc]
    """Compiles a function as far as LLVM's intermediate form."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        library = self.state.library = _Unoptimised(context.codegen(), function.__qualname__)
        self.state.flags = self.state.flags.copy()
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        handle = [None].copy  # numba wants a distinct built-in function to file it under
        context.insert_user_function(handle, result.fndesc, [library])
        return result._replace(entry_point=handle)


OPTIONS = {"pipeline_class": InlineOnly} if numba.version_info.short in TESTED_RELEASES else {}

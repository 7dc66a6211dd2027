"""A shorter cold compile, by way of numba's internals. Only tested releases import this."""

import functools
from typing import Any

import numba
from llvmlite import binding
from numba.core import codegen, compiler

from tetrace.engine.compile.jit import SELDOM


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    attributes: tuple[str, ...] = ()

    def _optimize_functions(self, module: Any) -> None:
        # Variables become registers at once: left to the kernel, that is most of its time.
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
    runs inlined into a kernel.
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


# numba spells out every field of the records before each pass over each function.
numba.types.Record.__repr__ = functools.cache(numba.types.Record.__repr__)

"""What `jit.rarely` compiles to on the CPU. This uses only numba's public extension API."""

from typing import Any

import numba
from llvmlite import ir

from tetrace.engine.compile.jit import rarely


def _type_rarely(context: Any) -> Any:
    return lambda condition: numba.boolean


def _emit_rarely(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    truth = context.is_true(builder, signature.args[0], arguments[0])
    shape = ir.FunctionType(truth.type, [truth.type, truth.type])
    expect = builder.module.declare_intrinsic("llvm.expect.i1", fnty=shape)
    return builder.call(expect, [truth, truth.type(0)])


def install() -> None:
    """Tell numba. They are emitted in place, since LLVM reads hints before it inlines anything."""
    numba.extending.type_callable(rarely)(_type_rarely)
    numba.extending.lower_builtin(rarely, numba.types.Any)(_emit_rarely)

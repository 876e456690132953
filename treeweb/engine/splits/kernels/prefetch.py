"""The processor's prefetch instruction, for which numba has no function."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from treeweb.engine.compiling import Kernel

_FOR_READING, _INTO_NEAREST_CACHE, _AS_DATA = 0, 3, 1


def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]`, and go on without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        hints = map(cgutils.int32_t, (_FOR_READING, _INTO_NEAREST_CACHE, _AS_DATA))
        given = [builder.gep(data, arguments[1:]), *hints]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in given])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), given
        )

    return types.void(array, index), emit


prefetch: Kernel = intrinsic(_prefetch)

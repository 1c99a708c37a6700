"""Block functions that move values, and that apply a scalar function to every case."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gpvision.gp.kernels.machine import (
    ARGUMENT,
    ORIGINS,
    OUT,
    PIXELS,
    BlockFunction,
    Words,
    address_of,
    block_of,
    pointer_to,
)
from gpvision.jit import specialised


def elementwise(emit: Callable[[Any, Any, list[Any]], Any], name: str) -> BlockFunction:
    """`emit(context, builder, four float32 arguments)` gives one case's output, and `name` identifies it."""

    @intrinsic
    def body(_typing: Any, *_arguments: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, packed: Any) -> Any:
            return emit(context, builder, cgutils.unpack_tuple(builder, packed[0]))

        return types.float32(types.StarArgTuple.from_types([types.float32] * 4)), generate

    return specialised(_each_case, name, _body=body)


_body: Any = None


def _each_case(instruction: Words, context: Words) -> None:
    """The loop is plain and its output overlaps no input, so LLVM vectorises it, and drops unused reads."""
    out, a = block_of(instruction, OUT, context), block_of(instruction, ARGUMENT, context)
    b, c = block_of(instruction, ARGUMENT + 1, context), block_of(instruction, ARGUMENT + 2, context)
    d = block_of(instruction, ARGUMENT + 3, context)
    for case in range(len(out)):
        out[case] = _body(a[case], b[case], c[case], d[case])


def gather(instruction: Words, context: Words) -> None:
    """Read one input of cases that are not stored column by column."""
    out, origins = block_of(instruction, OUT, context), block_of(instruction, ORIGINS, context, np.uint32)
    pixels = numba.carray(pointer_to(address_of(instruction, PIXELS, context)), 1 << 32, np.float32)
    for case in range(len(out)):
        out[case] = pixels[origins[case]]


def store(instruction: Words, context: Words) -> None:
    out, values = block_of(instruction, OUT, context), block_of(instruction, ARGUMENT, context)
    for case in range(len(out)):
        out[case] = values[case]

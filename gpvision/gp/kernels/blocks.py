"""Block functions that move values, and that apply a scalar function to every case."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gpvision.gp.kernels.machine import (
    ARGUMENT,
    COUNT,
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
from gpvision.simd.emitting import emit_map


def elementwise(emit: Callable[[Any, Any, list[Any], int], Any], arity: int, name: str) -> BlockFunction:
    """`emit(context, builder, float32 operands, lanes)` gives the output, and `name` identifies it.

    Beyond a primitive's four operands, a derivative has two more, in the columns that only regions use.
    """

    @intrinsic
    def body(_typing: Any, addresses: Any, count: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, given: Any) -> None:
            floats = ir.FloatType().as_pointer()
            out, *arrays = (
                builder.inttoptr(each, floats) for each in cgutils.unpack_tuple(builder, given[0])
            )
            emit_map(builder, given[1], out, arrays[:arity], partial(emit, context, builder))

        return types.void(addresses, count), generate

    return specialised(_on_block, name, _body=body)


_body: Any = None


def _on_block(instruction: Words, context: Words) -> None:
    addresses = (
        address_of(instruction, OUT, context),
        address_of(instruction, ARGUMENT, context),
        address_of(instruction, ARGUMENT + 1, context),
        address_of(instruction, ARGUMENT + 2, context),
        address_of(instruction, ARGUMENT + 3, context),
        address_of(instruction, PIXELS, context),
        address_of(instruction, ORIGINS, context),
    )
    _body(addresses, context[COUNT])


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

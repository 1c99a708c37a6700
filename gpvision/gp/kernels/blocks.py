"""Block functions that move values, and that apply a scalar function to every case."""

from collections.abc import Callable

import numba
import numpy as np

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


def elementwise(function: Callable[..., float], arity: int, name: str) -> BlockFunction:
    """The loop is plain and its output overlaps no input, so LLVM inlines `function` and vectorises it."""

    def apply(instruction: Words, context: Words) -> None:
        out, a = block_of(instruction, OUT, context), block_of(instruction, ARGUMENT, context)
        b = block_of(instruction, ARGUMENT + 1, context)
        c = block_of(instruction, ARGUMENT + 2, context)
        d = block_of(instruction, ARGUMENT + 3, context)
        for case in range(len(out)):
            # `arity` is a constant here, so numba prunes the other branches before it types them.
            if arity == 1:
                out[case] = function(a[case])
            elif arity == 2:
                out[case] = function(a[case], b[case])
            elif arity == 3:
                out[case] = function(a[case], b[case], c[case])
            else:
                out[case] = function(a[case], b[case], c[case], d[case])

    # numba names its cache file after this, and a name of its own keeps parallel processes from racing.
    apply.__qualname__ = name
    return apply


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

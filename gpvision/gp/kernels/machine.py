"""The interpreter: it runs a list of instructions over one cache-sized block of cases after another.

An instruction is a row of int64: the address of a block function, then its operands. Every primitive, built
in or not, is such a function, so the interpreter knows none of them and is compiled once.

An operand is a byte offset, with a memory space in its two low bits. The context holds each space's base
address for the current block, so one list of instructions serves all blocks and all threads.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from gpvision.jit import c_function, kernel

# An instruction's columns. The arguments take up four.
FUNCTION, OUT, ARGUMENT = range(3)
PIXELS, ORIGINS, INSTRUCTION_WIDTH = 6, 7, 8

# The context's entries. The first four are the memory spaces:
# a thread's own blocks; whole columns, one value a case; fixed addresses; and running sums.
SCRATCH, COLUMN, FIXED, TALLY, COUNT, HEIGHT, WIDTH, ROW_STRIDE, CONTEXT_WIDTH = range(9)

# Pointers to int64, which compiled code and ctypes both index like arrays.
Words = Any
BlockFunction = Callable[[Words, Words], None]


def compile_block_function(function: BlockFunction, *, cache: bool = True) -> Any:
    signature = types.void(types.CPointer(types.int64), types.CPointer(types.int64))
    return c_function(function, signature, cache=cache)


@intrinsic
def pointer_to(_typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), generate


@intrinsic
def call_block_function(_typing: Any, function: Any, instruction: Any, context: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        callee = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 2)
        builder.call(builder.inttoptr(arguments[0], callee.as_pointer()), arguments[1:])

    return types.void(types.int64, types.int64, types.int64), generate


@register_jitable
def address_of(instruction: Words, column: int, context: Words) -> int:
    space = instruction[column] & 3
    return context[space] + instruction[column] - space


@register_jitable
def block_of(instruction: Words, column: int, context: Words, dtype: Any = np.float32) -> np.ndarray:
    """An operand's values for the current block, as an array that needs no reference counting."""
    return numba.carray(pointer_to(address_of(instruction, column, context)), context[COUNT], dtype)


@kernel
def execute(
    instructions: np.ndarray,
    bounds: np.ndarray,
    block: int,
    geometry: tuple[int, int, int],
    scratch: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Run the cases from `bounds[k]` to `bounds[k + 1]`, summing into `tallies[k]`, for every k."""
    context = np.zeros(CONTEXT_WIDTH, np.int64)
    context[SCRATCH] = -(-np.int64(scratch.ctypes.data) // 64) * 64
    context[HEIGHT], context[WIDTH], context[ROW_STRIDE] = geometry
    first, context_address = np.int64(instructions.ctypes.data), np.int64(context.ctypes.data)
    for part in range(len(bounds) - 1):
        context[TALLY] = tallies[part].ctypes.data
        for start in range(bounds[part], bounds[part + 1], block):
            context[COLUMN] = 4 * start
            context[COUNT] = min(block, bounds[part + 1] - start)
            for index in range(len(instructions)):
                call_block_function(
                    instructions[index, FUNCTION], first + 8 * INSTRUCTION_WIDTH * index, context_address
                )
    # numba frees an array after its last use by name, so this keeps the context alive until here.
    context[COUNT] = 0

"""Traced expressions as LLVM instructions, on single values or on vectors of a fixed number of lanes."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from gpvision.simd import elementary
from gpvision.simd.tracing import BOOL, FLOAT32, FLOAT64, Expression, trace

LANES = 16
INDEX = ir.IntType(32)

_TYPES = {BOOL: ir.IntType(1), FLOAT32: ir.FloatType(), FLOAT64: ir.DoubleType()}
_INSTRUCTIONS = {
    "add": "fadd",
    "subtract": "fsub",
    "multiply": "fmul",
    "divide": "fdiv",
    "negative": "fneg",
    "bitwise_and": "and_",
    "bitwise_or": "or_",
    "where": "select",
}
_COMPARISONS = {"equal": "==", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}
_INTRINSICS = {"absolute": "fabs", "sqrt": "sqrt"}


def emit(builder: Any, expression: Expression, arguments: Sequence[Any], lanes: int = 0) -> Any:
    """The expression's value, from those of its arguments. Without `lanes`, they are single values."""

    @cache
    def value(node: Expression) -> Any:
        operation, operands = node.operation, [value(operand) for operand in node.operands]
        kind = ir.VectorType(_TYPES[node.dtype], lanes) if lanes else _TYPES[node.dtype]
        if operation in _INSTRUCTIONS:
            return getattr(builder, _INSTRUCTIONS[operation])(*operands)
        if operation in _COMPARISONS:
            return builder.fcmp_ordered(_COMPARISONS[operation], *operands)
        if operation in _INTRINSICS:
            suffix = f"{f'v{lanes}' * bool(lanes)}f{8 * node.dtype.itemsize}"
            return _call(builder, f"llvm.{_INTRINSICS[operation]}.{suffix}", *operands)
        match operation:
            case "argument":
                return arguments[int(node.value)]
            case "constant":
                return constant(node.value, node.dtype, lanes)
            case "not_equal":
                return builder.fcmp_unordered("!=", *operands)
            case "invert":
                return builder.xor(*operands, constant(1, BOOL, lanes))
            case "cast" if node.operands[0].dtype == BOOL:
                return builder.uitofp(*operands, kind)
            case "cast":
                return (builder.fpext if node.dtype == FLOAT64 else builder.fptrunc)(*operands, kind)
            case "two_to" | "exponent":
                return _exponent_bits(builder, operation, operands[0], lanes)
        return _transcendental(builder, operation, operands[0], lanes)

    return value(expression)


def _exponent_bits(builder: Any, operation: str, operand: Any, lanes: int) -> Any:
    """Move a float64's lowest bits into its exponent, or its exponent into the lowest bits of 2⁵²."""
    integers = ir.VectorType(ir.IntType(64), lanes) if lanes else ir.IntType(64)
    bits, width = builder.bitcast(operand, integers), integers([52] * lanes if lanes else 52)
    if operation == "two_to":
        return builder.bitcast(builder.shl(bits, width), operand.type)
    base = builder.bitcast(constant(2.0**52, FLOAT64, lanes), integers)
    return builder.bitcast(builder.or_(builder.lshr(bits, width), base), operand.type)


def _transcendental(builder: Any, name: str, operand: Any, lanes: int) -> Any:
    def own(function: Callable[..., Any], dtype: np.dtype) -> Any:
        return emit(builder, trace(function, [FLOAT64], dtype)[0], [operand], lanes)

    def library() -> Any:
        return by_lane(builder, lambda single: _call(builder, name, single), operand)

    if name not in elementary.FUNCTIONS:
        return library()
    result = cgutils.alloca_once_value(builder, own(elementary.FUNCTIONS[name], FLOAT64))
    if name in ("sin", "cos"):
        large = own(lambda angle: abs(angle) > elementary.LARGEST_ANGLE, BOOL)
        with builder.if_then(
            cgutils.is_not_null(builder, builder.bitcast(large, ir.IntType(lanes or 1))), False
        ):
            builder.store(builder.select(large, library(), builder.load(result)), result)
    return builder.load(result)


def constant(value: float, dtype: np.dtype, lanes: int = 0) -> Any:
    single = _TYPES[dtype](int(value) if dtype == BOOL else value)
    return ir.VectorType(single.type, lanes)([single] * lanes) if lanes else single


def by_lane(builder: Any, function: Callable[..., Any], *operands: Any) -> Any:
    """Apply a function of single values to each lane. Its result has the first operand's type."""
    result = operands[0]
    if not isinstance(result.type, ir.VectorType):
        return function(*operands)
    for lane in map(INDEX, range(result.type.count)):
        single = function(*(builder.extract_element(operand, lane) for operand in operands))
        result = builder.insert_element(result, single, lane)
    return result


def spread(builder: Any, single: Any, lanes: int) -> Any:
    """A vector with that value in every lane."""
    first = builder.insert_element(ir.VectorType(single.type, lanes)(None), single, INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INDEX, lanes)(None))


def _call(builder: Any, name: str, operand: Any) -> Any:
    signature = ir.FunctionType(operand.type, [operand.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [operand])


def whole_vectors(builder: Any, count: Any) -> Any:
    """`count`, rounded down to a multiple of LANES."""
    return builder.and_(count, count.type(-LANES))


def load(builder: Any, array: Any, index: Any, lanes: int) -> Any:
    place = builder.gep(array, [index])
    if lanes:
        place = builder.bitcast(place, ir.VectorType(array.type.pointee, lanes).as_pointer())
    return builder.load(place, align=1)


def emit_map(
    builder: Any, count: Any, out: Any, arrays: Sequence[Any], body: Callable[[list[Any], int], Any]
) -> None:
    """A loop that sets `out` to `body(values of the arrays, lanes)`: by vectors, and singly for what is left."""
    whole = whole_vectors(builder, count)
    for first, end, lanes in ((count.type(0), whole, LANES), (whole, count, 0)):
        with cgutils.for_range_slice(builder, first, end, count.type(lanes or 1)) as (index, _):
            result = body([load(builder, array, index, lanes) for array in arrays], lanes)
            builder.store(
                result, builder.bitcast(builder.gep(out, [index]), result.type.as_pointer()), align=1
            )

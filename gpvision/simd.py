"""Traced expressions as LLVM instructions, on single values or on vectors of a fixed number of lanes.

A sum that the compiler may reorder is rounded according to the processor's vector width, and evolution
amplifies that into other trees. `lane_sums` is as fast, and adds in one order everywhere.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gpvision.tracing import BOOL, FLOAT32, FLOAT64, Expression, trace

SUM_LANES = 16

_TYPES = {BOOL: ir.IntType(1), FLOAT32: ir.FloatType(), FLOAT64: ir.DoubleType()}
_INDEX = ir.IntType(32)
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
        return by_lane(builder, lambda single: _call(builder, operation, single), *operands)

    return value(expression)


def constant(value: float, dtype: np.dtype, lanes: int = 0) -> Any:
    single = _TYPES[dtype](int(value) if dtype == BOOL else value)
    return ir.VectorType(single.type, lanes)([single] * lanes) if lanes else single


def by_lane(builder: Any, function: Callable[..., Any], *operands: Any) -> Any:
    """Apply a function of single values to each lane. Its result has the first operand's type."""
    result = operands[0]
    if not isinstance(result.type, ir.VectorType):
        return function(*operands)
    for lane in map(_INDEX, range(result.type.count)):
        single = function(*(builder.extract_element(operand, lane) for operand in operands))
        result = builder.insert_element(result, single, lane)
    return result


def spread(builder: Any, single: Any, lanes: int) -> Any:
    """A vector with that value in every lane."""
    first = builder.insert_element(ir.VectorType(single.type, lanes)(None), single, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes)(None))


def _call(builder: Any, name: str, operand: Any) -> Any:
    signature = ir.FunctionType(operand.type, [operand.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [operand])


def lane_sums(terms: Callable[..., Any]) -> Any:
    """Turn an elementwise NumPy function into one that kernels call for a tuple: the sum of each of its results.

    The first argument is a contiguous array of floats. The others are scalars of its type, or such
    arrays that are at least as long. Element i is added in lane i mod 16; then the lanes are added by
    halves, and then the elements left over.
    """

    @intrinsic
    def sums(_typing: Any, *kinds: Any) -> Any:
        real = kinds[0].dtype
        if any(kind != real and (kind.dtype, kind.ndim, kind.layout) != (real, 1, "C") for kind in kinds):
            raise TypeError(f"{terms.__name__} needs contiguous arrays of {real}, not {kinds}")
        expressions = trace(terms, [real.name] * len(kinds), real.name)

        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            operands = [
                value if kind == real else context.make_array(kind)(context, builder, value)
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            return context.make_tuple(builder, signature.return_type, _summed(builder, expressions, operands))

        return types.UniTuple(real, len(expressions))(types.StarArgTuple.from_types(kinds)), generate

    return sums


def _summed(builder: Any, expressions: Sequence[Expression], operands: Sequence[Any]) -> list[Any]:
    real, count = _TYPES[expressions[0].dtype], operands[0].nitems
    vector, whole = ir.VectorType(real, SUM_LANES), builder.and_(count, count.type(-SUM_LANES))

    def read(operand: Any, index: Any, lanes: int) -> Any:
        if isinstance(operand, ir.Value):
            return spread(builder, operand, lanes) if lanes else operand
        place = builder.gep(operand.data, [index])
        return builder.load(builder.bitcast(place, vector.as_pointer()) if lanes else place, align=1)

    def accumulate(starts: list[Any], first: Any, end: Any, lanes: int) -> list[Any]:
        totals = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range_slice(builder, first, end, count.type(lanes or 1)) as (index, _):
            arguments = [read(operand, index, lanes) for operand in operands]
            for total, expression in zip(totals, expressions, strict=True):
                term = emit(builder, expression, arguments, lanes)
                builder.store(builder.fadd(builder.load(total), term), total)
        return [builder.load(total) for total in totals]

    def halved(total: Any, half: int) -> Any:
        indices = ir.VectorType(_INDEX, half)
        low, high = (indices(list(range(start, start + half))) for start in (0, half))
        return builder.fadd(*(builder.shuffle_vector(total, total, part) for part in (low, high)))

    by_lanes = accumulate([vector(None)] * len(expressions), count.type(0), whole, SUM_LANES)
    across = [builder.extract_element(reduce(halved, (8, 4, 2, 1), total), _INDEX(0)) for total in by_lanes]
    return accumulate(across, whole, count, 0)

"""Sums in a fixed number of lanes.

A sum that the compiler may reorder is rounded according to the processor's vector width, and evolution
amplifies that into other trees. These are as fast, and add in one order everywhere.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from gpvision.simd.emitting import INDEX, LANES, constant, emit, load, spread, whole_vectors
from gpvision.simd.tracing import Expression, trace


def lane_sums(terms: Callable[..., Any], dtype: DTypeLike | None = None) -> Any:
    """Turn an elementwise NumPy function into one that kernels call for a tuple: the sum of each of its results.

    The first argument is a contiguous array of floats. The others are scalars of its type, or such
    arrays that are at least as long. Element i is added in lane i mod 16; then the lanes are added by
    halves, and then the elements left over. The sums are of `dtype`, by default the arrays'.
    """

    @intrinsic
    def sums(_typing: Any, *kinds: Any) -> Any:
        real = kinds[0].dtype
        if any(kind != real and (kind.dtype, kind.ndim, kind.layout) != (real, 1, "C") for kind in kinds):
            raise TypeError(f"{terms.__name__} needs contiguous arrays of {real}, not {kinds}")
        expressions = trace(terms, [real.name] * len(kinds), dtype or real.name)

        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            operands = [
                value if kind == real else context.make_array(kind)(context, builder, value)
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            return context.make_tuple(builder, signature.return_type, _summed(builder, expressions, operands))

        return types.UniTuple(getattr(types, expressions[0].dtype.name), len(expressions))(
            types.StarArgTuple.from_types(kinds)
        ), generate

    return sums


def _summed(builder: Any, expressions: Sequence[Expression], operands: Sequence[Any]) -> list[Any]:
    count = operands[0].nitems
    whole = whole_vectors(builder, count)

    def read(operand: Any, index: Any, lanes: int) -> Any:
        if isinstance(operand, ir.Value):
            return spread(builder, operand, lanes) if lanes else operand
        return load(builder, operand.data, index, lanes)

    def accumulate(starts: list[Any], first: Any, end: Any, lanes: int) -> list[Any]:
        totals = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range_slice(builder, first, end, count.type(lanes or 1)) as (index, _):
            arguments = [read(operand, index, lanes) for operand in operands]
            for total, expression in zip(totals, expressions, strict=True):
                term = emit(builder, expression, arguments, lanes)
                builder.store(builder.fadd(builder.load(total), term), total)
        return [builder.load(total) for total in totals]

    def halved(total: Any, half: int) -> Any:
        indices = ir.VectorType(INDEX, half)
        low, high = (indices(list(range(start, start + half))) for start in (0, half))
        return builder.fadd(*(builder.shuffle_vector(total, total, part) for part in (low, high)))

    by_lanes = accumulate(
        [constant(0, expressions[0].dtype, LANES)] * len(expressions), count.type(0), whole, LANES
    )
    across = [builder.extract_element(reduce(halved, (8, 4, 2, 1), total), INDEX(0)) for total in by_lanes]
    return accumulate(across, whole, count, 0)

"""`avg`, `max` and `min` over 3×3 pixels. Each column is folded once, and its neighbours come from registers."""

from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gpvision.jit import kernel
from gpvision.simd.emitting import INDEX, constant, load, spread
from gpvision.simd.tracing import FLOAT32
from gpvision.vision.planes.store import LANES
from gpvision.vision.planes.taps import folded

# Each statistic, and the fold of taps that combines two values as it does.
STATISTICS = {"avg": "convolve", "max": "dilate", "min": "erode"}
_INDICES = ir.VectorType(INDEX, LANES)


@kernel
def fold_squares(out: np.ndarray, plane: np.ndarray, statistic: int) -> None:
    """`statistic` is a place in `STATISTICS`. Both planes must be `padded`."""
    last = len(plane) - 1
    for y in range(len(plane)):
        _fold_row(statistic, out[y], plane[max(y - 1, 0)], plane[y], plane[min(y + 1, last)])


@intrinsic
def _fold_row(_typing: Any, statistic: Any, out: Any, above: Any, own: Any, below: Any) -> Any:
    def generate(context: Any, do: Any, _signature: Any, given: Any) -> None:
        target, *rows = (context.make_array(out)(context, do, each) for each in given[1:])
        for number, name in enumerate(STATISTICS):
            with do.if_then(do.icmp_signed("==", given[0], given[0].type(number))):
                _emit_row(do, name, target.data, [row.data for row in rows], target.nitems)

    return types.void(types.int64, out, above, own, below), generate


def _emit_row(do: Any, statistic: str, target: Any, rows: list[Any], width: Any) -> None:
    """The last vector spills into the next row, which is written later, or into the plane's padding."""
    fold, number = partial(folded, do, STATISTICS[statistic]), width.type

    def columns(x: Any) -> Any:
        return reduce(fold, (load(do, row, x, LANES) for row in rows))

    def lanes_from(start: int, first: Any, second: Any) -> Any:
        return do.shuffle_vector(first, second, _INDICES(list(range(start, start + LANES))))

    def write(x: Any, before: Any, own: Any, right: Any) -> None:
        values = reduce(fold, (lanes_from(LANES - 1, before, own), own, right))
        values = do.fmul(values, constant(1 / 9, FLOAT32, LANES)) if statistic == "avg" else values
        do.store(values, do.bitcast(do.gep(target, [x]), values.type.as_pointer()), align=4)

    first = columns(number(0))
    earlier = cgutils.alloca_once_value(do, spread(do, do.extract_element(first, INDEX(0)), LANES))
    current, edge = cgutils.alloca_once_value(do, first), do.sub(width, number(1))
    last = do.and_(edge, number(-LANES))
    with cgutils.for_range_slice(do, number(0), last, number(LANES)) as (x, _):
        own, after = do.load(current), columns(do.add(x, number(LANES)))
        write(x, do.load(earlier), own, lanes_from(1, own, after))
        do.store(own, earlier)
        do.store(after, current)
    own, edge_lane = do.load(current), spread(do, do.trunc(do.sub(edge, last), INDEX), LANES)
    is_inside = do.icmp_signed("<", _INDICES(list(range(LANES))), edge_lane)
    write(last, do.load(earlier), own, do.select(is_inside, lanes_from(1, own, own), own))

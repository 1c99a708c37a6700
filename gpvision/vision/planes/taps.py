"""`convolve`, `dilate` and `erode`: one loop folds a list of taps, with the running values held in registers."""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gpvision.jit import kernel
from gpvision.vision.planes.graph import FOLDS, Tap
from gpvision.vision.planes.store import LANES

_I32, _I64, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
# Each tap waits for the one before, so only a wide block keeps the processor busy.
_BLOCKS = (4 * LANES, 2 * LANES, LANES)
_BAND_PIXELS = 8192


@cache
def tap_table(taps: tuple[Tap, ...]) -> np.ndarray:
    """Steps hold its address, so it is kept."""
    return np.array(taps, np.float32)


@kernel
def fold_taps(out: np.ndarray, plane: np.ndarray, taps: np.ndarray, fold: int) -> None:
    """`fold` is a place in `FOLDS`. A band of rows is copied with its margins, so no tap needs a check."""
    height, width = plane.shape
    above = below = margin = 0
    for k in range(len(taps)):
        down, right = int(taps[k, 0]), int(taps[k, 1])
        above, below, margin = max(above, -down), max(below, down), max(margin, abs(right))
    rows, stride = min(height, max(_BAND_PIXELS // width, 3 * (above + below), 1)), width + 2 * margin
    band = np.empty((above + rows + below) * stride + LANES, np.float32)
    offsets, weights = np.empty(len(taps), np.int64), np.empty(len(taps), np.float32)
    for k in range(len(taps)):
        offsets[k], weights[k] = (
            4 * ((above + int(taps[k, 0])) * stride + margin + int(taps[k, 1])),
            taps[k, 2],
        )
    tables = np.int64(offsets.ctypes.data), np.int64(weights.ctypes.data)
    for top in range(0, height, rows):
        count = min(rows, height - top)
        for line in range(above + count + below):
            row, start = min(max(top - above + line, 0), height - 1), line * stride
            for x in range(margin):
                band[np.uint64(start + x)] = plane[row, 0]
            for x in range(width):
                band[np.uint64(start + margin + x)] = plane[row, x]
            for x in range(margin):
                band[np.uint64(start + margin + width + x)] = plane[row, width - 1]
        for y in range(count):
            target = np.int64(out.ctypes.data) + 4 * (top + y) * width
            source = np.int64(band.ctypes.data) + 4 * y * stride
            _fold_row(fold, target, source, width, tables[0], tables[1], len(taps))
    # numba frees an array after its last use by name.
    band[0], weights[0], offsets[0] = 0, 0, 0


@intrinsic
def _fold_row(
    _typing: Any, fold: Any, target: Any, source: Any, width: Any, offsets: Any, weights: Any, count: Any
) -> Any:
    def generate(_context: Any, do: Any, _signature: Any, given: Any) -> None:
        for number, name in enumerate(FOLDS):
            with do.if_then(do.icmp_signed("==", given[0], _I64(number))):
                _emit_row(do, name, *given[1:])

    return types.void(*[types.int64] * 7), generate


def folded(do: Any, fold: str, a: Any, b: Any) -> Any:
    if fold == "convolve":
        return do.fadd(a, b)
    return do.select(do.fcmp_ordered(">" if fold == "dilate" else "<", a, b), a, b)


def _emit_row(
    do: Any, fold: str, target: Any, source: Any, width: Any, offsets: Any, weights: Any, count: Any
) -> None:
    """The last vector spills into the next row, which is written later, or into the plane's padding."""
    offsets, weights = do.inttoptr(offsets, _I64.as_pointer()), do.inttoptr(weights, _FLOAT.as_pointer())
    done = cgutils.alloca_once_value(do, _I64(0))

    def place(address: Any, x: Any, vector: ir.VectorType) -> Any:
        return do.inttoptr(do.add(address, do.shl(x, _I64(2))), vector.as_pointer())

    def tap(k: Any, x: Any, vector: ir.VectorType) -> Any:
        values = do.load(place(do.add(source, do.load(do.gep(offsets, [k]))), x, vector), align=4)
        if fold != "convolve":
            return values
        weight = do.insert_element(vector(ir.Undefined), do.load(do.gep(weights, [k])), _I32(0))
        return do.fmul(do.shuffle_vector(weight, weight, ir.VectorType(_I32, vector.count)(None)), values)

    for lanes in _BLOCKS:
        vector, stop = ir.VectorType(_FLOAT, lanes), do.sub(width, _I64(lanes - LANES))
        with cgutils.for_range_slice(do, do.load(done), stop, _I64(lanes)) as (x, _):
            running = cgutils.alloca_once_value(do, tap(_I64(0), x, vector))
            with cgutils.for_range_slice(do, _I64(1), count, _I64(1)) as (k, _):
                do.store(folded(do, fold, do.load(running), tap(k, x, vector)), running)
            do.store(do.load(running), place(target, x, vector), align=4)
            do.store(do.add(x, _I64(lanes)), done)

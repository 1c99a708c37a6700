"""Resizing by the nearest pixel, in integers so that blobs and exports agree exactly."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from gpvision.jit import kernel

# The bytes that one instruction copies, and the mean run below which single bytes are quicker.
_MOVE, _SHORTEST_RUN = 32, 4


def nearest(mask: np.ndarray, height: int, width: int) -> np.ndarray:
    """A contiguous plane of bytes at another size, or itself at its own."""
    return (
        mask
        if mask.shape == (height, width)
        else picked(mask.reshape(*mask.shape, 1), height, width, True)[..., 0]
    )


@intrinsic
def _move(_typing: Any, target: Any, source: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, addresses: Any) -> None:
        pointer = ir.VectorType(ir.IntType(8), _MOVE).as_pointer()
        target, source = (builder.inttoptr(address, pointer) for address in addresses)
        builder.store(builder.load(source, align=1), target, align=1)

    return types.void(types.int64, types.int64), generate


@kernel
def picked(picture: np.ndarray, height: int, width: int, centred: bool) -> np.ndarray:
    """Of n pixels made from m, the i-th takes number ⌊i·m / n⌋, or if `centred`, ⌊(2i + 1)·m / 2n⌋.

    A run of neighbours is copied in one move, whose excess the next move overwrites.
    """
    size = picture.shape[2]
    out, lines = np.empty((height, width * size), np.uint8), picture.reshape(len(picture), -1)
    columns = (2 * np.arange(width) + centred) * picture.shape[1] // (2 * width)
    # For each byte of a row, its source; and the bytes at which moves begin.
    sources, starts, moves = np.empty(width * size, np.uint32), np.empty(width * size, np.uint32), 0
    for x in range(width):
        for band in range(size):
            sources[x * size + band] = columns[x] * size + band
        if x == 0 or columns[x] != columns[x - 1] + 1 or (x + 1) * size - starts[moves - 1] > _MOVE:
            starts[moves], moves = x * size, moves + 1
    last = -1
    for y in range(height):
        row = (2 * y + centred) * len(lines) // (2 * height)
        has_room = min(out[y + 1 :].size, lines[row + 1 :].size) >= _MOVE
        if row == last:
            for x in range(len(sources)):
                out[y, x] = out[y - 1, x]
        elif has_room and len(sources) >= _SHORTEST_RUN * moves:
            target, source = np.int64(out[y].ctypes.data), np.int64(lines[row].ctypes.data)
            for start in starts[:moves]:
                _move(target + start, source + sources[start])
        else:
            for x in range(len(sources)):
                out[y, x] = lines[row, sources[x]]
        last = row
    return out.reshape(height, width, size)

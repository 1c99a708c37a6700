"""The graph's operations, as `graph` defines them. Each takes its output first."""

import numpy as np
from numba.extending import register_jitable

from gpvision.jit import kernel

QUARTER, THREE_QUARTERS, NINTH = np.float32(0.25), np.float32(0.75), np.float32(1 / 9)


@kernel
def channel(out: np.ndarray, bands: np.ndarray, blue: int, green: int, red: int) -> None:
    values, blues, greens, reds = out.ravel(), bands[0].ravel(), bands[1].ravel(), bands[2].ravel()
    for i in range(len(values)):
        # Each step is narrowed, or numba would compute in 64 bits and fill a vector with half as many.
        total = np.int32(np.int16(blue) * blues[i]) + np.int32(np.int16(green) * greens[i])
        values[i] = np.int32(np.int32(np.int32(total) + np.int32(np.int16(red) * reds[i]) + 128) >> 8)


@register_jitable
def _three(statistic: int, a: float, b: float, c: float) -> float:
    if statistic == 0:
        return a + b + c
    if statistic == 1:
        a = a if a > b else b
        return a if a > c else c
    a = a if a < b else b
    return a if a < c else c


@register_jitable(inline="always")
def _filter(statistic: int, out: np.ndarray, plane: np.ndarray) -> None:
    height, width = plane.shape
    scale = NINTH if statistic == 0 else np.float32(1)
    columns = np.empty(width + 2, np.float32)
    for y in range(height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            columns[x + 1] = _three(statistic, plane[above, x], plane[y, x], plane[below, x])
        columns[0], columns[width + 1] = columns[1], columns[width]
        for x in range(width):
            out[y, x] = _three(statistic, columns[x], columns[x + 1], columns[x + 2]) * scale


@kernel
def average(out: np.ndarray, plane: np.ndarray) -> None:
    _filter(0, out, plane)


@kernel
def highest(out: np.ndarray, plane: np.ndarray) -> None:
    _filter(1, out, plane)


@kernel
def lowest(out: np.ndarray, plane: np.ndarray) -> None:
    _filter(2, out, plane)


@kernel
def neighbour(out: np.ndarray, plane: np.ndarray, down: int, right: int) -> None:
    height, width = plane.shape
    for y in range(height):
        row = min(max(y + down, 0), height - 1)
        for x in range(width):
            out[y, x] = plane[row, min(max(x + right, 0), width - 1)]


@kernel
def halve(out: np.ndarray, plane: np.ndarray) -> None:
    height, width = plane.shape
    for y in range(len(out)):
        top, bottom = 2 * y, min(2 * y + 1, height - 1)
        for x in range(width // 2):
            left = plane[top, 2 * x] + plane[bottom, 2 * x]
            out[y, x] = (left + (plane[top, 2 * x + 1] + plane[bottom, 2 * x + 1])) * QUARTER
        if width % 2:
            left = plane[top, width - 1] + plane[bottom, width - 1]
            out[y, width // 2] = (left + left) * QUARTER


@kernel
def double(out: np.ndarray, plane: np.ndarray) -> None:
    height, width = plane.shape
    row = np.empty(width + 2, np.float32)
    for y in range(len(out)):
        near = y // 2
        far = min(near + 1, height - 1) if y % 2 else max(near - 1, 0)
        for x in range(width):
            row[x + 1] = THREE_QUARTERS * plane[near, x] + QUARTER * plane[far, x]
        row[0], row[width + 1] = row[1], row[width]
        for x in range(out.shape[1] // 2):
            out[y, 2 * x] = THREE_QUARTERS * row[x + 1] + QUARTER * row[x]
            out[y, 2 * x + 1] = THREE_QUARTERS * row[x + 1] + QUARTER * row[x + 2]
        if out.shape[1] % 2:
            out[y, 2 * width - 2] = THREE_QUARTERS * row[width] + QUARTER * row[width - 1]


@kernel
def mean(out: np.ndarray, plane: np.ndarray) -> None:
    total = 0.0
    for value in plane.flat:
        total += value
    out[0, 0] = total / plane.size


@kernel
def locate(places: np.ndarray, where: np.ndarray, coarser: int, height: int, width: int) -> int:
    """List the pixels under the positive ones of `where`, a plane `coarser` levels down, and count them.

    Row k of `places` gets each pixel's flat index in a plane that is k levels down.
    """
    count, side = 0, 1 << coarser
    for block_y in range(where.shape[0]):
        for block_x in range(where.shape[1]):
            if where[block_y, block_x] > 0:
                for y in range(block_y * side, min(block_y * side + side, height)):
                    for x in range(block_x * side, min(block_x * side + side, width)):
                        places[0, count], places[1, count] = x, y
                        count += 1
    for level in range(len(places) - 1, 1, -1):
        for i in range(count):
            places[level, i] = (places[1, i] >> level) * -(-width >> level) + (places[0, i] >> level)
    for i in range(count):
        x, y = places[0, i], places[1, i]
        places[0, i], places[1, i] = y * width + x, (y >> 1) * -(-width >> 1) + (x >> 1)
    return count


@kernel
def gather(out: np.ndarray, plane: np.ndarray, places: np.ndarray, count: int) -> None:
    values = plane.ravel()
    for i in range(count):
        out[i] = values[places[i]]


@kernel
def scatter(out: np.ndarray, otherwise: np.ndarray, places: np.ndarray, scores: np.ndarray) -> None:
    values, defaults = out.ravel(), otherwise.ravel()
    for i in range(len(values)):
        values[i] = defaults[i]
    for i in range(len(scores)):
        values[places[i]] = scores[i]

"""The graph's operations, as `graph` defines them. Each takes its output first."""

import numpy as np
from numba.extending import register_jitable

from gpvision.jit import kernel

QUARTER, THREE_QUARTERS = np.float32(0.25), np.float32(0.75)


@kernel
def channel(out: np.ndarray, bands: np.ndarray, blue: int, green: int, red: int) -> None:
    values, blues, greens, reds = out.ravel(), bands[0].ravel(), bands[1].ravel(), bands[2].ravel()
    # Lifted above 0, the sum fits in 16 bits. NumPy's functions keep to that width, where operators go to 64.
    lift = np.int16(-(min(blue, 0) + min(green, 0) + min(red, 0)))
    start, b, g, r = np.uint16(256 * lift + 128), np.uint16(blue), np.uint16(green), np.uint16(red)
    for i in range(len(values)):
        total = np.add(np.multiply(b, blues[i]), np.multiply(g, greens[i]))
        total = np.add(np.add(total, np.multiply(r, reds[i])), start)
        values[i] = np.subtract(np.int16(np.right_shift(total, np.uint16(8))), lift)


@kernel
def neighbour(out: np.ndarray, plane: np.ndarray, down: int, right: int) -> None:
    """One long copy is right for all but the pixels whose neighbour lies beyond an edge."""
    height, width = plane.shape
    shift = down * width + right
    targets, sources = out.ravel()[max(-shift, 0) :], plane.ravel()[max(shift, 0) :]
    for i in range(min(len(targets), len(sources))):
        targets[i] = sources[i]
    at_side = range(min(-right, width)) if right < 0 else range(max(width - right, 0), width)
    for y in range(height):
        row = min(max(y + down, 0), height - 1)
        for x in at_side if row == y + down else range(width):
            out[y, x] = plane[row, np.uint32(min(max(x + right, 0), width - 1))]


@register_jitable
def _pair(plane: np.ndarray, top: int, bottom: int, x: int) -> np.float32:
    return np.float32(plane[top, x]) + np.float32(plane[bottom, x])


@kernel
def halve(out: np.ndarray, plane: np.ndarray) -> None:
    height, width = plane.shape
    for y in range(len(out)):
        top, bottom = 2 * y, min(2 * y + 1, height - 1)
        for x in range(width // 2):
            out[y, x] = (_pair(plane, top, bottom, 2 * x) + _pair(plane, top, bottom, 2 * x + 1)) * QUARTER
        if width % 2:
            last = _pair(plane, top, bottom, width - 1)
            out[y, width // 2] = (last + last) * QUARTER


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
    values, a, b, c, d = plane.ravel(), 0.0, 0.0, 0.0, 0.0
    whole = len(values) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = a + values[i], b + values[i + 1], c + values[i + 2], d + values[i + 3]
    total = (a + b) + (c + d)
    for value in values[whole:]:
        total += value
    out[0, 0] = total / plane.size

"""Between a frame's size and the size at which a detector works, in integers so that exports agree exactly."""

import numpy as np

from gpvision.jit import kernel


@kernel
def resample(out: np.ndarray, frame: np.ndarray) -> None:
    """Each BGR pixel is the rounded mean of its block of the frame.

    Of n pixels made from m, the i-th one's block starts at ⌊i·m/n⌋, ends where the next starts, and is never empty.
    """
    (height, width, _), (rows, columns, _) = frame.shape, out.shape
    lines, sums = frame.reshape(height, 3 * width), np.empty(3 * width, np.uint32)
    edges = np.arange(columns + 1) * width // columns
    for y in range(rows):
        top = y * height // rows
        bottom = max((y + 1) * height // rows, top + 1)
        sums[:] = 0
        for line in range(top, bottom):
            for i in range(3 * width):
                sums[i] += lines[line, i]
        for x in range(columns):
            right = max(edges[x + 1], edges[x] + 1)
            blue = green = red = np.uint64(0)
            for i in range(np.uint64(3 * edges[x]), np.uint64(3 * right), np.uint64(3)):
                blue, green, red = (
                    blue + sums[i],
                    green + sums[i + np.uint64(1)],
                    red + sums[i + np.uint64(2)],
                )
            count = np.uint32((bottom - top) * (right - edges[x]))
            for band, total in enumerate((blue, green, red)):
                out[y, x, band] = np.uint32(total + (count >> np.uint32(1))) // count


@kernel
def mask_above_zero(plane: np.ndarray, height: int, width: int) -> np.ndarray:
    """255 where the plane is above 0. Of n pixels made from m, the i-th takes number ⌊(2i + 1)·m / 2n⌋."""
    mask, row = np.empty((height, width), np.uint8), np.empty(plane.shape[1], np.uint8)
    columns = ((2 * np.arange(width) + 1) * plane.shape[1] // (2 * width)).astype(np.uint32)
    last = -1
    for y in range(height):
        source = (2 * y + 1) * plane.shape[0] // (2 * height)
        if source == last:
            for x in range(width):
                mask[y, x] = mask[y - 1, x]
        elif width == len(row):
            for x in range(width):
                mask[y, x] = 255 if plane[source, x] > 0 else 0
        else:
            for x in range(len(row)):
                row[x] = 255 if plane[source, x] > 0 else 0
            for x in range(width):
                mask[y, x] = row[columns[x]]
        last = source
    return mask

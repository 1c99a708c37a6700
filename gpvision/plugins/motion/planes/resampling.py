"""Between a frame's size and the size at which a detector works, in integers so that exports agree exactly."""

import cv2
import numba
import numpy as np

from gpvision.gp.kernels.machine import pointer_to
from gpvision.jit import kernel


class Resampler:
    """Turns BGR frames of any size into three separate bands of one size, on which kernels vectorise."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._bands = self._unscaled = np.empty((3, *shape), np.uint8)

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        """The next call overwrites the result."""
        height, width = self._bands.shape[1:]
        if frame.shape[0] <= height and frame.shape[1] < width:
            frame = _enlarged(frame, height, width)
        if frame.shape[:2] != self._unscaled.shape[1:]:
            self._unscaled = np.empty((3, *frame.shape[:2]), np.uint8)
        cv2.split(frame, list(self._unscaled))
        if self._unscaled.shape == self._bands.shape:
            return self._unscaled
        for band, unscaled in zip(self._bands, self._unscaled, strict=True):
            resample(band, unscaled)
        return self._bands


def at_size(frame: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A BGR frame as a detector of that working size sees it."""
    return frame if frame.shape[:2] == shape else cv2.merge(list(Resampler(shape)(frame)))


@kernel
def _enlarged(frame: np.ndarray, height: int, width: int) -> np.ndarray:
    """What `resample` gives where every block is one pixel. A pixel is moved as one word, with a byte to spare."""
    out = np.empty((height, width, 3), np.uint8)
    columns = np.arange(width) * frame.shape[1] // width
    # The spare byte of a row's last pixel may lie beyond the array.
    safe = np.count_nonzero(columns[:-1] < frame.shape[1] - 1)
    for y in range(height):
        row = frame[y * len(frame) // height]
        source, target = np.int64(row.ctypes.data), np.int64(out[y].ctypes.data)
        for x in range(safe):
            word = numba.carray(pointer_to(source + 3 * columns[x]), 1, np.uint32)[0]
            numba.carray(pointer_to(target + 3 * x), 1, np.uint32)[0] = word
        for x in range(safe, width):
            for band in range(3):
                out[y, x, band] = row[columns[x], band]
    return out


@kernel
def resample(out: np.ndarray, band: np.ndarray) -> None:
    """Each pixel is the mean of its block, (sum + count // 2) // count.

    Of n pixels made from m, the i-th one's block runs from ⌊i·m/n⌋ to the next one's, and is never empty.
    """
    (height, width), (rows, columns) = band.shape, out.shape
    edges = (np.arange(columns + 1) * width // columns).astype(np.uint32)
    widths = np.maximum(np.diff(edges), 1).astype(np.int32)
    sums, totals = np.empty(width + 1, np.int32), np.empty(columns, np.int32)
    for y in range(rows):
        top = y * height // rows
        lines = max((y + 1) * height // rows - top, 1)
        sums[:] = 0
        for line in range(top, top + lines):
            for x in range(width):
                sums[x + 1] += band[line, x]
        _sum_blocks(totals, sums, edges, widths)
        for x in range(columns):
            # Exact for blocks of up to 2¹⁴ pixels, and unlike a division of integers, it vectorises.
            count = np.int32(np.int32(lines) * widths[x])
            out[y, x] = np.int32(np.float32(np.int32(totals[x] + (count >> 1))) / np.float32(count))


@kernel
def _sum_blocks(totals: np.ndarray, sums: np.ndarray, edges: np.ndarray, widths: np.ndarray) -> None:
    """`sums` has a 0 and then one sum a column, and may be overwritten."""
    if len(sums) - 1 == 2 * len(totals):
        for x in range(len(totals)):
            totals[x] = sums[2 * x + 1] + sums[2 * x + 2]
        return
    running = 0
    for x in range(len(sums)):
        running += sums[x]
        sums[x] = running
    for x in range(len(totals)):
        totals[x] = sums[edges[x] + np.uint32(widths[x])] - sums[edges[x]]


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

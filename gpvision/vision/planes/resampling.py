"""Between a frame's size and the size at which a detector works, in integers so that exports agree exactly."""

import cv2
import numpy as np

from gpvision.jit import kernel
from gpvision.vision.nearest import nearest, picked


class Resampler:
    """Turns BGR frames of any size into three separate bands of one size, on which kernels vectorise."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._bands = self._unscaled = np.empty((3, *shape), np.uint8)

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        """The next call overwrites the result."""
        height, width = self._bands.shape[1:]
        if frame.shape[0] <= height and frame.shape[1] < width:
            # What `resample` gives where every block is one pixel.
            frame = picked(frame, height, width, False)
        if frame.shape[:2] != self._unscaled.shape[1:]:
            self._unscaled = np.empty((3, *frame.shape[:2]), np.uint8)
        _split(self._unscaled, frame)
        if self._unscaled.shape == self._bands.shape:
            return self._unscaled
        for band, unscaled in zip(self._bands, self._unscaled, strict=True):
            resample(band, unscaled)
        return self._bands


def at_size(frame: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A BGR frame as a detector of that working size sees it."""
    return frame if frame.shape[:2] == shape else cv2.merge(list(Resampler(shape)(frame)))


@kernel
def _split(bands: np.ndarray, frame: np.ndarray) -> None:
    """OpenCV's own is built for narrower vectors."""
    values, blues, greens, reds = frame.ravel(), bands[0].ravel(), bands[1].ravel(), bands[2].ravel()
    for i in range(len(blues)):
        blues[i], greens[i], reds[i] = values[3 * i], values[3 * i + 1], values[3 * i + 2]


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
def _above_zero(plane: np.ndarray) -> np.ndarray:
    values, mask = plane.ravel(), np.empty(plane.size, np.uint8)
    for i in range(len(values)):
        mask[i] = 255 if values[i] > 0 else 0
    return mask.reshape(plane.shape)


def mask_above_zero(plane: np.ndarray, height: int, width: int) -> np.ndarray:
    """255 where the nearest pixel of the plane is above 0."""
    return nearest(_above_zero(plane), height, width)

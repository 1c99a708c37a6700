"""The objects of a mask: its connected regions, which may be cut apart at their necks."""

import cv2
import numpy as np
from numba.extending import register_jitable

from gpvision.jit import kernel

MEASURES = ("x", "y", "width", "height", "area", "centre_x", "centre_y", "score")
# Two bulges are two objects if the neck between them is under this share of the smaller one's width, less a pixel.
_NECK = 0.9


def number_objects(mask: np.ndarray, *, split: bool = False) -> np.ndarray:
    """For a boolean mask, an int32 array with 0 outside and each object's number within, from the top."""
    if not split:
        return cv2.connectedComponents(mask.view(np.uint8), connectivity=8)[1]
    depths = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    inside = np.flatnonzero(mask).astype(np.int32)
    return _watershed(depths, inside[np.argsort(-depths.ravel()[inside], kind="stable")])


@kernel
def _watershed(depths: np.ndarray, deepest_first: np.ndarray) -> np.ndarray:
    """Each pixel joins its deepest neighbour's basin. Basins that meet are merged, unless they meet at a neck."""
    (height, width), depth = depths.shape, depths.ravel()
    parents = np.full(depth.size, -1, np.int32)
    for pixel in deepest_first:
        y, x = divmod(pixel, width)
        parents[pixel], steepest = pixel, np.float32(-1)
        for merging in (False, True):
            for row in range(max(y - 1, 0), min(y + 2, height)):
                for other in range(row * width + max(x - 1, 0), row * width + min(x + 2, width)):
                    if other == pixel or parents[other] < 0:
                        continue
                    if not merging and depth[other] > steepest:
                        parents[pixel], steepest = other, depth[other]
                    elif merging:
                        a, b = _peak(parents, pixel), _peak(parents, other)
                        a, b = (a, b) if depth[a] >= depth[b] else (b, a)
                        if depth[pixel] >= _NECK * depth[b] - 0.5:
                            parents[b] = a
    numbers, count = np.zeros(depth.size, np.int32), 0
    for pixel in range(depth.size):
        if parents[pixel] >= 0:
            peak = _peak(parents, pixel)
            if not numbers[peak]:
                count += 1
                numbers[peak] = count
            numbers[pixel] = numbers[peak]
    return numbers.reshape(height, width)


@register_jitable
def _peak(parents: np.ndarray, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@kernel
def measure_objects(numbers: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """A row of `MEASURES` for each object. `confidence` runs to 255, and a pixel's centre is at one half."""
    table = np.zeros((numbers.max(), len(MEASURES)))
    table[:, :2] = np.inf
    for y in range(len(numbers)):
        for x in range(numbers.shape[1]):
            if numbers[y, x]:
                row = table[numbers[y, x] - 1]
                row[0], row[1], row[2], row[3] = min(row[0], x), min(row[1], y), max(row[2], x + 1), y + 1
                row[4], row[5], row[6], row[7] = row[4] + 1, row[5] + x, row[6] + y, row[7] + confidence[y, x]
    for row in table:
        row[2], row[3] = row[2] - row[0], row[3] - row[1]
        row[5], row[6], row[7] = row[5] / row[4] + 0.5, row[6] / row[4] + 0.5, row[7] / row[4] / 255
    return table


@kernel
def parted(numbers: np.ndarray) -> np.ndarray:
    """A mask of the objects with a gap wherever two touch, for drawing their outlines."""
    mask = numbers > 0
    for y in range(1, len(numbers)):
        for x in range(numbers.shape[1]):
            own, left, right = numbers[y, x], max(x - 1, 0), min(x + 1, numbers.shape[1] - 1)
            for other in (numbers[y, left], numbers[y - 1, left], numbers[y - 1, x], numbers[y - 1, right]):
                mask[y, x] &= other == 0 or other == own
    return mask

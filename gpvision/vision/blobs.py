"""The connected regions of a mask."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce

import cv2
import numpy as np
from numba.extending import register_jitable

from gpvision.jit import kernel

Box = tuple[int, int, int, int]


@dataclass(frozen=True, slots=True)
class Blob:
    """A region's box, its number of pixels, and the highest score among them."""

    x: int
    y: int
    width: int
    height: int
    area: int
    score: float = 1.0
    # The regions of an object that has fallen apart, or the one that it shares with others.
    pieces: tuple["Blob", ...] = ()

    @classmethod
    def joined(cls, pieces: Sequence["Blob"]) -> "Blob":
        box = reduce(union, (piece.box for piece in pieces))
        return cls(*box, sum(each.area for each in pieces), max(each.score for each in pieces), (*pieces,))

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def regions(self) -> list["Blob"]:
        """The mask's regions in which it lies."""
        return [region for piece in self.pieces for region in piece.regions()] or [self]

    def pixels_in(self, mask: np.ndarray) -> np.ndarray:
        """Which pixels of its box in the uint8 mask are its own, and not its neighbours'."""
        _, regions, stats, _ = cv2.connectedComponentsWithStats(mask[self.slices], connectivity=8)
        own = (stats[1:, 2:] == (self.width, self.height, self.area)).all(axis=1)
        return regions == 1 + own.argmax()


def union(a: Box, b: Box) -> Box:
    x, y = min(a[0], b[0]), min(a[1], b[1])
    return x, y, max(a[0] + a[2], b[0] + b[2]) - x, max(a[1] + a[3], b[1] + b[3]) - y


def find_blobs(mask: np.ndarray, scores: np.ndarray | None = None, least_area: float = 0) -> list[Blob]:
    """The 8-connected regions of `least_area` pixels or more, from the top. `scores` is mask-shaped."""
    blobs = [blob for blob in Regions(mask).blobs() if blob.area >= least_area]
    if scores is None:
        return blobs
    flagged = (mask != 0).view(np.uint8)
    return [replace(blob, score=float(scores[blob.slices][blob.pixels_in(flagged)].max())) for blob in blobs]


class Regions:
    """A mask's 8-connected regions, from the top, which can be measured as they will be in a larger frame."""

    def __init__(self, mask: np.ndarray) -> None:
        self._shape = mask.shape
        self._runs = _runs(
            np.ascontiguousarray(mask if mask.dtype == np.uint8 else (mask != 0).view(np.uint8))
        )
        own = _measured(self._runs, *map(_edges, mask.shape, mask.shape))
        self._order = np.lexsort(own[:, :2].T)
        self._own = own[self._order]

    def blobs(self, shape: tuple[int, int] | None = None) -> list[Blob]:
        """With `shape`, those of the mask as `nearest` enlarges it to that size, in the same order."""
        if shape is None or shape == self._shape:
            return [Blob(*row) for row in self._own.tolist()]
        table = _measured(self._runs, *map(_edges, self._shape, shape))
        return [Blob(*row) for row in table[self._order].tolist()]

    def erase(self, mask: np.ndarray, indices: Sequence[int]) -> None:
        for row, left, right, _ in self._runs[np.isin(self._runs[:, 3], self._order[indices])].tolist():
            mask[row, left:right] = 0


@lru_cache(maxsize=64)
def _edges(side: int, enlarged: int) -> np.ndarray:
    """Where each of `side` pixels begins once enlarged, and where the last ends."""
    return np.searchsorted((2 * np.arange(enlarged) + 1) * side // (2 * enlarged), np.arange(side + 1))


@kernel
def _runs(mask: np.ndarray) -> np.ndarray:
    """For each unbroken stretch of a row: the row, its start, its end, and its region's number from 0."""
    runs, count, above = np.empty((np.count_nonzero(mask), 4), np.int32), 0, 0
    for y in range(len(mask)):
        row, first, x, occupied = mask[y], count, 0, np.uint8(0)
        for i in range(len(row)):
            occupied |= row[i]
        while occupied and x < len(row):
            left = x
            while x < len(row) and row[np.uint32(x)]:
                x += 1
            if x > left:
                # Until the end, the last column points to an earlier run of the region, or to the run itself.
                runs[count] = y, left, x, count
                while above < first and runs[above, 2] < left:
                    above += 1
                for other in range(above, first):
                    if runs[other, 1] > x:
                        break
                    a, b = _root(runs, other), _root(runs, count)
                    runs[max(a, b), 3] = min(a, b)
                count += 1
            x += 1
        above = first
    regions = 0
    for run in range(count):
        is_first = runs[run, 3] == run
        runs[run, 3], regions = regions if is_first else runs[runs[run, 3], 3], regions + is_first
    return runs[:count]


@register_jitable
def _root(runs: np.ndarray, run: int) -> int:
    while runs[run, 3] != run:
        runs[run, 3] = runs[runs[run, 3], 3]
        run = runs[run, 3]
    return run


@kernel
def _measured(runs: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each region's x, y, width, height and area, where its pixels have those edges."""
    table, count = np.empty((len(runs), 5), np.int64), 0
    for run in range(len(runs)):
        top, bottom = rows[runs[run, 0]], rows[runs[run, 0] + 1]
        left, right, own = columns[runs[run, 1]], columns[runs[run, 2]], table[runs[run, 3]]
        if runs[run, 3] == count:
            own[0], own[1], own[2], own[4], count = left, top, 0, 0, count + 1
        own[2] = max(own[0] + own[2], right) - min(own[0], left)
        own[0], own[3] = min(own[0], left), bottom - own[1]
        own[4] += (right - left) * (bottom - top)
    return table[:count]


@kernel
def means_above_zero(plane: np.ndarray, boxes: np.ndarray, height: int, width: int) -> np.ndarray:
    """The mean of the plane's positive values under each box, which lies in a frame of that size."""
    down, across, means = len(plane) / height, plane.shape[1] / width, np.empty(len(boxes))
    for index in range(len(boxes)):
        x, y, total, count = boxes[index, 0], boxes[index, 1], 0.0, 0
        for row in plane[int(y * down) : math.ceil((y + boxes[index, 3]) * down)]:
            for value in row[int(x * across) : math.ceil((x + boxes[index, 2]) * across)]:
                total, count = total + max(value, 0), count + (value > 0)
        means[index] = total / count
    return means

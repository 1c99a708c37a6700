"""Sliding a square window over a pyramid, and merging the windows that answer."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.jit import kernel
from gpvision.vision.windows.pyramid import Pyramid

# Windows along each side of a tile: few enough that its integral pictures stay in the cache.
TILE = 128
# Windows belong together if their centres are within this share of a side, and their sides within this ratio.
NEAR, SIMILAR = 0.25, 1.6
# Of two groups that share more than this much of the smaller, the weaker goes.
OVERLAP = 0.35

# From a tile and a stride, to a score for each window on it, in rows and columns. Above 0 means found.
Judge = Callable[[np.ndarray, int], np.ndarray]


class ScoredSquares(NamedTuple):
    """Squares of x, y and side, as a pyramid takes them, and a score for each."""

    squares: np.ndarray
    scores: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "ScoredSquares":
        return ScoredSquares(self.squares[rows], self.scores[rows])

    def scaled(self, factor: float) -> "ScoredSquares":
        """The squares grown about their centres."""
        return ScoredSquares(self.squares * (1, 1, factor), self.scores)

    @property
    def boxes(self) -> np.ndarray:
        """Rows of left, top, width and height."""
        sides = self.squares[:, 2:]
        return np.hstack((self.squares[:, :2] - sides / 2, sides, sides))

    def boxes_within(self, shape: tuple[int, ...]) -> np.ndarray:
        """The boxes in whole pixels, cut off at the edges of a picture of that shape."""
        corners, size = self.boxes[:, :2], shape[1::-1]
        first, last = (
            np.rint(each).clip(0, size).astype(int) for each in (corners, corners + self.squares[:, 2:])
        )
        return np.hstack((first, last - first))


class Scanner(NamedTuple):
    """Windows of `side` pixels, `stride` apart, which may jut `margin` pixels beyond the picture."""

    side: int
    stride: int = 1
    margin: int = 0

    def pyramid(self, picture: np.ndarray) -> Pyramid:
        return Pyramid(picture, self.side - 2 * self.margin)

    def scan(self, pyramid: Pyramid, judge: Judge, first_level: int = 0) -> ScoredSquares:
        """The windows that `judge` scores above 0."""
        squares, scores = [np.empty((0, 3))], [np.empty(0, np.float32)]
        for level in range(first_level, len(pyramid.levels)):
            across, down = pyramid.zoom(level).tolist()
            for left, top, tile in self._tiles(pyramid.levels[level]):
                grid = judge(tile, self.stride)
                places = np.flatnonzero(grid > 0)
                if not len(places):
                    continue
                rows, columns = np.divmod(places, grid.shape[1])
                found = np.empty((len(places), 3))
                found[:, 0] = (left + self.side / 2 + self.stride * columns) / across
                found[:, 1] = (top + self.side / 2 + self.stride * rows) / down
                found[:, 2] = self.side / ((across + down) / 2)
                squares.append(found)
                scores.append(grid.ravel()[places])
        return ScoredSquares(np.concatenate(squares), np.concatenate(scores))

    def _tiles(self, level: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
        """Overlapping parts of a level that hold each window once, each with its left and top."""
        margin, step = self.margin, TILE * self.stride
        padded = cv2.copyMakeBorder(level, margin, margin, margin, margin, cv2.BORDER_REFLECT_101)
        reach = step - self.stride + self.side
        for top, left in product(*(range(0, size - self.side + 1, step) for size in padded.shape)):
            tile = padded[top : top + reach, left : left + reach]
            yield left - margin, top - margin, np.ascontiguousarray(tile)


def merge(windows: ScoredSquares) -> ScoredSquares:
    """One square for each group of neighbours, scored by their sum, the strongest first and none overlapping."""
    windows = windows.take(np.argsort(windows.squares[:, 0], kind="stable"))
    scores = windows.scores.astype(np.float64)
    groups = ScoredSquares(*_group(windows.squares, scores, np.argsort(-scores, kind="stable")))
    groups = groups.take(np.argsort(-groups.scores, kind="stable"))
    return groups.take(_unrivalled(groups.squares))


@kernel
def _group(squares: np.ndarray, scores: np.ndarray, ranking: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each window in turn claims its free neighbours, for a weighted mean. `squares` are sorted by x."""
    xs, free = squares[:, 0].copy(), np.ones(len(squares), np.bool_)
    means, sums, count = np.zeros_like(squares), np.zeros_like(scores), 0
    for leader in ranking:
        if not free[leader]:
            continue
        x, y, side = squares[leader]
        for other in range(np.searchsorted(xs, x - NEAR * side), np.searchsorted(xs, x + NEAR * side)):
            near = abs(squares[other, 1] - y) < NEAR * side
            if free[other] and near and side / SIMILAR < squares[other, 2] < side * SIMILAR:
                free[other] = False
                sums[count] += scores[other]
                for axis in range(3):
                    means[count, axis] += (squares[other, axis] - means[count, axis]) * (
                        scores[other] / sums[count]
                    )
        count += 1
    return means[:count], sums[:count]


@kernel
def _unrivalled(squares: np.ndarray) -> np.ndarray:
    """The rows that overlap no earlier one that is kept."""
    kept, count = np.empty(len(squares), np.int64), 0
    for row in range(len(squares)):
        x, y, side = squares[row]
        for rival in kept[:count]:
            smaller, reach = min(side, squares[rival, 2]), (side + squares[rival, 2]) / 2
            width = min(reach - abs(x - squares[rival, 0]), smaller)
            height = min(reach - abs(y - squares[rival, 1]), smaller)
            if width > 0 and width * height > OVERLAP * smaller**2:
                break
        else:
            kept[count] = row
            count += 1
    return kept[:count]

"""The connected regions of a mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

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
    # The regions of an object that has fallen apart.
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
    if mask.dtype != np.uint8:
        mask = mask.astype(bool, copy=False).view(np.uint8)
    blobs = []
    for left, top, band in _occupied_bands(mask):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(band, connectivity=8)
        for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= least_area) + 1:
            x, y, width, height, area = stats[label].tolist()
            score = 1.0
            if scores is not None:
                inside = labels[y : y + height, x : x + width] == label
                score = float(scores[top + y : top + y + height, left + x : left + x + width][inside].max())
            blobs.append(Blob(left + x, top + y, width, height, area, score))
    return sorted(blobs, key=lambda blob: (blob.y, blob.x))


def _occupied_bands(mask: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
    """Cut the mask at empty rows and trim each piece, since labelling costs as much on empty pixels."""
    occupied = mask.max(axis=1) > 0
    edges = np.flatnonzero(np.diff(occupied, prepend=False, append=False))
    for top, bottom in edges.reshape(-1, 2).tolist():
        columns = np.flatnonzero(mask[top:bottom].max(axis=0))
        yield int(columns[0]), top, mask[top:bottom, columns[0] : columns[-1] + 1]

"""The connected regions of a mask."""

from collections.abc import Iterator
from dataclasses import dataclass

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

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height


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

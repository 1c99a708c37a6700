"""Triangles and trapezoids, and the exact centroid of their clipped union."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

# Larger arrays go back to the system after each block, which takes twice as long as the arithmetic.
_VALUES_AT_ONCE = 2**13
# Gauss's two points integrate x·μ(x) exactly where μ is straight, and never fall on a vertical side.
_GAUSS_POINTS = 0.5 + np.array([-1, 1]) / np.sqrt(12)


def _checked(corners: tuple[float, ...]) -> tuple[float, ...]:
    if len(corners) not in (3, 4) or list(corners) != sorted(corners) or corners[0] == corners[-1]:
        raise ValueError(
            "expected a triangle [start, peak, end] or a trapezoid [start, top, top, end] in rising order, "
            f"not {list(corners)}"
        )
    return corners


Corners = Annotated[tuple[float, ...], AfterValidator(_checked)]


def membership(corners: Sequence[float], values: np.ndarray) -> np.ndarray:
    """From 0 to 1. On a vertical side it is 1."""
    start, top_start, top_end, end = _trapezoid(corners)
    rising = (values - start) / (top_start - start) if start < top_start else values >= start
    falling = (end - values) / (end - top_end) if top_end < end else values <= end
    return np.clip(np.minimum(rising, falling), 0.0, 1.0)


def partition(peaks: Sequence[float], low: float, high: float) -> list[tuple[float, ...]]:
    """One set for each of the rising `peaks`. From `low` to `high`, their memberships add up to 1."""
    edges = [low, *peaks, high]
    return [
        (before, low if place == 0 else peak, high if place == len(peaks) - 1 else peak, after)
        for place, (before, peak, after) in enumerate(zip(edges, edges[1:], edges[2:], strict=False))
    ]


def centroid(
    sets: Sequence[Sequence[float]], heights: np.ndarray, low: float = -np.inf, high: float = np.inf
) -> np.ndarray:
    """For each row of `heights`, the centroid of max_k min(heights[k], sets[k]) from `low` to `high`.

    It is NaN where that has no area. The outline is straight between corners, crossings of two sides, and
    crossings of a side with a height, so integrating from each of these to the next needs no grid.
    """
    shapes = np.array([_trapezoid(corners) for corners in sets])
    feet, runs = shapes[:, [0, 3]].ravel(), (shapes[:, [1, 2]] - shapes[:, [0, 3]]).ravel()
    fixed = np.union1d(shapes, _crossings(feet, runs))
    starts, ends = np.minimum(feet, feet + runs)[:, None], np.maximum(feet, feet + runs)[:, None]
    side, clipped_set = np.nonzero((starts < ends) & (starts < shapes[:, 3]) & (ends > shapes[:, 0]))

    def of_block(block: np.ndarray) -> np.ndarray:
        moving = feet[side] + runs[side] * block[:, clipped_set]
        bends = np.sort(np.hstack([np.tile(fixed, (len(block), 1)), moving])).clip(low, high)
        widths = np.diff(bends)
        points = bends[:, :-1] + widths * _GAUSS_POINTS[:, None, None]
        outline = np.zeros_like(points)
        for corners, height in zip(shapes, block.T, strict=True):
            np.maximum(outline, np.minimum(membership(corners, points), height[:, None]), out=outline)
        areas = outline * widths
        with np.errstate(invalid="ignore"):
            return (areas * points).sum(axis=0).sum(axis=1) / areas.sum(axis=0).sum(axis=1)

    blocks = 1 + len(heights) * (len(fixed) + len(side)) // _VALUES_AT_ONCE
    return np.concatenate([of_block(block) for block in np.array_split(heights, blocks)])


def _trapezoid(corners: Sequence[float]) -> tuple[float, float, float, float]:
    return corners[0], corners[1], corners[-2], corners[-1]


def _crossings(feet: np.ndarray, runs: np.ndarray) -> list[float]:
    """Where two sides meet. At height h, a side is at foot + run · h."""
    return [
        foot + run * height
        for (foot, run), (other_foot, other_run) in combinations(zip(feet, runs, strict=True), 2)
        if run != other_run and 0 < (height := (other_foot - foot) / (run - other_run)) < 1
    ]

"""The taps of the filters. A tap is rows down, columns right and a weight."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from gpvision.vision.planes.graph import Tap

# In σ: where a Gaussian is cut off.
_EXTENT = 2.5
_LARGEST_PLAIN_DISC = 3


def _radius(size: float) -> int:
    return max(1, math.floor(size + 0.5))


def _places(sigma: float, extent: float = _EXTENT) -> np.ndarray:
    return np.arange(-_radius(extent * sigma), _radius(extent * sigma) + 1)


def gaussian(sigma: float, extent: float = _EXTENT) -> np.ndarray:
    weights = np.exp(-0.5 * (_places(sigma, extent) / sigma) ** 2)
    return weights / weights.sum()


def box(size: float) -> np.ndarray:
    return np.full(2 * _radius(size) + 1, 1 / (2 * _radius(size) + 1))


def row(weights: np.ndarray) -> list[Tap]:
    return [(0, right, weight) for right, weight in enumerate(weights.tolist(), -(len(weights) // 2))]


def column(weights: np.ndarray) -> list[Tap]:
    return [(down, 0, weight) for _, down, weight in row(weights)]


def _along(angle: float, points: Iterable[tuple[float, float]], *, rough: bool = False) -> list[Tap]:
    """Each point is a distance in that direction and a weight, which the four pixels around it share.

    A large filter can be `rough`, and give each weight to the nearest pixel. That takes far fewer taps.
    """
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    for distance, weight in points:
        y, x = (
            round(distance * part(math.radians(angle)), 0 if rough else 6) for part in (math.sin, math.cos)
        )
        for down in (math.floor(y), math.floor(y) + 1):
            for right in (math.floor(x), math.floor(x) + 1):
                weights[down, right] += weight * (1 - abs(y - down)) * (1 - abs(x - right))
    return [(*place, weight) for place, weight in sorted(weights.items()) if abs(weight) > 1e-9]


def offset(size: float, angle: float) -> list[Tap]:
    return _along(angle, [(size, 1)])


def difference(size: float, angle: float) -> list[Tap]:
    return _along(angle, [(_radius(size), 0.5), (-_radius(size), -0.5)])


@cache
def line(sigma: float, angle: float) -> list[Tap]:
    """One point for each row or column that it crosses."""
    step = 1 / max(abs(math.sin(math.radians(angle))), abs(math.cos(math.radians(angle))))
    points = zip(step * _places(sigma / step, 2), gaussian(sigma / step, 2), strict=True)
    return _along(angle, points, rough=sigma >= 2)


@cache
def bar(width: float, angle: float, sign: int) -> list[Tap]:
    """Across the bar: its middle, less its two flanks."""
    flank = 1.5 * width + 0.5
    middle = [(0, sign)] if width < 1.5 else [(k * width / 2, sign / 3) for k in (-1, 0, 1)]
    return _along(angle, [*middle, (flank, -sign / 2), (-flank, -sign / 2)], rough=width >= 1.5)


def hessian(size: float) -> list[list[Tap]]:
    """(xx + yy) / 2, (xx − yy) / 2 and xy."""
    step = _radius(size / 2)
    scale = (size / step) ** 2 / 2
    across, down = [(0, -step, scale), (0, step, scale)], [(-step, 0, scale), (step, 0, scale)]
    corners = [(y * step, x * step, y * x * scale / 2) for y in (-1, 1) for x in (-1, 1)]
    return [[*across, *down, (0, 0, -4 * scale)], [*across, *((y, x, -w) for y, x, w in down)], corners]


def gabor(sigma: float, angle: float) -> list[np.ndarray]:
    """The complex weights across and down."""
    phases = 2j * math.pi * _places(sigma) / (3.5 * sigma)
    return [gaussian(sigma) * np.exp(phases * part(math.radians(angle))) for part in (math.cos, math.sin)]


def disc(size: float) -> list[list[Tap]]:
    """Sets of taps that sweep out a disc when they are applied in turn: a small disc, and then rings."""
    reached = min(size + 0.3, _LARGEST_PLAIN_DISC + 0.3)
    places = range(-int(reached), int(reached) + 1)
    sets = [[(y, x, 1.0) for y in places for x in places if math.hypot(y, x) <= reached]]
    while (step := min(round(size - reached), int(reached))) > 0:
        turns = (k * math.pi / 4 for k in range(8))
        ring = {(round(step * math.sin(turn)), round(step * math.cos(turn)), 1.0) for turn in turns}
        sets.append(sorted({(0, 0, 1.0), *ring}))
        reached += step
    return sets

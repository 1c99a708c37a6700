"""What is usual at each place of the view, and how far some motion departs from it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from gpvision.arrays import require_array
from gpvision.plugins.anomaly.features.optical_flow import Motion
from gpvision.plugins.anomaly.preprocessing.sampling import Shape

_IN_DOUBLINGS = "0 is near the top of what is usual at this place, and each step of 1 doubles it."
# Each feature, with what the explorer calls it and says of it.
MEANINGS = {
    "speed": ("unusual speed", _IN_DOUBLINGS),
    "size": ("unusual size", f"Of the cells that move together. {_IN_DOUBLINGS}"),
    "energy": ("unusual change in brightness", _IN_DOUBLINGS),
    "wrong_way": ("rare direction", "How rare this heading is at this place, from 0 to 1."),
    "deserted": ("rare place", "How rare any motion is at this place, from 0 to 1."),
    "support": ("support", "How many neighbours move alike, from 0 to 1."),
    "misfit": ("change of shape", "The share of the change that is not a shift."),
    "age": ("age", "How long the point has been followed, from 0 to 1."),
}
FEATURES = tuple(MEANINGS)

# Speed, size and energy are counted in bins of a quarter octave, from 1/16 to 256.
_LOWEST_OCTAVE = -4
_BINS_AN_OCTAVE = 4
_BINS = 48
_HEADINGS = 16
_USUAL_QUANTILE = 0.9
# In cells.
_POOLING = 1.5
# A place leans on its row, where perspective is the same, as if on this many sightings; so does a row on all.
_PRIOR_SIGHTINGS = 10.0
# Shares below these count as never.
_RAREST_HEADING = 0.01
_RAREST_VISIT = 1e-4
# The number of agreeing cells at which a measurement is half believed.
_HALF_SUPPORT = 3


@dataclass(frozen=True)
class Usual:
    """One row a cell."""

    # The log2 of the speed, size and energy that nine sightings in ten stay below.
    limits: np.ndarray
    # How common each heading is, as a share of the commonest.
    headings: np.ndarray
    # The share of frames with motion.
    visits: np.ndarray

    def features(self, motion: Motion) -> np.ndarray:
        """One row for each of FEATURES, each within about ±1, and one column a moving cell."""
        octaves = _octaves(motion)
        heading = self.headings[motion.cells, _heading_bins(motion)]
        features = np.empty((len(FEATURES), len(motion.cells)), np.float32)
        features[:3] = octaves - self.limits[motion.cells].T
        features[3] = _rarity(heading, _RAREST_HEADING)
        features[4] = _rarity(self.visits[motion.cells], _RAREST_VISIT)
        features[5:] = motion.size / (motion.size + _HALF_SUPPORT), motion.misfit, motion.age
        return features

    def widened(self, other: "Usual") -> "Usual":
        """All that is usual here or, at the places where `other` has seen motion, there."""
        seen = (other.visits > _RAREST_VISIT)[:, np.newaxis]
        return Usual(
            np.where(seen, np.maximum(self.limits, other.limits), self.limits),
            np.where(seen, np.maximum(self.headings, other.headings), self.headings),
            np.maximum(self.visits, other.visits),
        )

    def verify(self, grid: Shape) -> None:
        cells = grid[0] * grid[1]
        require_array(self.limits, cells, 3)
        require_array(self.headings, cells, _HEADINGS)
        require_array(self.visits, cells)


class MotionHistograms:
    """Histograms of the motion in each cell. They take the same memory however long the video."""

    def __init__(self, grid: Shape) -> None:
        self._grid = grid
        self._measures = np.zeros((grid[0] * grid[1], 3, _BINS))
        self._headings = np.zeros((grid[0] * grid[1], _HEADINGS))
        self._frames = 0

    def count(self, motion: Motion) -> None:
        bins = ((_octaves(motion) - _LOWEST_OCTAVE) * _BINS_AN_OCTAVE).astype(int).clip(0, _BINS - 1)
        self._measures[motion.cells, np.arange(3)[:, np.newaxis], bins] += motion.age
        self._headings[motion.cells, _heading_bins(motion)] += motion.age
        self._frames += 1

    @classmethod
    def total(cls, grid: Shape, histograms: Iterable["MotionHistograms"]) -> "MotionHistograms":
        total = cls(grid)
        for counted in histograms:
            total._measures += counted._measures
            total._headings += counted._headings
            total._frames += counted._frames
        return total

    def usual(self) -> Usual:
        limits = np.column_stack([_quantile(self._pooled(self._measures[:, k])) for k in range(3)])
        headings = gaussian_filter1d(self._pooled(self._headings), 1, axis=1, mode="wrap")
        headings /= headings.max(axis=1, keepdims=True)
        sightings = gaussian_filter(self._headings.sum(axis=1).reshape(self._grid), _POOLING).ravel()
        visits = sightings / (self._frames or 1)
        return Usual(*(each.astype(np.float32) for each in (limits, headings, visits)))

    def _pooled(self, counts: np.ndarray) -> np.ndarray:
        """Each cell's distribution, from its surroundings and, as far as those have seen little, its row."""
        near = gaussian_filter(counts.reshape(*self._grid, -1), _POOLING, axes=(0, 1))
        everywhere = _shares(near.sum(axis=(0, 1)) + 1e-9)
        rows = _shares(near.sum(axis=1, keepdims=True) + _PRIOR_SIGHTINGS * everywhere)
        return _shares(near + _PRIOR_SIGHTINGS * rows).reshape(counts.shape)


def _octaves(motion: Motion) -> np.ndarray:
    return np.log2(np.maximum((motion.speed, motion.size, motion.energy), 2.0**_LOWEST_OCTAVE))


def _heading_bins(motion: Motion) -> np.ndarray:
    return np.rint(motion.heading * _HEADINGS).astype(int) % _HEADINGS


def _rarity(share: np.ndarray, rarest: float) -> np.ndarray:
    """0 for always and 1 for never."""
    return np.log(share + rarest) / np.log(rarest)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def _quantile(shares: np.ndarray) -> np.ndarray:
    """Of each row, in octaves, taking values as spread evenly within their bin."""
    missing = _USUAL_QUANTILE - (shares.cumsum(axis=1) - shares)
    bins_below = (missing / np.maximum(shares, 1e-30)).clip(0, 1).sum(axis=1)
    return _LOWEST_OCTAVE + bins_below / _BINS_AN_OCTAVE

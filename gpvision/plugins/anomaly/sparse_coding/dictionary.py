"""The published model of normal video: principal axes of its cubes, and sparse combinations along them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Annotated, Any, Self

import cv2
import numpy as np
from pydantic import Field

from gpvision.arrays import require_array
from gpvision.plugins.anomaly.detector import Mapper
from gpvision.plugins.anomaly.preprocessing.folds import Runs
from gpvision.plugins.anomaly.sparse_coding.combinations import (
    learn_combinations,
    principal_axes,
    reconstruction_errors,
)
from gpvision.plugins.anomaly.sparse_coding.cubes import FRAME_SHAPE, THREE_SCALES, Cutter, sample
from gpvision.settings import Count, NonNegative, Positive, Settings
from gpvision.threads import repeatable_sums

_LEAST_FOLD_CUBES = 5000


class DictionarySettings(Settings):
    three_scales: bool = False
    """Cut cubes from frames of 30×40 and 20×20 as well as 120×160."""
    gradients: bool = False
    """Describe a cube by its gradients in x, y and time, rather than its absolute differences in time."""
    per_location: bool = False
    """Learn combinations for each location, rather than one set for all."""
    least_motion: NonNegative = 5.0
    """A cube counts if its absolute differences, with intensities from 0 to 1, add up to more."""
    components: Annotated[int, Field(ge=2, le=500)] = 100
    """The values that PCA keeps of a cube."""
    basis_vectors: Count = 20
    """s, the size of a combination."""
    tolerance: Positive = 0.1
    """λ: a combination fits a cube of unit length if the squared error is no more."""
    most_combinations: Count = 100
    """The bound on each set of combinations."""
    memory_mb: Positive = 64.0
    """Memory for the sample of cubes, however long the video."""

    def check(self) -> None:
        if self.basis_vectors >= self.components:
            raise ValueError("basis_vectors must be fewer than components, or every cube would fit")

    def cutter(self) -> Cutter:
        scales = THREE_SCALES if self.three_scales else (FRAME_SHAPE,)
        return Cutter(scales, self.gradients, self.least_motion)


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Combination k belongs to set `owners[k]`, which ascends, and fitted `counts[k]` training cubes."""

    settings: DictionarySettings
    axes: np.ndarray
    bases: np.ndarray
    owners: np.ndarray
    counts: np.ndarray

    def __post_init__(self) -> None:
        settings, count = self.settings, len(self.bases)
        require_array(self.axes, settings.cutter().length, settings.components, kind=np.float32)
        require_array(self.bases, count, settings.basis_vectors, settings.components, kind=np.float32)
        for each in (self.owners, self.counts):
            require_array(each, count, kind=np.integer)

    @classmethod
    def cross_fitted(
        cls, settings: DictionarySettings, folds: Sequence[Runs], rng: np.random.Generator
    ) -> list["Dictionary"]:
        """The dictionary of all folds, and then for each fold one of the others.

        Those learn from fewer cubes, to save time. That raises their errors a little, which errs towards silence.
        """
        samples = [_sample(settings, runs, rng, 1 / len(folds)) for runs in folds]
        owners = np.arange(len(folds)).repeat([len(locations) for locations, _ in samples])
        locations, cubes = map(np.concatenate, zip(*samples, strict=True))
        del samples
        most = max(_LEAST_FOLD_CUBES, len(cubes) // len(folds))
        others = [rng.permutation(np.flatnonzero(owners != fold))[:most] for fold in range(len(folds))]
        whole = cls._learnt(settings, locations, cubes, rng)
        return [whole, *(cls._learnt(settings, locations[rows], cubes[rows], rng) for rows in others)]

    @classmethod
    def _learnt(
        cls, settings: DictionarySettings, locations: np.ndarray, cubes: np.ndarray, rng: np.random.Generator
    ) -> "Dictionary":
        with repeatable_sums():
            axes = np.ascontiguousarray(principal_axes(cubes, settings.components).T)
        no_bases = np.empty((0, settings.basis_vectors, settings.components), np.float32)
        empty = cls(settings, axes, no_bases, np.empty(0, np.int64), np.empty(0, np.int64))
        return empty._with_cubes(locations, cubes, rng)

    def extended(self, runs: Runs, rng: np.random.Generator) -> "Dictionary":
        """With combinations for the cubes that do not fit. In a full set, they replace those least used."""
        return self._with_cubes(*_sample(self.settings, runs, rng), rng)

    def errors(self, locations: np.ndarray, cubes: np.ndarray) -> np.ndarray:
        samples, tolerance = cubes @ self.axes, self.settings.tolerance
        if not self.settings.per_location:
            return reconstruction_errors(samples, self.bases, tolerance)
        starts, stops = np.searchsorted(self.owners, (locations, locations + 1))
        errors = np.empty(len(samples), np.float32)
        for row, (start, stop) in enumerate(zip(starts, stops, strict=True)):
            errors[row] = reconstruction_errors(samples[row : row + 1], self.bases[start:stop], tolerance)[0]
        return errors

    def mapper(self) -> Mapper:
        """The errors on the finest grid, as a mean over the scales, and 0 where nothing moves."""
        return partial(self._error_map, self.settings.cutter())

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("axes", "bases", "owners", "counts")}

    def _error_map(self, cutter: Cutter, grey: np.ndarray) -> np.ndarray | None:
        locations, cubes = cutter(grey)
        if not cutter.ready:
            return None
        finest, *coarser = cutter.grids
        ends = list(accumulate(rows * columns for rows, columns in cutter.grids))
        errors = np.zeros(ends[-1], np.float32)
        with repeatable_sums():
            errors[locations] = self.errors(locations, cubes)
        total = errors[: ends[0]].reshape(finest)
        for grid, start, stop in zip(coarser, ends, ends[1:], strict=False):
            total += cv2.resize(
                errors[start:stop].reshape(grid), finest[::-1], interpolation=cv2.INTER_NEAREST
            )
        return total / len(ends)

    def _with_cubes(self, locations: np.ndarray, cubes: np.ndarray, rng: np.random.Generator) -> Self:
        owners = locations if self.settings.per_location else np.zeros_like(locations)
        sets = [(self.bases[:0], self.owners[:0], self.counts[:0])]
        with repeatable_sums():
            samples = cubes @ self.axes
            for owner in np.union1d(owners, self.owners):
                bases, counts = self._grown(self.owners == owner, samples[owners == owner], rng)
                sets.append((bases, np.full(len(bases), owner), counts))
        return type(self)(self.settings, self.axes, *map(np.concatenate, zip(*sets, strict=True)))

    def _grown(
        self, members: np.ndarray, samples: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """One set's bases and counts, the most used first. At least half of a full set stays."""
        size, tolerance = self.settings.basis_vectors, self.settings.tolerance
        most = self.settings.most_combinations
        bases, counts = self.bases[members], self.counts[members]
        unfitted = samples[reconstruction_errors(samples, bases, tolerance) > tolerance]
        room = most - min(len(bases), most // 2)
        new_bases, new_counts = learn_combinations(unfitted, size, tolerance, room, rng)
        kept = most - len(new_bases)
        bases, counts = np.concatenate((bases[:kept], new_bases)), np.concatenate((counts[:kept], new_counts))
        order = np.argsort(-counts, kind="stable")
        return bases[order], counts[order]


def _sample(
    settings: DictionarySettings, runs: Runs, rng: np.random.Generator, share: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    batches = (batch for greys in runs for batch in map(settings.cutter(), greys))
    return sample(batches, settings.cutter().length, int(share * settings.memory_mb * 2**20), rng)

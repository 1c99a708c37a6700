"""Weighted objects that each stand for a group of one class (Volchenko 2010)."""

import numpy as np

from gpvision.plugins.prototypes.geometry.kernels import group_around_starts
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.geometry.search import blocks
from gpvision.plugins.prototypes.reducer import Reducer
from gpvision.settings import Fraction


def w_objects(sample: Sample) -> Sample:
    """Removed objects still count as rivals, so the rivals are found once and each class is grouped alone."""
    (rivals, reach), points = sample.rivals, sample.points
    if len(sample.classes) == 1:
        return sample.merged(sample.codes)
    starts = np.empty(len(sample), np.int64)
    for members in sample.classes:
        starts[members] = members[
            group_around_starts(points[members], points[rivals[members]], reach[members])
        ]
    return sample.merged(starts)


class WObjects(Reducer):
    """Groups of one class become their centres of mass, starting farthest from the other classes."""

    weight_power: Fraction = 0.1
    """The answer is the w-object with the least distance / weight^power; 0.5 is the law of gravity."""

    def _reduce(self, sample: Sample) -> Sample:
        return w_objects(sample)

    def _classify(self, points: np.ndarray) -> np.ndarray:
        pull = ((self.weights_ / self.weights_.max()) ** (2 * self.weight_power)).astype(np.float32)
        winners = [(block / pull).argmin(axis=1) for _, block in blocks(points, self.objects_.points)]
        return self.objects_.codes[np.concatenate(winners)]

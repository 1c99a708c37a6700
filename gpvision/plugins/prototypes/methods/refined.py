"""Prototypes that are moved to where they classify best."""

from dataclasses import replace

import numpy as np

from gpvision.plugins.prototypes.geometry.kernels import vote_gradient
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.geometry.search import k_nearest
from gpvision.plugins.prototypes.reducer import Reducer, Share
from gpvision.plugins.prototypes.w_objects import w_objects
from gpvision.settings import Count, Natural, NonNegative, Positive

VOTERS = 10
FEWEST_GROUPED = 50_000
STEPS_BETWEEN_SEARCHES = 20
# Bounds the loss on an object, so that one with a wrong label is given up rather than chased.
SLACK = 0.3


class RefinedPrototypes(Reducer):
    """The heaviest w-objects, moved by gradient ascent on a soft form of the nearest-neighbour rule."""

    keep: Share = 0.1
    """The greatest share of the distinct rows to keep; at least one a class."""
    most: Count = 5000
    """The greatest number to keep."""
    steps: Natural = 100
    """Steps of ascent, each over the whole sample."""
    rate: Positive = 0.1
    """The first step's length, as a share of a prototype's distance to its second nearest fellow."""
    sharpness: Count = 6
    """In the soft rule, a prototype's vote is its squared distance to the power −sharpness."""
    jitter: NonNegative = 0.5
    """Noise on each object, as a share of its distance to the nearest prototypes, against overfitting."""

    def _reduce(self, sample: Sample) -> Sample:
        prototypes = self._heaviest(sample, min(int(self.keep * len(sample)), self.most))
        moved = sample.scaling.values(self._ascend(sample, prototypes))
        return sample.represented_by(replace(prototypes, values=moved))

    def _heaviest(self, sample: Sample, count: int) -> Sample:
        # Grouping is quadratic, and rows beyond those that fill `most` only have to move the prototypes.
        enough, rng = round(self.most / self.keep), np.random.default_rng(self.random_state)
        groups = w_objects(sample.draw(max(enough, FEWEST_GROUPED), rng)).heaviest_first()
        leaders = [members[0] for members in groups.classes]
        others = np.delete(np.arange(len(groups)), leaders)[: max(count - len(leaders), 0)]
        return groups.take(np.concatenate((leaders, others)))

    def _ascend(self, sample: Sample, prototypes: Sample) -> np.ndarray:
        """Adam, with one step length a prototype."""
        rng = np.random.default_rng(self.random_state)
        places = prototypes.points.copy()
        velocity, energy = np.zeros(places.shape), np.zeros((len(places), 1))
        for step in range(self.steps):
            if step % STEPS_BETWEEN_SEARCHES == 0:
                voters, distances = k_nearest(sample.points, places, VOTERS)
                agrees = prototypes.codes[voters] == sample.codes[:, np.newaxis]
                room = np.sqrt(k_nearest(places, places, 3)[1][:, -1:])
                blur = self.jitter * np.sqrt(distances[:, :3].mean(axis=1, keepdims=True) / places.shape[1])
            points = sample.points + blur * rng.standard_normal(sample.points.shape, np.float32)
            gradient = vote_gradient(points, sample.weights, places, voters, agrees, self.sharpness, SLACK)
            velocity += 0.2 * (gradient - velocity)
            energy += max(0.05, 1 / (step + 1)) * ((gradient**2).sum(axis=1, keepdims=True) - energy)
            places += self.rate * (1 - step / self.steps) * room * velocity / np.sqrt(energy + 1e-30)
        return places

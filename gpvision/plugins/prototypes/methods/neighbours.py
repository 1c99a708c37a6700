"""The six neighbour rules: the class with the greatest sum of its objects' votes.

An object of weight w fills w ranks, so that it acts exactly as w repeats of it would.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from scipy.special import softmax

from gpvision.plugins.prototypes.base import ObjectClassifier
from gpvision.plugins.prototypes.geometry.kernels import smallest
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.geometry.search import blocks
from gpvision.settings import Count, Positive

_NEGLIGIBLE = 1e-9
# The width of an object that lies on a rival, squared.
_NARROWEST = 1e-12


class NeighbourRule(ObjectClassifier):
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the votes."""
        return self._shares(self._points(X))

    def _classify(self, points: np.ndarray) -> np.ndarray:
        return self._shares(points).argmax(axis=1)

    def _shares(self, points: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(points), len(self.classes_)))
        for rows, block in blocks(points, self.objects_.points):
            voters, votes = self._votes(block)
            cells = np.arange(len(block))[:, np.newaxis] * len(self.classes_) + self.objects_.codes[voters]
            totals[rows].flat[:] = np.bincount(cells.ravel(), votes.ravel(), totals[rows].size)
        return totals / totals.sum(axis=1, keepdims=True)

    @abstractmethod
    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From squared distances with one row a query: the objects that vote, and their votes."""

    def _ranked(self, block: np.ndarray, ranks: float) -> tuple[np.ndarray, np.ndarray]:
        """Enough of the nearest objects to fill that many ranks, and the ranks filled up to each."""
        weights = self.objects_.weights
        voters = smallest(block, min(int(np.searchsorted(weights[::-1].cumsum(), ranks)) + 1, len(weights)))
        return voters, weights[voters].cumsum(axis=1)

    def _votes_by_rank(
        self, block: np.ndarray, ranks: float, votes_up_to: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        voters, filled = self._ranked(block, ranks)
        return voters, np.diff(votes_up_to(filled), axis=1, prepend=0)

    def _gaussian_votes(self, block: np.ndarray, widths: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Normalised, so that a query far from every object still gets an answer."""
        exponents = np.log(self.objects_.weights) - block / (2 * np.square(widths, dtype=np.float64))
        return np.arange(block.shape[1]), softmax(exponents, axis=1)


class NearestNeighbour(NeighbourRule):
    """The nearest of all the training objects."""

    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return block.argmin(axis=1, keepdims=True), np.ones((len(block), 1))


class KNeighbours(NeighbourRule):
    """The k nearest objects have one vote each."""

    k: Count = 5
    """Neighbours that vote."""

    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._votes_by_rank(block, self.k, lambda filled: np.minimum(filled, self.k))


class ExponentialNeighbours(NeighbourRule):
    """The neighbour of rank i has the vote qⁱ."""

    q: Annotated[float, Field(gt=0, lt=1)] = 0.8
    """At 0.5 or less, the nearest neighbour outvotes all the others."""

    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._votes_by_rank(
            block, np.log(_NEGLIGIBLE) / np.log(self.q), lambda filled: 1 - self.q**filled
        )


class Parzen(NeighbourRule):
    """A Gaussian window of fixed width."""

    width: Positive = 0.2
    """The window's standard deviation, in scaled units."""

    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._gaussian_votes(block, self.width)


class VariableParzen(NeighbourRule):
    """An Epanechnikov window that ends at the neighbour after the k-th."""

    k: Count = 10
    """Neighbours within the window."""

    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        voters, filled = self._ranked(block, self.k + 1)
        distances = np.take_along_axis(block, voters, axis=1).astype(np.float64)
        edge = np.minimum((filled < self.k + 1).sum(axis=1, keepdims=True), voters.shape[1] - 1)
        # A little wider, so that neighbours who all tie at the edge still vote.
        widths = np.take_along_axis(distances, edge, axis=1) * (1 + _NEGLIGIBLE) + _NARROWEST
        return voters, self.objects_.weights[voters] * np.maximum(1 - distances / widths, 0)


class Potentials(NeighbourRule):
    """Each training object has a Gaussian of its own width."""

    learnt = ("widths",)

    width: Positive = 0.3
    """As a share of the distance from the object to the nearest one of another class."""

    def _learn(self, sample: Sample) -> None:
        super()._learn(sample)
        self.widths_ = self.width * np.sqrt(np.maximum(sample.rivals[1], _NARROWEST))

    def _votes(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._gaussian_votes(block, self.widths_)

"""STOLP and FRiS-STOLP, which keep some of the training objects as they are."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from gpvision.metrics import ratio
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.geometry.search import blocks, k_nearest
from gpvision.plugins.prototypes.reducer import Reducer
from gpvision.settings import Count, Fraction, Positive

# A finite stand-in for the distance to a prototype that does not exist.
_FAR = np.float32(1e18)


class _Standing:
    """Each object's distance to the nearest prototype of its own class, and to that of any other."""

    def __init__(self, sample: Sample, first: list[int]) -> None:
        self.sample, self.prototypes = sample, np.zeros(len(sample), bool)
        self.own, self.rival = np.full(len(sample), _FAR), np.full(len(sample), _FAR)
        self.add(first)

    def add(self, chosen: list[int]) -> None:
        points, codes = self.sample.points, self.sample.codes
        self.prototypes[chosen] = True
        for rows, block in blocks(points[chosen], points):
            for code, distances in zip(codes[chosen][rows], np.sqrt(block), strict=True):
                self.own = np.minimum(self.own, np.where(codes == code, distances, _FAR))
                self.rival = np.minimum(self.rival, np.where(codes == code, _FAR, distances))

    def kept(self) -> Sample:
        return self.sample.take(np.flatnonzero(self.prototypes))


def similarity(to_object: np.ndarray, to_rival: np.ndarray) -> np.ndarray:
    """The function of rival similarity, FRiS: 1 at the object, 0 halfway, and −1 at its rival."""
    return ratio(to_rival - to_object, to_rival + to_object)


def _by_class(sample: Sample, wanted: np.ndarray) -> list[np.ndarray]:
    return [members[wanted[members]] for members in sample.classes if wanted[members].any()]


class Stolp(Reducer):
    """Drops outliers, then adds the riskiest misclassified object of each class until few errors remain.

    Risk is the distance to the nearest object of the same class over that to the nearest of another.
    """

    max_risk: Positive = 1.0
    """δ: an object whose risk among all the objects is greater is an outlier."""
    start: Literal["lowest", "highest"] = "lowest"
    """The risk of each class's first prototype."""
    errors: Fraction = 0.0
    """l₀: the share of the other objects that may stay misclassified."""

    def _reduce(self, sample: Sample) -> Sample:
        objects = sample.undisputed()
        risks = self._risks(objects)
        ordinary = risks <= self.max_risk
        # No class is dropped whole.
        ordinary[[members[risks[members].argmin()] for members in objects.classes]] = True
        objects, risks = objects.take(np.flatnonzero(ordinary)), risks[ordinary]
        priority = risks if self.start == "highest" else -risks
        standing = _Standing(objects, [members[priority[members].argmax()] for members in objects.classes])
        while True:
            wrong = (standing.own >= standing.rival) & ~standing.prototypes
            if objects.weights[wrong].sum() <= self.errors * objects.weights.sum():
                return sample.represented_by(standing.kept())
            safety = similarity(standing.own, standing.rival)
            standing.add([members[safety[members].argmin()] for members in _by_class(objects, wrong)])

    @staticmethod
    def _risks(objects: Sample) -> np.ndarray:
        to_own = np.empty(len(objects))
        for members in objects.classes:
            points = objects.points[members]
            to_own[members] = k_nearest(points, points, 2)[1][:, -1]
        return np.sqrt(ratio(to_own, objects.rivals[1]))


class FrisStolp(Reducer):
    """Adds the object of each class that best defends its class and least attracts the others."""

    alpha: Fraction = 0.5
    """The weight of defence; tolerance has the rest."""
    theta: Annotated[float, Field(ge=-1, lt=1)] = 0.0
    """An object whose similarity to its class's prototypes exceeds this needs no more defence."""
    revisit: bool = True
    """Whether a removed object returns when a later prototype of another class takes its defence away."""
    candidates: Count | None = 32
    """How many random objects of a class are tried for each prototype; null tries all, in cubic time."""

    def _reduce(self, sample: Sample) -> Sample:
        objects, rng = sample.undisputed(), np.random.default_rng(self.random_state)
        left = np.ones(len(objects), bool)
        # At first every object of another class acts as a prototype.
        own, rival = np.zeros(len(objects)), np.minimum(np.sqrt(objects.rivals[1]), _FAR)
        standing = _Standing(objects, self._choose(objects, left, own, rival, rng))
        standing = _Standing(objects, self._choose(objects, left, standing.own, standing.rival, rng))
        while True:
            left |= self.revisit
            left &= (similarity(standing.own, standing.rival) <= self.theta) & ~standing.prototypes
            if not left.any():
                return sample.represented_by(standing.kept())
            standing.add(self._choose(objects, left, standing.own, standing.rival, rng))

    def _choose(
        self, objects: Sample, left: np.ndarray, own: np.ndarray, rival: np.ndarray, rng: np.random.Generator
    ) -> list[int]:
        """The best candidate of each class among the objects that are `left`."""
        chosen, codes, weights = [], objects.codes[left], objects.weights[left]
        # `blocks` wants the points by column, and then need not copy them for each class.
        points = np.asfortranarray(objects.points[left])
        own, rival = own[left].astype(np.float32), rival[left].astype(np.float32)
        for members in _by_class(objects, left):
            candidates = np.sort(rng.permutation(members)[: self.candidates])
            same = codes == objects.codes[members[0]]
            # Tolerance is the similarity to a candidate, against an object's own prototype, with a minus.
            against = np.where(same, rival, own)
            shares = np.where(
                same,
                self.alpha * ratio(weights, weights[same].sum()),
                (self.alpha - 1) * ratio(weights, weights[~same].sum()),
            )
            merits = [
                np.einsum("ij,j", similarity(np.sqrt(block), against), shares)
                for _, block in blocks(objects.points[candidates], points)
            ]
            chosen.append(candidates[np.concatenate(merits).argmax()])
        return chosen

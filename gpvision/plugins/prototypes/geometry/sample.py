"""A weighted, labelled sample."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpvision.plugins.prototypes.geometry.kernels import nearest_rivals
from gpvision.plugins.prototypes.geometry.search import nearest

# Squared distances between such points still fit a float32.
_FARTHEST = 1e15


class Scaling(NamedTuple):
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray, standardise: bool) -> "Scaling":
        centre = np.average(values, axis=0, weights=weights)
        spread = np.sqrt(np.average((values - centre) ** 2, axis=0, weights=weights))
        varies = (np.ptp(values, axis=0) > 0) & (spread > 0)
        return cls(centre, np.where(varies & standardise, spread, 1))

    def points(self, values: np.ndarray) -> np.ndarray:
        points = (values - self.centre) / self.spread
        return points.clip(-_FARTHEST, _FARTHEST).astype(np.float32, order="C")

    def values(self, points: np.ndarray) -> np.ndarray:
        return points * self.spread + self.centre


@dataclass(frozen=True, eq=False)
class Sample:
    """`values` are in the user's units, `points` are scaled for distances, and `codes` number the classes."""

    values: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    scaling: Scaling

    @classmethod
    def of(cls, values: np.ndarray, codes: np.ndarray, weights: np.ndarray, standardise: bool) -> "Sample":
        """Repeated rows become one heavier object, in an order that does not depend on the given one."""
        rows, repeats = np.unique(np.column_stack((codes, values))[weights > 0], axis=0, return_inverse=True)
        values, weights = rows[:, 1:], np.bincount(repeats, weights[weights > 0])
        scaling = Scaling.of(values, weights, standardise)
        return cls(values, rows[:, 0].astype(np.int64), weights, scaling).heaviest_first()

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def points(self) -> np.ndarray:
        return self.scaling.points(self.values)

    @cached_property
    def classes(self) -> list[np.ndarray]:
        """The indices of each class that has objects."""
        return [np.flatnonzero(self.codes == code) for code in np.unique(self.codes)]

    @cached_property
    def rivals(self) -> tuple[np.ndarray, np.ndarray]:
        """Each object's nearest object of another class and its squared distance, infinite if there is none."""
        order = np.concatenate(self.classes)
        codes, back = self.codes[order], np.argsort(order)
        indices, distances = nearest_rivals(self.points[order], codes.searchsorted(codes, "right"))
        return order[indices[back]], distances[back]

    def take(self, indices: np.ndarray) -> "Sample":
        return Sample(self.values[indices], self.codes[indices], self.weights[indices], self.scaling)

    def heaviest_first(self) -> "Sample":
        """The order in which a tie in distance goes to the heavier object."""
        return self.take(np.argsort(-self.weights, kind="stable"))

    def undisputed(self) -> "Sample":
        """Of objects in one place, only the first, which is the one that a nearest-neighbour rule sees."""
        return self.take(np.sort(np.unique(self.points, axis=0, return_index=True)[1]))

    def merged(self, groups: np.ndarray) -> "Sample":
        """Each group's centre of mass, with its total weight. A group must lie within one class."""
        _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
        weights, origins = np.bincount(groups, self.weights), self.values[firsts]
        # Offsets from a member, so that a group of one stays exactly what it was.
        moments = [
            np.bincount(groups, offsets * self.weights) for offsets in (self.values - origins[groups]).T
        ]
        return Sample(origins + (moments / weights).T, self.codes[firsts], weights, self.scaling)

    def owners(self, prototypes: "Sample") -> np.ndarray:
        """Each object's nearest prototype of its own class, or −1 if that class has none."""
        owners = np.full(len(self), -1)
        for own in prototypes.classes:
            members = self.codes == prototypes.codes[own[0]]
            owners[members] = own[nearest(self.points[members], prototypes.points[own])[0]]
        return owners

    def represented_by(self, prototypes: "Sample") -> "Sample":
        """The prototypes that own any object, each with the weight of those that it owns."""
        weights = np.bincount(self.owners(prototypes) + 1, self.weights, len(prototypes) + 1)[1:]
        return replace(prototypes, weights=weights).take(np.flatnonzero(weights))

    def draw(self, count: int, rng: np.random.Generator) -> "Sample":
        """`count` objects at random, and among them one of each class even if that takes more."""
        luck = rng.random(len(self))
        luck[[members[luck[members].argmin()] for members in self.classes]] = -1
        return self.take(np.sort(np.argsort(luck)[: max(count, len(self.classes))]))

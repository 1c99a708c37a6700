"""W-objects that follow a stream: they absorb new rows, fade with age, and make room for newer ones."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.arrays import require_array
from gpvision.plugins.prototypes.geometry.kernels import faded_votes
from gpvision.plugins.prototypes.methods.streams import StreamClassifier
from gpvision.settings import Count, Fraction, Positive

# Keeps faded weights out of the subnormal range, where arithmetic is slow.
_FAINTEST = 1e-100
_TOUCHING = 1e-12
_ALL = slice(None)
_HALF_LIVES = (1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 16384.0)


class TemporalWObjects(StreamClassifier):
    """Each object votes with its faded weight over a power of its distance.

    How fast a stream drifts is not known beforehand. So an object has one weight for each half-life, every
    pair of a half-life and a power is tried on each row before it is learnt, and the best pair of late answers.
    """

    learnt = ("weights", "merits")

    half_lives: Annotated[tuple[Positive, ...], Field(min_length=1)] = _HALF_LIVES
    """In rows."""
    powers: Annotated[tuple[Count, ...], Field(min_length=1)] = (1, 2, 4, 8)
    """Of the squared distance; 1 is the law of gravity."""
    horizon: Positive = 500.0
    """The half-life, in rows, of the record by which the pairs are compared."""
    reach: Fraction = 0.8
    """A row joins the nearest object of its class if that is within this share of its nearest rival's distance."""

    def _forget(self) -> None:
        super()._forget()
        self.weights_ = np.zeros((len(self.half_lives), self.memory))
        self.merits_ = np.zeros((len(self.half_lives), len(self.powers)))

    def verify(self) -> None:
        require_array(self.weights_, len(self.half_lives), self.memory)
        require_array(self.merits_, len(self.half_lives), len(self.powers))
        super().verify()

    def _leader(self) -> tuple[int, int]:
        """The places of the best half-life and power. The later pair, with the longer memory, wins a tie."""
        return divmod(self.merits_.size - 1 - int(self.merits_.ravel()[::-1].argmax()), len(self.powers))

    def _classify(self, row: np.ndarray) -> int:
        life, power = self._leader()
        return self._answers(self._distances(row), slice(life, life + 1), slice(power, power + 1)).item()

    def _answers(self, distances: np.ndarray, lives: slice = _ALL, powers: slice = _ALL) -> np.ndarray:
        weights, exponents = self.weights_[lives], np.array(self.powers[powers])
        votes = faded_votes(distances + _TOUCHING, self.codes_, weights, exponents, len(self.classes_))
        return votes.argmax(axis=2)

    def _learn(self, row: np.ndarray, code: int) -> None:
        distances = self._distances(row)
        if self.kept_:
            self.merits_ = self.merits_ * 0.5 ** (1 / self.horizon) + (self._answers(distances) == code)
        fading = 0.5 ** (1 / np.array(self.half_lives))
        self.weights_ = np.maximum(self.weights_ * fading[:, np.newaxis], _FAINTEST)
        place = self._host(distances, code)
        if place is None:
            place = self._free_place()
            self.values_[place], self.codes_[place], self.weights_[:, place] = row, code, 0
        self.weights_[:, place] += 1
        self.values_[place] += (row - self.values_[place]) / self.weights_[self._leader()[0], place]

    def _host(self, distances: np.ndarray, code: int) -> int | None:
        """The object that absorbs the row, if any."""
        own = self.codes_[: self.kept_] == code
        if own.all() or not own.any():
            return None
        place = int(np.where(own, distances, np.inf).argmin())
        return place if distances[place] <= self.reach**2 * distances[~own].min() else None

    def _free_place(self) -> int:
        """An unused one, or else that of the lightest object."""
        if self.kept_ < self.memory:
            self.kept_ += 1
            return self.kept_ - 1
        return int(self.weights_[self._leader()[0]].argmin())

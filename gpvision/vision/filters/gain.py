"""How much a new plane would lower a model's log loss, beyond all that the model already knows.

It is the gain of one Newton step on three functions of the plane: itself, its size, and its product with the
model's map. Each is first made orthogonal to what is known, so a better version of a known plane is credited with
the difference. Its slope is then lessened by its standard error among the pictures, so a plane must serve on many.
"""

from typing import NamedTuple

import numpy as np

from gpvision.gp.ensemble.boosting import newton_steps
from gpvision.jit import kernel
from gpvision.simd import lane_sums

# A scaled plane counts only within these limits.
LIMIT = 1.5
# What brings log-odds to a map, which is clipped to ±1.
MAP_SCALE = 0.2
_TYPICAL_PIXELS = 255
# A function is redundant if less than this share of its square is new.
_REDUNDANT = 2e-3
_dot = lane_sums(np.multiply)


class Errors(NamedTuple):
    """A model's errors on some pixels, as the weighted least squares that is like its log loss there."""

    steps: np.ndarray
    weights: np.ndarray
    # One row for each plane that the model has, the most telling first. The first is its map.
    known: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray, planes: np.ndarray) -> "Errors":
        guess = (scores * MAP_SCALE).clip(-1, 1)
        known = np.vstack((guess, np.abs(guess), planes.clip(-LIMIT, LIMIT)))
        return cls(*newton_steps(scores.astype(np.float64), truth, weights), known)

    @property
    def importance(self) -> np.ndarray:
        return self.weights * (1 + np.abs(self.steps))

    def typical(self) -> np.ndarray:
        """A few pixels that stand for the errors. Where objects are rare, they show how far a plane ranges."""
        sums = np.cumsum(self.importance)
        return np.searchsorted(sums, (np.arange(_TYPICAL_PIXELS) + 0.5) * (sums[-1] / _TYPICAL_PIXELS))

    def take(self, pixels: np.ndarray, odds: np.ndarray, planes: int | None = None) -> "Errors":
        """Those that were drawn with such odds, weighted to stand for all."""
        return Errors(
            self.steps[pixels], self.weights[pixels] / odds, self.known[:planes].take(pixels, axis=1)
        )


class NewtonGain:
    """`groups` has each pixel's picture, in rising order. A gain is half the fall in the mean squared step."""

    def __init__(self, errors: Errors, groups: np.ndarray) -> None:
        self._roots = np.sqrt(errors.weights / errors.weights.sum()).astype(np.float32).clip(1e-12)
        self._typical = errors.typical()
        self._guess = np.ascontiguousarray(errors.known[0], np.float32)
        self._bounds = np.r_[np.flatnonzero(np.diff(groups, prepend=-1)), len(groups)]
        self._residuals = errors.steps.astype(np.float32) * self._roots
        self._basis = np.empty((0, len(groups)), np.float32)
        self._extend(np.vstack((self._roots, errors.known * self._roots), dtype=np.float32))

    def __call__(self, values: np.ndarray) -> float:
        return _gain(
            self._new(_functions(values, self._typical, self._guess, self._roots)),
            self._residuals,
            self._bounds,
        )

    def learn(self, values: np.ndarray) -> None:
        """Count that plane as known from now on."""
        self._extend(_functions(values, self._typical, self._guess, self._roots))

    def _new(self, functions: np.ndarray) -> np.ndarray:
        _orthonormalise(functions, self._basis)
        return functions

    def _extend(self, functions: np.ndarray) -> None:
        new = [function for function in self._new(functions) if function.any()]
        self._basis = np.vstack((self._basis, *new))
        for function in new:
            _project_out(self._residuals, function)


@kernel
def scaling_of(values: np.ndarray) -> tuple[np.float32, np.float32]:
    """The median, and the factor that brings most values within ±1 of it."""
    sample = np.sort(values)
    tail = len(sample) // 32
    return sample[len(sample) // 2], np.float32(2 / max(sample[-1 - tail] - sample[tail], 1e-3))


@kernel
def _functions(values: np.ndarray, typical: np.ndarray, guess: np.ndarray, roots: np.ndarray) -> np.ndarray:
    centre, scale = scaling_of(values[typical])
    functions, limit = np.empty((3, len(values)), np.float32), np.float32(LIMIT)
    for i in range(len(values)):
        value = (values[i] - centre) * scale
        value = value if value > -limit else -limit
        functions[0, i] = (value if value < limit else limit) * roots[i]
    for i in range(len(values)):
        functions[1, i] = functions[0, i] * guess[i]
    for i in range(len(values)):
        functions[2, i] = abs(functions[0, i])
    return functions


@kernel
def _orthonormalise(functions: np.ndarray, basis: np.ndarray) -> None:
    """By Gram and Schmidt's method. A redundant function becomes 0."""
    squares = [_dot(functions[k], functions[k])[0] for k in range(len(functions))]
    for known in range(len(basis)):
        for k in range(len(functions)):
            _project_out(functions[k], basis[known])
    for k in range(len(functions)):
        function = functions[k]
        for earlier in range(k):
            _project_out(function, functions[earlier])
        left = _dot(function, function)[0]
        scale = np.float32(1 / np.sqrt(left) if left > _REDUNDANT * squares[k] + 1e-8 else 0)
        for i in range(len(function)):
            function[i] *= scale


@kernel
def _project_out(function: np.ndarray, unit: np.ndarray) -> None:
    share = _dot(function, unit)[0]
    for i in range(len(function)):
        function[i] -= share * unit[i]


@kernel
def _gain(functions: np.ndarray, residuals: np.ndarray, bounds: np.ndarray) -> float:
    gain, count = 0.0, len(bounds) - 1
    slopes, shares = np.empty(count), np.empty(count)
    for k in range(len(functions)):
        for group in range(count):
            own = functions[k][bounds[group] : bounds[group + 1]]
            slopes[group], shares[group] = _dot(own, residuals[bounds[group] :])[0], _dot(own, own)[0]
        slope, variance = slopes.sum(), 0.0
        for group in range(count):
            # The jackknife's form, which also doubts a function that lives in one picture alone.
            variance += (slopes[group] - slope * shares[group]) ** 2 / max(1 - shares[group], 0.01) ** 2
        # A little is left of a doubtful slope, so that evolution can tell the bad from the worse.
        gain += 0.5 * max(abs(slope) - np.sqrt(variance), 0.1 * abs(slope)) ** 2
    return gain

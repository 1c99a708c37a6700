"""Fitness measures, by name. Each is a loss: the lower the better, and a loss that is NaN counts as infinite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.gp.kernels import levenberg_marquardt as lm
from gpvision.gp.kernels import tallies
from gpvision.gp.kernels.machine import BlockFunction
from gpvision.gp.language.registry import Registry
from gpvision.jit import kernel
from gpvision.metrics import Confusion


class Targets:
    """What each case should give, and how much it counts. For a classifier, above 0 means positive."""

    def __init__(self, values: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.values = np.ascontiguousarray(values, np.float32)
        self.weights = np.ascontiguousarray(np.ones_like(self.values) if weights is None else weights, "f4")
        if self.values.ndim != 1 or self.weights.shape != self.values.shape:
            raise InputError("targets and weights must each have one value a case")
        if not (np.isfinite(self.values).all() and np.isfinite(self.weights).all()):
            raise InputError("targets and weights must be finite")
        if (self.weights < 0).any() or not self.weights.any():
            raise InputError("weights must not be negative, and not all zero")

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum(dtype=np.float64))

    @cached_property
    def positive(self) -> float:
        return float(self.weights[self.values > 0].sum(dtype=np.float64))

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values.astype(np.float64), weights=self.weights))

    @cached_property
    def variance(self) -> float:
        return float(np.average((self.values.astype(np.float64) - self.mean) ** 2, weights=self.weights))


OutputLoss = Callable[[np.ndarray, np.ndarray, np.ndarray], float | Sequence[float]]


@dataclass(frozen=True)
class Fitness:
    """`loss` maps the sums of `tally`, one row a program, to losses. Without a tally it maps the outputs.

    A fitness that `classifies` looks only at an output's sign, and a `scaled` one ignores its scale and offset.
    """

    loss: Callable[[np.ndarray, Targets], np.ndarray]
    tally: BlockFunction | None = None
    classifies: bool = False
    scaled: bool = False
    # The loss that cannot be bettered, where that is known.
    perfect: float | None = 0.0
    # What tuning the constants squares in its place, where that is known; see `levenberg_marquardt`.
    residual: int | None = lm.PLAIN

    def case_errors(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """One row a program and one column a case, for selection that looks at single cases."""
        if self.classifies:
            return ((outputs > 0) != (targets > 0)).astype(np.float64)
        outputs = np.clip(outputs, -1, 1) if self.tally is tallies.clipped_moments else outputs
        with np.errstate(all="ignore"):
            if self.scaled:
                outputs = outputs - outputs.mean(1, keepdims=True, dtype="f8")
                targets = targets - targets.mean()
                slopes = (outputs * targets).sum(1) / np.maximum((outputs * outputs).sum(1), 1e-300)
                outputs *= slopes[:, np.newaxis]
            return np.nan_to_num(np.abs(outputs - targets), nan=np.inf)


FITNESSES: Registry[Fitness] = Registry("fitness")


def register_fitness(name: str, loss: OutputLoss, *, classifies: bool = False) -> None:
    """Add a loss for evolution to minimise.

    Parameters
    ----------
    name : what the setting `fitness` calls it.
    loss : `loss(outputs, targets, weights)` takes one program's outputs as an array. If it returns several values,
        NSGA-II minimises them all, and the first counts as the loss.
    classifies : whether an output above 0 means the positive class.
    """

    def losses(outputs: np.ndarray, targets: Targets) -> np.ndarray:
        return np.array([loss(row, targets.values, targets.weights) for row in outputs], np.float64)

    FITNESSES.add(name, Fitness(losses, classifies=classifies, perfect=None, residual=None))


def _shortfall_of(measure: str) -> Fitness:
    def loss(sums: np.ndarray, targets: Targets) -> np.ndarray:
        fp, fn = sums[:, 0], sums[:, 1]
        counts = Confusion(targets.positive - fn, fp, fn, targets.total - targets.positive - fp)
        return 1 - getattr(counts, measure)

    return Fitness(loss, tallies.confusion, classifies=True, residual=lm.HINGE)


def _unexplained(sums: np.ndarray, targets: Targets) -> np.ndarray:
    """The mean squared error after the best scale and offset (Keijzer 2003)."""
    return np.maximum(targets.variance - _explained(sums), 0)


@kernel
def _explained(sums: np.ndarray) -> np.ndarray:
    """A kernel, since a dozen calls of NumPy take a tenth of a small population's generation."""
    explained = np.empty(len(sums))
    for row in range(len(sums)):
        weight = sums[row, 0]
        target, mean, square = sums[row, 1] / weight, sums[row, 2] / weight, sums[row, 3] / weight
        variance, covariance = square - mean * mean, sums[row, 4] / weight - mean * target
        # So small a variance is float32's rounding, and explains nothing.
        explained[row] = (
            covariance * covariance / (np.inf if variance <= 1e-10 * square + 1e-30 else variance)
        )
    return explained


for _measure in ("accuracy", "balanced_accuracy", "f_measure"):
    FITNESSES.add(_measure, _shortfall_of(_measure))
FITNESSES.add("mae", Fitness(lambda sums, targets: sums[:, 0] / targets.total, tallies.errors))
FITNESSES.add("mse", Fitness(lambda sums, targets: sums[:, 1] / targets.total, tallies.errors))
FITNESSES.add("scaled_mse", Fitness(_unexplained, tallies.moments, scaled=True, residual=lm.SCALED))
FITNESSES.add("clipped_mse", Fitness(_unexplained, tallies.clipped_moments, scaled=True, residual=lm.CLIPPED))
FITNESSES.seal()

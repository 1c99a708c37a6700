"""The group method of data handling: layers of quadratic models of two inputs, by weighted least squares."""

from itertools import combinations
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from gpvision.errors import InputError
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.methods.cases import CaseLearner
from gpvision.settings import Count
from gpvision.threads import repeatable_sums

MAX_INPUTS = 100
# Targets are 0 or 1. Without a bound, the degree doubles with each layer and far rows overflow.
_OUTPUT_RANGE = (-1.0, 2.0)
_RIDGE = 1e-6
# The powers of a model's two inputs in each of its terms: 1, a, b, ab, a² and b².
_POWERS = np.array([[0, 1, 0, 1, 2, 0], [0, 0, 1, 1, 0, 2]])
_CASES_AT_ONCE = 512


class Layer(NamedTuple):
    """One row a model, best first. Inputs and outputs have one row a variable."""

    pairs: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fitted(cls, inputs: np.ndarray, pairs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Self:
        """By weighted least squares. Every pair's equations are made of sums of the form Σ weight · aⁱ · bʲ."""
        moments = np.zeros((2, 5, len(inputs), 5, len(inputs)))
        for cases in _runs(len(targets)):
            powers = np.cumprod([np.ones_like(inputs[:, cases]), *[inputs[:, cases]] * 4], axis=0)
            weighted = powers * weights[cases]
            moments[0] += np.tensordot(weighted, powers, (2, 2))
            moments[1, :3, :, :3] += np.tensordot(weighted[:3] * targets[cases], powers[:3], (2, 2))
        (i, j), (a, b) = _POWERS[..., np.newaxis], pairs.T[..., np.newaxis, np.newaxis]
        products = moments[0, i + i.T, a, j + j.T, b] + _RIDGE * np.eye(len(i))
        return cls(pairs, np.linalg.solve(products, moments[1, i, a, j, b])[..., 0])

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        (a, b), c = inputs[self.pairs.T], self.coefficients.T[..., np.newaxis]
        return (c[0] + a * (c[1] + c[3] * b + c[4] * a) + b * (c[2] + c[5] * b)).clip(*_OUTPUT_RANGE)

    def errors(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        runs = _runs(len(targets))
        return np.sum([(self(inputs[:, run]) - targets[run]) ** 2 @ weights[run] for run in runs], axis=0)


def _runs(count: int) -> list[slice]:
    return [slice(start, start + _CASES_AT_ONCE) for start in range(0, count, _CASES_AT_ONCE)]


class Gmdh(CaseLearner):
    """For each class against the rest, layers of quadratic models grow while the held-out error falls."""

    width: Annotated[int, Field(ge=2, le=MAX_INPUTS)] = 8
    """The models of a layer that feed the next, beside the table's own columns."""
    layers: Count = 8
    """The greatest number of layers."""
    held_out: Annotated[float, Field(gt=0, lt=1)] = 0.3
    """The share of each class's cases on which the models are compared."""

    def _learn_from(self, cases: Sample) -> None:
        if self.n_features_in_ > MAX_INPUTS:
            raise InputError(f"gmdh tries every pair of columns, so it takes at most {MAX_INPUTS} columns")
        rng, held = np.random.default_rng(self.random_state), np.zeros(len(cases), bool)
        for members in cases.classes:
            held[rng.permutation(members)[: int(self.held_out * len(members))]] = True
        # Too few cases to spare any are judged by their own fit.
        fitting, judging = cases.weights * ~held, cases.weights * held if held.any() else cases.weights
        columns = np.ascontiguousarray(cases.points.T, np.float64)
        with repeatable_sums():
            self.networks_ = [
                self._grow(columns, cases.codes == code, fitting / fitting.sum(), judging)
                for code in range(len(self.classes_))
            ]

    def _grow(
        self, columns: np.ndarray, targets: np.ndarray, fitting: np.ndarray, judging: np.ndarray
    ) -> list[Layer]:
        network: list[Layer] = []
        inputs, least, fitted, judged = columns, np.inf, fitting > 0, judging > 0
        while len(network) < self.layers:
            # After the first layer, a pair of plain columns has been tried already.
            fresh = len(inputs) - len(columns) or len(inputs)
            pairs = np.array(
                [pair for pair in combinations(range(len(inputs)), 2) if pair[0] < fresh] or [(0, 0)]
            )
            models = Layer.fitted(inputs[:, fitted], pairs, targets[fitted], fitting[fitted])
            errors = models.errors(inputs[:, judged], targets[judged], judging[judged])
            best = np.argsort(errors, kind="stable")[: self.width]
            if errors[best[0]] >= least:
                break
            network.append(Layer(pairs[best], models.coefficients[best]))
            inputs, least = np.vstack((network[-1](inputs), columns)), errors[best[0]]
        return network

    def _classify(self, points: np.ndarray) -> np.ndarray:
        columns, scores = np.ascontiguousarray(points.T, np.float64), []
        for network in self.networks_:
            inputs = columns
            for layer in network:
                inputs = np.vstack((layer(inputs), columns))
            scores.append(inputs[0].copy())
        return np.argmax(scores, axis=0)

    def state(self) -> dict[str, Any]:
        return super().state() | {
            "networks": [[layer._asdict() for layer in each] for each in self.networks_]
        }

    def restore(self, state: dict[str, Any]) -> Self:
        self.networks_ = [[Layer(**layer) for layer in network] for network in state["networks"]]
        return super().restore(state)

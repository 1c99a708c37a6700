"""The group method of data handling: layers of quadratic models of two inputs, by weighted least squares."""

from itertools import combinations
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from gpvision.errors import InputError
from gpvision.plugins.prototypes.cases import CaseLearner
from gpvision.plugins.prototypes.sample import Sample
from gpvision.settings import Count

MAX_INPUTS = 100
# Targets are 0 or 1. Without a bound, the degree doubles with each layer and far rows overflow.
_OUTPUT_RANGE = (-1.0, 2.0)
_RIDGE = 1e-6


def _terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.stack((np.ones_like(a), a, b, a * b, a * a, b * b))


def _output(inputs: np.ndarray, pair: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return (coefficients[:, np.newaxis] * _terms(*inputs[pair])).sum(axis=0).clip(*_OUTPUT_RANGE)


class Layer(NamedTuple):
    """One row a model, best first. Inputs and outputs have one row a variable."""

    pairs: np.ndarray
    coefficients: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return np.array([_output(inputs, *model) for model in zip(*self, strict=True)])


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
        with threadpool_limits(1):
            self.networks_ = [
                self._grow(columns, cases.codes == code, fitting / fitting.sum(), judging)
                for code in range(len(self.classes_))
            ]

    def _grow(
        self, columns: np.ndarray, targets: np.ndarray, fitting: np.ndarray, judging: np.ndarray
    ) -> list[Layer]:
        network: list[Layer] = []
        inputs, least = columns, np.inf
        while len(network) < self.layers:
            # After the first layer, a pair of plain columns has been tried already.
            fresh = len(inputs) - len(columns) or len(inputs)
            pairs = np.array(
                [pair for pair in combinations(range(len(inputs)), 2) if pair[0] < fresh] or [(0, 0)]
            )
            coefficients, errors = np.empty((len(pairs), 6)), np.empty(len(pairs))
            for index, pair in enumerate(pairs):
                terms = _terms(*inputs[pair])
                weighted = terms * fitting
                coefficients[index] = np.linalg.solve(
                    weighted @ terms.T + _RIDGE * np.eye(6), weighted @ targets
                )
                errors[index] = judging @ ((coefficients[index] @ terms).clip(*_OUTPUT_RANGE) - targets) ** 2
            best = np.argsort(errors, kind="stable")[: self.width]
            if errors[best[0]] >= least:
                break
            network.append(Layer(pairs[best], coefficients[best]))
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

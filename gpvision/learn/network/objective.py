"""What the trainers minimise: a network's weighted mean error on some cases."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_softmax

from gpvision.learn.network.model import Network

Loss = Literal["squared", "cross_entropy"]


@dataclass(frozen=True)
class Objective:
    """`weights` is a column with a mean of 1."""

    network: Network
    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    loss: Loss

    @classmethod
    def of(
        cls, network: Network, inputs: ArrayLike, targets: ArrayLike, weights: ArrayLike | None, loss: Loss
    ) -> Self:
        dtype = network.weights.dtype
        cases = np.asarray(inputs, dtype)
        wanted = np.asarray(targets, dtype).reshape(len(cases), network.layers[-1].size)
        shares = np.ones(len(cases), dtype) if weights is None else np.asarray(weights, dtype)
        return cls(network, cases, wanted, (shares / shares.mean())[:, None], loss)

    def error(self) -> float:
        return self._error_and_slopes(self.network(self.inputs), slice(None))[0]

    def error_and_gradient(self, rows: np.ndarray | slice = slice(None)) -> tuple[float, np.ndarray]:
        activations = self.network.activations(self.inputs[rows])
        error, slopes = self._error_and_slopes(activations[-1], rows)
        return error, self.network.gradient(activations, slopes)

    def _error_and_slopes(self, outputs: np.ndarray, rows: np.ndarray | slice) -> tuple[float, np.ndarray]:
        targets = self.targets[rows]
        if self.loss == "squared":
            misses = outputs - targets
            errors, slopes = misses**2 / outputs.shape[1], 2 * misses / outputs.shape[1]
        elif outputs.shape[1] == 1:
            errors, slopes = np.logaddexp(0, outputs) - targets * outputs, expit(outputs) - targets
        else:
            logarithms = log_softmax(outputs, axis=1)
            errors, slopes = -targets * logarithms, np.exp(logarithms) - targets
        shares = self.weights[rows] / len(outputs)
        return float((errors * shares).sum(dtype=np.float64)), slopes * shares

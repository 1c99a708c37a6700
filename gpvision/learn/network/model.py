"""The network itself: its outputs, and their derivatives by its weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpvision.arrays import require_array
from gpvision.threads import repeatable_sums

Unit = Literal["tanh", "logsig", "relu", "linear"]


class _Activation(NamedTuple):
    output: Callable[[np.ndarray], np.ndarray]
    slope_at_output: Callable[[np.ndarray], Any]


_ACTIVATIONS: dict[Unit, _Activation] = {
    "tanh": _Activation(np.tanh, lambda y: 1 - y * y),
    # NumPy's tanh is vectorised and cannot overflow, unlike 1 / (1 + exp(-x)).
    "logsig": _Activation(lambda x: 0.5 + 0.5 * np.tanh(0.5 * x), lambda y: y * (1 - y)),
    "relu": _Activation(lambda x: np.maximum(x, 0), lambda y: y > 0),
    "linear": _Activation(lambda x: x, lambda y: 1),
}


@dataclass(frozen=True)
class Layer:
    """`fields[i, j]` says whether unit j reads input i. Without it, each unit reads every input."""

    size: int
    unit: Unit
    fields: np.ndarray | None = None


def blocks(shape: tuple[int, int], side: int) -> np.ndarray:
    """The fields of one unit for each square of a grid, on a picture that is flattened row by row."""
    rows, columns = np.indices(shape).reshape(2, -1) // side
    square = rows * (columns.max() + 1) + columns
    return square[:, None] == np.arange(square.max() + 1)


class Network:
    """Computes in the type of `weights`, of which `matrices` and `biases` are views.

    A link outside a unit's field is stored as a weight that stays 0: one dense product is faster than many
    small ones.
    """

    def __init__(self, inputs: int, layers: Sequence[Layer], weights: np.ndarray) -> None:
        self.inputs, self.layers, self.weights = inputs, tuple(layers), weights
        self.matrices, self.biases = self._views(weights)

    @classmethod
    def random(
        cls,
        inputs: int,
        layers: Sequence[Layer],
        seed: int | np.random.Generator = 0,
        dtype: DTypeLike = np.float32,
    ) -> Self:
        """Weights of variance 1 / fan-in, or twice that for ReLU, and biases of 0."""
        sizes = [inputs, *(layer.size for layer in layers)]
        count = sum((above + 1) * layer.size for above, layer in zip(sizes, layers, strict=False))
        network, rng = cls(inputs, layers, np.zeros(count, dtype)), np.random.default_rng(seed)
        fan_ins, _ = network._views(network.fan_in())
        for layer, matrix, fan_in in zip(layers, network.matrices, fan_ins, strict=True):
            variance = (2 if layer.unit == "relu" else 1) / fan_in
            matrix[:] = rng.uniform(-1, 1, matrix.shape) * np.sqrt(3 * variance)
        network.weights *= network.links()
        return network

    def __call__(self, inputs: ArrayLike) -> np.ndarray:
        """A row of outputs for each case. Cases of several dimensions are flattened."""
        with repeatable_sums():
            return self.activations(inputs)[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        # Copying the views one by one would detach them from the weights.
        return type(self), (self.inputs, self.layers, self.weights)

    def activations(self, inputs: ArrayLike) -> list[np.ndarray]:
        """The inputs, then each layer's outputs."""
        cases = np.asarray(inputs, self.weights.dtype)
        values = [cases.reshape(len(cases), self.inputs)]
        for layer, matrix, bias in zip(self.layers, self.matrices, self.biases, strict=True):
            sums = values[-1] @ matrix
            sums += bias
            values.append(_ACTIVATIONS[layer.unit].output(sums))
        return values

    def gradient(self, activations: list[np.ndarray], output_slopes: np.ndarray) -> np.ndarray:
        """An error's derivative by each weight, given its derivative by each case's outputs."""
        gradient = np.empty_like(self.weights)
        matrices, biases = self._views(gradient)
        for index, slopes in self._backpropagated(activations, output_slopes):
            np.matmul(activations[index].T, slopes, out=matrices[index])
            slopes.sum(axis=0, out=biases[index])
            if (fields := self.layers[index].fields) is not None:
                matrices[index] *= fields
        return gradient

    def jacobian(self, activations: list[np.ndarray]) -> np.ndarray:
        """The derivatives of the outputs by the links, indexed by case, output and link."""
        cases, outputs = activations[-1].shape
        jacobian = np.empty((cases, outputs, self.weights.size), self.weights.dtype)
        for output, chosen in enumerate(np.eye(outputs, dtype=self.weights.dtype)):
            matrices, biases = self._views(jacobian[:, output])
            for index, slopes in self._backpropagated(activations, np.tile(chosen, (cases, 1))):
                np.multiply(activations[index][:, :, None], slopes[:, None, :], out=matrices[index])
                biases[index][:] = slopes
        return jacobian[..., self.links()]

    def links(self) -> np.ndarray:
        """Which of the weights exist; the sum is the network's number of weights and biases."""
        links = np.ones(self.weights.size, bool)
        for layer, matrix in zip(self.layers, self._views(links)[0], strict=True):
            if layer.fields is not None:
                matrix[:] = layer.fields
        return links

    def fan_in(self) -> np.ndarray:
        """For each weight, how many inputs its unit reads."""
        fan_in = np.empty_like(self.weights)
        for linked, matrix, bias in zip(self._views(self.links())[0], *self._views(fan_in), strict=True):
            matrix[:] = bias[:] = np.maximum(linked.sum(axis=0), 1)
        return fan_in

    def astype(self, dtype: DTypeLike) -> Self:
        """A copy that computes in that type."""
        return type(self)(self.inputs, self.layers, self.weights.astype(dtype))

    def state(self) -> dict[str, Any]:
        """The network in the form that a model file holds."""
        layers = [dict(vars(layer)) for layer in self.layers]
        return {"inputs": self.inputs, "layers": layers, "weights": self.weights}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        layers = [Layer(**layer) for layer in state["layers"]]
        if strange := {layer.unit for layer in layers} - set(_ACTIVATIONS):
            raise ValueError(f"unknown units {strange}")
        require_array(state["weights"], None)
        return cls(state["inputs"], layers, state["weights"].copy())

    def _backpropagated(
        self, activations: list[np.ndarray], slopes: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        """From the last layer to the first, its index and the derivatives by its units' sums."""
        for index in reversed(range(len(self.layers))):
            slopes = slopes * _ACTIVATIONS[self.layers[index].unit].slope_at_output(activations[index + 1])
            yield index, slopes
            if index:
                slopes = slopes @ self.matrices[index].T

    def _views(self, flat: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The matrices and the biases within the last axis of an array that is laid out like the weights."""
        matrices, biases, start, above = [], [], 0, self.inputs
        for layer in self.layers:
            end = start + (above + 1) * layer.size
            both = flat[..., start:end].reshape(*flat.shape[:-1], above + 1, layer.size)
            matrices.append(both[..., :-1, :])
            biases.append(both[..., -1, :])
            start, above = end, layer.size
        return matrices, biases

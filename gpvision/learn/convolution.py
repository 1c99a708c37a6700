"""Local fields with shared weights: layers of the dense network, each slid over the one before."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from gpvision.jit import kernel
from gpvision.learn.network import Layer, Network

# Cutouts in one pass: few enough that their patches stay in the cache.
_VALUES_A_PASS = 2**15
_MOMENTUM = 0.9


class Convolution(NamedTuple):
    """`units` read each patch of side×side places, `stride` apart. A patch of all places is a dense layer."""

    units: int
    side: int
    stride: int = 1


class ConvolutionalNetwork:
    """Gives the log-odds of each grey cutout. Every layer but the last is rectified."""

    def __init__(self, plan: Sequence[Convolution], layers: Sequence[Network]) -> None:
        self.plan, self.layers = tuple(plan), tuple(layers)

    @classmethod
    def random(cls, plan: Sequence[Convolution], rng: np.random.Generator, dtype: Any = np.float32) -> Self:
        planes = [1, *(step.units for step in plan)]
        layers = [
            Network.random(step.side**2 * below, [Layer(step.units, "linear")], rng, dtype)
            for step, below in zip(plan, planes, strict=False)
        ]
        return cls(plan, layers)

    @property
    def side(self) -> int:
        """That of the cutouts, which the layers narrow to one place."""
        side = 1
        for step in reversed(self.plan):
            side = (side - 1) * step.stride + step.side
        return side

    def __call__(self, cutouts: np.ndarray) -> np.ndarray:
        passes = np.array_split(cutouts, 1 + cutouts.size // _VALUES_A_PASS)
        return np.concatenate([self._forward(part)[1][-1].ravel() for part in passes])

    def gradients(self, cutouts: np.ndarray, truth: np.ndarray) -> list[np.ndarray]:
        """The derivative of the summed cross-entropy by each layer's weights."""
        patches, maps = self._forward(cutouts)
        slopes, gradients = expit(maps[-1].reshape(-1, 1)) - truth[:, np.newaxis], []
        for index in reversed(range(len(self.plan))):
            step, layer = self.plan[index], self.layers[index]
            slopes = slopes.reshape(-1, step.units)
            gradients.append(layer.gradient([patches[index], maps[index + 1]], slopes))
            if index:
                slopes = _fold(slopes @ layer.matrices[0].T, maps[index].shape, step.side, step.stride)
                slopes *= maps[index] > 0
        return gradients[::-1]

    def state(self) -> dict[str, Any]:
        return {"plan": list(map(list, self.plan)), "layers": [layer.state() for layer in self.layers]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        plan = [Convolution(*step) for step in state["plan"]]
        return cls(plan, [Network.from_state(layer) for layer in state["layers"]])

    def _forward(self, cutouts: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Each layer's patches; and the cutouts, then each layer's map, by cutout, row, column and unit."""
        patches, maps = [], [np.ascontiguousarray(cutouts)[..., np.newaxis]]
        for step, layer in zip(self.plan, self.layers, strict=True):
            unfolded = _unfold(maps[-1], step.side, step.stride)
            patches.append(unfolded.reshape(-1, layer.inputs))
            maps.append(layer.activations(patches[-1])[-1].reshape(*unfolded.shape[:3], step.units))
            if layer is not self.layers[-1]:
                np.maximum(maps[-1], 0, out=maps[-1])
        return patches, maps


class OrthogonalDescent:
    """Descent on a stream of fresh batches, by momentum whose singular values are all set to 1.

    This is the idea of the Muon optimiser: a layer learns in its weak directions as fast as in its strong ones.
    """

    def __init__(self, network: ConvolutionalNetwork, decay: float) -> None:
        self.network, self.decay = network, decay
        self._momenta = [np.zeros_like(layer.weights) for layer in network.layers]

    def step(self, cutouts: np.ndarray, truth: np.ndarray, rate: float) -> None:
        passes = 1 + cutouts.size // _VALUES_A_PASS
        parts = map(self.network.gradients, np.array_split(cutouts, passes), np.array_split(truth, passes))
        gradients = map(sum, zip(*parts, strict=True))
        for layer, momentum, gradient in zip(self.network.layers, self._momenta, gradients, strict=True):
            momentum[:] = _MOMENTUM * momentum + gradient
            heading = (gradient + _MOMENTUM * momentum).reshape(layer.inputs + 1, -1)
            layer.weights -= rate * (_orthogonal(heading).ravel() + self.decay * layer.weights)


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """The matrix with its singular values brought to 1, but for those that are no more than rounding."""
    squares, directions = np.linalg.eigh(matrix.T @ matrix)
    return matrix @ ((directions / np.sqrt(np.abs(squares) + 1e-5 * squares[-1] + 1e-20)) @ directions.T)


@kernel
def _unfold(maps: np.ndarray, side: int, stride: int) -> np.ndarray:
    """Every patch's values in a row, by cutout, row and column."""
    count, size, _, planes = maps.shape
    places, run = (size - side) // stride + 1, np.uint64(side * planes)
    patches = np.empty((count, places, places, side * side * planes), maps.dtype)
    source, target, starts = maps.ravel(), patches.ravel(), _run_starts(size, planes, side, stride)
    at = np.uint64(0)
    for cutout in range(count):
        for start in starts:
            first = np.uint64(cutout * size * size * planes + start)
            for k in range(run):
                target[at + k] = source[first + k]
            at += run
    return patches


@kernel
def _fold(patches: np.ndarray, shape: tuple[int, int, int, int], side: int, stride: int) -> np.ndarray:
    """The transpose of `_unfold`: each place gets the sum of its values in all patches."""
    count, size, _, planes = shape
    maps, run = np.zeros(shape, patches.dtype), np.uint64(side * planes)
    source, target, starts = patches.ravel(), maps.ravel(), _run_starts(size, planes, side, stride)
    at = np.uint64(0)
    for cutout in range(count):
        for start in starts:
            first = np.uint64(cutout * size * size * planes + start)
            for k in range(run):
                target[first + k] += source[at + k]
            at += run
    return maps


@kernel
def _run_starts(size: int, planes: int, side: int, stride: int) -> np.ndarray:
    """Where in one map each row of each patch begins."""
    corners = range(0, size - side + 1, stride)
    return np.array(
        [((y + row) * size + x) * planes for y in corners for x in corners for row in range(side)]
    )

"""Cubes of 10×10 pixels by 5 frames, side by side, wherever something moves."""

from collections.abc import Iterable

import cv2
import numpy as np

from gpvision.data.pictures import resized
from gpvision.jit import kernel
from gpvision.plugins.anomaly.preprocessing.sampling import Shape
from gpvision.plugins.anomaly.sparse_coding.combinations import sum_of_squares
from gpvision.simd import lane_sums

SIDE, DEPTH = 10, 5
FRAME_SHAPE = (120, 160)
THREE_SCALES = (FRAME_SHAPE, (30, 40), (20, 20))

_sum_of_magnitudes = lane_sums(lambda values: (np.abs(values),))


class Cutter:
    """Call it with each grey frame in turn. Locations are numbered row by row, one scale after another.

    A cube holds absolute differences in time or, with `gradients`, the signed differences in time, x and y.
    """

    def __init__(self, scales: tuple[Shape, ...], gradients: bool, least_motion: float) -> None:
        self.grids = [(height // SIDE, width // SIDE) for height, width in scales]
        self.length = (3 if gradients else 1) * DEPTH * SIDE * SIDE
        self._scales = scales
        self._gradients = gradients
        self._least_motion = 255 * least_motion
        self._previous: list[np.ndarray] = []
        self._count = 0
        locations = sum(rows * columns for rows, columns in self.grids)
        # Rings in time, with each location's values together.
        self._layers = np.zeros((DEPTH, locations, self.length // DEPTH), np.float32)
        self._motion = np.zeros((DEPTH, locations), np.float32)

    @property
    def ready(self) -> bool:
        """Whether it has seen enough frames for a cube."""
        return self._count >= DEPTH

    def __call__(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The locations whose summed motion passes the gate, and a cube of unit length for each."""
        pictures = [resized(grey, scale) for scale in self._scales]
        first, slot = 0, self._count % DEPTH
        for picture, previous in zip(pictures, self._previous, strict=False):
            _lay_out(self._planes(picture, previous), self._layers[slot, first:], self._motion[slot, first:])
            first += picture.size // SIDE**2
        self._count += bool(self._previous)
        self._previous = pictures
        return _gather(
            self._layers, self._motion, self._count % DEPTH, self._least_motion if self.ready else np.inf
        )

    def _planes(self, picture: np.ndarray, previous: np.ndarray) -> np.ndarray:
        if not self._gradients:
            return cv2.absdiff(picture, previous)[np.newaxis]
        picture = picture.astype(np.float32)
        return np.array([picture - previous, *np.gradient(picture)])


def sample(
    batches: Iterable[tuple[np.ndarray, np.ndarray]], length: int, memory: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """An even sample of the locations and cubes that fits in `memory` bytes, by Vitter's reservoir."""
    capacity = max(1, memory // (4 * length))
    locations, cubes = np.empty(capacity, np.int64), np.empty((capacity, length), np.float32)
    seen = 0
    for new_locations, new_cubes in batches:
        arrivals = seen + np.arange(len(new_cubes))
        slots = np.where(arrivals < capacity, arrivals, rng.integers(arrivals + 1))
        kept = slots < capacity
        locations[slots[kept]], cubes[slots[kept]] = new_locations[kept], new_cubes[kept]
        seen += len(new_cubes)
    return locations[:seen], cubes[:seen]


@kernel
def _lay_out(planes: np.ndarray, layer: np.ndarray, motion: np.ndarray) -> None:
    """Copy each square of the planes to its location's row, and sum the motion, which is the first plane."""
    columns = planes.shape[2] // SIDE
    for location in range(planes.shape[1] // SIDE * columns):
        top, left = location // columns * SIDE, location % columns * SIDE
        values = layer[location]
        for plane in range(len(planes)):
            for y in range(SIDE):
                source, target = planes[plane, top + y, left:], values[(plane * SIDE + y) * SIDE :]
                for x in range(SIDE):
                    target[x] = source[x]
        motion[location] = _sum_of_magnitudes(values[: SIDE * SIDE])[0]


@kernel
def _gather(
    layers: np.ndarray, motion: np.ndarray, oldest: int, least_motion: float
) -> tuple[np.ndarray, np.ndarray]:
    locations = np.flatnonzero(motion.sum(axis=0) > least_motion)
    area = layers.shape[2]
    cubes = np.empty((len(locations), DEPTH * area), np.float32)
    for row, location in enumerate(locations):
        cube = cubes[row]
        for step in range(DEPTH):
            source, target = layers[(oldest + step) % DEPTH, location], cube[step * area :]
            for index in range(area):
                target[index] = source[index]
        scale = np.float32(1) / np.sqrt(sum_of_squares(cube)[0])
        for index in range(len(cube)):
            cube[index] *= scale
    return locations, cubes

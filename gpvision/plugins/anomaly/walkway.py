"""A generated walkway, for tests and benchmarks: figures walk both ways, and one may run."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.data.frames import DEFAULT_FPS, Clip, Frame
from gpvision.data.labels import Labels

_FIGURE_HEIGHT = 28
_PIXELS_A_WALKER = 4000
_RUNNING_SPEED = 3.0
_FRACTION_BITS = 4


class _Figure(NamedTuple):
    start: float
    ground: float
    speed: float
    coat: tuple[int, ...]


class Walkway(Clip):
    """Every seed has the same pavement and other walkers. A runner crosses it during the frames of `running`."""

    def __init__(
        self, seed: int, length: int = 60, shape: tuple[int, int] = (96, 160), running: range = range(0)
    ) -> None:
        self.name, self.fps, self.length, self.shape = f"walkway-{seed}", DEFAULT_FPS, length, shape
        self._seed, self._running = seed, running
        height, width = shape
        slabs = np.random.default_rng(0).integers(150, 180, (height // 6, width // 6, 3), np.uint8)
        self._pavement = cv2.resize(slabs, (width, height), interpolation=cv2.INTER_CUBIC)
        rng = np.random.default_rng(seed)
        self._walkers = [
            _Figure(
                rng.uniform(0, width),
                rng.uniform(0.55, 0.9) * height,
                (-1) ** index * rng.uniform(0.7, 1.1),
                tuple(rng.integers(20, 110, 3).tolist()),
            )
            for index in range(1 + height * width // _PIXELS_A_WALKER)
        ]
        self._runner = _Figure(
            16 - _RUNNING_SPEED * running.start, 0.7 * height, _RUNNING_SPEED, (40, 40, 120)
        )

    @property
    def labels(self) -> Labels:
        """The runner's pixels."""
        masks = {number: np.zeros(self.shape, np.uint8) for number in self.numbers()}
        for number in masks.keys() & self._running:
            _draw(masks[number], self._runner._replace(coat=(255,)), number, cv2.LINE_8)
        return Labels.from_masks({number: mask > 0 for number, mask in masks.items()})

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for number in self._chosen(numbers):
            pixels = self._pavement.copy()
            figures = [*self._walkers, self._runner] if number in self._running else self._walkers
            for figure in sorted(figures, key=lambda figure: figure.ground):
                _draw(pixels, figure, number, cv2.LINE_AA)
            noise = np.random.default_rng((self._seed, number)).integers(0, 4, pixels.shape, np.uint8)
            yield Frame(number, (number - 1) / DEFAULT_FPS, cv2.add(pixels, noise))


def _draw(picture: np.ndarray, figure: _Figure, number: int, line_type: int) -> None:
    """Who leaves on one side comes back on the other."""
    travelled = figure.start + figure.speed * number
    x, stride = (travelled + 8) % (picture.shape[1] + 16) - 8, 4 * math.sin(travelled / 3)
    head, neck, hip = ((x, figure.ground - share * _FIGURE_HEIGHT) for share in (0.93, 0.7, 0.42))
    limbs = [
        (head, head, 5),
        (neck, hip, 6),
        *((hip, (x + foot, figure.ground), 2) for foot in (stride, -stride)),
    ]
    for start, end, thickness in limbs:
        first, last = np.rint(np.multiply((start, end), 2**_FRACTION_BITS)).astype(int).tolist()
        cv2.line(picture, first, last, figure.coat, thickness, line_type, _FRACTION_BITS)

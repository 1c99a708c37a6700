"""A stage seen through a camera, as a clip with labels."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from gpvision.data.clip import Clip, Frame
from gpvision.data.labels import MOVING, STATIC, Labels
from gpvision.data.scenes.canvas import Canvas
from gpvision.data.scenes.harbour import Harbour
from gpvision.data.scenes.rng import generator
from gpvision.data.scenes.room import Room
from gpvision.data.scenes.stage import FPS, Stage
from gpvision.data.scenes.street import Street
from gpvision.errors import InputError, unknown

_STAGES: dict[str, type[Stage]] = {"ball": Room, "vehicles": Street, "boats": Harbour}
SCENES = tuple(_STAGES)

SMALLEST_SIDE = 16
SENSOR_NOISE = 2.5  # The standard deviation in each colour band, in grey levels.
_NOISE_OFFSETS = 1 << 20
# A scene of at most this many pixels in all keeps what it has drawn, at four bytes each.
_KEPT_PIXELS = 50_000_000


@dataclass(frozen=True, eq=False)
class SceneObject:
    """An object in one frame. `identity` is the same in every frame, and `mask` marks its visible pixels."""

    kind: str
    identity: int
    wanted: bool
    mask: np.ndarray

    @property
    def box(self) -> Sequence[int]:
        """The x, y, width and height of what is visible."""
        return cv2.boundingRect(self.mask.view(np.uint8))


class Scene(Clip):
    """A generated `Clip` of 25 frames a second, with exact labels. Frames can be read in any order.

    Parameters
    ----------
    name : "ball", "vehicles" or "boats".
    seed : the same seed gives the same frames.
    length : the number of frames.
    shape : their height and width. Shapes of the same proportions show the same events.
    light : multiplies the brightness, before the noise of the sensor is added.
    """

    def __init__(
        self,
        name: str,
        *,
        seed: int = 0,
        length: int = 600,
        shape: tuple[int, int] = (240, 320),
        light: float = 1.0,
    ) -> None:
        if name not in _STAGES:
            raise unknown("scene", name, SCENES)
        if seed < 0 or length < 1 or min(shape) < SMALLEST_SIDE or not 0 < light < np.inf:
            raise InputError(
                f"scene {name}: needs a seed of 0 or more, a length and light above 0, and sides of "
                f"{SMALLEST_SIDE} or more, not {seed=}, {length=}, {light=} and {shape=}"
            )
        self.name = name
        self.seed = seed
        self.length = length
        self.shape = (shape[0], shape[1])
        self.light = light
        self.fps = FPS

    @property
    def labels(self) -> Labels:
        """The wanted objects of every frame. Their shadows, reflections and wakes are static."""
        return _SceneLabels(self)

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for number in self._chosen(numbers):
            yield Frame(number, (number - 1) / FPS, self._photograph(number))

    def objects(self, number: int) -> list[SceneObject]:
        """The objects in view, from back to front, each with its `kind`, `identity`, `wanted` and `mask`.

        Parameters
        ----------
        number : a frame, from 1.
        """
        if not 1 <= number <= len(self.numbers()):
            raise InputError(f"scene {self.name}: has frames 1 to {self.length}, not {number}")
        canvas = self._draw(number)
        masks = ((subject, canvas.owners == index) for index, subject in enumerate(canvas.subjects, start=1))
        return [SceneObject(*subject, mask) for subject, mask in masks if mask.any()]

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_stage", "_noise", "_drawn")}

    @cached_property
    def _stage(self) -> Stage:
        return _STAGES[self.name](self.seed, self.shape)

    @cached_property
    def _noise(self) -> np.ndarray:
        """Noise about 128. Each frame takes its own stretch, as drawing it afresh is slow."""
        size = self.shape[0] * self.shape[1] * 3 + _NOISE_OFFSETS
        normal = generator(self.seed, "sensor").standard_normal(size, np.float32)
        return np.rint(128 + SENSOR_NOISE * normal).astype(np.uint8)

    @cached_property
    def _drawn(self) -> dict[int, Canvas]:
        return {}

    def _draw(self, number: int) -> Canvas:
        if number in self._drawn:
            return self._drawn[number]
        canvas = Canvas(self._stage.backdrop, self._stage.scale)
        self._stage.draw(canvas, number)
        if len(self.numbers()) * canvas.owners.size <= _KEPT_PIXELS:
            self._drawn[number] = canvas
        return canvas

    def _photograph(self, number: int) -> np.ndarray:
        gains = self._stage.illumination(number)
        peak = float(gains.max())
        coarse = np.rint(gains * (255 / peak)).astype(np.uint8)
        shading = cv2.resize(coarse, self.shape[::-1], interpolation=cv2.INTER_LINEAR)
        lit = cv2.multiply(self._draw(number).pixels, shading, scale=self.light * peak / 255)
        start = generator(self.seed, "noise", number).integers(_NOISE_OFFSETS)
        return cv2.addWeighted(lit, 1, self._noise[start : start + lit.size].reshape(lit.shape), 1, -128)


class _SceneLabels(Labels):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene.numbers(), outlined=True)
        self._scene = scene

    def _mask(self, number: int) -> np.ndarray:
        mask = np.full(self._scene.shape, STATIC, np.uint8)
        for wanted in self._wanted(number):
            mask[wanted] = MOVING
        return mask

    def _boxes(self, number: int) -> np.ndarray:
        return np.array([each.box for each in self._scene.objects(number) if each.wanted])

    def _wanted(self, number: int) -> list[np.ndarray]:
        return [thing.mask for thing in self._scene.objects(number) if thing.wanted]

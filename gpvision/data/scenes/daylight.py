"""Outdoor light: clouds that pass in a minute or so, and a sun that sinks to dusk in an hour."""

import numpy as np

from gpvision.data.scenes.rng import Wander, generator
from gpvision.data.scenes.stage import FPS, Stage

_HOUR = 3600 * FPS
_NOON = np.array([1.0, 1.03, 1.05])
_DUSK = np.array([0.5, 0.52, 0.64])
_LOST_UNDER_CLOUD = np.array([0.17, 0.22, 0.25])
# How many frames later a cloud's edge reaches each part of the view.
_DELAYS = np.add.outer(np.linspace(0, 40, 3), np.linspace(0, 120, 6))


class Outdoors(Stage):
    def __init__(self, seed: int, shape: tuple[int, int]) -> None:
        super().__init__(seed, shape)
        self._clouds = Wander(generator(seed, "clouds"), period=110 * FPS)

    def sun(self, number: int) -> float:
        """The strength of shadows and glints, from 0 to 1."""
        return float((1 - 0.6 * self._cover(number)) * (1 - 0.5 * _lateness(number)))

    def illumination(self, number: int) -> np.ndarray:
        daylight = _NOON + (_DUSK - _NOON) * _lateness(number)
        return daylight * (1 - self._cover(number - _DELAYS)[..., None] * _LOST_UNDER_CLOUD)

    def _cover(self, time: float | np.ndarray) -> np.ndarray:
        # The first seconds are sunny whatever the seed, so that short clips look their best.
        gathered = np.clip(time / (40 * FPS), 0, 1)
        return gathered * (0.5 + 0.5 * np.tanh(2.5 * self._clouds(time) - 0.5))


def _lateness(number: int) -> float:
    return np.sin(np.pi / 2 * number / _HOUR) ** 4

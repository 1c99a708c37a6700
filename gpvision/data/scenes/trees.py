"""Crowns of leaves that sway in the wind, and their shadows."""

import cv2
import numpy as np

from gpvision.data.scenes.canvas import Sprite
from gpvision.data.scenes.rng import Wander, pick
from gpvision.data.scenes.sketch import BLACK, Colour, Sketch, mix, mottle

_DARK_LEAF = (18, 48, 24)
_SUNLIT_LEAVES = ((168, 204, 84), (146, 196, 96), (190, 204, 80))


def foliage(
    sketch: Sketch, rng: np.random.Generator, x: float, y: float, radius: float, sunlit: Colour, leaf: float
) -> None:
    """Clumps of leaves of size `leaf`, each clump lighter on top."""
    for _ in range(26):
        angle, reach = rng.uniform(0, 2 * np.pi), 0.72 * radius * np.sqrt(rng.random())
        clump_x, clump_y = x + reach * np.cos(angle), y + 0.88 * reach * np.sin(angle)
        size = radius * rng.uniform(0.22, 0.32)
        sketch.oval(clump_x, clump_y, 0.8 * size, 0.7 * size, mix(_DARK_LEAF, sunlit, 0.08))
        for dx, dy, luck in rng.normal(0, 0.48, (int(0.8 * (size / leaf) ** 2) + 3, 3)).clip(-1, 1).tolist():
            light = 0.45 - 0.4 * dy - 0.22 * (clump_y - y) / radius + 0.5 * luck
            colour = mix(_DARK_LEAF, sunlit, min(max(light, 0), 1.15))
            sketch.oval(clump_x + dx * size, clump_y + dy * size, leaf, 0.72 * leaf, colour)


class Swaying:
    """A sprite whose parts the wind moves: all of it slowly, boughs faster, and leaves in a flutter."""

    def __init__(
        self, sprite: Sprite, rng: np.random.Generator, extent: tuple[float, float], scale: float
    ) -> None:
        self._sprite = sprite
        height, width = sprite.pixels.shape[:2]
        self._rest = np.stack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
        bend = np.zeros_like(self._rest)
        bend[0] = np.linspace(4, 1, height)[:, None]

        def patches(cell: float, reach: float) -> np.ndarray:
            sideways, upward = (mottle(rng, extent, (cell, cell), (width, height)) for _ in range(2))
            return reach * np.stack([sideways, 0.6 * upward])

        modes = ((bend, 52), (patches(20, 1.9), 21), (patches(20, 1.9), 17), (patches(6, 0.7), 8))
        self._modes = [(shift * scale, Wander(rng, period)) for shift, period in modes]

    def at(self, number: int, wind: float) -> Sprite:
        sources = self._rest.copy()
        for shift, strength in self._modes:
            cv2.scaleAdd(shift, wind * float(strength(number)), sources, dst=sources)
        pixels = cv2.remap(self._sprite.pixels, sources[0], sources[1], cv2.INTER_LINEAR)
        return Sprite(pixels, self._sprite.left, self._sprite.top)


def crown(rng: np.random.Generator, radius: float, scale: float) -> Swaying:
    reach = radius + 8
    sketch = Sketch((-reach, -reach, reach, reach), scale)
    foliage(sketch, rng, 0, 0, radius, pick(rng, _SUNLIT_LEAVES), leaf=1.7)
    return Swaying(sketch.sprite(), rng, (2 * reach, 2 * reach), scale)


def dappled_shadow(rng: np.random.Generator, radius: float, scale: float) -> Swaying:
    across, down = radius + 10, 0.45 * radius + 8
    sketch = Sketch((-across, -down, across, down), scale)
    for _ in range(240):
        angle, reach, size = rng.uniform(0, 2 * np.pi), radius * rng.random() ** 0.6, rng.uniform(1.5, 4)
        sketch.oval(reach * np.cos(angle), 0.45 * reach * np.sin(angle), size, 0.55 * size, BLACK, 0.8)
    return Swaying(sketch.sprite(), rng, (2 * across, 2 * down), scale)

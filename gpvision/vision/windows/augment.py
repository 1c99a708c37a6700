"""Random changes of pose and light, which make many training windows of one example."""

from typing import NamedTuple

import numpy as np

from gpvision.vision.windows.cutouts import EXAMPLE_BOX, EXAMPLE_SIDE
from gpvision.vision.windows.pyramid import similarities, warp

# Drawing noise for every window would cost as much as all its other changes.
_GRAINS = 16


class Augmentation(NamedTuple):
    """How far an example may be changed."""

    mirror: bool = False
    # In degrees, as a standard deviation.
    turn: float = 0.0
    # These are bounds, as shares of the window's side.
    shift: float = 0.0
    zoom: float = 0.0
    stretch: float = 0.0
    # From 0 to 1: changes of tone, lighting, sharpness and noise.
    light: float = 0.0
    # The share of the windows that become line drawings.
    sketch: float = 0.0

    def windows(
        self, examples: np.ndarray, rows: np.ndarray, side: int, framing: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Those examples as float32 windows from 0 to 255, which show `framing` of the box."""
        count, extent = len(rows), framing * EXAMPLE_BOX
        centres = EXAMPLE_SIDE / 2 + extent * rng.uniform(-self.shift, self.shift, (count, 2))
        steps = extent / side * np.exp(rng.uniform(-self.zoom, self.zoom, count))
        maps = similarities(centres, steps, np.radians(rng.normal(0, self.turn, count)))
        widths = np.exp(rng.uniform(-self.stretch, self.stretch, (count, 1)))
        maps[:, :, 0] *= widths * (rng.choice((-1, 1), (count, 1)) if self.mirror else 1)
        maps[:, :, 1] /= widths
        windows = warp(examples, rows, maps, side)
        drawn = np.flatnonzero(rng.random(count) < self.sketch)
        windows[drawn] = _sketched(windows[drawn])
        return _relit(windows, self.light, rng) if self.light else windows


def oval(ramp: np.ndarray, width: float, height: float) -> np.ndarray:
    """1 within the oval and 0 outside, with a soft edge. `ramp` gives each pixel's place from the centre."""
    return 0.5 + 0.5 * np.tanh(4 * (1 - (ramp / width) ** 2 - (ramp[:, np.newaxis] / height) ** 2))


def _sketched(windows: np.ndarray) -> np.ndarray:
    """Ink on paper wherever a window is clearly darker than its surroundings."""
    darkness = blurred(windows, windows.shape[1] / 12) - windows
    ink = darkness / (darkness.std(axis=(1, 2), keepdims=True) + 1)
    return 220 - 60 * (ink - 0.3).clip(0, 2.5)


def _relit(windows: np.ndarray, amount: float, rng: np.random.Generator) -> np.ndarray:
    def draw(low: float, high: float) -> np.ndarray:
        return amount * rng.uniform(low, high, (len(windows), 1, 1)).astype(np.float32)

    ramp = np.linspace(-1, 1, windows.shape[1], dtype=np.float32)
    windows += draw(-1.4, 0.95) * (blurred(windows, 1.0) - windows)
    windows += draw(-0.7, 0.7) * windows * (1 - windows / 255)
    # Dark objects before a lighter ground are rare among the examples.
    windows *= 1 - 0.65 * draw(0, 1) ** 6 * oval(ramp, 0.72, 1.05)
    side_light = np.tanh(3 * ramp + draw(-1, 1)) * draw(-0.7, 0.7) * draw(0, 1) ** 2
    windows *= (1 + draw(-0.2, 0.1)) * (1 + side_light) / (1 + np.abs(side_light).max(axis=2, keepdims=True))
    grain = rng.standard_normal((_GRAINS, *windows.shape[1:]), np.float32)
    spreads = windows[:, ::4, ::4].std(axis=(1, 2), keepdims=True)
    windows += 0.2 * spreads * draw(0, 1) ** 2 * grain[rng.integers(_GRAINS, size=len(windows))]
    return windows.clip(0, 255, out=windows)


def blurred(windows: np.ndarray, sigma: float) -> np.ndarray:
    places = np.arange(windows.shape[1], dtype=np.float32)
    weights = np.exp(-0.5 * ((places - places[:, np.newaxis]) / sigma) ** 2).round(4)
    weights /= weights.sum(axis=0)
    return weights.T @ windows @ weights

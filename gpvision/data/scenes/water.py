"""Ripples that run across the water, bend what it reflects, and glint."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

_WAVELENGTHS = (7.0, 10.0, 15.0, 24.0)  # In cells of the wave grid.
_GRID = 256
_DISTANCE = 38  # Of the far shore below the horizon, which sets the perspective.
_SLOPE_LEVELS = 32  # Levels of the colour table for one standard deviation of slope.


class Water:
    """Covers the frame from the row `top` down."""

    def __init__(self, rng: np.random.Generator, shape: tuple[int, int], top: int, scale: float) -> None:
        self._top = top
        rows, columns = np.mgrid[: shape[0] - top, : shape[1]].astype(np.float32)
        self._rows, self._columns = rows, columns
        below_horizon = (rows + 0.5) / scale + _DISTANCE
        nearness = below_horizon / below_horizon.max()
        across = (columns + 0.5 - shape[1] / 2) / scale * 0.42 / nearness**0.7
        away = 150 * np.log(below_horizon)
        self._bending = (5 * scale * nearness).astype(np.float32)
        # A travelling wave is two standing ones, a quarter of a turn apart in both place and time.
        self._waves = []
        for wavelength in _WAVELENGTHS:
            train, rate = _wave_train(rng, wavelength), 1.9 / np.sqrt(wavelength) * rng.uniform(0.95, 1.05)
            for part, phase in ((train.real, 0), (train.imag, np.pi / 2)):
                slope = map_coordinates(part, [away, across], order=1, mode="grid-wrap")
                self._waves.append(((slope * (0.45 + 0.6 * nearness)).astype(np.float32), rate, phase))

    def ripple(self, pixels: np.ndarray, number: int, wind: float, sun: float) -> None:
        slope = np.zeros_like(self._rows)
        for wave, rate, phase in self._waves:
            cv2.scaleAdd(wave, wind * np.cos(rate * number + phase), slope, dst=slope)
        surface = pixels[self._top :]
        sources = self._rows + slope * self._bending
        bent = cv2.remap(surface, self._columns, sources, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        levels = np.clip(slope * _SLOPE_LEVELS + 128, 0, 255).astype(np.uint8)
        surface[:] = cv2.addWeighted(bent, 1, cv2.applyColorMap(levels, _sheen(sun)), 1, -64)


def _wave_train(rng: np.random.Generator, wavelength: float) -> np.ndarray:
    """Complex waves of about one length and direction, on a grid that wraps around."""
    frequencies = np.fft.fftfreq(_GRID) * wavelength
    bearing = rng.uniform(-0.45, 0.45)
    offset = np.hypot(frequencies[:, None] - np.cos(bearing), frequencies[None, :] - np.sin(bearing))
    train = np.fft.ifft2(np.exp(-((offset / 0.45) ** 2) + 2j * np.pi * rng.random((_GRID, _GRID))))
    return train / train.real.std() / np.sqrt(len(_WAVELENGTHS))


def _sheen(sun: float) -> np.ndarray:
    """The colour that each slope adds, plus 64. Backs of waves mirror the sky, and steep ones the sun."""
    slope = (np.arange(256)[:, None] - 128) / _SLOPE_LEVELS
    sky = np.where(slope > 0, slope * np.array([26, 28, 29]), slope * np.array([25, 21, 17]))
    glint = sun * np.clip(slope - 1.7, 0, 0.5) * np.array([130, 190, 240])
    return np.clip(64 + sky + glint, 0, 255).astype(np.uint8).reshape(256, 1, 3)

"""Altered copies of a training picture. Each function takes grey or BGR bytes, and keeps their shape."""

from collections.abc import Callable, Sequence
from typing import Literal

import cv2
import numpy as np

Alteration = Literal["mirror", "turn", "move", "relight"]

# As a share of the side.
_FARTHEST_MOVE = 0.04
# In stops: over the whole picture, and from its middle to an edge.
_EXPOSURE, _UNEVENNESS = 0.6, 0.8


def mirror(frame: np.ndarray, _rng: np.random.Generator) -> np.ndarray:
    return cv2.flip(frame, 1)


def turn(frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """By any angle, which suits textures and what is seen from above."""
    return _warped(frame, rng.uniform(0, 360), 1, (0, 0), cv2.BORDER_REFLECT)


def move(frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shifted, zoomed and turned a little."""
    zoom, angle, *shift = rng.uniform(-_FARTHEST_MOVE, _FARTHEST_MOVE, 4)
    return _warped(frame, np.degrees(angle), 1 + zoom, shift, cv2.BORDER_REPLICATE)


def relight(frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Brighter or darker, and more so on one side."""
    down, across = (
        np.linspace(-1, 1, side) * rng.uniform(-_UNEVENNESS, _UNEVENNESS) for side in frame.shape[:2]
    )
    gain = np.outer(2 ** (down + rng.uniform(-_EXPOSURE, _EXPOSURE / 2)), 2**across).astype(np.float32)
    return cv2.convertScaleAbs(frame * (gain if frame.ndim == 2 else gain[..., None]))


def _warped(
    frame: np.ndarray, degrees: float, zoom: float, shift: Sequence[float], border: int
) -> np.ndarray:
    size = frame.shape[1::-1]
    warp = cv2.getRotationMatrix2D([(side - 1) / 2 for side in size], degrees, zoom)
    warp[:, 2] += np.multiply(shift, size)
    return cv2.warpAffine(frame, warp, size, borderMode=border)


ALTERATIONS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    each.__name__: each for each in (mirror, turn, move, relight)
}
# A copy is kept if the cross-validated loss with it is below this multiple of that without. New pictures may
# be framed and lit less evenly than the training ones, which cross-validation cannot see, so most get some leeway.
TOLERANCES = {"mirror": 1.05, "turn": 0.9, "move": 1.03, "relight": 1.15}

"""A frame being composed from sprites, with a record of whose each pixel is."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np


class Subject(NamedTuple):
    kind: str
    identity: int
    wanted: bool


@dataclass(frozen=True, eq=False)
class Sprite:
    """BGRA pixels, with colours already multiplied by alpha. (left, top) is their corner from the anchor."""

    pixels: np.ndarray
    left: int
    top: int


class Canvas:
    """`owners` holds 0, or 1 + the index in `subjects` of the one that covers most of the pixel."""

    def __init__(self, backdrop: np.ndarray, scale: float) -> None:
        self.pixels = backdrop.copy()
        self.owners = np.zeros(backdrop.shape[:2], np.uint8)
        self.subjects: list[Subject] = []
        self._scale = scale

    def place(
        self, sprite: Sprite, x: float, y: float, subject: Subject | None = None, tilt: float = 0
    ) -> None:
        """Put a solid thing in front, with its anchor at (x, y) and turned by `tilt` radians."""
        if subject:
            self.subjects.append(subject)
        if placed := self._position(sprite, x, y, tilt):
            window, patch = placed
            self._blend(window, patch)
            np.putmask(self.owners[window], patch[..., 3] > 127, len(self.subjects) if subject else 0)

    def tint(self, sprite: Sprite, x: float, y: float, opacity: float) -> None:
        """Lay on a shadow, a reflection or foam, which hides nothing."""
        if placed := self._position(sprite, x, y, 0):
            window, patch = placed
            self._blend(window, cv2.convertScaleAbs(patch, alpha=opacity))

    def _position(
        self, sprite: Sprite, x: float, y: float, tilt: float
    ) -> tuple[tuple[slice, slice], np.ndarray] | None:
        """The window of the frame that the sprite touches, and the sprite's pixels there."""
        height, width = sprite.pixels.shape[:2]
        cos, sin = math.cos(tilt), math.sin(tilt)
        # OpenCV 4 interpolates in steps of 1/32 and OpenCV 5 exactly; on those steps they agree.
        x = round(32 * (x * self._scale + cos * sprite.left - sin * sprite.top)) / 32
        y = round(32 * (y * self._scale + sin * sprite.left + cos * sprite.top)) / 32
        swing = abs(sin) * max(height, width)
        left, right = max(0, math.floor(x - swing)), min(self.pixels.shape[1], math.ceil(x + width + swing))
        top, bottom = max(0, math.floor(y - swing)), min(self.pixels.shape[0], math.ceil(y + height + swing))
        if left >= right or top >= bottom:
            return None
        if tilt == 0 and x.is_integer() and y.is_integer():
            patch = sprite.pixels[top - int(y) : bottom - int(y), left - int(x) : right - int(x)]
        else:
            motion = np.array([[cos, -sin, x - left], [sin, cos, y - top]])
            patch = cv2.warpAffine(sprite.pixels, motion, (right - left, bottom - top))
        return (slice(top, bottom), slice(left, right)), patch

    def _blend(self, window: tuple[slice, slice], patch: np.ndarray) -> None:
        clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(patch, 3)), cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(self.pixels[window], clear, scale=1 / 255)
        self.pixels[window] = cv2.add(behind, cv2.cvtColor(patch, cv2.COLOR_BGRA2BGR))

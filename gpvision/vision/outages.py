"""Outages: times without a usable picture, because it is blank, dark or drowned in noise."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gpvision.data.clip import PATCH_COLUMNS, PATCH_ROWS, Clip, Frame, patch_corners
from gpvision.jit import kernel
from gpvision.vision.detections import Detections
from gpvision.vision.events import SPAN_COLUMNS, span_row

log = logging.getLogger(__name__)

# A frame is judged by this grid of patches, and by these ranks among them: 5%, 25% and 95%.
ROWS, COLUMNS = PATCH_ROWS, PATCH_COLUMNS
LOW, QUARTILE, HIGH = 6, 30, 113
# In grey levels. A frame that has this much is never dark or blank, whatever the camera usually shows.
_ENOUGH_BRIGHTNESS, _ENOUGH_CONTRAST = 20.0, 4.0
# Outages that are at most this many seconds apart are one.
_GAP = 1.0
_EVERY_CORNER = tuple(np.arange(2 * count).reshape(-1, 1) for count in (ROWS, COLUMNS))


class Quality(NamedTuple):
    """A patch is the four corners of 3×3 pixels. Its level is their mean, and its noise is |a − b − c + d|."""

    # The level that 5% of the patches exceed.
    brightness: float
    # From the level that 5% fall short of up to `brightness`, less the part that noise explains.
    contrast: float
    # Summed over the bands, over the brightness. The lower quartile, as noise is everywhere and texture is not.
    noise: float

    @classmethod
    def of(cls, pixels: np.ndarray) -> Self:
        return cls(*_quality(pixels, *patch_corners(pixels.shape)))


@dataclass(frozen=True)
class PictureCheck:
    """Says whether a frame is usable. With the defaults, every frame is."""

    least_brightness: float = 0.0
    least_contrast: float = -1000.0
    most_noise: float = 1000.0

    @classmethod
    def learn(cls, frames: Iterable[np.ndarray]) -> Self:
        """Limits well beyond these usable BGR frames, so a camera may face a plain wall or a night sky."""
        if not (qualities := list(map(Quality.of, frames))):
            return cls()
        brightness, contrast, noise = zip(*qualities, strict=True)
        least_contrast = min(_ENOUGH_CONTRAST, min(contrast) / 4) if min(contrast) > 1 else cls.least_contrast
        return cls(min(_ENOUGH_BRIGHTNESS, min(brightness) / 4), least_contrast, 3 * max(noise) + 0.15)

    def fault(self, pixels: np.ndarray) -> str | None:
        """Why a BGR frame is not usable: "dark", "blank" or "noisy". None if it is usable."""
        return self._fault(*Quality.of(pixels))

    def fault_at(self, corners: np.ndarray) -> str | None:
        """The same, from a frame's pixels at `patch_corners`."""
        return self._fault(*_quality(corners, *_EVERY_CORNER))

    def _fault(self, brightness: float, contrast: float, noise: float) -> str | None:
        if brightness < self.least_brightness:
            return "dark"
        if noise > self.most_noise:
            return "noisy"
        return "blank" if contrast < self.least_contrast else None


@kernel
def _quality(pixels: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> tuple[float, float, float]:
    levels, noises = np.empty(ROWS * COLUMNS, np.int16), np.empty(ROWS * COLUMNS, np.int16)
    for row in range(ROWS):
        top, bottom = ys[2 * row, 0], ys[2 * row + 1, 0]
        for column in range(COLUMNS):
            left, right = xs[2 * column, 0], xs[2 * column + 1, 0]
            level = noise = np.int64(0)
            for band in range(3):
                falling = np.int64(pixels[top, left, band]) + np.int64(pixels[bottom, right, band])
                rising = np.int64(pixels[top, right, band]) + np.int64(pixels[bottom, left, band])
                level, noise = level + falling + rising, noise + abs(falling - rising)
            levels[row * COLUMNS + column], noises[row * COLUMNS + column] = level, noise
    low, high, usual = _ranked(levels, LOW), _ranked(levels, HIGH), _ranked(noises, QUARTILE)
    return high / 12, (high - low - 6 * usual) / 12, 12 * usual / (high + 1)


@kernel
def _ranked(values: np.ndarray, rank: int) -> int:
    """`sorted(values)[rank]`, for values of 12 bits. Counting vectorises, and sorting does not."""
    found = 0
    for bit in range(11, -1, -1):
        trial, below = np.int16(found | 1 << bit), np.int16(0)
        for i in range(len(values)):
            below = np.int16(below + (values[i] < trial))
        found = int(trial) if below <= rank else found
    return found


class OutageTracker:
    """Joins a clip's unusable frames into outages, and warns when one begins and ends."""

    COLUMNS = (*SPAN_COLUMNS, "reason")

    def __init__(self, name: str, fps: float | None) -> None:
        self._name, self._fps = name, fps
        self._outage: tuple[Frame, Frame, str] | None = None

    def update(self, frame: Frame, fault: str | None) -> list[dict[str, Any]]:
        """Take the next frame with what `PictureCheck.fault` said, and return the row of an outage that ended."""
        if fault and not self._outage:
            log.warning("%s: no usable picture from frame %d on: it is %s", self._name, frame.number, fault)
        if fault:
            first, _, reason = self._outage or (frame, frame, fault)
            self._outage = first, frame, reason
        elif self._outage and frame.seconds(self._fps) - self._outage[1].seconds(self._fps) > _GAP:
            return self.finish()
        return []

    def finish(self) -> list[dict[str, Any]]:
        """End the outage that is under way, if any, and return its row."""
        if self._outage is None:
            return []
        (first, last, reason), self._outage = self._outage, None
        log.warning("%s: frames %d to %d had no usable picture", self._name, first.number, last.number)
        return [span_row(first, last) | {"reason": reason}]


def reporting_outages(answers: Iterable[Detections], clip: Clip) -> Iterator[Detections]:
    """The same answers, with a warning for each time without a usable picture."""
    outages = OutageTracker(clip.name, clip.fps)
    for found in answers:
        outages.update(found.frame, found.fault)
        yield found
    outages.finish()

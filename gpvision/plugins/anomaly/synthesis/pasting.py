"""Anomalies made from normal video: a moving object is cut out, altered, and sent through other frames."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gpvision.plugins.anomaly.features.histograms import FEATURES, Usual
from gpvision.plugins.anomaly.features.optical_flow import CELL, Motion

# An `unchanged` object is normal. It keeps the seams of pasting from passing for a sign of anomaly.
KINDS = ("hurried", "gliding", "enlarged", "reversed", "misplaced", "unchanged")

_POSES = 12
# Times the usual limit of speed at the place.
_SPEED_UPS = (1.3, 4.0)
_ZOOMS = (1.6, 2.6)
_LEAST_CONTRAST = 12
_LEAST_AREA = 60
_LEAST_SPEED = 0.2
# An object whose area varies more than this has merged with another, or fallen apart.
_MOST_SWELLING = 1.5
# One whose last pose covers less of its first is a group whose members go their own ways.
_LEAST_LIKENESS = 0.5
_TRIES = 20
# How far, on the scale of `Usual.features`, a heading or a place must be from usual to count as abnormal.
_LEAST_WRONG_WAY = 0.6
_LEAST_DESERTED = 0.9


@dataclass(frozen=True)
class Sprite:
    """An object's look in consecutive frames, and the straight path on which it passes `centre` at time 0."""

    # Each is a grey patch, its opacity, and the object's centre within it.
    poses: list[tuple[np.ndarray, np.ndarray, np.ndarray]]
    centre: np.ndarray
    velocity: np.ndarray
    # Poses a frame.
    pace: float = 1.0
    zoom: float = 1.0

    def drawn(self, grey: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray]:
        """The frame with the sprite on it, and the sprite's mask. The poses play back and forth."""
        last = len(self.poses) - 1
        patch, opacity, anchor = self.poses[abs((round(self.pace * time) + last) % (2 * last) - last)]
        placing = np.column_stack(
            (self.zoom * np.eye(2), self.centre + time * self.velocity - self.zoom * anchor)
        )
        corners = placing[:, 2] + self.zoom * np.array([(-1, -1), patch.shape[::-1]])
        (left, top), (right, bottom) = np.ceil(corners).astype(int).clip(0, grey.shape[::-1]).tolist()
        frame, mask, box = grey.copy(), np.zeros(grey.shape, bool), np.s_[top:bottom, left:right]
        if frame[box].size:
            placing[:, 2] -= left, top
            patch, opacity = (
                cv2.warpAffine(each, placing, frame[box].shape[::-1]) for each in (patch, opacity)
            )
            frame[box], mask[box] = cv2.blendLinear(patch, grey[box], opacity, 1 - opacity), opacity > 0.5
        return frame, mask


class Compositor:
    """Consecutive grey frames of normal video, from which sprites are cut."""

    def __init__(self, greys: list[np.ndarray], usual: Usual, rng: np.random.Generator) -> None:
        self._greys = greys
        self._usual = usual
        self._rng = rng
        self._background = np.median(greys[:: 1 + len(greys) // 16], axis=0).astype(np.uint8)
        starts = rng.integers(len(greys) - _POSES, size=_TRIES) if len(greys) > _POSES else ()
        self._sprites = [
            sprite for start in starts if (sprite := self._cut_out(greys[start : start + _POSES]))
        ]

    def sprite(self, kind: str) -> Sprite | None:
        """A sprite of one of KINDS, or None if this video offers none, as with `reversed` on a two-way path."""
        sprites = self._sprites or ([self._random_sprite()] if kind in ("gliding", "misplaced") else [])
        picks = self._rng.integers(len(sprites), size=_TRIES) if sprites else ()
        return next(filter(None, (self._altered(sprites[pick], kind) for pick in picks)), None)

    def paste(self, sprite: Sprite, length: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """At most `length` frames with the sprite in them, each with its mask."""
        start = self._rng.integers(max(1, len(self._greys) - length))
        for index, grey in enumerate(self._greys[start : start + length]):
            yield sprite.drawn(grey, index - length / 2)

    def _altered(self, sprite: Sprite, kind: str) -> Sprite | None:
        speed_up, zoom = (float(np.exp(self._rng.uniform(*np.log(span)))) for span in (_SPEED_UPS, _ZOOMS))
        speed_up *= max(1, 2 ** -self._feature(sprite, "speed"))
        match kind:
            case "hurried":
                return replace(sprite, velocity=speed_up * sprite.velocity, pace=speed_up)
            case "gliding":
                return replace(sprite, velocity=speed_up * sprite.velocity, pace=0)
            case "enlarged":
                return replace(sprite, zoom=zoom)
            case "reversed":
                sprite = replace(sprite, velocity=-sprite.velocity, pace=-1)
                return sprite if self._feature(sprite, "wrong_way") > _LEAST_WRONG_WAY else None
            case "misplaced":
                sprite = replace(sprite, centre=self._rng.uniform((0, 0), self._background.shape[::-1]))
                return sprite if self._feature(sprite, "deserted") > _LEAST_DESERTED else None
        return sprite

    def _feature(self, sprite: Sprite, name: str) -> float:
        """One of the FEATURES that follow from the sprite's place and velocity."""
        (column, row), (vx, vy) = sprite.centre.astype(int) // CELL, sprite.velocity[:, np.newaxis]
        cell = np.array([row * (self._background.shape[1] // CELL) + column])
        motion = Motion(cell, np.hypot(vx, vy), np.arctan2(vy, vx) / (2 * np.pi), *np.ones((4, 1)))
        return float(self._usual.features(motion)[FEATURES.index(name), 0])

    def _random_sprite(self) -> Sprite:
        """A patch of blotches on a random path, for video in which no object can be followed."""
        height, width = self._background.shape
        side = max(2 * CELL, height // 8)
        patch = cv2.resize(self._rng.integers(0, 256, (6, 4), np.uint8), (side // 2, side))
        pose = patch, np.ones(patch.shape, np.float32), np.array([side / 4, side / 2])
        return Sprite([pose] * 2, self._rng.uniform((0, 0), (width, height)), self._rng.normal(0, 1.5, 2))

    def _cut_out(self, greys: list[np.ndarray]) -> Sprite | None:
        """Follow a random region of the foreground by its overlap from frame to frame."""
        masks: list[np.ndarray] = []
        areas = []
        for grey in greys:
            differing = (cv2.absdiff(grey, self._background) > _LEAST_CONTRAST).view(np.uint8)
            foreground = cv2.morphologyEx(differing, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
            count, labels = cv2.connectedComponents(foreground)
            sizes = np.bincount(labels[foreground.view(bool)], minlength=count)
            claims = np.bincount(labels[masks[-1]], minlength=count) if masks else self._rng.random(count)
            claims[sizes < _LEAST_AREA] = 0
            if not claims.any():
                return None
            masks.append(labels == claims.argmax())
            areas.append(sizes[claims.argmax()])
            if max(areas) > _MOST_SWELLING * min(areas):
                return None
        return _sprite(greys, masks)


def _sprite(greys: list[np.ndarray], masks: list[np.ndarray]) -> Sprite | None:
    moments = [cv2.moments(mask.view(np.uint8)) for mask in masks]
    centres = [(each["m10"] / each["m00"], each["m01"] / each["m00"]) for each in moments]
    times = np.arange(len(masks)) - (len(masks) - 1) / 2
    velocity, centre = np.polyfit(times, centres, 1)
    first = np.roll(masks[0], np.rint(velocity * np.ptp(times)).astype(int), axis=(1, 0))
    likeness = np.count_nonzero(first & masks[-1]) / np.count_nonzero(first | masks[-1])
    if np.hypot(*velocity) < _LEAST_SPEED or likeness < _LEAST_LIKENESS:
        return None
    poses = []
    for grey, mask, time in zip(greys, masks, times, strict=True):
        opacity = cv2.blur(mask.astype(np.float32), (3, 3))
        x, y, width, height = cv2.boundingRect((opacity > 0.01).view(np.uint8))
        # A margin of grey around the opaque part keeps the patch's edge from showing.
        box = slice(max(0, y - 1), y + height + 1), slice(max(0, x - 1), x + width + 1)
        poses.append(
            (grey[box], opacity[box].copy(), centre + time * velocity - (box[1].start, box[0].start))
        )
    return Sprite(poses, centre, velocity)

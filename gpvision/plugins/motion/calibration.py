"""What a detector learns of its camera and its objects, whatever its method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import cv2
import numpy as np

from gpvision.data.levels import Levels
from gpvision.vision.footage import Footage
from gpvision.vision.outages import PictureCheck, Quality

# Specks below this share of the frame start no event, unless the labelled objects are about as small.
SPECK_AREA = 5e-4
# A blob may be this much smaller than the labelled boxes, leaving aside the smallest tenth of those.
_BLOB_SHARE, _SMALL_BOXES = 1 / 3, 0.1
# Standard deviations of noise to try, in grey levels, and the share of a frame that noise may get flagged.
_TRIAL_NOISE, _MOST_FALSE_AREA = (3, 4.5, 7, 10, 15, 22, 33), 0.1


@dataclass(frozen=True)
class Calibration:
    """The defaults are those of a detector that has learnt none of it."""

    # How deep frames become 8 bits.
    levels: Levels | None = None
    picture_check: PictureCheck = field(default_factory=PictureCheck)
    # Of a blob that may start an event, as a share of the frame.
    least_area: float = SPECK_AREA

    @classmethod
    def learn(cls, footage: Sequence[Footage], levels: Levels | None) -> Self:
        frames = (frame.pixels for each in footage for frame in each.clip.read(each.sample))
        sides = labelled_sides(footage)
        least_area = _BLOB_SHARE * np.quantile(sides.prod(axis=1), _SMALL_BOXES) if len(sides) else SPECK_AREA
        return cls(levels, PictureCheck.learn(frames), min(SPECK_AREA, float(least_area)))

    def with_noise_limit(
        self, frames: list[np.ndarray], flagged: Callable[[list[np.ndarray]], float]
    ) -> Self:
        """Try how much noise a detector bears. `flagged` runs it afresh, and gives the last mask's share."""
        clean, (height, width, _), rng = flagged(frames), frames[0].shape, np.random.default_rng(0)
        # Grains of 2×2 pixels, as in compressed video. Each frame gets another part of them.
        grains = rng.standard_normal((height // 2 + len(frames), width // 2 + 1, 3), np.float32)
        noise = grains.repeat(2, axis=0).repeat(2, axis=1)[:, :width]
        for deviation in _TRIAL_NOISE:
            noisy = [
                cv2.addWeighted(frame, 1, noise[2 * k :][:height], deviation, 0, dtype=cv2.CV_8U)
                for k, frame in enumerate(frames)
            ]
            if flagged(noisy) > clean + _MOST_FALSE_AREA:
                break
        # Never so low that the training frames come near it.
        limit = max(0.8 * Quality.of(noisy[-1]).noise, self.picture_check.most_noise / 2)
        return replace(self, picture_check=replace(self.picture_check, most_noise=limit))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        levels, limits = state.get("levels"), state.get("picture_check", {})
        return cls(
            (float(levels[0]), float(levels[1])) if levels else None,
            PictureCheck(**{name: float(limit) for name, limit in limits.items()}),
            float(state.get("least_area", SPECK_AREA)),
        )


def labelled_sides(footage: Sequence[Footage]) -> np.ndarray:
    """Rows of an object's width and height, as shares of the frame's. Objects that an edge cuts are left out."""
    sides = [np.empty((0, 2))]
    for each in footage:
        size = np.array(each.clip.shape[::-1])
        for boxes in map(each.labelled.boxes, each.sample) if each.labels else ():
            corners, extents = boxes[:, :2], boxes[:, 2:]
            whole = ((corners > 0) & (corners + extents < size) & (extents > 1)).all(axis=1)
            sides.append(extents[whole] / size)
    return np.concatenate(sides)

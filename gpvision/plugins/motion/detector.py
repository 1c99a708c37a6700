"""What all motion methods have in common: they turn frames into masks, one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from gpvision.data.frames import Clip
from gpvision.data.levels import choose_levels, is_deep
from gpvision.data.pictures import as_bgr
from gpvision.harness.contracts import Method
from gpvision.plugins.motion.calibration import Calibration
from gpvision.plugins.motion.footage import Footage
from gpvision.plugins.motion.views import leading_up_to
from gpvision.vision.blobs import Blob

_NOISE_TRIAL_FRAMES = 6


class Stream(ABC):
    """Is fed one frame at a time, and so cannot see ahead."""

    fault: str | None = None
    """Why the last frame had no usable picture, if so. Its mask was empty, and nothing was learnt from it."""

    def __init__(self, calibration: Calibration | None = None) -> None:
        calibration = calibration or Calibration()
        self._levels, self._picture_check = calibration.levels, calibration.picture_check

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """A new 0/255 mask for the next grey or BGR frame, as OpenCV's subtractors give."""
        if self._levels is None and is_deep(frame):
            self._levels = choose_levels([frame])
        frame = as_bgr(frame, self._levels)
        self.fault = self._picture_check.fault(frame)
        return np.zeros(frame.shape[:2], np.uint8) if self.fault else self.mask_of(frame)

    @abstractmethod
    def mask_of(self, frame: np.ndarray) -> np.ndarray: ...

    def confidences(self, blobs: Sequence[Blob]) -> list[float]:
        """How sure it is that each blob of the last mask is an object, from 0 to 1."""
        return [1.0] * len(blobs)


class Detector(Method):
    """`fit` takes a sequence of `Footage`."""

    classes: tuple[str, ...] = ()
    """Those of `train --classes`, which `evaluate` then uses. In a config, the dataset chooses the classes."""

    def __post_init__(self) -> None:
        self._own_stream: Stream | None = None
        self.calibration = Calibration()

    def calibrate(self, footage: Sequence[Footage]) -> list[Footage]:
        """The first step of `fit`. Returns the footage with all deep clips scaled as the first of them is."""
        levels = next((each.clip.levels for each in footage if each.clip.levels), None)
        scaled = [each.with_levels(levels) for each in footage]
        self.calibration = Calibration.learn(scaled, levels)
        return scaled

    def limit_noise(self, footage: Sequence[Footage]) -> None:
        """The last step of `fit`: frames that are noisier than this detector bears will count as unusable."""

        def flagged(frames: list[np.ndarray]) -> float:
            *_, last = map(self.stream().mask_of, frames)
            return np.count_nonzero(last) / last.size

        for each in [each for each in footage if each.sample][:1]:
            numbers = leading_up_to(each.clip, [each.sample[len(each.sample) // 2]], _NOISE_TRIAL_FRAMES - 1)
            frames = [frame.pixels for frame in each.clip.read(numbers)]
            self.calibration = self.calibration.with_noise_limit(frames, flagged)
        self.start_afresh()

    def start_afresh(self) -> None:
        """Make `apply` forget the frames so far. Fitting and restoring do this."""
        self._own_stream = None

    @abstractmethod
    def stream(self, fps: float | None = None) -> Stream:
        """A fresh stream for one clip. `fps` is the clip's, if it differs from the training clip's."""

    def check_clip(self, clip: Clip) -> None:
        """Raise InputError if this detector cannot work on the clip."""

    def predict(self, clip: Clip) -> Iterator[np.ndarray]:
        """Each frame's mask."""
        stream = self.stream(clip.fps)
        return (stream.apply(frame.pixels) for frame in clip.with_levels(self.calibration.levels))

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """The next frame's mask, from a stream that this detector keeps for itself."""
        if self._own_stream is None:
            self._own_stream = self.stream()
        return self._own_stream.apply(frame)

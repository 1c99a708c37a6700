"""What all motion methods have in common: they turn frames into masks, one at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from gpvision.data.frames import DEFAULT_FPS, Clip, Frame
from gpvision.data.levels import choose_levels, is_deep
from gpvision.data.pictures import as_bgr
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.motion.calibration import Calibration
from gpvision.vision.array_labels import LabelsLike, as_labels
from gpvision.vision.blobs import Blob, find_blobs
from gpvision.vision.detections import Detections
from gpvision.vision.footage import Footage, VideoLike, as_clip, open_footage
from gpvision.vision.streams import ANYTHING, Search, Stream, VideoDetector
from gpvision.vision.views import leading_up_to

_NOISE_TRIAL_FRAMES = 6


class MaskStream(Stream):
    """Answers for each frame at once, with a mask."""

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

    def feed(self, frame: Frame, search: Search = ANYTHING) -> list[Detections]:
        mask, blobs = self.apply(frame.pixels), []
        if search.ignored is not None:
            mask[search.ignored] = 0
        for blob in find_blobs(mask) if search.objects or search.least_area else ():
            if blob.area >= search.least_area:
                blobs.append(blob)
            else:
                mask[blob.slices][blob.pixels_in(mask)] = 0
        scores = self.confidences(blobs) if blobs else []
        blobs = [replace(blob, score=score) for blob, score in zip(blobs, scores, strict=True)]
        return [Detections(frame, mask, blobs, fault=self.fault)]

    @abstractmethod
    def mask_of(self, frame: np.ndarray) -> np.ndarray: ...

    def confidences(self, blobs: Sequence[Blob]) -> list[float]:
        """How sure it is that each blob of the last mask is an object, from 0 to 1."""
        return [1.0] * len(blobs)


class ForegroundDetector(Method, VideoDetector):
    """Learns from labelled footage which pixels show an object."""

    classes: tuple[str, ...] = ()
    """Those of `train --classes`, which `evaluate` then uses. In a config, the dataset chooses the classes."""

    def __post_init__(self) -> None:
        self._own_stream: MaskStream | None = None
        self._fitted = False
        self.calibration = Calibration()

    def fit(
        self,
        frames: VideoLike | Sequence[Footage],
        masks: LabelsLike | None = None,
        *,
        fps: float = DEFAULT_FPS,
    ) -> Self:
        """Learn from a video in which some frames are labelled.

        Parameters
        ----------
        frames : path, Clip or iterable of arrays
            Consecutive grey or BGR frames of a fixed camera, a video file, or a folder of frames.
            For several videos, give a list of `Footage` and no `masks`.
        masks : path or iterable
            A path to labels in any format that `gpvision train` reads, or one entry for each frame: None if it
            is not labelled, a mask (bool, 0/1 or 0/255, with 128 for pixels to ignore), or its objects' boxes as
            rows of left, top, right and bottom.
        fps : float
            The frame rate of arrays. A file has its own.

        Returns
        -------
        self
        """
        given: Any = list(frames) if isinstance(frames, Iterator) else frames
        if masks is not None:
            clip = as_clip(given, fps)
            return self.fit_footage([Footage(clip, as_labels(masks, clip, self.classes))])
        if isinstance(given, str | PathLike):
            return self.fit_footage([open_footage(Path(given), None, self.classes)])
        if isinstance(given, Sequence) and given and all(isinstance(each, Footage) for each in given):
            return self.fit_footage(given)
        raise InputError(
            "the frames have no labels; call fit(frames, masks), with a mask or None for each frame"
        )

    @abstractmethod
    def fit_footage(self, footage: Sequence[Footage]) -> Self:
        """What a method does to learn."""

    def calibrate(self, footage: Sequence[Footage]) -> list[Footage]:
        """The first step of fitting. Returns the footage with all deep clips scaled as the first of them is."""
        levels = next((each.clip.levels for each in footage if each.clip.levels), None)
        scaled = [each.with_levels(levels) for each in footage]
        self.calibration = Calibration.learn(scaled, levels)
        return scaled

    def limit_noise(self, footage: Sequence[Footage]) -> None:
        """The last step of fitting: frames that are noisier than this detector bears will count as unusable."""

        def flagged(frames: list[np.ndarray]) -> float:
            *_, last = map(self.stream().mask_of, frames)
            return np.count_nonzero(last) / last.size

        for each in [each for each in footage if each.sample][:1]:
            numbers = leading_up_to(each.clip, [each.sample[len(each.sample) // 2]], _NOISE_TRIAL_FRAMES - 1)
            frames = [frame.pixels for frame in each.clip.read(numbers)]
            self.calibration = self.calibration.with_noise_limit(frames, flagged)
        self.start_afresh()

    def start_afresh(self) -> None:
        """Make `apply` forget the frames so far. Fitting must end with this."""
        self._own_stream, self._fitted = None, True

    def state(self) -> dict[str, Any]:
        return super().state() | asdict(self.calibration)

    def restore(self, state: dict[str, Any]) -> Self:
        self.calibration = Calibration.from_state(state)
        self.start_afresh()
        return super().restore(state)

    @abstractmethod
    def stream(self, fps: float | None = None) -> MaskStream: ...

    def check_clip(self, clip: Clip) -> None:
        """Raise InputError if this detector cannot work on the clip."""

    def adapted(self, clip: Clip) -> Clip:
        self._require_fitted()
        self.check_clip(clip)
        return clip.with_levels(self.calibration.levels)

    def speck_area(self, shape: tuple[int, ...]) -> float:
        return self.calibration.least_area * shape[0] * shape[1]

    def predict(self, video: VideoLike, /) -> Iterator[np.ndarray]:
        """Each frame's 0/255 mask.

        Parameters
        ----------
        video : path, Clip or iterable of arrays
            As for `track`.
        """
        clip = self.adapted(as_clip(video))
        stream = self.stream(clip.fps)
        return (stream.apply(frame.pixels) for frame in clip)

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """The next frame's 0/255 mask, as OpenCV's subtractors give. The detector remembers the frames so far.

        Parameters
        ----------
        frame : array
            Grey or BGR pixels.
        """
        if self._own_stream is None:
            self._require_fitted()
            self._own_stream = self.stream()
        return self._own_stream.apply(frame)

    def _require_fitted(self) -> None:
        if not self._fitted:
            raise InputError("this detector has learnt nothing yet; call fit(frames, masks) or load a model")

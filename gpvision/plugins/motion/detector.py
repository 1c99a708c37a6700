"""What all motion methods have in common: they turn frames into masks, one at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from gpvision.data.clip import DEFAULT_FPS, Clip, Frame, ReducedFrame
from gpvision.data.levels import choose_levels, is_deep
from gpvision.data.pictures import as_bgr, resized
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.motion.calibration import Calibration
from gpvision.vision.array_labels import LabelsLike, as_labels
from gpvision.vision.blobs import Blob, Regions
from gpvision.vision.detections import Detections
from gpvision.vision.footage import Footage, VideoLike, as_clip, open_footage
from gpvision.vision.planes.resampling import at_size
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
        self._ignored: np.ndarray | None = None

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """A new 0/255 mask for the next grey or BGR frame, as OpenCV's subtractors give."""
        frame = self._checked(frame)
        return np.zeros(frame.shape[:2], np.uint8) if self.fault else self.mask_of(frame)

    def feed(self, frame: Frame, search: Search = ANYTHING) -> list[Detections]:
        """Masks and blobs are found at the working size, as they then cost nothing more in a large frame."""
        if isinstance(frame, ReducedFrame):
            pixels, self.fault = frame.pixels, self._picture_check.fault_at(frame.corners)
        else:
            pixels = self._checked(frame.pixels)
        if self.fault:
            return [Detections(frame, np.zeros((1, 1), np.uint8), fault=self.fault)]
        # A zone's edge may run through a pixel of the working size.
        whole = search.ignored is not None and pixels.shape[:2] == frame.shape
        mask = self.mask_of(pixels if whole else at_size(pixels, self.working_shape(frame.shape)))
        if search.ignored is not None:
            if self._ignored is None:
                self._ignored = resized(search.ignored.astype(np.float32), mask.shape) > 0
            mask[self._ignored] = 0
        if not (search.objects or search.least_area):
            return [Detections(frame, mask)]
        regions = Regions(mask)
        blobs, own = regions.blobs(frame.shape), regions.blobs()
        if small := [index for index, blob in enumerate(blobs) if blob.area < search.least_area]:
            regions.erase(mask, small)
            own = [each for each, blob in zip(own, blobs, strict=True) if blob.area >= search.least_area]
            blobs = [blob for blob in blobs if blob.area >= search.least_area]
        scores = self.confidences(own) if own else []
        blobs = [Blob(*blob.box, blob.area, score) for blob, score in zip(blobs, scores, strict=True)]
        return [Detections(frame, mask, blobs, self.classes_of(own) if own else None)]

    def _checked(self, frame: np.ndarray) -> np.ndarray:
        if self._levels is None and is_deep(frame):
            self._levels = choose_levels([frame])
        frame = as_bgr(frame, self._levels)
        self.fault = self._picture_check.fault(frame)
        return frame

    @abstractmethod
    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        """The mask of the next usable frame, at that frame's size. `feed` gives it one of the working size."""

    def classes_of(self, blobs: Sequence[Blob]) -> list[str] | None:
        """The class of each blob of the last mask, if the detector knows classes."""
        return None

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
            reread = partial(as_labels, masks, clip) if isinstance(masks, str | PathLike) else None
            return self.fit_footage([Footage(clip, as_labels(masks, clip, self.classes), reread=reread)])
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
        """Make `apply` forget the frames that it has seen, as after `fit`."""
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

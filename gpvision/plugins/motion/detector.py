"""What all motion methods have in common: they turn frames into masks, one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from gpvision.data.blobs import Box
from gpvision.data.frames import Clip
from gpvision.data.pictures import as_bgr
from gpvision.harness.contracts import Method


class Stream(ABC):
    """Is fed one frame at a time, and so cannot see ahead."""

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """A new 0/255 mask for the next grey or BGR uint8 frame, as OpenCV's subtractors give."""
        return self.mask_of(as_bgr(frame))

    @abstractmethod
    def mask_of(self, frame: np.ndarray) -> np.ndarray: ...

    def confidences(self, boxes: Sequence[Box]) -> list[float]:
        """For each box on the last frame, the highest confidence within it, from 0 to 1."""
        return [1.0] * len(boxes)


class Detector(Method):
    """`fit` takes a sequence of `Footage`."""

    classes: tuple[str, ...] = ()
    """A record of `train --classes`; in a config, the dataset chooses the classes."""

    def __post_init__(self) -> None:
        self._own_stream: Stream | None = None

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
        return (stream.apply(frame.pixels) for frame in clip)

    def apply(self, frame: np.ndarray) -> np.ndarray:
        """The next frame's mask, from a stream that this detector keeps for itself."""
        if self._own_stream is None:
            self._own_stream = self.stream()
        return self._own_stream.apply(frame)

"""Detectors that watch a video frame by frame, and so cannot see ahead."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from gpvision.data.frames import Clip, Frame
from gpvision.vision.detections import Detections
from gpvision.vision.events import EventTracker
from gpvision.vision.footage import VideoLike, as_clip
from gpvision.vision.outages import reporting_outages


class Search(NamedTuple):
    """What to look for."""

    # A boolean mask of where nothing is to be found.
    ignored: np.ndarray | None = None
    # Of an object, in pixels.
    least_area: int = 0
    # Without this, pixels are flagged but not grouped into objects, which saves time.
    objects: bool = True


ANYTHING, PIXELS_ONLY = Search(), Search(objects=False)


class Stream(ABC):
    """A detector's memory of one clip. Give it the same search with every frame."""

    @abstractmethod
    def feed(self, frame: Frame, search: Search = ANYTHING) -> list[Detections]:
        """Take the next frame, and return the answers that are ready: one for each frame, in order."""

    def working_shape(self, shape: tuple[int, int]) -> tuple[int, int]:
        """The size, at most their own, to which it shrinks frames of that height and width."""
        return shape

    def finish(self, search: Search = ANYTHING) -> list[Detections]:
        """The answers that are still owed, by a stream that waits for a few more frames."""
        return []

    def run(self, frames: Iterable[Frame], search: Search = ANYTHING) -> Iterator[Detections]:
        for frame in frames:
            yield from self.feed(frame, search)
        yield from self.finish(search)


class VideoDetector(ABC):
    """Answers for each frame of a clip through a `Stream`."""

    # The seconds for which an object must be seen to be an event.
    least_duration: ClassVar[float] = 0.5

    @abstractmethod
    def stream(self, fps: float | None = None) -> Stream:
        """A fresh stream for one clip. `fps` is the clip's, if it differs from the training clip's."""

    def sparse_stream(self, fps: float | None, step: int) -> Stream:
        """A fresh stream for one in every `step` frames of a clip."""
        return self.stream(fps and fps / step)

    def adapted(self, clip: Clip) -> Clip:
        """The clip with deep frames scaled as in training, or InputError if this detector cannot work on it."""
        return clip

    def speck_area(self, shape: tuple[int, ...]) -> float:
        """The pixels below which a blob in a frame of that shape is too small to follow."""
        return 0

    def watch(self, clip: Clip, search: Search = ANYTHING) -> Iterator[Detections]:
        """What is found in each frame, with a warning for each time without a usable picture."""
        clip = self.adapted(clip)
        return reporting_outages(self.stream(clip.fps).run(clip, search), clip)

    def track(self, video: VideoLike, fps: float | None = None) -> Iterator[Detections]:
        """Find the objects in each frame, and follow them from frame to frame.

        Parameters
        ----------
        video : path, Clip or iterable of arrays
            A video file, a folder of frames, a camera, or grey or BGR frames. Frames are read as they are needed.
        fps : float, optional
            The frame rate of arrays. By default, that of the video that the detector learnt from.

        Yields
        ------
        Detections
            One for each frame, with each object's `xyxy`, `confidence`, `mask`, `tracker_id` and `velocity`.
        """
        tracker = EventTracker(self.least_duration)
        for found in self.watch(as_clip(video, fps)):
            speck = self.speck_area(found.frame.shape)
            tracker.follow(found, speck)
            followed = {region for each in tracker.in_view for region in each.blob.regions()}
            others = [k for k, blob in enumerate(found.blobs) if blob.area >= speck and blob not in followed]
            if found.labels:
                found.labels = [*(each.label for each in tracker.in_view), *(found.labels[k] for k in others)]
            found.blobs = [*(each.blob for each in tracker.in_view), *(found.blobs[k] for k in others)]
            found.tracker_id = np.array(
                [each.tracker_id for each in tracker.in_view] + [-1] * len(others), int
            )
            velocities = [each.velocity for each in tracker.in_view] + [(0.0, 0.0)] * len(others)
            found.velocity = np.array(velocities).reshape(-1, 2)
            yield found

"""What all methods share: a map of oddness for each frame, its smoothing in time, and the threshold."""

import logging
import math
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import cv2
import numpy as np
from pydantic import Field

from gpvision.arrays import require_array
from gpvision.data.frames import Clip, Frame
from gpvision.data.pictures import PIXEL_LIMIT, resized
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.anomaly.preprocessing.folds import Part, folds_of, require_length, runs
from gpvision.plugins.anomaly.preprocessing.sampling import Camera, Sampler, Shape
from gpvision.plugins.anomaly.threshold import NormalScores
from gpvision.vision.blobs import find_blobs
from gpvision.vision.detections import Detections
from gpvision.vision.footage import VideoLike, as_clip
from gpvision.vision.outages import PictureCheck
from gpvision.vision.streams import ANYTHING, PIXELS_ONLY, Search, Stream, VideoDetector

log = logging.getLogger(__name__)

# Takes each grey frame in turn, and gives a float32 map of 0 or more, or None until it has seen enough.
# It must pickle.
Mapper = Callable[[np.ndarray], np.ndarray | None]
Maps = Iterable[np.ndarray | None]

# What `partial_fit` has been shown may come back this many times as odd.
_MARGIN = 1.25
# The mask of a frame that raises no alarm.
_CALM = np.zeros((1, 1), np.uint8)


class AnomalyDetector(Method, VideoDetector):
    """Learns from normal clips, and scores each frame of another clip by how abnormal it is."""

    adjustable = ("false_alarm_rate",)
    least_duration = 0.2
    # A frame's score is the mean of the peaks of so many maps before and after its own.
    window: ClassVar[tuple[int, int]] = (3, 5)
    # By how many cells the heat is blurred, to fill the gaps between those that were measured.
    spread: ClassVar[int] = 0

    false_alarm_rate: Annotated[float, Field(gt=0, lt=1)] = 0.01
    """The share of normal frames that may raise an alarm."""

    @property
    @abstractmethod
    def working_shape(self) -> Shape:
        """The size of the grey frames that it looks at."""

    @abstractmethod
    def mapper(self) -> Mapper:
        """A new one, for one run of consecutive frames."""

    def learn(self, folds: list[list[Part]]) -> Iterator[Maps]:
        """Learn from all folds, and yield the maps of each run as a model of the other folds would give them."""
        for fold in folds:
            yield from (map(self.mapper(), greys) for greys in runs(fold, self.working_shape))

    def learn_more(self, parts: list[Part]) -> None:
        """Take this for normal too."""

    def fit(self, clips: Sequence[Clip]) -> Self:
        """Learn from all the normal clips, and set the threshold on each quarter as the others see it."""
        for clip in clips:
            require_length(clip)
        self.shape_: Shape = clips[0].shape
        self.camera_ = Camera.of(clips)
        # What `partial_fit` takes off each cell of a map.
        self.allowance_: np.ndarray | None = None
        scores = [score for maps in self.learn(folds_of(self.parts(clips))) for score in self._smoothed(maps)]
        if not scores:
            raise InputError(f"{clips[0].name}: has hardly a usable picture; give other normal video")
        self.calibration_ = NormalScores.of(np.array(scores))
        return self

    def partial_fit(self, clips: Sequence[Clip]) -> Self:
        """Take further clips for normal, so that they raise no alarm. The model keeps its size and threshold."""
        if not hasattr(self, "shape_"):
            return self.fit(clips)
        parts = self.parts(clips)
        self.learn_more(parts)
        for greys in runs(parts, self.working_shape):
            self._allow(map(self.mapper(), greys))
        return self

    def adapted(self, clip: Clip) -> Clip:
        """The clip with deep frames scaled as the normal video's were. It must be of the same view."""
        (height, width), (own_height, own_width) = clip.shape, self.shape_
        # Another size is the same view at another resolution; other proportions are another view.
        if not math.isclose(width / height, own_width / own_height, rel_tol=0.05):
            raise InputError(
                f"{clip.name}: is {width}×{height}, but the normal video is {own_width}×{own_height}; "
                "a model knows one fixed view, so train one for each camera"
            )
        self.camera_.require_rate(clip)
        return clip.with_levels(self.camera_.levels)

    def parts(self, clips: Sequence[Clip]) -> list[Part]:
        """Each normal clip as one part."""
        return [Part(self.adapted(clip), clip.numbers(), self.camera_) for clip in clips]

    @property
    def threshold(self) -> float:
        """The score that at most `false_alarm_rate` of new normal frames are expected to exceed."""
        return self.calibration_.threshold(self.false_alarm_rate)

    def warn_of_short_video(self) -> None:
        if (shortfall := self.calibration_.shortfall(self.false_alarm_rate)) > 1:
            log.warning(
                "the normal video is too short to promise a false-alarm rate of %g, so the threshold errs "
                "towards silence and may miss events; train on %g times as much",
                self.false_alarm_rate,
                math.ceil(10 * shortfall) / 10 if shortfall < 10 else math.ceil(shortfall),
            )

    def stream(self, fps: float | None = None) -> "ScoreStream":
        """It goes by the frames' own times."""
        return ScoreStream(self)

    def predict(self, video: VideoLike, /) -> np.ndarray:
        """Each frame's score. Those above `threshold` are alarms.

        Parameters
        ----------
        video : path, Clip or iterable of arrays
            As for `track`.
        """
        return np.array([found.score for found in self.watch(as_clip(video), PIXELS_ONLY)])

    def state(self) -> dict[str, Any]:
        return {
            "shape": list(self.shape_),
            "normal_scores": self.calibration_.scores,
            "stretches": self.calibration_.stretches,
            "camera": asdict(self.camera_),
            "allowance": self.allowance_,
        }

    def restore(self, state: dict[str, Any]) -> Self:
        self.shape_, self.allowance_ = tuple(state["shape"]), state.get("allowance")
        self.calibration_ = NormalScores(state["normal_scores"], state.get("stretches"))
        camera = state.get("camera", {})
        self.camera_ = Camera(**camera | {"check": PictureCheck(**camera.get("check", {}))})
        return self

    def verify(self) -> None:
        require_array(self.calibration_.scores, None)
        height, width = self.shape_
        if min(height, width) < 1 or height * width > PIXEL_LIMIT:
            raise ValueError(f"frames of {width}×{height} are impossible")
        if not (self.threshold >= 0 and (self.camera_.fps is None or self.camera_.fps > 0)):
            raise ValueError("its threshold or frame rate is impossible")
        if self.allowance_ is not None:
            require_array(self.allowance_, None, None, kind=np.float32)

    def _smoothed(self, maps: Maps) -> list[float]:
        """The scores that a stream would give, but for those at the very ends."""
        peaks = [oddness.max() for oddness in maps if oddness is not None]
        length = min(len(peaks), sum(self.window) + 1)
        if not peaks:
            return []
        sums, counts = (np.convolve(each, np.ones(length), "same") for each in (peaks, np.ones(len(peaks))))
        return (sums / counts).tolist()

    def _allow(self, maps: Maps) -> None:
        """Forgive, in and beside each cell, what would still raise an alarm there."""
        threshold = self.threshold
        for oddness in maps:
            if oddness is not None and oddness.max() > threshold:
                excess = np.where(oddness > threshold, _MARGIN * oddness - threshold, 0)
                excess = cv2.dilate(excess, np.ones((3, 3), np.uint8))
                self.allowance_ = np.maximum(excess, 0 if self.allowance_ is None else self.allowance_)


class _Seen(NamedTuple):
    position: int
    peak: float
    map: np.ndarray


class _Waiting(NamedTuple):
    position: int
    frame: Frame
    fault: str | None


class ScoreStream(Stream):
    """Is fed one frame at a time, and answers for each once it has seen the few that follow."""

    def __init__(self, detector: AnomalyDetector) -> None:
        self._detector, self._threshold = detector, detector.threshold
        self._watched: np.ndarray | None = None
        self._sampler = Sampler(detector.camera_, detector.working_shape)
        self._mapper: Mapper | None = None
        self._waiting: deque[_Waiting] = deque()
        self._seen: deque[_Seen] = deque()
        # Positions count frames at the model's rate.
        self._position = 0

    def feed(self, frame: Frame, search: Search = ANYTHING) -> list[Detections]:
        greys, continues, fault = self._sampler(frame)
        if greys and not continues:
            self._mapper = self._detector.mapper()
        for grey in greys:
            self._position += 1
            if self._mapper and (oddness := self._mapper(grey)) is not None:
                oddness = self._discounted(oddness, search.ignored)
                self._seen.append(_Seen(self._position, float(oddness.max()), oddness))
        self._position += bool(fault)
        waiting, ahead, answers = self._waiting, self._detector.window[1], []
        waiting.append(_Waiting(self._position, frame, fault))
        while len(waiting) > ahead or waiting[0].position + ahead <= self._position:
            answers.append(self._answer(min(waiting[0].position, self._position - ahead), search))
        return answers

    def finish(self, search: Search = ANYTHING) -> list[Detections]:
        return [self._answer(each.position, search) for each in list(self._waiting)]

    def _discounted(self, oddness: np.ndarray, ignored: np.ndarray | None) -> np.ndarray:
        if self._detector.allowance_ is not None:
            oddness = np.maximum(oddness - self._detector.allowance_, 0)
        if ignored is None:
            return oddness
        if self._watched is None:
            self._watched = resized(ignored.astype(np.float32), oddness.shape) < 0.5
        return oddness * self._watched

    def _answer(self, position: int, search: Search) -> Detections:
        """For the frame that has waited longest, from the maps around `position`."""
        while self._seen and self._seen[0].position < position - self._detector.window[0]:
            self._seen.popleft()
        _, frame, fault = self._waiting.popleft()
        if fault or not any(seen.peak for seen in self._seen):
            return Detections(frame, _CALM, heat=np.zeros((1, 1), np.float32), fault=fault)
        score = np.float32(sum(seen.peak for seen in self._seen) / len(self._seen))
        heat = np.add.reduce([seen.map for seen in self._seen])
        heat = cv2.GaussianBlur(heat, (2 * self._detector.spread + 1,) * 2, 0)
        found = Detections(frame, _CALM, score=float(score), heat=(heat := heat / heat.max() * score))
        if found.score > self._threshold:
            found.flagged = (heat > self._threshold) * np.uint8(255)
            if search.objects:
                found.blobs = find_blobs(found.foreground, found.full_heat(), search.least_area)
        return found

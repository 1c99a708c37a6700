"""Frames as the methods read them: small, grey, usable, and at the rate of the normal video."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import cv2
import numpy as np

from gpvision.data.frames import Clip, Frame
from gpvision.data.levels import Levels, spread
from gpvision.data.pictures import resized
from gpvision.errors import InputError
from gpvision.jit import kernel
from gpvision.vision.outages import PictureCheck, Quality

Shape = tuple[int, int]

# How many of the model's frames may pass between two of a clip's.
MOST_PACE = 4.2
# Rates that differ by less than this share are the same.
_SLACK = 0.05
# The rate is measured over this many frames, as timestamps jitter.
_TIMED_FRAMES = 16
_SAMPLED_PAIRS = 16
_FADE_GRID = 12


@dataclass(frozen=True)
class Camera:
    """What a model knows of its video apart from what happens in it. The defaults accept any frame as it is."""

    fps: float | None = None
    levels: Levels | None = None
    check: PictureCheck = field(default_factory=PictureCheck)
    # In grey levels a frame.
    most_fading: int = 255

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> Self:
        """From normal clips, which may hold a few unusable frames. The lowest of their rates is the model's."""
        levels = next((clip.levels for clip in clips if clip.levels), None)
        starts = spread(
            [(clip, number) for clip in clips for number in spread(clip.numbers()[:-1])], _SAMPLED_PAIRS
        )
        pairs = []
        for clip in dict(starts):
            numbers = [number + step for owner, number in starts if owner is clip for step in (0, 1)]
            frames = {frame.number: frame.pixels for frame in clip.with_levels(levels).read(numbers)}
            pairs += [(frames[n], frames[n + 1]) for n in numbers[::2] if n in frames and n + 1 in frames]
        if not pairs:
            pairs = [(next(iter(clips[0].with_levels(levels))).pixels,) * 2]
        typical = sorted((first for first, _ in pairs), key=lambda each: Quality.of(each).contrast)
        rough = PictureCheck.learn([typical[len(typical) // 2]])
        usable = [pair for pair in pairs if not rough.fault(pair[0])]
        flicker = np.quantile(
            [_fading(*(small_grey(each, (60, 80)) for each in pair)) for pair in usable], 0.75
        )
        fps = min((clip.fps for clip in clips if clip.fps), default=None)
        return cls(fps, levels, PictureCheck.learn(first for first, _ in usable), 1 + round(3 * flicker))

    def require_rate(self, clip: Clip) -> None:
        if self.fps and clip.fps and self.fps > MOST_PACE * clip.fps:
            raise InputError(
                f"{clip.name}: has {clip.fps:.3g} frames a second, too few for a model of {self.fps:.3g}; "
                "train one on normal video at this rate"
            )


class Sample(NamedTuple):
    """The model's frames that fell due with one of the clip's."""

    greys: list[np.ndarray]
    # Whether they follow on from the last ones. Across a break, everything would seem to leap.
    continues: bool
    # Why the frame is not usable.
    fault: str | None = None


class Sampler:
    """Call it with each frame in turn. It drops frames of faster video, and interpolates those of slower video."""

    def __init__(self, camera: Camera, shape: Shape) -> None:
        self._camera, self._shape = camera, shape
        self._previous: np.ndarray | None = None
        self._number = self._step = math.nan
        self._times: deque[float] = deque(maxlen=_TIMED_FRAMES)
        self._late = self._broken = False
        # From the previous frame to the model's next one, in the model's frames.
        self._due = 1.0

    def __call__(self, frame: Frame) -> Sample:
        grey = small_grey(frame.pixels, self._shape)
        previous, self._previous = self._previous, grey
        was_late, pace = self._late, self._pace(frame)
        fault = self._camera.check.fault(frame.pixels) or ("too slow" if was_late and self._late else None)
        if not fault and previous is not None and _fading(previous, grey) > self._camera.most_fading:
            fault = "fading"
        broken, self._broken = self._broken, bool(fault)
        if fault or broken or pace is None or previous is None:
            self._due = 1.0
            return Sample([] if fault else [grey], False, fault)
        if abs(pace - 1) <= _SLACK:
            self._due = 1.0
            return Sample([grey], True)
        fractions = []
        while self._due < pace * (1 - _SLACK):
            fractions.append(self._due / pace)
            self._due += 1
        on_time = self._due <= pace * (1 + _SLACK)
        self._due = 1.0 if on_time else self._due - pace
        return Sample(_interpolated(previous, grey, fractions) + [grey] * on_time, True)

    def _pace(self, frame: Frame) -> float | None:
        """How many of the model's frames pass in one of the clip's, or None after missing frames."""
        step, times, fps = frame.number - self._number, self._times, self._camera.fps
        missing, self._number, self._step = step > self._step, frame.number, step
        if fps is None or frame.time is None:
            return None if missing else 1.0
        self._late = bool(times) and (frame.time - times[-1]) * fps > MOST_PACE
        if missing or self._late or (times and frame.time < times[-1]):
            times.clear()
        times.append(frame.time)
        if len(times) == 1:
            return None
        return (frame.time - times[0]) * fps / (len(times) - 1) or 1.0


def small_grey(pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """A BGR frame in grey at `shape`, blurred 3×3 with σ = 1."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    # Area averaging is quick only by whole factors, and the blur covers what is left.
    while grey.shape[0] >= 2 * shape[0] and grey.shape[1] >= 2 * shape[1]:
        height, width = grey.shape[0] // 2, grey.shape[1] // 2
        grey = resized(grey[: 2 * height, : 2 * width], (height, width))
    return cv2.GaussianBlur(cv2.resize(grey, shape[::-1], interpolation=cv2.INTER_LINEAR), (3, 3), 1)


def _interpolated(first: np.ndarray, last: np.ndarray, fractions: list[float]) -> list[np.ndarray]:
    """The frames at these fractions of the way from one to the other, with everything moved along its flow."""
    if not fractions:
        return []
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    estimator.setFinestScale(1)  # Half the size, as walkers are small.
    estimator.setVariationalRefinementIterations(0)
    right, down = estimator.calc(first, last, None).transpose(2, 0, 1)  # type: ignore[call-overload]
    y, x = np.indices(first.shape, np.float32)

    def moved(grey: np.ndarray, share: float) -> np.ndarray:
        return cv2.remap(
            grey, x - share * right, y - share * down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )

    return [cv2.addWeighted(moved(first, t), 1 - t, moved(last, t - 1), t, 0) for t in fractions]


@kernel
def _fading(previous: np.ndarray, grey: np.ndarray) -> int:
    """The grey levels by which three quarters of the picture have all risen, or all fallen."""
    counts = np.zeros(511, np.int16)
    for row, column in np.ndindex(_FADE_GRID, _FADE_GRID):
        y, x = row * grey.shape[0] // _FADE_GRID, column * grey.shape[1] // _FADE_GRID
        counts[255 + np.int64(grey[y, x]) - np.int64(previous[y, x])] += 1
    lower, upper = np.searchsorted(counts.cumsum(), np.array([1, 3]) * _FADE_GRID**2 // 4) - 255
    return max(lower, -upper, 0)

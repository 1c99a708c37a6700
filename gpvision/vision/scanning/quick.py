"""`scan --quick`: the stretch between two key frames is decoded only if they or its packets show something."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpvision.data.clip import Frame
from gpvision.data.pictures import resized
from gpvision.data.video.files import Skim, VideoClip
from gpvision.vision.detections import Detections
from gpvision.vision.events import SURE_SCORE
from gpvision.vision.streams import Search, Stream

# Of key frames that come more often, one is looked at in so many seconds.
SPACING = 2.0
# The first stretches are always decoded, as a detector needs some frames to settle.
_SETTLING = 3
# A pixel has changed if it differs by these grey levels, and by this many times what is usual nearby in addition.
_LEAST_CHANGE, _UNUSUAL, _NEARBY = 15, 1.5, np.ones((9, 9), np.uint8)
# The pairs of key frames from which that is first learnt, and over which it is averaged.
_LEARNING, _MEMORY = 3, 30
# Changed pixels count where those that lie close together make up this share of the smallest object.
_CHANGED_SHARE = 0.25
_SURROUNDINGS = 31
# Packets swell where their mean size over these seconds is this many times what is usual: the lower quartile
# of that measure over so many stretches on each side.
_BURST_SECONDS, _SWELLING, _NEIGHBOURS = 0.5, 1.3, 30
# Busy stretches are decoded together, so that all cores have work, up to this many.
_MOST_TOGETHER = 32


def can_skip(clip: VideoClip) -> bool:
    return clip.index.stamps is not None and len(_key_frames(clip, 1, clip.index.count)) > _SETTLING


class Lookout:
    """Compares each key frame with the one before, in two ways that make up for each other.

    A change where the picture is usually calm shows the smallest objects, but none on a busy road or before a
    tree. A second stream of the detector, which sees the key frames as a time-lapse, shows those.
    """

    def __init__(self, new_stream: Callable[[], Stream], search: Search, speck: float) -> None:
        self._new_stream, self._search, self._speck = new_stream, search, speck
        self._last: Detections | None = None
        self._pairs = 0

    def sees_change(self, frame: Frame) -> bool:
        """Whether an object has come, moved or gone, or the picture has failed or come back."""
        if self._last is None:
            self._stream = self._new_stream()
            self._shape = self._stream.working_shape(frame.shape)
            self._usual = np.zeros(self._shape, np.float32)
            ignored = self._search.ignored
            self._watched = True if ignored is None else resized(ignored.astype(np.float32), self._shape) == 0
        earlier, [self._last] = self._last, self._stream.feed(frame, self._search)
        if earlier is None or earlier.fault or self._last.fault:
            return earlier is None or earlier.fault != self._last.fault
        change = _change(*(resized(each.pixels, self._shape) for each in (earlier.frame, frame)))
        # In pixels of the working size.
        least = max(2.0, _CHANGED_SHARE * self._speck * change.size / math.prod(frame.shape))
        is_unusual = self._is_unusual(change, least)
        return is_unusual or any(_has_moved(each, change, least) for each in (earlier, self._last))

    def _is_unusual(self, change: np.ndarray, least: float) -> bool:
        limit, self._pairs = _LEAST_CHANGE + _UNUSUAL * self._usual, self._pairs + 1
        side = 4 * math.isqrt(int(least)) + 1
        unusual = ((change > limit) & self._watched).view(np.uint8)
        # At first it learns from everything. Later, an object that lingers raises the limit only slowly.
        nearby = cv2.dilate(change, _NEARBY)
        nearby = nearby if self._pairs <= _LEARNING else np.minimum(nearby, limit)
        self._usual += (nearby - self._usual) / min(self._pairs, _MEMORY)
        return bool(cv2.boxFilter(unusual, cv2.CV_32S, (side, side), normalize=False).max() >= least)


def _change(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """At each pixel, the greatest difference in a colour, less what its surroundings share, as under a cloud."""
    difference = cv2.subtract(later, earlier, dtype=cv2.CV_16S)
    own = cv2.convertScaleAbs(difference - cv2.blur(difference, (_SURROUNDINGS, _SURROUNDINGS)))
    return reduce(cv2.max, cv2.split(cv2.min(own, cv2.absdiff(later, earlier))))


def _has_moved(found: Detections, change: np.ndarray, least: float) -> bool:
    """Whether the picture has changed in an object of which the detector is sure."""
    down, across = np.divide(change.shape, found.frame.shape)
    for x, y, width, height in (blob.box for blob in found.blobs if blob.score >= SURE_SCORE):
        within = change[
            int(y * down) : math.ceil((y + height) * down), int(x * across) : math.ceil((x + width) * across)
        ]
        if np.count_nonzero(within > _LEAST_CHANGE) >= least:
            return True
    return False


def busy_frames(clip: VideoClip, skim: Skim, numbers: Sequence[int], lookout: Lookout) -> Iterator[Frame]:
    """Those of `numbers` that lie in busy stretches, and of each other stretch its key frame."""
    keys = _key_frames(clip, numbers[0], numbers[-1]) if numbers else []
    swollen = dict(zip(keys, _swollen(clip, keys), strict=False))
    # The frames before `given` are dealt with, and those from there to `earlier` are busy.
    given, together, earlier = 0, 0, None

    def up_to(end: float) -> Iterator[Frame]:
        return skim(numbers[bisect_left(numbers, given) : bisect_left(numbers, end)])

    for count, frame in enumerate(skim(keys)):
        changed = lookout.sees_change(frame)
        if earlier and not (changed or swollen[earlier.number] or count <= _SETTLING):
            yield from up_to(earlier.number)
            yield earlier
            given, together = frame.number, 0
        elif (together := together + 1) == _MOST_TOGETHER:
            yield from up_to(frame.number)
            given, together = frame.number, 0
        earlier = frame
    yield from up_to(np.inf)


def _key_frames(clip: VideoClip, first: int, last: int) -> list[int]:
    keys, due = [], -np.inf
    for number in clip.key_frames():
        if first <= number <= last and (time := clip.times()[number - 1]) >= due:
            keys.append(number)
            due = time + 0.9 * SPACING
    return keys


def _swollen(clip: VideoClip, keys: list[int]) -> np.ndarray:
    """For the stretch after each key frame but the last, whether its packets are unusually large at any time."""
    if len(keys) < 2:
        return np.zeros(0, bool)
    index, window = clip.index, np.ones(max(1, round(_BURST_SECONDS * clip.fps)))
    predicted = index.places != index.key_places
    counted = predicted if predicted.any() else ~predicted
    sums, counts = (np.convolve(each, window, "same") for each in (index.sizes * counted, counted))
    peaks = np.maximum.reduceat(sums / np.maximum(counts, 1), np.array(keys) - 1)[:-1]
    around = sliding_window_view(np.pad(peaks, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)
    return peaks > _SWELLING * np.quantile(around, 0.25, axis=1)

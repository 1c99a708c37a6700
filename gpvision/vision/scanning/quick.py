"""`scan --quick`: the stretch between two key frames is decoded only if they or its packets show something."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpvision.data.clip import Frame
from gpvision.data.pictures import resized
from gpvision.data.video.files import Skim, VideoClip
from gpvision.vision.detections import Detections
from gpvision.vision.streams import Search, Stream

# Of key frames that come more often, one is looked at in so many seconds.
SPACING = 2.0
# The first stretches are always decoded, as a detector needs some frames to settle.
_SETTLING = 2
# In a blob that moved, this share of the pixels differs by so many grey levels between two key frames.
_MOVED_SHARE, _MOVED_LEVELS = 0.1, 15
# Packets swell where their mean size over these seconds is this many times what is usual: the lower quartile
# of that measure over so many stretches on each side.
_BURST_SECONDS, _SWELLING, _NEIGHBOURS = 0.5, 1.3, 30
# Busy stretches are decoded together, so that all cores have work, up to this many.
_MOST_TOGETHER = 32


def can_skip(clip: VideoClip) -> bool:
    return clip.index.stamps is not None and len(_key_frames(clip, 1, clip.index.count)) > _SETTLING


class Lookout:
    """Shows the key frames to a second stream of the detector, as a time-lapse in which slow objects are fast."""

    def __init__(self, new_stream: Callable[[], Stream], search: Search, speck: float) -> None:
        self._new_stream, self._search, self._speck = new_stream, search, speck
        self._last: Detections | None = None

    def sees_change(self, frame: Frame) -> bool:
        """Whether an object has come, moved or gone since the last key frame, or the picture has failed."""
        if self._last is None:
            self._stream = self._new_stream()
        earlier, [self._last] = self._last, self._stream.feed(frame, self._search)
        if earlier is None or earlier.fault or self._last.fault:
            return earlier is None or earlier.fault != self._last.fault
        return self._has_moved(earlier, frame) or self._has_moved(self._last, earlier.frame)

    def _has_moved(self, found: Detections, other: Frame) -> bool:
        # An object that is too small for an event here may be large enough between the key frames.
        blobs = [blob for blob in found.blobs if 2 * blob.area >= self._speck]
        if not blobs or found.flagged is None:
            return False
        difference = resized(cv2.absdiff(found.frame.pixels, other.pixels), found.flagged.shape)
        moved = (cv2.cvtColor(difference, cv2.COLOR_BGR2GRAY) > _MOVED_LEVELS) & (found.flagged > 0)
        down, across = np.divide(moved.shape, other.shape)
        for blob in blobs:
            rows = slice(int(blob.y * down), int((blob.y + blob.height) * down) + 1)
            count = np.count_nonzero(
                moved[rows, int(blob.x * across) : int((blob.x + blob.width) * across) + 1]
            )
            if count >= min(_MOVED_SHARE * blob.area, self._speck) * down * across:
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
    for number in (1 + np.flatnonzero(clip.index.places == clip.index.key_places)).tolist():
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

"""A clip as a protocol shows it to a method."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from gpvision.data.frames import Clip, Frame

# The frames in which a detector settles before one that is looked at, where it does not see the whole clip.
LEAD = 100


class View(Clip):
    """A clip up to its frame `last`, with its brightness multiplied by `gain`."""

    def __init__(self, clip: Clip, *, last: int | None = None, gain: float = 1.0) -> None:
        numbers = clip.numbers()
        self._clip, self._gain = clip, gain
        self._numbers = numbers if last is None else numbers[: bisect_right(numbers, last)]
        self.name, self.shape, self.fps, self.length = clip.name, clip.shape, clip.fps, len(self._numbers)

    def numbers(self) -> Sequence[int]:
        return self._numbers

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for frame in self._clip.read(self._chosen(numbers)):
            yield (
                frame
                if self._gain == 1
                else replace(frame, pixels=cv2.convertScaleAbs(frame.pixels, alpha=self._gain))
            )


def leading_up_to(clip: Clip, numbers: Iterable[int], lead: int) -> set[int]:
    """Those frames' numbers, and those of the `lead` frames before each."""
    listed = np.asarray(clip.numbers())
    positions = listed.searchsorted(list(numbers))[:, np.newaxis] - np.arange(lead + 1)
    return set(listed[positions.clip(0, len(listed) - 1)].ravel().tolist())

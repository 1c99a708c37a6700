"""A clip as a protocol shows it to a method."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import cv2
import numpy as np

from gpvision.data.frames import Clip, Frame
from gpvision.data.levels import Levels
from gpvision.data.pictures import resized

# The frames in which a detector settles before one that is looked at, where it does not see the whole clip.
LEAD = 100


class View(Clip):
    """A clip up to its frame `last`, resized to `shape`, and with its brightness multiplied by `gain`."""

    def __init__(
        self, clip: Clip, *, last: int | None = None, shape: tuple[int, int] | None = None, gain: float = 1.0
    ) -> None:
        numbers = clip.numbers()
        self._clip, self._gain, self.shape = clip, gain, shape or clip.shape
        self._numbers = numbers if last is None else numbers[: bisect_right(numbers, last)]
        self.name, self.fps, self.length = clip.name, clip.fps, len(self._numbers)
        self.levels = clip.levels

    def with_levels(self, levels: Levels | None) -> Self:
        view = copy(self)
        view._clip = self._clip.with_levels(levels)
        view.levels = view._clip.levels
        return view

    def numbers(self) -> Sequence[int]:
        return self._numbers

    def names(self) -> Mapping[str, int]:
        return self._clip.names()

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for frame in self._clip.read(self._chosen(numbers)):
            pixels = resized(frame.pixels, self.shape)
            pixels = pixels if self._gain == 1 else cv2.convertScaleAbs(pixels, alpha=self._gain)
            yield replace(frame, pixels=pixels)


def leading_up_to(clip: Clip, numbers: Iterable[int], lead: int) -> set[int]:
    """Those frames' numbers, and those of the `lead` frames before each."""
    listed = np.asarray(clip.numbers())
    positions = listed.searchsorted(list(numbers))[:, np.newaxis] - np.arange(lead + 1)
    return set(listed[positions.clip(0, len(listed) - 1)].ravel().tolist())

"""A clip: numbered frames behind one interface, whatever their source."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np

from gpvision.data.levels import Levels, choose_levels, moved_to_fit
from gpvision.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_FPS = 25.0


@dataclass(frozen=True)
class Frame:
    """One picture of a clip. `pixels` is contiguous uint8 BGR, and `time` is in seconds from the start."""

    number: int
    time: float | None
    pixels: np.ndarray
    clock: datetime | None = None

    def seconds(self, fps: float | None = None) -> float:
        """`time`, or for a frame that has none, the time that its number implies at `fps` or else 25."""
        return (self.number - 1) / (fps or DEFAULT_FPS) if self.time is None else self.time


class Clip(ABC):
    """Frames of one size in ascending order. A clip pickles, and can be read any number of times."""

    name: str
    """Safe to print: it holds no password."""
    shape: tuple[int, int]
    """Height and width."""
    fps: float | None = None
    length: int | None = None
    """An estimate of the number of frames, for progress bars."""
    live: bool = False
    levels: Levels | None = None
    """The values of a deep source that become black and white. None if the source has 8 bits."""
    _typical: np.ndarray | None = None
    """A deep frame as it is stored, if the levels were chosen from the frames."""

    def with_levels(self, levels: Levels | None) -> Self:
        """This clip scaled as another was, such as the one that a model learnt from.

        Levels that would leave most of the picture black or white, as after a sensor's drift, are moved.
        """
        if levels is None or self.levels is None:
            return self
        clip = self if self.live else copy(self)  # A live clip has one connection, and one `stop`.
        clip.levels = levels = (float(levels[0]), float(levels[1]))
        if self._typical is not None:
            clip.levels = moved_to_fit(levels, self._typical)
        if clip.levels != levels:
            log.warning(
                "%s: lies outside the levels %g to %g; using %g to %g", self.name, *levels, *clip.levels
            )
        return clip

    def numbers(self) -> Sequence[int]:
        """The numbers of all frames. By default, 1 to `length`."""
        if self.length is None:
            raise InputError(
                f"{self.name}: has no end, so its frames cannot be listed; record it to a file first"
            )
        return range(1, self.length + 1)

    def names(self) -> Mapping[str, int]:
        """The number of each frame by its file's name. Empty unless the frames are files."""
        return {}

    @abstractmethod
    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        """Yield all frames, or those of `numbers` that exist, in ascending order."""

    def __iter__(self) -> Iterator[Frame]:
        return self.read()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def _choose_levels(self, sample: Sequence[np.ndarray], step: float = 1.0) -> None:
        self.levels = choose_levels(sample, step)
        self._typical = sample[len(sample) // 2] if self.levels else None

    def _chosen(self, numbers: Collection[int] | None) -> Sequence[int]:
        """Those of `numbers` that the clip has, in ascending order."""
        if numbers is None:
            return self.numbers()
        wanted = set(numbers)
        return [number for number in self.numbers() if number in wanted]

"""A clip: numbered frames behind one interface, whatever their source."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Self

import numpy as np

from gpvision.data.levels import Levels, choose_levels, moved_to_fit
from gpvision.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_FPS = 25.0
# A frame's quality is judged on a grid of this many patches of 3×3 pixels.
PATCH_ROWS, PATCH_COLUMNS = 10, 12


@lru_cache(maxsize=16)
def patch_corners(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns that hold the patches' corners, two for each patch, each as a column."""

    def along(side: int, count: int) -> np.ndarray:
        span = min(2, side - 1)
        starts = np.arange(1, 2 * count, 2) * (side - span) // (2 * count)
        return np.add.outer(starts, (0, span)).reshape(-1, 1)

    return along(shape[0], PATCH_ROWS), along(shape[1], PATCH_COLUMNS)


@dataclass(frozen=True)
class Frame:
    """One picture of a clip. `pixels` is contiguous uint8 BGR, and `time` is in seconds from the start."""

    number: int
    time: float | None
    pixels: np.ndarray
    clock: datetime | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width to which boxes and masks refer."""
        return self.pixels.shape[:2]

    def seconds(self, fps: float | None = None) -> float:
        """`time`, or for a frame that has none, the time that its number implies at `fps` or else 25."""
        return (self.number - 1) / (fps or DEFAULT_FPS) if self.time is None else self.time


@dataclass(frozen=True, kw_only=True)
class ReducedFrame(Frame):
    """A frame whose `pixels` were shrunk. That hides noise, so it keeps its own pixels at `patch_corners`."""

    full_shape: tuple[int, int]
    corners: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return self.full_shape


class Clip(ABC):
    """Frames of one size, in order. A clip can be pickled, and read any number of times.

    Iterating over it gives each frame, with its `number`, its `time` in seconds and its BGR `pixels`.
    The clip itself has a `name`, a `shape` (height and width) and, where they are known, `fps` and `length`.
    """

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

    def times(self) -> np.ndarray:
        """The time of each of `numbers`, as nearly as can be told without reading the frames."""
        return (np.asarray(self.numbers()) - 1) / (self.fps or DEFAULT_FPS)

    def key_frames(self) -> Sequence[int]:
        """The numbers of the frames that can be read without decoding others."""
        return self.numbers()

    def names(self) -> Mapping[str, int]:
        """The number of each frame by its file's name. Empty unless the frames are files."""
        return {}

    @abstractmethod
    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        """Yield the frames in ascending order.

        Parameters
        ----------
        numbers : the frames to read; by default all. Those that do not exist are passed over.
        """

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

"""Clips: numbered frames from arrays, pictures, videos, cameras and streams, behind one interface."""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np

from gpvision.data.levels import Levels, choose_levels, is_deep, moved_to_fit, spread
from gpvision.data.pictures import (
    PICTURE_SUFFIXES,
    as_bgr,
    is_stack,
    list_pictures,
    read_picture,
    resized,
)
from gpvision.data.snapshots import arrange
from gpvision.errors import InputError
from gpvision.redaction import is_url, safe_name

log = logging.getLogger(__name__)

DEFAULT_FPS = 25.0

_FRAME_FOLDERS = ("input", "img1", "color")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:[/\\]")
_CAMERA = re.compile(r"[0-9]{1,2}|/dev/(video[0-9]+|v4l/.+)")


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


class ArrayClip(Clip):
    """Grey or BGR arrays in memory, of any depth, numbered from 1."""

    def __init__(
        self, frames: Iterable[np.ndarray], fps: float | None = DEFAULT_FPS, name: str = "frames"
    ) -> None:
        self._frames = list(frames)
        if not self._frames:
            raise InputError(f"{name}: has no frames; give at least one")
        self.name = name
        self.fps = fps
        self.length = len(self._frames)
        self.shape = as_bgr(self._frames[0]).shape[:2]
        self._choose_levels(spread(self._frames))

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for number in self._chosen(numbers):
            time = (number - 1) / self.fps if self.fps else None
            yield Frame(number, time, resized(as_bgr(self._frames[number - 1], self.levels), self.shape))


class PictureClip(Clip):
    """One picture file a frame. A file that cannot be read is reported once and skipped."""

    def __init__(self, paths: Iterable[Path], name: str) -> None:
        self._paths, self._clocks = arrange(paths)
        start = min(self._clocks.values(), default=datetime.min)
        self._times = {number: (clock - start).total_seconds() for number, clock in self._clocks.items()}
        if self._times:
            self.fps = round(1 / float(np.median(np.diff(list(self._times.values())))), 9)
        self._numbers = tuple(self._paths)
        self._reported: set[str] = set()
        self.name = name
        self.length = len(self._paths)
        first = self._first()
        self.shape = first.shape[:2]
        if is_deep(first):
            sample = []
            for path in spread(list(self._paths.values())):
                with suppress(InputError):
                    sample.append(read_picture(path, deep=True))
            self._choose_levels(sample or [first])

    def numbers(self) -> Sequence[int]:
        return self._numbers

    def names(self) -> Mapping[str, int]:
        return {path.name: number for number, path in self._paths.items()}

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for number in self._chosen(numbers):
            try:
                pixels = as_bgr(read_picture(self._paths[number], deep=True), self.levels)
            except InputError as error:
                self._report(f"skipping frame {number}: {error}")
                continue
            if pixels.shape[:2] != self.shape:
                self._report(f"{self.name}: pictures differ in size; resizing all to that of the first")
            yield Frame(
                number, self._times.get(number), resized(pixels, self.shape), self._clocks.get(number)
            )

    def _first(self) -> np.ndarray:
        problems = []
        for path in self._paths.values():
            try:
                return read_picture(path, deep=True)
            except InputError as error:
                problems.append(error)
        raise problems[0]

    def _report(self, message: str) -> None:
        if message not in self._reported:
            self._reported.add(message)
            log.warning("%s", message)


def open_clip(source: str | Path) -> Clip:
    """Open a video, a folder of frames, a data set's folder, one picture, a camera or a stream's URL."""
    # PyAV is imported only where it is needed, since it is slow to load.
    if is_live(source):
        from gpvision.data.video.live import LiveClip

        return LiveClip(str(source))
    if is_url(source):
        raise InputError(
            f"{safe_name(str(source))}: no such file; start a URL with its scheme, such as rtsp://"
        )
    path = Path(source)
    frames = frames_of_data_set(path) if path.is_dir() else path
    if frames.is_dir():
        pictures = list_pictures(frames)
        if not pictures:
            raise InputError(
                f"{frames}: holds no pictures; give a video, a folder of frames, "
                f"or a folder that holds input/, img1/, color/ or a file named video"
            )
        return _open_pictures(pictures, str(path))
    if not frames.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    if frames.suffix.lower() in PICTURE_SUFFIXES:
        return _open_pictures([frames], str(path))
    from gpvision.data.video.files import VideoClip

    return VideoClip(frames, str(path))


def is_live(source: str | Path) -> bool:
    """Whether `source` names a camera or a stream. A file or folder named like a camera's index is itself."""
    text = str(source)
    if text.isdigit() and Path(text).exists():
        return False
    return bool(_URL.match(text) or _CAMERA.fullmatch(text))


def _open_pictures(paths: list[Path], name: str) -> Clip:
    if not (is_stack(paths[0]) and is_stack(paths[-1])):
        return PictureClip(paths, name)
    if len(paths) > 1:
        raise InputError(f"{name}: holds stacks of frames, such as {paths[0].name}; give each as an input")
    from gpvision.data.stacks import StackClip

    return StackClip(paths[0], name)


def frames_of_data_set(folder: Path) -> Path:
    """Where a data set's folder keeps its frames; any other folder keeps them itself."""
    for name in _FRAME_FOLDERS:
        if (folder / name).is_dir():
            return folder / name
    others = PICTURE_SUFFIXES | {".csv", ".json", ".txt", ".xml", ".yaml"}
    videos = [path for path in folder.glob("video.*") if path.suffix.lower() not in others]
    return videos[0] if len(videos) == 1 else folder

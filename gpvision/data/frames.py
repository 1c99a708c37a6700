"""Clips of arrays and of pictures, and `open_clip`, which opens any source as a clip."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from gpvision.data.clip import DEFAULT_FPS, Clip, Frame
from gpvision.data.levels import is_deep, spread
from gpvision.data.pictures import PICTURE_SUFFIXES, as_bgr, is_stack, list_pictures, read_picture, resized
from gpvision.data.snapshots import arrange
from gpvision.errors import InputError
from gpvision.redaction import is_url, safe_name

log = logging.getLogger(__name__)

_FRAME_FOLDERS = ("input", "img1", "color")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:[/\\]")
_CAMERA = re.compile(r"[0-9]{1,2}|/dev/(video[0-9]+|v4l/.+)")


class ArrayClip(Clip):
    """A `Clip` of arrays in memory. Its frames are numbered from 1.

    Parameters
    ----------
    frames : grey or BGR arrays, of 8 bits, more bits or floats.
    fps : frames a second.
    name : what messages and rows call the clip.
    """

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

    def times(self) -> np.ndarray:
        return np.array([self._times[number] for number in self._numbers]) if self._times else super().times()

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
                pixels = resized(pixels, self.shape)
            yield Frame(number, self._times.get(number), pixels, self._clocks.get(number))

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
    """Open video of any kind as a `Clip`, whose frames are read when they are asked for.

    Parameters
    ----------
    source : a video, a folder of frames, a data set's folder, one picture, a camera or a stream's URL.
    """
    # PyAV is imported only where it is needed, since it is slow to load.
    if is_live(source):
        from gpvision.data.video.live import LiveClip

        return LiveClip(str(source))
    if is_url(source):
        name = safe_name(str(source))
        raise InputError(f"{name}: no such file; start a URL with its scheme, such as rtsp://")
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

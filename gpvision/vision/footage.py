"""Footage: a clip with its labels, from files or from arrays."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gpvision.data.frames import ArrayClip, Clip, Frame, open_clip
from gpvision.data.labels import MOVING, Labels, read_labels
from gpvision.data.levels import Levels
from gpvision.data.pictures import as_bgr, read_picture, resized
from gpvision.errors import InputError
from gpvision.harness.run.sharing import Memo
from gpvision.vision.views import View

SAMPLE_FRAMES = 25

Value = TypeVar("Value")
# What `as_clip` takes.
VideoLike = str | PathLike[str] | Clip | Iterable[np.ndarray | str | PathLike[str]]


@dataclass(frozen=True, eq=False)
class Footage:
    """A clip with labels for some of its frames. Without labels, it shows nothing of interest."""

    clip: Clip
    labels: Labels | None = None
    # The labelled frames that a method may learn from under the few-label protocol, and those that are scored.
    split: tuple[list[int], range] | None = None
    # The stretches of frames in which something happens, by position from 1, where the labels list them.
    spans: list[range] | None = None
    # Reads the labels again, for those classes alone.
    reread: Callable[[tuple[str, ...]], Labels] | None = None
    _memo: Memo = field(default_factory=Memo, init=False)

    def __post_init__(self) -> None:
        if self.labels is not None:
            self.labels.require_shape(self.clip.shape, self.clip.name)

    @property
    def labelled(self) -> Labels:
        if self.labels is None:
            raise InputError(f"{self.clip.name}: has no labels; give them with --labels")
        return self.labels

    @cached_property
    def with_objects(self) -> list[int]:
        """The labelled frames that show an object."""
        return [number for number in self.labelled.numbers if (self.labelled.mask(number) == MOVING).any()]

    @cached_property
    def sample(self) -> list[int]:
        """A few labelled frames that show an object, and so surely have a usable picture."""
        numbers = evenly(self.labels.numbers, 4 * SAMPLE_FRAMES) if self.labels else []
        return evenly([number for number in numbers if len(self.labelled.boxes(number))], SAMPLE_FRAMES)

    def by_class(self, classes: Sequence[str]) -> dict[str, Labels]:
        """The labels of each of those classes that has any object."""
        if len(classes) == 1 and self.labels:
            return {classes[0]: self.labels}
        found: dict[str, Labels] = {}
        for name in classes:
            with suppress(InputError):
                found |= {name: self.reread((name,))} if self.reread else {}
        return found

    def with_levels(self, levels: Levels | None) -> "Footage":
        return (
            self if self.clip.levels in (None, levels) else replace(self, clip=self.clip.with_levels(levels))
        )

    def remembered(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What `compute` gave when any job first asked for this key."""
        return self._memo.get(key, compute)


def has_own_labels(source: str | Path) -> bool:
    return any((Path(source) / name).exists() for name in ("groundtruth", "groundtruth.txt", "gt.txt", "gt"))


def open_footage(
    source: str | Path,
    labels: Path | None = None,
    classes: tuple[str, ...] = (),
    size: tuple[int, int] | None = None,
    *,
    strict: bool = True,
) -> Footage:
    """Without `labels`, they are looked for in the source's own folder. `strict` is as in `read_labels`."""
    clip = View(open_clip(source), shape=size[::-1]) if size else open_clip(source)
    if labels is None and not has_own_labels(source):
        raise InputError(f"{clip.name}: has no labels; give them with --labels")
    read = partial(read_labels, labels or Path(source), clip)
    return Footage(clip, read(classes or None, strict=strict), reread=read)


def evenly(numbers: Any, count: int) -> list[int]:
    """At most `count` of `numbers`, one from the middle of each of as many equal stretches."""
    count = min(count, len(numbers))
    middles = (np.arange(count) + 0.5) * len(numbers) / max(count, 1)
    return [int(numbers[index]) for index in middles.astype(int)]


def as_clip(video: VideoLike, fps: float | None = None) -> Clip:
    """A clip from a path, or from arrays or pictures' paths that come at `fps`. An iterator can be read once."""
    if isinstance(video, Clip):
        return video
    if isinstance(video, str | PathLike):
        return open_clip(video if isinstance(video, str) else Path(video))
    if isinstance(video, np.ndarray) and (video.ndim < 3 or video.shape[2:] == (3,)):
        raise InputError(f"frames: an array of shape {video.shape} is one picture; give a list of them")
    if fps is not None and not fps > 0:
        raise InputError(f"fps: must be above 0, not {fps}")
    frames = (
        read_picture(Path(each), deep=True) if isinstance(each, str | PathLike) else each for each in video
    )
    return _ArrivingClip(frames, fps) if isinstance(video, Iterator) else ArrayClip(frames, fps)


class _ArrivingClip(Clip):
    """Arrays that are taken one by one, since they may never end."""

    live = True

    def __init__(self, frames: Iterator[np.ndarray], fps: float | None) -> None:
        first = list(islice(frames, 1))
        like = ArrayClip(first)
        self.name, self.shape, self.levels, self.fps = like.name, like.shape, like.levels, fps
        self._frames = chain(first, frames)

    def read(self, numbers: Collection[int] | None = None) -> Iterator[Frame]:
        for index, pixels in enumerate(self._frames):
            if numbers is None or index + 1 in numbers:
                time = index / self.fps if self.fps else None
                yield Frame(index + 1, time, resized(as_bgr(pixels, self.levels), self.shape))

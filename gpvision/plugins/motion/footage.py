"""The motion task's datasets: a clip with its labels."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import Field

from gpvision.data.frames import Clip, open_clip
from gpvision.data.labels import MOVING, Labels, read_labels
from gpvision.data.labels.formats import files_around
from gpvision.data.levels import Levels
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.harness.run.sharing import Memo
from gpvision.plugins.motion.views import View
from gpvision.settings import Count, Natural, Positive

SAMPLE_FRAMES = 25

Value = TypeVar("Value")
Window = Annotated[int, Field(ge=2, le=256)]
Side = Annotated[int, Field(ge=1, le=8192)]
Size = tuple[Side, Side]


@dataclass(frozen=True, eq=False)
class Footage:
    """A clip with labels for some of its frames. Without labels, it shows nothing of interest."""

    clip: Clip
    labels: Labels | None = None
    # The labelled frames that a method may learn from under the few-label protocol, and those that are scored.
    split: tuple[list[int], range] | None = None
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
    size: Size | None = None,
    *,
    strict: bool = True,
) -> Footage:
    """Without `labels`, they are looked for in the source's own folder. `strict` is as in `read_labels`."""
    clip = View(open_clip(source), shape=size[::-1]) if size else open_clip(source)
    if labels is None and not has_own_labels(source):
        raise InputError(f"{clip.name}: has no labels; give them with --labels")
    return Footage(clip, read_labels(labels or Path(source), clip, classes or None, strict=strict))


def evenly(numbers: Any, count: int) -> list[int]:
    """At most `count` of `numbers`, one from the middle of each of as many equal stretches."""
    count = min(count, len(numbers))
    return [
        int(numbers[index]) for index in ((np.arange(count) + 0.5) * len(numbers) / max(count, 1)).astype(int)
    ]


class MotionDataset(Dataset):
    protocol: Literal["few-labels", "cutouts", "events"] = "few-labels"
    """few-labels scores every pixel of the later frames; cutouts is the paper's measure; events counts
    objects and false events on a long generated scene."""
    labelled_frames: Count = 25
    """Under few-labels, how many labelled frames a method gets."""
    boxes_only: bool = False
    """Under few-labels, whether a method gets boxes in place of masks."""
    relit: bool = False
    """Whether the test is scored again with the light lowered to 60% and raised to 140%."""
    window: Window = 20
    """Under cutouts, their side, unless the method sets its own."""


class Video(MotionDataset):
    """A video or a folder of frames, with labels in any format that `gpvision train` reads."""

    path: DataPath
    """The video, the frames, or a folder that holds them and their labels, and perhaps split.json."""
    labels: DataPath | None = None
    """The labels, if they are not in that folder."""
    classes: tuple[str, ...] = ()
    """The labelled classes that count; by default all."""
    size: Size | None = None
    """The width and height to resize the frames to, if they were labelled at another size than their own."""

    def also_reads(self) -> list[Path]:
        return files_around(self.labels or self.path)

    def load(self) -> Footage:
        footage = open_footage(self.path, self.labels, self.classes, self.size)
        file = self.path / "split.json"
        if not file.is_file():
            return footage
        try:
            split = json.loads(file.read_bytes())
            first, last = split["scored"]
            return replace(footage, split=(sorted(map(int, split["labelled"])), range(first, last + 1)))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f'{file}: expected {{"labelled": [...], "scored": [first, last]}}') from error


class GeneratedScene(MotionDataset):
    """A generated scene with exact masks, which needs no files."""

    scene: Literal["ball", "vehicles", "boats"] = "vehicles"
    """A ball indoors, a street, or a harbour."""
    seed: Natural = 0
    """Decides the layout, the textures and the traffic."""
    length: Count = 600
    """In frames, at 25 a second."""
    light: Positive = 1.0
    """Multiplies the brightness."""

    def load(self) -> Footage:
        from gpvision.data.scenes import Scene

        scene = Scene(self.scene, seed=self.seed, length=self.length, light=self.light)
        return Footage(scene, scene.labels)

"""The motion task's datasets: a clip with its labels."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

from pydantic import Field

from gpvision.data.labels.formats import files_around
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.plugins.motion.general.scenes import Scenes
from gpvision.settings import Count, Natural, Positive
from gpvision.vision.footage import Footage, open_footage

if TYPE_CHECKING:
    from gpvision.data.scenes import Scene

Window = Annotated[int, Field(ge=2, le=256)]
Side = Annotated[int, Field(ge=1, le=8192)]
Size = tuple[Side, Side]

__all__ = ["Footage", "GeneratedScene", "MotionDataset", "Video", "Window"]


class MotionDataset(Dataset):
    protocol: Literal["few-labels", "no-labels", "cutouts", "events", "tracks"] = "few-labels"
    """few-labels scores every pixel of the later frames, and no-labels does so without training on the scene;
    cutouts is the paper's measure; events counts objects and false events on a long generated scene; tracks
    scores identities and counts in the second half."""
    labelled_frames: Count = 25
    """Under few-labels, how many labelled frames a method gets."""
    pretraining: Scenes | None = None
    """Other scenes, on which the pretrained detector is evolved anew, since the shipped one may know this one."""
    boxes_only: bool = False
    """Under few-labels, whether a method gets boxes in place of masks."""
    relit: bool = False
    """Whether the test is scored again with the light lowered to 60% and raised to 140%."""
    window: Window = 20
    """Under cutouts, their side, unless the method sets its own."""
    lines: tuple[tuple[float, float, float, float], ...] = ()
    """Under tracks, the counting lines, each as x0, y0, x1, y1."""

    @abstractmethod
    def tracks(self, footage: Footage, numbers: Sequence[int]) -> dict[int, dict[int, Sequence[float]]]:
        """For each of those frames, the objects' x, y, width and height by their identities."""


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

    def tracks(self, footage: Footage, numbers: Sequence[int]) -> dict[int, dict[int, Sequence[float]]]:
        from gpvision.data.labels.readers.mot import read_tracks

        place = self.labels or self.path
        file = next((each for each in (place, place / "gt.txt", place / "gt/gt.txt") if each.is_file()), None)
        if file is None or self.size:
            raise InputError(
                f"{place}: `protocol: tracks` needs boxes with identities in a MOT file, and no `size`"
            )
        tracks = read_tracks(file, footage.clip, self.classes)
        return {number: tracks.get(number, {}) for number in numbers}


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

    def tracks(self, footage: Footage, numbers: Sequence[int]) -> dict[int, dict[int, Sequence[float]]]:
        scene = cast("Scene", footage.clip)
        return {
            number: {each.identity: each.box for each in scene.objects(number) if each.wanted}
            for number in numbers
        }

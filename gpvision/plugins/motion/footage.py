"""The motion task's datasets: a clip with its labels."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from gpvision.data.labels.formats import files_around
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.plugins.motion.general.scenes import Scenes
from gpvision.settings import Count, Natural, Positive
from gpvision.vision.footage import Footage, open_footage

Window = Annotated[int, Field(ge=2, le=256)]
Side = Annotated[int, Field(ge=1, le=8192)]
Size = tuple[Side, Side]

__all__ = ["Footage", "GeneratedScene", "MotionDataset", "Video", "Window"]


class MotionDataset(Dataset):
    protocol: Literal["few-labels", "no-labels", "cutouts", "events"] = "few-labels"
    """few-labels scores every pixel of the later frames, and no-labels does so without training on the scene;
    cutouts is the paper's measure; events counts
    objects and false events on a long generated scene."""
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

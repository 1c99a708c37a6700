"""The scenes that a detector for any camera is evolved on, as a config names them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gpvision.data.labels import MOVING, Labels
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.settings import Natural
from gpvision.vision.footage import Footage, open_footage

# The generated scenes take these in turn. Their seeds are none that an experiment or a test scores.
_STAGES, _FIRST_SEED, _LENGTH = ("vehicles", "boats", "vehicles", "boats", "ball"), 1000, 200


@dataclass(frozen=True, eq=False)
class RoughFootage(Footage):
    """Its masks give only the objects' rough outlines."""


class Scenes(Dataset):
    """Many scenes with a mask for each frame, on which `pretrained` is evolved."""

    paths: tuple[DataPath, ...] = ()
    """Folders that each hold a video or frames, and their masks."""
    rough: tuple[DataPath, ...] = ()
    """More of them, whose masks are only rough outlines."""
    generated: Natural = 5
    """How many generated scenes join them."""
    without: tuple[DataPath, ...] = ()
    """Those of the folders to leave out."""

    def folders(self) -> list[Path]:
        return [path for path in (*self.paths, *self.rough) if path not in self.without]

    def load(self) -> list[Footage]:
        real = [(path, open_footage(path)) for path in self.folders()]
        scenes = [RoughFootage(each.clip, each.labels) if path in self.rough else each for path, each in real]
        return [*scenes, *map(_generated, range(self.generated))]


def _generated(index: int) -> Footage:
    """All that passes through is an object here, pedestrians too."""
    from gpvision.data.scenes import Scene

    scene = Scene(_STAGES[index % len(_STAGES)], seed=_FIRST_SEED + index, length=_LENGTH)
    masks = {number: np.zeros(scene.shape, np.uint8) for number in scene.numbers()}
    for number, mask in masks.items():
        for each in scene.objects(number):
            mask[each.mask] = MOVING * (each.kind != "moored boat")
    return Footage(scene, Labels.from_masks(masks))

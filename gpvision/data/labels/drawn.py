"""Labels that were drawn as shapes, each of a class."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpvision.data.labels.core import IGNORED, MOVING, STATIC, Labels
from gpvision.data.labels.shapes import Box, Shape
from gpvision.errors import InputError


@dataclass(frozen=True)
class Region:
    """`class_name` is None where the format has no classes. Such a region counts whatever is wanted."""

    shape: Shape
    class_name: str | None
    ignored: bool = False


# The regions of each labelled frame, by its number. An empty list is a frame with nothing in it.
Drawings = dict[int, list[Region]]


class Drawn(NamedTuple):
    """What a reader found. `declared` lists the classes that the file defines, whether used or not."""

    drawings: Drawings
    declared: Collection[str] = ()

    def only(self, classes: Sequence[str], source: Path) -> Drawings:
        """Drop the regions of other classes. Their frames stay labelled."""
        regions = (region for regions in self.drawings.values() for region in regions)
        present = {region.class_name for region in regions if region.class_name is not None}
        wanted = {None, *match_classes(classes, present, source, self.declared)}
        return {
            number: [region for region in regions if region.class_name in wanted]
            for number, regions in self.drawings.items()
        }


class DrawnLabels(Labels):
    def __init__(self, drawings: Mapping[int, Sequence[Region]], shape: tuple[int, int]) -> None:
        objects = (region for regions in drawings.values() for region in regions if not region.ignored)
        super().__init__(sorted(drawings), not any(isinstance(region.shape, Box) for region in objects))
        self._drawings = drawings
        self._shape = shape

    def _mask(self, number: int) -> np.ndarray:
        mask = np.full(self._shape, STATIC, np.uint8)
        for region in sorted(self._drawings[number], key=lambda region: not region.ignored):
            region.shape.paint(mask, IGNORED if region.ignored else MOVING)
        return mask

    def _boxes(self, number: int) -> np.ndarray:
        bounds = [region.shape.bounds() for region in self._drawings[number] if not region.ignored]
        corners = np.array([(box.x, box.y, box.x + box.width, box.y + box.height) for box in bounds])
        corners = corners.reshape(-1, 2, 2).clip(0, self._shape[::-1])
        sizes = corners[:, 1] - corners[:, 0]
        return np.hstack([corners[:, 0], sizes])[(sizes > 0).all(axis=1)]


def match_classes(
    classes: Sequence[str], present: Collection[str], source: Path, declared: Collection[str] = ()
) -> set[str]:
    """The names in `present` that `classes` asks for, in any case. Some may be only `declared`, not all."""
    asked, known = set(map(_plain, classes)), set(map(_plain, [*present, *declared]))
    wanted = {name for name in present if _plain(name) in asked}
    if missing := [name for name in classes if _plain(name) not in known or not wanted]:
        listed = ", ".join(sorted(present))
        fix = f"the classes present are {listed}" if present else "these labels have no classes to choose"
        raise InputError(f"{source}: no object is of class {missing[0]!r}; {fix}")
    return wanted


def _plain(name: str) -> str:
    return name.strip().casefold()

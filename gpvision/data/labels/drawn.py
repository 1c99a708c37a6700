"""Labels that were drawn as shapes, each of a class."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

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


def keep_classes(drawings: Drawings, classes: Sequence[str], source: Path) -> Drawings:
    """Drop the regions of other classes. Their frames stay labelled."""
    present = {region.class_name for regions in drawings.values() for region in regions}
    wanted = {None, *match_classes(classes, {name for name in present if name is not None}, source)}
    return {
        number: [region for region in regions if region.class_name in wanted]
        for number, regions in drawings.items()
    }


def match_classes(classes: Iterable[str], present: Collection[str], source: Path) -> set[str]:
    """The names in `present` that `classes` asks for, whatever their case."""
    wanted = set()
    for asked in classes:
        matches = {name for name in present if name.strip().casefold() == asked.strip().casefold()}
        if not matches:
            listed = ", ".join(sorted(present))
            fix = f"the classes present are {listed}" if present else "these labels have no classes to choose"
            raise InputError(f"{source}: no object is of class {asked!r}; {fix}")
        wanted |= matches
    return wanted

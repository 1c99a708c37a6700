"""What readers find in label files, and the labels that are painted from it."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.labels.core import IGNORED, MOVING, STATIC, Labels
from gpvision.data.labels.shapes import Box, MaskFile, Shape, TurnedBox
from gpvision.errors import InputError

# The shape of a picture whose coordinates are fractions of its height and width.
FRACTIONS = (1, 1)


@dataclass(frozen=True)
class Region:
    """`class_name` is None where the format has no classes. Such a region counts whatever is wanted."""

    shape: Shape
    class_name: str | None
    ignored: bool = False
    # The same in every frame that shows the object, where the format has one.
    identity: str | None = None

    @property
    def value(self) -> int:
        return IGNORED if self.ignored else value_of_class(self.class_name or "")


@dataclass(frozen=True)
class Annotation:
    """The regions of one named picture, from the lowest up. Without any, the picture shows nothing."""

    name: str
    source: Path
    """The label file."""
    regions: list[Region]
    shape: tuple[int, int] | None = None
    """The height and width that the coordinates refer to, if the file says, or FRACTIONS."""
    picture: Path | bytes | None = None
    """The picture itself, if the export includes it."""
    strokes: Sequence[Region] = ()
    """Lines, which enclose no object. They are scribbles or cracks to segmentation, and nothing to other tasks."""


# The regions of each labelled frame, by its number. An empty list is a frame with nothing in it.
Drawings = dict[int, list[Region]]


class Export(NamedTuple):
    """Labels of pictures by name, which may be frames of a clip or unrelated photos."""

    annotations: Sequence[Annotation]
    declared: Collection[str] = ()
    """The classes that the files define, whether used or not."""
    by_cvat: bool = False
    """Whether CVAT wrote it in a form that does not say if the task was a video."""
    from_one: bool = False
    """Whether the format says that the numbers in the names count frames from 1."""
    numbered: bool = False
    """Whether each name is just the number of a frame of the clip."""
    only_lines: Sequence[Annotation] = ()
    """Pictures that count as labelled only where strokes are read."""

    def only(self, classes: Sequence[str] | None, source: Path, strict: bool = True) -> "Export":
        """Without the objects of other classes than `classes`, if those are given.

        Some of them may be only declared, not all. Unless `strict`, any may be unknown, and labels that have no
        classes count whole.
        """
        if not classes:
            return self
        present = {
            name for each in self.annotations for region in each.regions for name in classes_of(region)
        }
        if not (strict or present):
            return self
        asked = set(map(plain_name, classes))
        known = set(map(plain_name, [*present, *self.declared])) if strict else asked
        wanted = {name for name in present if plain_name(name) in asked}
        if missing := [name for name in classes if plain_name(name) not in known or not wanted]:
            listed = ", ".join(sorted(present))
            fix = f"the classes present are {listed}" if present else "these labels have no classes to choose"
            raise InputError(f"{source}: no object is of class {missing[0]!r}; {fix}")

        def is_kept(region: Region) -> bool:
            return region.class_name in wanted or not classes_of(region) or isinstance(region.shape, MaskFile)

        kept = [replace(each, regions=list(filter(is_kept, each.regions))) for each in self.annotations]
        return self._replace(annotations=kept)


# Labels of a video cannot be read without it.
VideoReader = Callable[[Clip], Export]


def merged(exports: Sequence[Export]) -> Export:
    return Export(
        [annotation for export in exports for annotation in export.annotations],
        {name for export in exports for name in export.declared},
        any(export.by_cvat for export in exports),
        only_lines=[annotation for export in exports for annotation in export.only_lines],
    )


class DrawnLabels(Labels):
    def __init__(self, drawings: Drawings, shape: tuple[int, int]) -> None:
        super().__init__(sorted(drawings), all(map(is_outlined, drawings.values())))
        self._drawings = drawings
        self._shape = shape

    def regions(self, number: int) -> list[Region]:
        return self._drawings[self._labelled(number)]

    def _mask(self, number: int) -> np.ndarray:
        return painted(self._drawings[number], self._shape)

    def _boxes(self, number: int) -> np.ndarray:
        shapes = objects(self._drawings[number])
        if any(isinstance(shape, MaskFile) for shape in shapes):
            return super()._boxes(number)
        corners = np.array([shape.bounds().corners()[::2] for shape in shapes])
        corners = corners.reshape(-1, 2, 2).clip(0, self._shape[::-1])
        sizes = corners[:, 1] - corners[:, 0]
        return np.hstack([corners[:, 0], sizes])[(sizes > 0).all(axis=1)]


def value_of_class(name: str) -> int:
    """What a class paints. Labelling tools reserve a name for the background and one for ignored areas."""
    if plain_name(name) in ("__ignore__", "_ignore_"):
        return IGNORED
    return STATIC if plain_name(name).strip("_") == "background" else MOVING


def objects(regions: Iterable[Region]) -> list[Shape]:
    return [region.shape for region in regions if region.value == MOVING]


def is_outlined(regions: Iterable[Region]) -> bool:
    return not any(isinstance(shape, Box | TurnedBox) for shape in objects(regions))


def shows_object(regions: Iterable[Region]) -> bool:
    return any(not isinstance(shape, MaskFile) or shape.bounds().width for shape in objects(regions))


def painted(regions: Sequence[Region], shape: tuple[int, int]) -> np.ndarray:
    """Objects cover ignored areas, and a background shape cuts a hole in what lies beneath it."""

    def layer(region: Region) -> int:
        # Most formats lose the order of layers, and nobody draws an object to hide it whole.
        if region.value == STATIC and any(map(region.shape.bounds().encloses, objects(regions))):
            return 0
        return 1 if region.value == IGNORED else 2

    mask = np.full(shape, STATIC, np.uint8)
    for region in sorted(regions, key=layer):
        region.shape.paint(mask, region.value)
    return mask


def classes_of(region: Region) -> Collection[str]:
    if isinstance(region.shape, MaskFile):
        return region.shape.classes
    name = region.class_name
    return [name] if name is not None and value_of_class(name) == MOVING else []


def plain_name(name: str) -> str:
    """A class's name without what typing varies: case, Unicode form, spaces around it and a full stop."""
    return unicodedata.normalize("NFKC", name).strip().rstrip(".").casefold()

"""One picture's labels in a form that can be edited."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from gpvision.data.class_masks import OBJECT, UNLABELLED
from gpvision.data.labels.core import IGNORED, MOVING, STATIC
from gpvision.data.labels.drawn import Region, painted
from gpvision.data.labels.shapes import Box, Runs

# LabelMe's name for an area that has no label.
IGNORE = "__ignore__"


class Markup(NamedTuple):
    """What no region covers is background. An unfinished picture has a region for all that is still unlabelled."""

    regions: list[Region]
    shape: tuple[int, int]
    finished: bool = True

    @classmethod
    def of_ids(cls, ids: np.ndarray, classes: Sequence[str], finished: bool = True) -> Self:
        """From a mask that counts `classes` from 1. Each connected object becomes a region."""
        present = np.flatnonzero(np.bincount(ids.ravel(), minlength=256))
        regions = [Region(Runs.of(ids == UNLABELLED), IGNORE)] if UNLABELLED in present else []
        for number in present[(present > 0) & (present < UNLABELLED)]:
            regions += [Region(Runs.of(*part), classes[number - 1]) for part in components(ids == number)]
        return cls(regions, ids.shape, finished)

    @classmethod
    def unlabelled(cls, shape: tuple[int, int]) -> Self:
        return cls([Region(Box(0, 0, *shape[::-1]), IGNORE)], shape, finished=False)

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(each.class_name or OBJECT for each in self.regions if each.value == MOVING))

    def ids(self, classes: Sequence[str]) -> np.ndarray:
        """A mask that counts `classes` from 1, and may hold `UNLABELLED`. Boxes are filled."""
        kinds = painted(self.regions, self.shape)
        ids = np.zeros(self.shape, np.uint8)
        for region in self.regions:
            if region.value == MOVING:
                region.shape.paint(ids, classes.index(region.class_name or OBJECT) + 1)
        ids[kinds == STATIC] = 0
        ids[kinds == IGNORED] = UNLABELLED
        return ids

    def without_boxes(self) -> tuple[Self, list[Region]]:
        """The outlined objects and the ignored areas, and apart from those, the objects that have only a box."""
        boxes, rest = list[Region](), list[Region]()
        for region in self.regions:
            (boxes if region.value == MOVING and isinstance(region.shape, Box) else rest).append(region)
        return self._replace(regions=rest), boxes


def components(mask: np.ndarray) -> list[tuple[np.ndarray, int, int]]:
    """Each connected part of a boolean mask, as a patch with its left and top."""
    _, numbered, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=8)
    return [
        (numbered[top : top + height, left : left + width] == number, left, top)
        for number, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1)
    ]

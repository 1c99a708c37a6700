"""What the page draws on a picture: its labels and the model's proposals, as outlines."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from gpvision.data.class_masks import OBJECT, UNLABELLED
from gpvision.data.labels.core import box_pixels
from gpvision.data.labels.shapes import Box
from gpvision.data.markup import Markup, components

# Closed lines of x and y, around an area and around its holes.
Outline = list[list[list[float]]]

# Of each kind and class, only the largest objects can be clicked one by one. The specks count as one.
MOST_OBJECTS = 300
# A proposal that adds less than this share to a labelled object, and only a thin rim, is not shown.
_LEAST_ADDED = 0.25


def marks_of(markup: Markup, classes: Sequence[str], found: Mapping[str, np.ndarray]) -> dict[str, Any]:
    outlined, boxes = markup.without_boxes()
    ids, own = markup.ids(classes), outlined.ids(classes)
    objects = [
        {"kind": "labelled", "label": each.class_name or OBJECT, "outline": [_corners(each.shape.bounds())]}
        for each in boxes
    ]
    for index, name in enumerate(classes, 1):
        objects += _objects("labelled", name, components(own == index))
    for name, mask in found.items():
        objects += _objects("rejected", name, components(_without_slivers(mask & (ids == 0))))
        if not markup.finished:
            objects += _objects(
                "proposed", name, _proposed(mask, ids, classes.index(name) + 1 if name in classes else -1)
            )
    # Whichever of the two is the exception in such a picture.
    area = {"ignored": ids == UNLABELLED} if markup.finished else {"background": ids == 0}
    return {"objects": objects} | {kind: outline_of(mask) for kind, mask in area.items()}


def outline_of(patch: np.ndarray, left: int = 0, top: int = 0) -> Outline:
    """Lines a quarter of a pixel within the mask's edges, which give exactly that mask when painted."""
    x, y, width, height = cv2.boundingRect(patch.view(np.uint8))
    doubled = patch[y : y + height, x : x + width].view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    lines = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0] if width else ()
    return [(line[:, 0] / 2 + (left + x + 0.25, top + y + 0.25)).tolist() for line in lines]


def _proposed(found: np.ndarray, ids: np.ndarray, index: int) -> list[tuple[np.ndarray, int, int]]:
    """Each object whole, with any strokes that are on it already."""
    parts = []
    for patch, left, top in components(found & ((ids == UNLABELLED) | (ids == index))):
        added = patch & (ids[top:, left:][: patch.shape[0], : patch.shape[1]] == UNLABELLED)
        if added.sum() > _LEAST_ADDED * patch.sum() or _without_slivers(added).any():
            parts.append((patch, left, top))
    return parts


def _without_slivers(mask: np.ndarray) -> np.ndarray:
    square = np.ones((3, 3), np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square, borderValue=0) > 0


def _objects(kind: str, label: str, parts: list[tuple[np.ndarray, int, int]]) -> list[dict[str, Any]]:
    outlines = [outline_of(*part) for part in sorted(parts, key=lambda part: -np.count_nonzero(part[0]))]
    specks = [line for outline in outlines[MOST_OBJECTS:] for line in outline]
    outlines = [*outlines[:MOST_OBJECTS], specks] if specks else outlines
    return [{"kind": kind, "label": label, "outline": outline} for outline in outlines]


def _corners(box: Box) -> list[list[float]]:
    """Where `outline_of` would put those of the box's pixels."""
    rows, columns = box_pixels((box.x, box.y, box.width, box.height))
    left, right, top, bottom = columns.start + 0.25, columns.stop - 0.25, rows.start + 0.25, rows.stop - 0.25
    return [[left, top], [right, top], [right, bottom], [left, bottom]]

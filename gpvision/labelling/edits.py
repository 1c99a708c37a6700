"""What the page asks to have changed. It names an object by the outline that it drew, as models come and go."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from gpvision.data.class_masks import UNLABELLED
from gpvision.data.labels.shapes import Box
from gpvision.data.markup import Markup

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Points = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1)]


class Paint(BaseModel):
    """Gives pixels to a class, or without one to the background."""

    label: str | None
    tool: Literal["outline", "brush", "box"]
    lines: Annotated[list[Points], Field(min_length=1)]
    width: Annotated[float, Field(ge=1, le=2000)] = 1
    # Whether pixels that have a label keep it.
    beneath: bool = False


class Edit(BaseModel):
    """Made twice, as after a lost reply, it changes nothing more."""

    number: int
    paints: list[Paint] = []
    # Whether all that is still unlabelled becomes background.
    finish: bool = False


def edited(
    markup: Markup, edit: Edit, classes: Sequence[str], object_in: Callable[[Box], np.ndarray]
) -> Markup:
    """A box among the labels stays a box, until it is painted over whole."""
    outlined, boxes = markup.without_boxes()
    ids = outlined.ids(classes)
    for paint in edit.paints:
        covered = _covered(paint, markup.shape, object_in)
        if paint.beneath:
            covered &= ids == UNLABELLED
        ids[covered] = 0 if paint.label is None else classes.index(paint.label) + 1
        boxes = [each for each in boxes if not covered[_box_mask(each.shape.bounds(), ids.shape)].all()]
    if edit.finish and not markup.finished:
        ids[ids == UNLABELLED] = 0
    after = Markup.of_ids(ids, classes, markup.finished or edit.finish)
    return after._replace(regions=[*after.regions, *boxes])


def _covered(paint: Paint, shape: tuple[int, int], object_in: Callable[[Box], np.ndarray]) -> np.ndarray:
    lines, canvas = [np.array(line) for line in paint.lines], np.zeros(shape, np.uint8)
    if paint.tool == "box":
        corners = lines[0].clip(0, shape[::-1])
        filled = _box_mask(box := Box.around(corners), shape)
        found = object_in(box) if paint.label and filled.any() else filled
        return found if found.any() else filled
    points, margin = np.concatenate(lines), paint.width + 1
    left, top = np.floor(points.min(axis=0) - margin).clip(0).astype(int)
    right, bottom = np.ceil(points.max(axis=0) + margin).clip(0).astype(int)
    patch, lines = canvas[top:bottom, left:right], [line - (left, top) for line in lines]
    if patch.size:
        patch[:] = (
            _brushed(lines, paint.width, patch.shape)
            if paint.tool == "brush"
            else _filled(lines, patch.shape)
        )
    return canvas > 0


def _brushed(lines: list[np.ndarray], width: float, shape: tuple[int, ...]) -> np.ndarray:
    """By distance, since OpenCV's thick lines are up to two pixels wider than asked."""
    rim = round(width)  # The brush may touch the picture from outside.
    away = np.ones(np.add(shape, 2 * rim), np.uint8)
    # A line needs two points, and a dab has one.
    cv2.polylines(away, [np.floor([line[0], *line]).astype(np.int32) + rim for line in lines], False, 0)
    return cv2.distanceTransform(away, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[rim:-rim, rim:-rim] < width / 2


def _filled(lines: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    doubled = np.zeros(2 * np.array(shape), np.uint8)
    return cv2.fillPoly(doubled, [np.floor(2 * line).astype(np.int32) for line in lines], 1)[::2, ::2]


def _box_mask(box: Box, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape, bool)
    box.paint(mask, True)
    return mask

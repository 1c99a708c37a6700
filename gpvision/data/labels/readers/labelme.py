"""LabelMe JSON: one file for each labelled picture."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel

from gpvision.data.labels.drawn import Annotation, Export, Region
from gpvision.data.labels.files import located
from gpvision.data.labels.shapes import Box, Polygons, Runs, Shape, Strokes, TurnedBox, as_points, ellipse

_POINTS, _LINES = ("point", "points"), ("line", "linestrip")


class _Shape(BaseModel):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    mask: str | None = None


class _Document(BaseModel):
    shapes: list[_Shape]
    imagePath: str | None = None
    imageData: str | None = None
    imageHeight: int | None = None
    imageWidth: int | None = None


def read_labelme(path: Path, content: Any) -> Export:
    with located(path):
        document = _Document.model_validate(content)
        picture = base64.b64decode(document.imageData or "") or None
    regions, strokes = [], []
    for index, drawn in enumerate(document.shapes):
        with located(f"{path}, at shapes.{index}"):
            if drawn.shape_type in _LINES:
                strokes.append(Region(Strokes([as_points(drawn.points, least=1)]), drawn.label))
            elif drawn.shape_type not in _POINTS:
                regions.append(Region(_shape(drawn), drawn.label))
    height, width = document.imageHeight, document.imageWidth
    shape = (height, width) if height and width else None
    return Export([Annotation(document.imagePath or path.name, path, regions, shape, picture, strokes)])


def _shape(drawn: _Shape) -> Shape:
    if drawn.shape_type in (None, "polygon"):
        return Polygons([as_points(drawn.points, least=3)])
    points = as_points(drawn.points, least=2)
    if drawn.shape_type in ("rotation", "oriented_rectangle") and len(points) == 4:
        return TurnedBox([points])
    if drawn.shape_type == "rectangle":
        return Box.around(points)
    if drawn.shape_type == "circle":
        return ellipse(points[0], float(np.linalg.norm(points[1] - points[0])))
    if drawn.shape_type == "mask" and drawn.mask:
        with Image.open(io.BytesIO(base64.b64decode(drawn.mask))) as patch:
            return Runs.of(np.asarray(patch.convert("L")) > 0, *map(int, points[0]))
    raise ValueError(f"cannot read this {drawn.shape_type}; draw a rectangle, polygon, circle or mask")

"""LabelMe JSON: one file for each labelled picture."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel

from gpvision.data.frames import Clip
from gpvision.data.labels.drawn import Drawn, Region
from gpvision.data.labels.files import located, require_size
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Box, Polygons, Runs, Shape, as_points, ellipse

_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_IGNORE_LABELS = ("__ignore__", "_ignore_")


class _Shape(BaseModel):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    mask: str | None = None


class _Document(BaseModel):
    shapes: list[_Shape]
    imagePath: str | None = None
    imageHeight: int | None = None
    imageWidth: int | None = None


def read_labelme(source: Path, contents: Mapping[Path, Any], clip: Clip) -> Drawn:
    pictures = []
    for path, content in contents.items():
        with located(path):
            document = _Document.model_validate(content)
        if document.imageHeight and document.imageWidth:
            require_size((document.imageHeight, document.imageWidth), clip.shape, path)
        regions = []
        for index, drawn in enumerate(document.shapes):
            if drawn.shape_type not in _WITHOUT_AREA:
                ignored = drawn.label in _IGNORE_LABELS
                with located(f"{path}, at shapes.{index}"):
                    regions.append(Region(_shape(drawn), None if ignored else drawn.label, ignored))
        pictures.append((document.imagePath or path.name, regions))
    return Drawn(Numbering(clip, source).arrange(pictures))


def _shape(drawn: _Shape) -> Shape:
    if drawn.shape_type in (None, "polygon"):
        return Polygons([as_points(np.array(drawn.points), least=3)])
    points = as_points(np.array(drawn.points), least=2)
    if drawn.shape_type in ("rectangle", "rotation", "oriented_rectangle"):
        return Box.around(points)
    if drawn.shape_type == "circle":
        return Polygons([ellipse(points[0], float(np.linalg.norm(points[1] - points[0])))])
    if drawn.shape_type == "mask" and drawn.mask:
        with Image.open(io.BytesIO(base64.b64decode(drawn.mask))) as patch:
            return Runs.of(np.asarray(patch.convert("L")) > 0, *map(int, points[0]))
    raise ValueError(f"cannot read this {drawn.shape_type}; draw a rectangle, polygon, circle or mask")

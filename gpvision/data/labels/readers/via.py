"""The VGG Image Annotator, versions 1 and 2: a saved project, or its annotations as JSON or CSV."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter

from gpvision.data.labels.drawn import Annotation, Export, Region
from gpvision.data.labels.files import located, read_rows
from gpvision.data.labels.shapes import Polygons, Shape, Strokes, as_points, box_of, ellipse

_CLASS_ATTRIBUTES = ("class", "label", "category", "type", "object", "name")


class _Geometry(BaseModel):
    name: str
    x: float = np.nan
    y: float = np.nan
    width: float = np.nan
    height: float = np.nan
    cx: float = np.nan
    cy: float = np.nan
    r: float = np.nan
    rx: float = np.nan
    ry: float = np.nan
    theta: float = 0
    all_points_x: list[float] = []
    all_points_y: list[float] = []


class _Region(BaseModel):
    shape_attributes: _Geometry
    region_attributes: dict[str, Any] = {}


class _Picture(BaseModel):
    filename: str
    regions: list[_Region] | dict[str, _Region]


def read_via(path: Path, content: Any) -> Export:
    with located(path):
        pictures = TypeAdapter(dict[str, _Picture]).validate_python(content.get("_via_img_metadata", content))
    listed: dict[str, list[_Region]] = {}
    for each in pictures.values():
        regions = each.regions.values() if isinstance(each.regions, dict) else each.regions
        listed.setdefault(each.filename, []).extend(regions)
    return _export(path, listed)


def read_via_csv(path: Path) -> Export:
    listed: dict[str, list[_Region]] = {}
    for place, cells in read_rows(path, "region_shape_attributes"):
        with located(place):
            if shape := json.loads(cells.get("region_shape_attributes") or "{}"):
                attributes = json.loads(cells.get("region_attributes") or "{}")
                region = _Region(shape_attributes=shape, region_attributes=attributes)
                listed.setdefault(cells.get("filename", ""), []).append(region)
    return _export(path, listed)


def _export(path: Path, listed: dict[str, list[_Region]]) -> Export:
    """VIA lists every picture that was loaded, so one without regions is unlabelled and not empty."""
    given = (each.region_attributes for regions in listed.values() for each in regions)
    attributes = Counter(key for values in given for key in values if values[key])
    usual = [key for name in _CLASS_ATTRIBUTES for key in attributes if key.casefold() == name]
    key = next(iter([*usual, *(key for key, _ in attributes.most_common())]), None)
    annotations: list[Annotation] = []
    only_lines: list[Annotation] = []
    for name, drawn in listed.items():
        with located(f"{path}, picture {name}"):
            shapes = (each for each in drawn if each.shape_attributes.name != "point")
            regions = [Region(_shape(each.shape_attributes), _class_name(each, key)) for each in shapes]
        strokes = [each for each in regions if isinstance(each.shape, Strokes)]
        areas = [each for each in regions if not isinstance(each.shape, Strokes)]
        if regions:
            (annotations if areas else only_lines).append(Annotation(name, path, areas, strokes=strokes))
    return Export(annotations, only_lines=only_lines)


def _class_name(region: _Region, key: str | None) -> str | None:
    if key is None:
        return None
    value = region.region_attributes.get(key)
    if isinstance(value, dict):  # Check boxes.
        value = next((option for option, is_ticked in value.items() if is_ticked), None)
    return str(value or "unnamed").strip()


def _shape(drawn: _Geometry) -> Shape:
    if drawn.name == "rect":
        return box_of(drawn.x, drawn.y, drawn.width, drawn.height)
    if drawn.name in ("polygon", "polyline"):
        points = list(zip(drawn.all_points_x, drawn.all_points_y, strict=True))
        return (
            Polygons([as_points(points, 3)]) if drawn.name == "polygon" else Strokes([as_points(points, 1)])
        )
    if drawn.name in ("circle", "ellipse"):
        radii = (drawn.r, drawn.r) if drawn.name == "circle" else (drawn.rx, drawn.ry)
        centre, reach = as_points([drawn.cx, drawn.cy, *radii], least=2)
        return ellipse(centre, reach, np.degrees(drawn.theta))
    raise ValueError(f"cannot read a {drawn.name}; draw a rectangle, polygon, circle or ellipse")

"""Plain lists of boxes by picture: CreateML's JSON and TensorFlow's CSV, from Roboflow or LabelImg."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt, TypeAdapter

from gpvision.data.labels.drawn import Annotation, Export, Region
from gpvision.data.labels.files import located, read_rows
from gpvision.data.labels.shapes import Box, as_points, box_of


class _Centred(BaseModel):
    x: float
    y: float
    width: float
    height: float


class _Object(BaseModel):
    label: str
    coordinates: _Centred


class _Picture(BaseModel):
    image: str
    annotations: list[_Object]


class _Row(BaseModel):
    filename: str
    width: PositiveInt
    height: PositiveInt
    xmin: float
    ymin: float
    xmax: float
    ymax: float


def read_createml(path: Path, content: Any) -> Export:
    def region(each: _Object) -> Region:
        box = each.coordinates
        return Region(
            box_of(box.x - box.width / 2, box.y - box.height / 2, box.width, box.height), each.label
        )

    with located(path):
        pictures = TypeAdapter(list[_Picture]).validate_python(content)
        return Export(
            [Annotation(each.image, path, list(map(region, each.annotations))) for each in pictures]
        )


def read_tensorflow_csv(path: Path) -> Export:
    pictures: dict[tuple[str, tuple[int, int]], list[Region]] = {}
    for place, cells in read_rows(path, "xmin"):
        with located(place):
            row = _Row.model_validate(cells)
            box = Box.around(as_points([row.xmin, row.ymin, row.xmax, row.ymax], least=2))
        pictures.setdefault((row.filename, (row.height, row.width)), []).append(
            Region(box, cells.get("class"))
        )
    return Export([Annotation(name, path, regions, shape) for (name, shape), regions in pictures.items()])

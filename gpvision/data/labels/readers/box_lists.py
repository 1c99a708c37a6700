"""Plain lists of boxes by picture: CreateML's JSON and TensorFlow's CSV, from Roboflow or LabelImg."""

from collections import defaultdict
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

    def box(self) -> Box:
        return box_of(self.x - self.width / 2, self.y - self.height / 2, self.width, self.height)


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
    annotations = []
    with located(path):
        for picture in TypeAdapter(list[_Picture]).validate_python(content):
            regions = [Region(each.coordinates.box(), each.label) for each in picture.annotations]
            annotations.append(Annotation(picture.image, path, regions))
    return Export(annotations)


def read_tensorflow_csv(path: Path) -> Export:
    pictures: dict[tuple[str, tuple[int, int]], list[Region]] = defaultdict(list)
    for place, cells in read_rows(path, "xmin"):
        with located(place):
            row = _Row.model_validate(cells)
            box = Box.around(as_points([row.xmin, row.ymin, row.xmax, row.ymax], least=2))
        pictures[row.filename, (row.height, row.width)].append(Region(box, cells.get("class")))
    return Export([Annotation(name, path, regions, shape) for (name, shape), regions in pictures.items()])

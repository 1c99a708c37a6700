"""YOLO text: one file for each picture, and a line for each object, in fractions of the picture's size."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML, YAMLError

from gpvision.data.labels.drawn import FRACTIONS, Annotation, Export, Region
from gpvision.data.labels.files import and_above, find, located, read_lines, read_text, stem_of
from gpvision.data.labels.shapes import Box, Polygons, Shape, as_points
from gpvision.errors import InputError

_YAML_FILES = ("data.yaml", "data.yml", "dataset.yaml")
NAME_FILES = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", *_YAML_FILES)
LISTS = ("train.txt", "val.txt", "valid.txt", "validation.txt", "test.txt")
_OTHER_TEXTS = ("classes.txt", "class_names.txt", "labelmap.txt", "temporalroi.txt", *LISTS)
_ROW = re.compile(r"\d+\s+[\d.]|\S+?([\s,;]+[-+.\de]+){3}")
_FRACTIONS = re.compile(r"\S+(\s+-?([01]|[01]?\.\d+|\d\.?\d*e-\d+)(?!\S)){4}")
_LAYOUT = "YOLO lines are a class number, then centre x, centre y, width and height, or a polygon's x y pairs"


def is_yolo(path: Path) -> bool:
    """Whether a file holds nothing, or fractions. MOT rows may have spaces too, but are in pixels."""
    return all(_FRACTIONS.match(line) for _, line in read_lines(path)[:1])


def read_yolo(source: Path, files: Sequence[Path]) -> Export:
    folders = and_above(files[0].parent, 2)
    class_names = _class_names(find(folders, *NAME_FILES))
    annotations = [Annotation(path.name, path, _regions(path, class_names), FRACTIONS) for path in files]
    by_cvat = files[0].parent.name.startswith("obj_")
    stems = {stem_of(path.name) for path in files}
    for listing in filter(None, (find(folders, name) for name in LISTS if source.is_dir())):
        listed = [line for _, line in read_lines(listing)]
        by_cvat |= any(name.startswith(("data/images/", "data/obj_")) for name in listed)
        without_file = [name for name in listed if stem_of(name) not in stems]
        if len(without_file) < len(listed):  # Otherwise it lists another split.
            annotations += [Annotation(name, files[0], [], FRACTIONS) for name in without_file]
            stems.update(map(stem_of, without_file))
    return Export(annotations, list(class_names.values()), by_cvat)


def holds_rows(path: Path) -> bool:
    """Whether a text file holds rows of numbers, or nothing under the name of a picture."""
    if path.name.lower() in _OTHER_TEXTS or path.name.lower().startswith("readme"):
        return False
    lines = read_lines(path)
    return any(_ROW.match(line) for _, line in lines) if lines else _names_a_picture(path)


def _names_a_picture(path: Path) -> bool:
    return re.search(r"\d", path.stem) is not None or path.parent.name == "labels"


def _regions(path: Path, class_names: dict[int, str]) -> list[Region]:
    regions = []
    for place, line in read_lines(path):
        try:
            class_id, *values = map(float, line.split())
        except ValueError:
            raise InputError(f"{place}: cannot read {line[:40]!r}; {_LAYOUT}") from None
        with located(place):
            if not class_id.is_integer() or len(values) < 4:
                raise ValueError(_LAYOUT)
            name = class_names.get(int(class_id), str(int(class_id)))
            regions.append(Region(_shape(values), name))
    return regions


def _shape(values: list[float]) -> Shape:
    # An odd value at the end is a confidence or a track's id.
    points = as_points(values[: len(values) // 2 * 2], least=2)
    if np.abs(points - 0.5).max() > 1:
        raise ValueError("YOLO's coordinates run from 0 to 1; divide them by the picture's width and height")
    if len(points) > 2:
        return Polygons.or_box([points])
    centre, extent = points
    if extent.min() < 0:
        raise ValueError(f"the box has a negative size; {_LAYOUT}")
    return Box(*(centre - extent / 2), *extent)


def _class_names(path: Path | None) -> dict[int, str]:
    if path is None:
        return {}
    if path.name.lower() not in _YAML_FILES:
        # A class may be called "#1", so here a comment needs a space after its mark.
        lines = map(str.strip, read_text(path).splitlines())
        return dict(enumerate(line for line in lines if line and not line.startswith("# ")))
    try:
        settings = YAML(typ="safe").load(read_text(path))
        if "kpt_shape" in settings:
            raise InputError(f"{path}: key points cannot be read; export the labels for detection")
        names = settings["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(index): str(name) for index, name in pairs}
    except InputError:
        raise
    except (YAMLError, LookupError, TypeError, AttributeError, ValueError):
        raise InputError(
            f"{path}: expected YAML with a list of classes, such as 'names: [car, bus]'"
        ) from None

"""YOLO text: one file for each picture, and a line for each object, in fractions of the picture's size."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML, YAMLError

from gpvision.data.frames import Clip
from gpvision.data.labels.drawn import Drawn, Region
from gpvision.data.labels.files import and_above, find, located, read_lines, read_text, visible, with_suffix
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Box, Polygons, Shape, as_points
from gpvision.errors import InputError

NAME_FILES = ("classes.txt", "obj.names", "classes.names", "data.yaml", "data.yml", "dataset.yaml")
_SPLITS = ("train", "val", "valid", "validation", "test")
_OTHER_TEXTS = ("classes.txt", "labelmap.txt", "readme.txt", "temporalroi.txt", "train.txt")
_ROW = re.compile(r"\d+\s+[\d.]|\S+?([\s,;]+[-+.\de]+){3}")
_FRACTIONS = re.compile(r"\S+(\s+-?([01]|[01]?\.\d+|\d\.?\d*e-\d+)(?!\S)){4}")
_LAYOUT = "YOLO lines are a class number, then centre x, centre y, width and height, or a polygon's x y pairs"


def label_files(folder: Path) -> list[Path]:
    """The text files that hold rows of numbers or nothing, in `folder` and a YOLO data set's subfolders."""
    files = [path for path in with_suffix(folder, ".txt") if _holds_rows(path)]
    for path in visible(folder):
        name = path.name.lower()
        if path.is_dir() and (name in ("labels", *_SPLITS) or name.startswith("obj_")):
            files += label_files(path)
    return files


def is_yolo(path: Path) -> bool:
    """Whether a file holds nothing, or fractions. MOT rows may have spaces too, but are in pixels."""
    return all(_FRACTIONS.match(line) for _, line in read_lines(path)[:1])


def read_yolo(source: Path, files: Sequence[Path], clip: Clip) -> Drawn:
    folders = and_above(files[0].parent, 2)
    class_names = _class_names(find(folders, *NAME_FILES))
    pictures = [(path.name, _regions(path, class_names, clip.shape)) for path in files]
    numbering = Numbering(clip, source)
    if source.is_dir() and (listing := find(folders, "train.txt")):
        listed = [line for _, line in read_lines(listing)]
        without_file = numbering.unmentioned(listed, (path.name for path in files))
        if len(without_file) < len(listed):  # Otherwise it lists another split.
            pictures += [(name, []) for name in without_file]
    drawings = numbering.arrange(pictures, by_cvat=files[0].parent.name.startswith("obj_"))
    return Drawn(drawings, class_names.values())


def _holds_rows(path: Path) -> bool:
    if path.name.lower() in _OTHER_TEXTS:
        return False
    lines = read_lines(path)
    return any(_ROW.match(line) for _, line in lines) if lines else re.search(r"\d", path.stem) is not None


def _regions(path: Path, class_names: dict[int, str], shape: tuple[int, int]) -> list[Region]:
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
            regions.append(Region(_shape(values, np.array(shape[::-1])), name))
    return regions


def _shape(values: list[float], size: np.ndarray) -> Shape:
    # An odd value at the end is a confidence or a track's id.
    points = as_points(values[: len(values) // 2 * 2], least=2)
    if np.abs(points - 0.5).max() > 1:
        raise ValueError("YOLO's coordinates run from 0 to 1; divide them by the picture's width and height")
    if len(points) > 2:
        return Polygons.or_box([points * size])
    centre, extent = points * size
    if extent.min() < 0:
        raise ValueError(f"the box has a negative size; {_LAYOUT}")
    return Box(*(centre - extent / 2), *extent)


def _class_names(path: Path | None) -> dict[int, str]:
    if path is None:
        return {}
    if path.suffix.lower() not in (".yaml", ".yml"):
        return dict(enumerate(line for _, line in read_lines(path)))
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

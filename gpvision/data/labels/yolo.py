"""YOLO text: one file for each picture, and a line for each object, in fractions of the picture's size."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML, YAMLError

from gpvision.data.frames import Clip
from gpvision.data.labels.drawn import Drawings, Region
from gpvision.data.labels.files import and_above, find, located, read_lines, read_text, visible, with_suffix
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Box, Polygons, Shape, as_points
from gpvision.errors import InputError

NAME_FILES = ("classes.txt", "obj.names", "classes.names", "data.yaml", "data.yml", "dataset.yaml")
_SPLITS = ("train", "val", "valid", "validation", "test")
_LAYOUT = "YOLO lines are a class number, then centre x, centre y, width and height, or a polygon's x y pairs"


def label_files(folder: Path, numbering: Numbering) -> list[Path]:
    """The text files that name frames, in `folder` and the subfolders that YOLO data sets have."""
    files = [path for path in with_suffix(folder, ".txt") if numbering.names_a_frame(path.name)]
    for path in visible(folder):
        name = path.name.lower()
        if path.is_dir() and (name in ("labels", *_SPLITS) or name.startswith("obj_")):
            files += label_files(path, numbering)
    return files


def is_yolo_line(line: str) -> bool:
    """MOT rows may be set apart by spaces too, but their sizes are in pixels."""
    fields = line.split()
    return len(fields) >= 5 and all(field.startswith(("0.", "1.0")) for field in fields[3:5])


def read_yolo(source: Path, files: Sequence[Path], clip: Clip) -> Drawings:
    folders = and_above(files[0].parent, 2)
    class_names = _class_names(find(folders, *NAME_FILES))
    pictures = [(path.name, _regions(path, class_names, clip.shape)) for path in files]
    numbering = Numbering(clip, source)
    listing = find(folders, "train.txt")
    listed = [line for _, line in read_lines(listing)] if listing else []
    if numbering.is_video_export(listed) and not numbering.is_video_export([name for name, _ in pictures]):
        # Empty frames may have no file, so only the list shows that the names count from 0.
        pictures.append(("frame_000000", []))
    return numbering.arrange(pictures, by_cvat=files[0].parent.name.startswith("obj_"))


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
    return Box(*(centre - extent / 2), *extent)


def _class_names(path: Path | None) -> dict[int, str]:
    if path is None:
        return {}
    if path.suffix.lower() not in (".yaml", ".yml"):
        return dict(enumerate(line for _, line in read_lines(path)))
    try:
        names = YAML(typ="safe").load(read_text(path))["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(index): str(name) for index, name in pairs}
    except InputError:
        raise
    except (YAMLError, LookupError, TypeError, AttributeError, ValueError):
        raise InputError(
            f"{path}: expected YAML with a list of classes, such as 'names: [car, bus]'"
        ) from None

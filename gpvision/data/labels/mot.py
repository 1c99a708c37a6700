"""MOTChallenge text: frame, id, left, top, width, height, then optionally a flag, a class and more."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from gpvision.data.frames import Clip
from gpvision.data.labels.drawn import Drawings, Drawn, Region
from gpvision.data.labels.files import find, located, read_lines
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Box

_HEADINGS = {
    "frame": r"frame(id|no|nr|num|number|index)?",
    "x": r"(bb|bbox|box)?(x|left|x1|xmin|xtl)",
    "y": r"(bb|bbox|box)?(y|top|y1|ymin|ytl)",
    "width": r"(bb|bbox|box)?(w|width)",
    "height": r"(bb|bbox|box)?(h|height)",
    "flag": r"conf|confidence|flag|notignored|consider",
    "class": r"class(id|name)?|label|category",
}
_REQUIRED = ("frame", "x", "y", "width", "height")
_BOX_COLUMNS = {"frame": 0, "x": 2, "y": 3, "width": 4, "height": 5, "flag": 6}
_LAYOUT = "MOT rows are frame,id,left,top,width,height"
_MOT16_CLASSES = (
    "pedestrian,person on vehicle,car,bicycle,motorbike,non motorized vehicle,static person,distractor,"
    "occluder,occluder on the ground,occluder full,reflection"
)


def read_mot(path: Path, clip: Clip) -> Drawn:
    listed = find([path.parent], "labels.txt")
    own_names = listed is not None and not listed.samefile(path)
    names = [line for _, line in read_lines(listed)] if listed and own_names else _MOT16_CLASSES.split(",")
    class_names = {str(index): name for index, name in enumerate(names, start=1)}
    by_count: Drawings = defaultdict(list)
    header = None
    for place, line in read_lines(path):
        with located(place):
            fields = _split(line)
            if not any(fields):
                continue
            if not by_count and sum(map(_is_number, fields)) < min(4, len(fields)):  # A title or a header.
                header = _header(fields) or header
                continue
            # Rows of ten have a position in the world where rows of eight or nine have the class.
            columns = header or _BOX_COLUMNS | ({"class": 7} if len(fields) < 10 or own_names else {})
            count, region = _row(
                {key: fields[at] for key, at in columns.items() if at < len(fields)}, class_names
            )
        by_count[count].append(region)
    numbering = Numbering(clip, path)
    numbers = numbering.of_counts(by_count)
    drawings = numbering.of_video({numbers[count]: regions for count, regions in by_count.items()})
    return Drawn(drawings, names if own_names else ())


def _split(line: str) -> list[str]:
    separator = next((mark for mark in ";\t," if mark in line), " ")
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{error}; {_LAYOUT}") from None
    while fields and not fields[-1].strip():
        fields.pop()
    return [field.strip().replace(",", ".") for field in fields]  # Spreadsheets' decimal commas.


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) is not None


def _header(fields: list[str]) -> dict[str, int] | None:
    headings = [re.sub(r"[^a-z0-9]", "", field.lower()) for field in fields]
    columns: dict[str, int] = {}
    for at, heading in enumerate(headings):
        for key, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, heading):
                columns.setdefault(key, at)
    if len(columns) < 3:
        return None
    if missing := [key for key in _REQUIRED if key not in columns]:
        raise ValueError(f"the header has no column for {' or '.join(missing)}; {_LAYOUT}")
    return columns


def _row(fields: Mapping[str, str], class_names: Mapping[str, str]) -> tuple[int, Region]:
    for key in _REQUIRED:
        if not _is_number(fields.get(key, "")) or not math.isfinite(float(fields[key])):
            raise ValueError(f"{key} is {fields.get(key, '')!r}, not a number; {_LAYOUT}")
    count, x, y, width, height = (float(fields[key]) for key in _REQUIRED)
    if count < 1 or not count.is_integer():
        raise ValueError(f"the frame is {fields['frame']}, but MOT counts whole frames from 1; renumber them")
    if width < 0 or height < 0:
        raise ValueError(f"the box is {width:g} wide and {height:g} high; {_LAYOUT}")
    class_id = fields.get("class", "")
    if _is_number(class_id):
        class_id = f"{float(class_id):g}"
    class_name = None if class_id in ("", "-1") else class_names.get(class_id, class_id)
    ignored = _is_number(fields.get("flag", "")) and float(fields["flag"]) == 0
    return int(count), Region(Box(x, y, width, height), class_name, ignored)

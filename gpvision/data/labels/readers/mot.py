"""MOTChallenge text: frame, id, left, top, width, height, then optionally a flag, a class and more."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple
from itertools import pairwise
from pathlib import Path

from gpvision.data.clip import Clip
from gpvision.data.labels.drawn import Drawings, Export, Region
from gpvision.data.labels.files import and_above, find, located, read_lines
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.placing import refuse_samples
from gpvision.data.labels.shapes import Box
from gpvision.errors import InputError

_HEADINGS = {
    "frame": r"frame(id|no|nr|num|number|index)?",
    "id": r"(track|object)?id",
    "x": r"(bb|bbox|box)?(x|left|x1|xmin|xtl)",
    "y": r"(bb|bbox|box)?(y|top|y1|ymin|ytl)",
    "width": r"(bb|bbox|box)?(w|width)",
    "height": r"(bb|bbox|box)?(h|height)",
    "flag": r"conf|confidence|flag|notignored|consider",
    "class": r"class(id|name)?|label|category",
}
_REQUIRED = ("frame", "x", "y", "width", "height")
_BOX_COLUMNS = {"frame": 0, "id": 1, "x": 2, "y": 3, "width": 4, "height": 5, "flag": 6}
_LAYOUT = "MOT rows are frame,id,left,top,width,height"
# An object that returns with its id after more frames than this was not hidden; the frames were deleted.
_LONGEST_OCCLUSION = 25
_MOT16_CLASSES = (
    "pedestrian,person on vehicle,car,bicycle,motorbike,non motorized vehicle,static person,distractor,"
    "occluder,occluder on the ground,occluder full,reflection"
)


def read_mot(path: Path, clip: Clip) -> Export:
    listed = find([path.parent], "labels.txt")
    own_names = listed is not None and not listed.samefile(path)
    names = [line for _, line in read_lines(listed)] if listed and own_names else _MOT16_CLASSES.split(",")
    class_names = {str(index): name for index, name in enumerate(names, start=1)}
    by_count: Drawings = defaultdict(list)
    tracks = defaultdict(set)
    origin = int(_is_motchallenge(path) and not own_names)
    header, separator = None, None
    for place, line in read_lines(path):
        with located(place):
            # A cell may hold other marks, so the first header or row settles the separator for the rest.
            mark = separator or max(";\t, ", key=lambda mark: _evidence(_split(line, mark)))
            fields = _split(line, mark)
            if not any(fields):
                continue
            if not by_count and sum(map(_is_number, fields)) < min(4, len(fields)):
                if found := _header(fields):
                    header, separator = found, mark
                    continue
                if not header and not _is_number(fields[0]):  # A title.
                    continue
            separator = mark
            # Rows of ten have a position in the world where rows of eight or nine have the class.
            columns = header or _BOX_COLUMNS | ({"class": 7} if len(fields) < 10 or own_names else {})
            cells = {key: fields[at] for key, at in columns.items() if at < len(fields)}
            count, region = _row(cells, class_names, origin)
        by_count[count].append(region)
        tracks[cells.get("id", "-1")].add(count)
    numbering = Numbering(clip, path)
    numbers = numbering.of_counts(by_count)
    deleted = {
        number
        for start, end in pairwise(sorted(numbers))
        if end - start > _LONGEST_OCCLUSION
        and any({start, end} <= tracks[key] for key in tracks.keys() - {"-1"})
        for number in range(numbers[start] + 1, numbers[end])
    }
    drawings = numbering.of_video({numbers[count]: regions for count, regions in by_count.items()}, deleted)
    export = numbering.export(drawings, names if own_names else ())
    if own_names and not clip.names():  # CVAT numbers pictures by position unless their names are all digits.
        refuse_samples(export, clip, path)
    return export


def read_tracks(
    path: Path, clip: Clip, classes: Collection[str] = ()
) -> dict[int, dict[int, Sequence[float]]]:
    """By frame and then by identity, the x, y, width and height of the boxes that count."""
    tracks: dict[int, dict[int, Sequence[float]]] = {}
    identities: dict[str, int] = {}
    for frame in read_mot(path, clip).annotations:
        boxes = tracks[int(frame.name)] = {}
        for region in frame.regions:
            if region.identity in (None, "", "-1"):
                raise InputError(f"{path}: a box of frame {frame.name} has no id; {_LAYOUT}")
            if not region.ignored and (not classes or region.class_name in (None, *classes)):
                boxes[identities.setdefault(str(region.identity), len(identities))] = astuple(region.shape)
    return tracks


def _is_motchallenge(path: Path) -> bool:
    """Whether the file lies in a sequence of MOTChallenge, which alone counts pixels from 1."""
    return path.absolute().match("gt/gt.txt") or find(and_above(path.parent, 1), "seqinfo.ini") is not None


def _evidence(fields: list[str]) -> int:
    """How many fields are numbers or headings, up to as many as a row needs."""
    is_known = (_is_number(field) or _column(field) is not None for field in fields)
    return min(sum(is_known), len(_REQUIRED))


def _split(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{error}; {_LAYOUT}") from None
    while fields and not fields[-1].strip():
        fields.pop()
    fields = [field.strip() for field in fields]
    # Spreadsheets' decimal commas.
    return [dotted if _is_number(dotted := field.replace(",", ".")) else field for field in fields]


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) is not None


def _column(heading: str) -> str | None:
    plain = re.sub(r"[^a-z0-9]", "", heading.lower())
    return next((key for key, pattern in _HEADINGS.items() if re.fullmatch(pattern, plain)), None)


def _header(fields: list[str]) -> dict[str, int] | None:
    columns = {key: at for at, field in reversed(list(enumerate(fields))) if (key := _column(field))}
    if len(columns) < 3:
        return None
    if missing := [key for key in _REQUIRED if key not in columns]:
        raise ValueError(f"the header has no column for {' or '.join(missing)}; {_LAYOUT}")
    return columns


def _row(fields: Mapping[str, str], class_names: Mapping[str, str], origin: int) -> tuple[int, Region]:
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
    return int(count), Region(
        Box(x - origin, y - origin, width, height), class_name, ignored, fields.get("id")
    )

"""The VOT challenge's groundtruth.txt: one object, with a line for each frame."""

import re
from pathlib import Path

import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.labels.drawn import Export, Region
from gpvision.data.labels.files import located, read_lines
from gpvision.data.labels.numbering import Numbering
from gpvision.data.labels.shapes import Shape, TurnedBox, as_points, box_of


def is_vot(path: Path) -> bool:
    """MOT's rows may have eight numbers too, but those are not the corners of a rectangle."""
    if path.name.lower() != "groundtruth.txt" or not (lines := read_lines(path)):
        return False
    try:
        values = _values(lines[0][1])
    except ValueError:
        return False
    return len(values) == 4 or np.allclose(values[0:2] + values[4:6], values[2:4] + values[6:8], atol=1)


def read_vot(path: Path, clip: Clip) -> Export:
    """NaN means that the object is away."""
    numbering, drawings = Numbering(clip, path), {}
    for position, (place, line) in enumerate(read_lines(path), start=1):
        with located(place):
            values = _values(line)
            regions = [Region(_shape(values), None)] if np.isfinite(values).all() else []
        drawings[numbering.at_position(position)] = regions
    return numbering.export(drawings)


def _shape(values: np.ndarray) -> Shape:
    return box_of(*values) if len(values) == 4 else TurnedBox([as_points(values, least=4)])


def _values(line: str) -> np.ndarray:
    fields = re.split(r"[,\s]+", line)
    if len(fields) not in (4, 8):
        raise ValueError("expected left, top, width and height, or x and y of four corners")
    return np.array(fields, float)

"""Labelling a user's masks or still pictures."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from gpvision.data.drawing import draw_boxes
from gpvision.data.picture_sets import input_files, warn_of
from gpvision.data.pictures import read_picture
from gpvision.errors import InputError
from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.silhouettes.base import ShapeMethod, is_confident
from gpvision.plugins.silhouettes.masks import MaskReader
from gpvision.plugins.silhouettes.shapes import main_object
from gpvision.vision.labelling import Labelled, label_files, legible

_BOX = ("x", "y", "width", "height")
_EMPTY = "the mask is empty, so there is no label"
_APART = "only the largest object is labelled, and much of the mask lies apart from it"
_MUCH = 0.25


def label_silhouettes(model: ShapeMethod, request: ApplyRequest) -> None:
    reader = MaskReader(model.polarity, [request.subtract] if request.subtract else [])
    files = [file for file in input_files(request.inputs) if not reader.is_background(file)]
    if not files:
        raise InputError(f"{request.inputs[0]}: is only the background; give pictures with an object too")
    noted: dict[str, list[Path]] = defaultdict(list)

    def label(path: Path) -> Labelled:
        reading = reader.read(path)
        rows, notes = [], list(reading.notes) if reading.masks else [_EMPTY]
        for mask in reading.masks:
            box, shape = main_object(mask)
            ((name, score),) = model.classify_shapes([shape])
            rows.append({"label": name, "score": round(score, 4), "confident": bool(is_confident(score))})
            rows[-1] |= zip(_BOX, box, strict=True)
            if np.count_nonzero(shape) < (1 - _MUCH) * np.count_nonzero(mask) and _APART not in notes:
                notes.append(_APART)
        for note in notes:
            noted[note].append(path)
        written = [row | {"note": "; ".join(notes)} for row in rows or [{}]]
        return Labelled(written, lambda: _marked(path, rows))

    try:
        label_files(files, request, ("label", "score", "confident", *_BOX), label)
        if len(noted[_EMPTY]) == len(files):
            raise InputError(f"{noted.pop(_EMPTY)[0]}: {_EMPTY}; give one that shows an object")
    finally:
        for note, paths in noted.items():
            warn_of(paths, note)


def _marked(path: Path, rows: list[dict[str, Any]]) -> np.ndarray:
    picture = read_picture(path)
    # A mask of 0 and 1 would look black.
    picture, zoom = legible(picture * (255 // max(1, picture.max())))
    boxes = [[row[key] * zoom for key in _BOX] for row in rows]
    return draw_boxes(picture, boxes, [f"{row['label']} {row['score']:.2f}" for row in rows])

"""`gpvision apply`: masks, outlined pictures, and a row for each object."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from gpvision.data.drawing import PALETTE, outline
from gpvision.data.picture_sets import input_files
from gpvision.data.pictures import as_bgr
from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.segmentation.base import SegmentationMethod, pixels_of
from gpvision.vision.labelling import Labelled, label_files
from gpvision.vision.segmentation.objects import MEASURES, measure_objects, number_objects, parted


def apply_to_files(model: SegmentationMethod, request: ApplyRequest) -> None:
    needs_objects = request.csv or request.min_size or (request.pictures and model.split)

    def label(path: Path) -> Labelled:
        picture = pixels_of(path)
        mask, confidence = model.answer(picture)
        rows, drawn = [], mask.copy() if model.split else mask
        for name, value in zip(model.classes_, model.ids_, strict=True) if needs_objects else ():
            numbers = number_objects(mask == value, split=model.split)
            table = measure_objects(numbers, confidence)
            is_small = table[:, MEASURES.index("area")] < (request.min_size or 0)
            if is_small.any():
                dropped = np.r_[False, is_small][numbers]
                mask[dropped] = drawn[dropped] = 0
            if model.split:
                drawn[(numbers > 0) & ~parted(numbers)] = 0
            rows += [{"label": name, **dict(_row(each))} for each in table[~is_small]]
        rows = [row | {"frame": 1, "object": number} for number, row in enumerate(rows, 1)]
        return Labelled(rows, lambda: outlined(as_bgr(picture, model.levels_), drawn, model.ids_), mask)

    label_files(input_files(request.inputs), request, ("frame", "object", "label", *MEASURES), label)


def outlined(picture: np.ndarray, mask: np.ndarray, ids: Sequence[int]) -> np.ndarray:
    for value, colour in zip(ids, cycle(PALETTE)):
        picture = outline(picture, mask == value, colour)
    return picture


def _row(measures: np.ndarray) -> Iterator[tuple[str, float]]:
    for name, value in zip(MEASURES, measures.tolist(), strict=True):
        yield name, round(value, 3 if name == "score" else 1 if name.startswith("centre") else None)

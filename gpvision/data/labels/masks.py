"""A folder with one picture for each labelled frame."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from gpvision.data.frames import Clip
from gpvision.data.labels.core import MOVING, STATIC, Labels
from gpvision.data.labels.files import and_above, find, located, read_text, require_size
from gpvision.data.labels.mask_values import Convention, Survey, choose_convention, read_values
from gpvision.data.labels.numbering import Numbering
from gpvision.data.pictures import list_pictures
from gpvision.errors import InputError

SURVEYED_MASKS = 48


class MaskFiles(Labels):
    def __init__(self, paths: dict[int, Path], convention: Convention) -> None:
        super().__init__(sorted(paths), outlined=True)
        self._paths = paths
        self._convention = convention

    def _mask(self, number: int) -> np.ndarray:
        with located(self._paths[number]):
            return self._convention.decode(read_values(self._paths[number]))


def read_masks(folder: Path, clip: Clip, classes: Sequence[str] | None) -> Labels:
    numbering = Numbering(clip, folder)
    files = [path for path in list_pictures(folder) if numbering.names_a_frame(path.name)]
    if not files:
        raise InputError(
            f"{folder}: no picture here names a frame; end each mask's name with its frame's number"
        )
    names = [path.name for path in files]
    paths = _within_temporal_roi(dict(zip(numbering.of_names(names), files, strict=True)), folder)
    lossy = False
    for path in paths.values():
        with located(path), Image.open(path) as picture:
            require_size((picture.height, picture.width), clip.shape, path)
            lossy |= picture.format == "JPEG"
    survey = _survey(list(paths.values()), every_mask=bool(classes))
    labels = MaskFiles(paths, choose_convention(survey, folder, classes, lossy))
    _require_dark_background(labels, folder)
    if numbering.is_video_export(names):  # CVAT writes a blank mask for each frame that nobody looked at.
        occupied = [number for number, path in paths.items() if read_values(path).any()]
        return labels.subset(paths.keys() & numbering.labelled_throughout(occupied))
    return labels


def _within_temporal_roi(paths: dict[int, Path], folder: Path) -> dict[int, Path]:
    roi = find(and_above(folder, 1), "temporalROI.txt")
    if roi is None:
        return paths
    limits = re.fullmatch(r"\s*(\d+)[\s,;]+(\d+)\s*", read_text(roi))
    if limits is None:
        raise InputError(f"{roi}: expected the first and the last labelled frame, such as '470 1700'")
    first, last = map(int, limits.groups())
    kept = {number: path for number, path in paths.items() if first <= number <= last}
    if not kept:
        raise InputError(f"{roi}: no mask in {folder} lies in frames {first} to {last}; correct or remove it")
    return kept


def _survey(paths: Sequence[Path], every_mask: bool) -> Survey:
    """Count the values of masks from all through the folder, and of more while none has shown an object."""
    stride = -(-len(paths) // SURVEYED_MASKS)
    survey = Survey()
    for start in range(stride):
        for path in paths[start::stride]:
            survey.add(read_values(path))
        if survey.shows_objects() and not every_mask:
            break
    return survey


def _require_dark_background(labels: Labels, folder: Path) -> None:
    masks = (labels.mask(number) for number in labels.numbers)
    if all(np.count_nonzero(mask == MOVING) > 3 * np.count_nonzero(mask == STATIC) for mask in masks):
        raise InputError(
            f"{folder}: every picture marks most of its frame as an object; "
            "masks show objects in white or a colour on black, so invert them or give another folder"
        )

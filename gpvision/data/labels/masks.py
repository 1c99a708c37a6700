"""A folder with one picture for each labelled frame."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from gpvision.data.clip import Clip
from gpvision.data.labels.core import MOVING, Labels
from gpvision.data.labels.drawn import Annotation, DrawnLabels, Export, Region
from gpvision.data.labels.files import and_above, find, located, read_text
from gpvision.data.labels.mask_values import Convention, Survey, choose_convention, class_names, read_values
from gpvision.data.labels.numbering import Numbering, is_by_roboflow, last_number
from gpvision.data.labels.placing import place
from gpvision.data.labels.shapes import MaskFile
from gpvision.data.pictures import list_pictures
from gpvision.errors import InputError

SURVEYED_MASKS = 48

_LABEL_STUDIO_BRUSH = re.compile(r"task-\d+-annotation-\d+-by-")


def read_masks(folder: Path, clip: Clip, classes: Sequence[str] | None) -> Labels:
    """The masks of a clip's frames, all of which may be blank."""
    export = mask_export(folder, list_pictures(folder), classes, Numbering(clip, folder).names_a_frame)
    return DrawnLabels(place(export.only(classes, folder), clip, folder), clip.shape)


def mask_export(
    folder: Path, files: Sequence[Path], classes: Sequence[str] | None, is_wanted: Callable[[str], bool]
) -> Export:
    """The masks among `files` whose names are wanted. Of their classes, only `classes` are painted, if any.

    With None for `classes`, a sample of the masks is surveyed, and a rare class may go unlisted.
    """
    if brushed := next((path for path in files if _LABEL_STUDIO_BRUSH.match(path.name)), None):
        raise InputError(
            f"{folder}: names such as {brushed.name} hold no frame, only Label Studio's own numbers; "
            "export the project as JSON, which has both the brushed masks and their pictures' names"
        )
    if any(is_by_roboflow(path.name) for path in files):  # It keeps each mask beside its picture.
        files = [path for path in files if path.stem.endswith("_mask")] or files
    files = [path for path in files if is_wanted(path.name)]
    if not files:
        raise InputError(
            f"{folder}: no picture here names a frame; end each mask's name with its frame's number"
        )
    roi = find(and_above(folder, 1), "temporalROI.txt")
    files = _within(roi, files) if roi else files
    shapes, lossy = [], False
    for path in files:
        with located(path), Image.open(path) as picture:
            shapes.append((picture.height, picture.width))
            lossy |= picture.format == "JPEG"
    survey = _survey(files, every_mask=classes is not None)
    convention, present = choose_convention(survey, files[0].parent, classes, lossy)
    masks = [MaskFile(partial(_read, path, convention), present) for path in files]
    _require_dark_background(masks, folder)
    annotations = [
        Annotation(re.sub(r"(\.rf\.\w+)_mask", r"\1", path.name), path, [Region(mask, None)], shape)
        for path, mask, shape in zip(files, masks, shapes, strict=True)
    ]
    by_cvat = find(and_above(folder, 1), "labelmap.txt") is not None
    return Export(annotations, list(class_names(files[0].parent).values()), by_cvat, from_one=roi is not None)


def _read(path: Path, convention: Convention) -> np.ndarray:
    with located(path):
        return convention.decode(read_values(path))


def _within(roi: Path, files: Sequence[Path]) -> list[Path]:
    limits = re.fullmatch(r"\s*(\d+)[\s,;]+(\d+)\s*", read_text(roi))
    if limits is None:
        raise InputError(f"{roi}: expected the first and the last labelled frame, such as '470 1700'")
    first, last = map(int, limits.groups())
    kept = [path for path in files if first <= (last_number(path.name) or 0) <= last]
    if not kept:
        raise InputError(f"{roi}: no mask lies in frames {first} to {last}; correct or remove it")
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


def _require_dark_background(files: Sequence[MaskFile], folder: Path) -> None:
    masks = (file.read() for file in files)
    if all(np.count_nonzero(mask == MOVING) > 3 * np.count_nonzero(mask != MOVING) for mask in masks):
        raise InputError(
            f"{folder}: every picture marks most of its frame as an object; "
            "masks show objects in white or a colour on black, so invert them or give another folder"
        )

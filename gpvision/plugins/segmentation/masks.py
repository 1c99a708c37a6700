"""What the values of a user's masks mean."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gpvision.data.class_masks import MOST_CLASSES, OBJECT, UNLABELLED, are_instances
from gpvision.data.labels.mask_values import IGNORED_LEVELS, read_values
from gpvision.data.pictures import as_bgr
from gpvision.errors import InputError

# Scribbles cover less than this share of a picture, and the picture is no more than so much steeper on their rims.
_MOST_SCRIBBLED, _STEEPER = 0.2, 1.25


def as_class_masks(
    masks: Sequence[Any], shapes: Sequence[tuple[int, ...]], classes: Sequence[str]
) -> tuple[tuple[str, ...], list[np.ndarray]]:
    """The classes' names, and masks that count them from 1. Without `classes`, the values name themselves."""
    if len(masks) != len(shapes) or not masks:
        raise InputError(f"there are {len(shapes)} pictures and {len(masks)} masks; give one for each")
    arrays = [_whole_numbers(k, *each) for k, each in enumerate(zip(masks, shapes, strict=True))]
    if any(each.max() == 255 and 0 < each[each < 255].max(initial=0) < MOST_CLASSES for each in arrays):
        arrays = [np.where(each == 255, -1, each) for each in arrays]  # PASCAL VOC's mark for no label.
    values = sorted({value for each in arrays for value in np.unique(each[each > 0]).tolist()})
    if classes:
        if values and values[-1] > len(classes):
            raise InputError(
                f"a mask holds {values[-1]}, but `classes` names only the values up to {len(classes)}"
            )
        numbers, names = {value: value for value in values}, tuple(map(str, classes))
    elif 255 in values and {*values} <= {255, *IGNORED_LEVELS}:
        numbers, names = dict.fromkeys(IGNORED_LEVELS, UNLABELLED) | {255: 1}, (OBJECT,)
    elif len(values) < 2 or are_instances(arrays):
        numbers, names = dict.fromkeys(values, 1), (OBJECT,)
    else:
        numbers, names = {value: k for k, value in enumerate(values, 1)}, tuple(map(str, values))
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"the masks hold {len(names)} classes, and the limit is {MOST_CLASSES}; "
            "if they are blurred, cut them first, as in `mask > 127`"
        )
    keys, table = np.array([-1, 0, *values]), np.array([UNLABELLED, 0, *map(numbers.get, values)], np.uint8)
    return names, [table[np.searchsorted(keys, each)] for each in arrays]


def _whole_numbers(index: int, mask: Any, shape: tuple[int, ...]) -> np.ndarray:
    """With -1 where it has no label."""
    mask = read_values(Path(mask)) if isinstance(mask, str | PathLike) else np.ma.asarray(mask)
    if mask.ndim == 3 and (mask[..., :3] == mask[..., :1]).all():
        mask = mask[..., 0]
    if mask.shape != shape or mask.dtype.kind not in "buif":
        raise InputError(
            f"masks[{index}] is {mask.dtype} of shape {mask.shape}; give numbers of its picture's {shape}"
        )
    if mask.dtype.kind == "f":
        mask = np.ma.masked_invalid(mask).filled(-1)
        if (mask % 1).any():
            raise InputError(
                f"masks[{index}] holds fractions; give whole numbers, or cut it, as in `mask > 0.5`"
            )
    return np.ma.filled(mask.astype(np.int16 if mask.itemsize == 1 else np.int32), -1).clip(-1)


def looks_scribbled(pictures: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> bool:
    """Whether the marks are sparse, and the lowest class's rims lie on no edge, as an object's would."""
    if (
        any((mask == UNLABELLED).any() for mask in masks)
        or np.mean([np.mean(each > 0) for each in masks]) > _MOST_SCRIBBLED
    ):
        return False
    on_rims, within = [], []
    for picture, mask in zip(pictures, masks, strict=True):
        marked, square = (mask == 1).view(np.uint8), np.ones((3, 3), np.uint8)
        steepness = cv2.morphologyEx(
            cv2.GaussianBlur(as_bgr(picture), (5, 5), 1), cv2.MORPH_GRADIENT, square
        ).max(axis=2)
        on_rims.append(steepness[cv2.morphologyEx(marked, cv2.MORPH_GRADIENT, square) > 0])
        within.append(steepness[(cv2.dilate(marked, square, iterations=8) > 0) & (mask == 0)])
    rims, around = np.concatenate(on_rims), np.concatenate(within)
    return bool(rims.size and around.size and rims.mean() <= _STEEPER * around.mean())


def without_lowest_class(mask: np.ndarray) -> np.ndarray:
    """Class 1 becomes the background, and the background unlabelled."""
    return np.where((mask == 0) | (mask == UNLABELLED), UNLABELLED, mask - 1).astype(np.uint8)

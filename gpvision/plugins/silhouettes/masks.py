"""Finding the silhouettes in a file: a mask as people save them, or a still picture and its background."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from gpvision.data.labels.mask_values import Survey, read_values
from gpvision.data.pictures import read_picture
from gpvision.errors import InputError

Polarity = Literal["auto", "bright", "dark"]

_TRIMAP_VALUES, _TRIMAP_BACKGROUND = [1, 2, 3], 2
# Values below this number objects. From it on they are shades of grey.
_IDS = 32
_VOID = 255
# A picture with more shades than a mask's, and more than this share of middle tones, is a photograph.
_MIDDLE_TONES = 0.15
_LEAST_CHANGE = 20


class Reading(NamedTuple):
    """A boolean mask for each object, and what was assumed to get them."""

    masks: list[np.ndarray]
    notes: Sequence[str] = ()


class MaskReader:
    """With `backgrounds`, files are still pictures, and each is compared with the likest of its size."""

    def __init__(self, polarity: Polarity = "auto", backgrounds: Sequence[str | Path] = ()) -> None:
        self._polarity = polarity
        self._backgrounds = {Path(path).resolve(): _softened(read_picture(path)) for path in backgrounds}

    def is_background(self, path: Path) -> bool:
        return path.resolve() in self._backgrounds

    def read(self, path: Path) -> Reading:
        if self._backgrounds:
            return self._subtract(path)
        grey = read_picture(path, grey=True)
        # `values` keeps colours and 16-bit numbers apart, but only `grey` is upright by the EXIF tag.
        values = grey if _is_turned(path) else read_values(path)
        present = _distinct(values)
        if len(present) > 2 and 0 in present:
            ids = [value for value in present if value not in (0, _VOID)]
            if _are_objects(values, ids):
                return Reading([values == value for value in ids])
        if (opaque := _opaque(path)) is not None:
            return Reading([opaque])
        if len(present) == 1:
            return Reading([])
        if present == _TRIMAP_VALUES:
            return Reading([values != _TRIMAP_BACKGROUND], ["read as a trimap, in which 2 is background"])
        if len(present) == 2 and (0 in present or not np.ptp(grey)):
            return self._oriented(values == present[1])
        return self._oriented(_thresholded(path, grey))

    def _oriented(self, bright: np.ndarray) -> Reading:
        """The background is the side that holds the picture's border and corners."""
        border = np.concatenate([bright[0], bright[-1], bright[:, 0], bright[:, -1]])
        share = (border.mean() + bright[[0, 0, -1, -1], [0, -1, 0, -1]].mean()) / 2
        side = self._polarity if self._polarity != "auto" else "dark" if share > 0.5 else "bright"
        notes = []
        if self._polarity == "auto" and 0.25 < share < 0.75:
            notes = [f"both sides touch the border; took the {side} one as the object (set polarity to say)"]
        elif self._polarity == "auto" and side == "dark":
            notes = ["took the dark side as the object, since the border is bright"]
        return Reading([bright if side == "bright" else ~bright], notes)

    def _subtract(self, path: Path) -> Reading:
        picture = _softened(read_picture(path))
        candidates = [each for each in self._backgrounds.values() if each.shape == picture.shape]
        if not candidates:
            raise InputError(
                f"{path}: is {picture.shape[1]}×{picture.shape[0]} and no background has that size; "
                "give one from the same camera"
            )
        background = min(candidates, key=lambda each: cv2.norm(picture, each, cv2.NORM_L1))
        # A camera sets its exposure anew for each picture.
        sample = np.s_[:: 1 + len(picture) // 200, :: 1 + len(picture) // 200]
        gain = float(np.median((picture[sample] + 1.0) / (background[sample] + 1.0)))
        background = cv2.convertScaleAbs(background, alpha=gain)
        change = np.maximum.reduce(cv2.split(cv2.absdiff(picture, background)))
        moved = (change > max(_LEAST_CHANGE, 4 * np.median(change[sample]))).view(np.uint8)
        for operation in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE):
            moved = cv2.morphologyEx(moved, operation, np.ones((3, 3), np.uint8))
        return Reading([moved.view(bool)] if moved.any() else [])


def _distinct(values: np.ndarray) -> list[int]:
    """Every value begins a run somewhere, and a mask has far fewer runs than pixels."""
    flat = values.ravel()
    return np.unique(np.append(flat[1:][flat[1:] != flat[:-1]], flat[0])).tolist()


def _is_turned(path: Path) -> bool:
    with Image.open(path) as file:
        return file.getexif().get(ExifTags.Base.Orientation, 1) != 1


def _opaque(path: Path) -> np.ndarray | None:
    """Where a picture is opaque, if only a part of it is."""
    with Image.open(path) as file:
        if not file.has_transparency_data:
            return None
        alpha = np.asarray(ImageOps.exif_transpose(file).convert("RGBA").getchannel("A"))
    return alpha > alpha.max() // 2 if np.ptp(alpha) else None


def _are_objects(values: np.ndarray, ids: list[int]) -> bool:
    """Whether the values are small numbers or flat colours, as opposed to shadows and soft edges."""
    if max(ids) < _IDS:
        # 255 is a border around numbered objects, unless it outweighs them and they are its noise.
        return bool(2 * np.count_nonzero(values == _VOID) < np.count_nonzero(values))
    if len(ids) >= _IDS or max(ids) <= _VOID:
        return False
    survey = Survey()
    survey.add(values)
    return not survey.is_blurred()


def _thresholded(path: Path, shades: np.ndarray) -> np.ndarray:
    """Halfway between darkest and brightest, which leaves OpenCV's shadows of 127 in the background."""
    low, high = float(shades.min()), float(shades.max())
    middle = (shades > low + (high - low) / 4) & (shades < high - (high - low) / 4)
    if middle.mean() > _MIDDLE_TONES and len(_distinct(shades)) > _IDS:
        raise InputError(
            f"{path}: has too many shades to be a mask; for a still picture, give the same view without the "
            "object (--subtract for apply, --background for train)"
        )
    return shades > (low + high) / 2


def _softened(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (3, 3), 0)

"""Parts of the picture that a user names: boxes, polygons and mask pictures."""

import re
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from gpvision.data.pictures import PICTURE_SUFFIXES, read_picture
from gpvision.errors import InputError

_FORMS = "x,y,width,height, or a polygon's x1,y1,x2,y2,x3,y3…, or the path of a mask picture"
_FARTHEST = 100_000


def zone_mask(shape: tuple[int, ...], zones: Iterable[str | Path]) -> np.ndarray:
    """A boolean mask of `shape` (height, width) that is true inside any of the zones."""
    height, width = shape[:2]
    mask = np.zeros((height, width), bool)
    for zone in map(str, zones):
        is_picture = Path(zone).suffix.lower() in PICTURE_SUFFIXES
        inside = _picture_zone(zone, height, width) if is_picture else _drawn_zone(zone, height, width)
        if not inside.any():
            raise InputError(f"zone {zone!r}: covers no pixel of the {width}×{height} frame; give {_FORMS}")
        mask |= inside
    return mask


def _picture_zone(path: str, height: int, width: int) -> np.ndarray:
    brightness = read_picture(path).max(axis=2)
    own_height, own_width = brightness.shape
    if abs(own_width / own_height * height / width - 1) > 0.02:
        raise InputError(
            f"{path}: is {own_width}×{own_height} but the frames are {width}×{height}; draw it on a frame"
        )
    scaled = cv2.resize(brightness, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    # Half the brightest value suits 0/1 and 0/255 masks alike, and passes over JPEG's ringing.
    return scaled > brightness.max() // 2


def _drawn_zone(text: str, height: int, width: int) -> np.ndarray:
    try:
        numbers = [round(float(word)) for word in re.split(r"[,;\s]+", text.strip())]
    except (ValueError, OverflowError):
        numbers = []
    if len(numbers) < 4 or len(numbers) % 2 or max(map(abs, numbers)) > _FARTHEST:
        raise InputError(f"zone {text!r}: is not understood; give {_FORMS}")
    inside = np.zeros((height, width), np.uint8)
    if len(numbers) == 4:
        x, y, box_width, box_height = numbers
        inside[max(y, 0) : max(y + box_height, 0), max(x, 0) : max(x + box_width, 0)] = 1
    else:
        cv2.fillPoly(inside, [np.array(numbers, np.int32).reshape(-1, 2)], (1,))
    return inside.view(bool)

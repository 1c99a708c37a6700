"""Telling unrelated pictures from the frames of a video."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from gpvision.data.frames import frames_of_data_set
from gpvision.data.labels.files import find
from gpvision.data.levels import spread
from gpvision.data.pictures import PICTURE_SUFFIXES, is_stack, list_pictures, read_picture, resized
from gpvision.errors import InputError

_PAIRS, _SIDE, _BLOCK = 5, 256, 16
# A folder of more pictures is taken for a video unseen.
_MOST_STILLS = 500
# Frames correlate more than this with the next in most places, and noise keeps less than this when blurred.
_ALIKE, _NOISE = 0.2, 0.3


def are_stills(source: str) -> bool:
    """Whether it is one picture, or a folder in which most pictures are nothing like the next."""
    path = Path(source)
    with suppress(InputError, OSError):
        if not path.is_dir():
            return path.suffix.lower() in PICTURE_SUFFIXES and path.is_file() and not is_stack(path)
        folder = find([path], "images") or frames_of_data_set(path)
        paths = list_pictures(folder) if folder.is_dir() else []
        firsts = spread(range(len(paths) - 1), _PAIRS) if 1 < len(paths) <= _MOST_STILLS else []
        return sum(_are_unrelated(paths[k], paths[k + 1]) for k in firsts) > 0.7 * len(firsts)
    return False


def _are_unrelated(first: Path, second: Path) -> bool:
    a, b = (read_picture(path, grey=True) for path in (first, second))
    if a.shape != b.shape:
        return True
    a, b = (resized(each.astype(np.float32), (min(_SIDE, len(a)), min(_SIDE, a.shape[1]))) for each in (a, b))
    change = a - b - np.median(a - b)
    if np.median(np.abs(cv2.GaussianBlur(change, (0, 0), 2))) <= _NOISE * np.median(np.abs(change)) + 0.5:
        return False
    a, b = (each - cv2.GaussianBlur(each, (0, 0), 3) for each in (a, b))
    (right, down), _ = cv2.phaseCorrelate(a, b)  # A camera may shake.
    return max(_likeness(a, b), _likeness(a, np.roll(b, (-round(down), -round(right)), (0, 1)))) < _ALIKE


def _likeness(a: np.ndarray, b: np.ndarray) -> float:
    both, own, other = (cv2.blur(each, (_BLOCK, _BLOCK)) for each in (a * b, a * a, b * b))
    return float(np.median(both / np.sqrt(np.abs(own * other) + 1e-3)))

"""Caltech 10,000 Web Faces, as whole pictures or as Hays's crops. A face has eyes, nose and mouth: four points."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gpvision.data.labels.files import read_lines
from gpvision.data.pictures import read_picture
from gpvision.errors import InputError
from gpvision.plugins.faces.data.labels import CALTECH_LIST, read_landmarks

_CROP = re.compile(r"caltech_web_crop_([0-9]+)")
# A crop is centred on the points, and this many times their extent.
_CROP_EXTENTS = 3
_CROP_PIXELS = 36
_AS_SIX_POINTS = [0, 1, 2, 3, 3, 3]


def is_caltech(pictures: list[Path], labels: Path) -> bool:
    return labels.name.casefold() == CALTECH_LIST.casefold() or _are_crops(pictures)


def read_caltech(pictures: list[Path], labels: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each picture's grey pixels, and its faces with six points each."""
    lines = [(name, points) for _, name, points in read_landmarks(read_lines(labels), 4)]
    if _are_crops(pictures):
        yield from (_read_crop(path, lines, labels) for path in pictures)
        return
    listed = defaultdict(list)
    for name, points in lines:
        listed[name].append(points)
    named = [path for path in pictures if path.name in listed]
    if not named:
        raise InputError(f"{labels}: names none of the pictures; unpack Caltech_WebFaces.tar beside it")
    for path in named:
        pixels = read_picture(path, grey=True)
        if faces := [points for points in listed[path.name] if _would_be_cropped(points, pixels.shape)]:
            yield pixels, np.array(faces)[:, _AS_SIX_POINTS]


def _are_crops(pictures: list[Path]) -> bool:
    return all(_CROP.fullmatch(path.stem) for path in pictures)


def _read_crop(
    path: Path, lines: list[tuple[str, np.ndarray]], labels: Path
) -> tuple[np.ndarray, np.ndarray]:
    """A crop's number is a line of the labels."""
    number = int(_CROP.findall(path.stem)[0])
    if not 1 <= number <= len(lines):
        raise InputError(f"{labels}: has no line {number}, which {path.name} needs; use the whole file")
    pixels, points = read_picture(path, grey=True), lines[number - 1][1]
    shares = 0.5 + (points - points.mean(axis=0)) / (_CROP_EXTENTS * np.ptp(points, axis=0).max())
    return pixels, shares[np.newaxis, _AS_SIX_POINTS] * pixels.shape[::-1]


def _would_be_cropped(points: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Hays's rule: the head is large enough, wholly in the picture, and neither tilted nor turned."""
    width, height = np.ptp(points, axis=0)
    side, centre = _CROP_EXTENTS * max(width, height), points.mean(axis=0)
    whole = np.all(np.rint(centre - side / 2) >= 1) and np.all(np.rint(centre + side / 2) <= shape[::-1])
    frontal = abs(points[:2, 0].mean() - points[3, 0]) <= 0.2 * width and height <= 1.32 * width
    return bool(side >= _CROP_PIXELS and whole and frontal)

"""Labelled pictures, from a folder for each class or from scikit-learn's digits."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.data.picture_sets import Filed, class_files
from gpvision.data.pictures import read_picture, resized
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Dataset
from gpvision.harness.folds import fingerprint, joined_groups
from gpvision.harness.paths import DataPath
from gpvision.harness.progress import track

log = logging.getLogger(__name__)

KEPT_PIXELS = 2**18
MAX_BYTES = 2**32


@dataclass(frozen=True)
class Album:
    """Pictures are grey or BGR, of any size and depth. Copies of one picture share a group."""

    pictures: list[np.ndarray]
    labels: np.ndarray
    names: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, pictures: list[np.ndarray], labels: Sequence[str], names: Sequence[str]) -> "Album":
        groups = joined_groups([fingerprint(picture) for picture in pictures])
        firsts = np.unique(groups, return_index=True)[1][groups]
        if clashes := [index for index, first in enumerate(firsts) if labels[index] != labels[first]]:
            log.warning(
                "%s is the same picture as %s, but of another class (%d such in all)",
                *(names[clashes[0]], names[firsts[clashes[0]]], len(clashes)),
            )
        return cls(pictures, np.array(labels), np.array(names), groups)

    def take(self, chosen: np.ndarray) -> "Album":
        pictures = [self.pictures[index] for index in np.flatnonzero(chosen)]
        return Album(pictures, self.labels[chosen], self.names[chosen], self.groups[chosen])


class PictureDataset(Dataset):
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Stratified folds. Copies of a picture stay in one."""
    positive: str | None = None
    """The class whose recall is reported as sensitivity, with specificity for the rest."""


class Folders(PictureDataset):
    """A folder for each class, with pictures at any depth."""

    path: DataPath
    """The folder that holds them."""
    merge: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """A class's name, and the folders that together make it. With wildcards, the first class that fits has it."""

    def check(self) -> None:
        listed = [folder for folders in self.merge.values() for folder in folders]
        if len(set(listed)) < len(listed):
            raise ValueError("a folder may appear only once under merge")

    def load(self) -> Album:
        files = class_files([self.path])
        present = {file.folder for file in files}
        classes: dict[str, str] = {}
        for name, patterns in self.merge.items():
            for pattern in patterns:
                folders = {pattern} & present or {each for each in present if fnmatchcase(each, pattern)}
                if not folders:
                    raise unknown("folder under merge", pattern, present)
                classes = dict.fromkeys(folders, name) | classes
        return _read(files, classes)


class Digits(PictureDataset):
    """The 1,797 handwritten digits of 8×8 pixels that come with scikit-learn."""

    def load(self) -> Album:
        from sklearn.datasets import load_digits

        digits = load_digits()
        pictures = list(np.rint(digits.images * (255 / 16)).astype(np.uint8))
        return Album.of(pictures, digits.target.astype(str), [f"#{n + 1}" for n in range(len(pictures))])


def read_album(inputs: Sequence[str], classes: Sequence[str] = ()) -> Album:
    """A user's class folders: those named in `classes`, or else all."""
    files = class_files(inputs)
    present = {file.folder for file in files}
    for name in sorted(set(classes) - present):
        raise unknown("folder under --classes", name, present)
    return _read([file for file in files if not classes or file.folder in classes], {})


def compact(pixels: np.ndarray) -> np.ndarray:
    """A picture as every method gets it: no larger than any needs, and grey if it has no colour."""
    if pixels.dtype not in (np.uint8, np.uint16):
        pixels = pixels.astype(np.float32)  # OpenCV does not resize wide integers.
    pixels = resized(pixels, within(pixels.shape[:2], KEPT_PIXELS))
    if pixels.ndim == 2:
        return pixels
    grey = np.ascontiguousarray(pixels[..., 0])
    return grey if all(np.array_equal(grey, pixels[..., band]) for band in (1, 2)) else pixels


def within(shape: Sequence[float], area: int) -> tuple[int, int]:
    """That shape, shrunk if need be to about that area."""
    zoom = min(1.0, (area / (shape[0] * shape[1])) ** 0.5)
    return max(1, round(shape[0] * zoom)), max(1, round(shape[1] * zoom))


def _read(files: list[Filed], classes: Mapping[str, str]) -> Album:
    pictures, held = [], 0
    for file in track(files, "reading pictures", len(files)):
        pictures.append(compact(read_picture(file.path, deep=True)))
        held += pictures[-1].nbytes
        _check_memory(file.path, held / len(pictures) * len(files) if len(pictures) >= 100 else held)
    labels = [classes.get(file.folder, file.folder) for file in files]
    return Album.of(pictures, labels, [file.name for file in files])


def _check_memory(path: Path, expected_bytes: float) -> None:
    if expected_bytes > MAX_BYTES:
        raise InputError(
            f"{path.parent}: the pictures would take about {expected_bytes / 2**30:.0f} GB of memory and the "
            f"limit is {MAX_BYTES / 2**30:.0f} GB; shrink them or use fewer"
        )

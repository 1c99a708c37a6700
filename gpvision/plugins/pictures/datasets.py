"""Labelled pictures, from a folder for each class or from scikit-learn's digits."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.data.picture_sets import Filed, class_files
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Dataset
from gpvision.harness.folds import fingerprint, joined_groups
from gpvision.harness.paths import DataPath
from gpvision.harness.progress import track
from gpvision.vision.pictures.canvas import compact
from gpvision.vision.pictures.protocol import LabelledPictures

log = logging.getLogger(__name__)

MAX_BYTES = 2**32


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

    def load(self) -> LabelledPictures:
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

    def load(self) -> LabelledPictures:
        from sklearn.datasets import load_digits

        digits = load_digits()
        pictures = list(np.rint(digits.images * (255 / 16)).astype(np.uint8))
        return _grouped(pictures, digits.target.astype(str), [f"#{n + 1}" for n in range(len(pictures))])


def read_classes(inputs: Sequence[str], classes: Sequence[str] = ()) -> LabelledPictures:
    """A user's class folders: those named in `classes`, or else all."""
    files = class_files(inputs)
    present = {file.folder for file in files}
    for name in sorted(set(classes) - present):
        raise unknown("folder under --classes", name, present)
    return _read([file for file in files if not classes or file.folder in classes], {})


def _read(files: list[Filed], classes: Mapping[str, str]) -> LabelledPictures:
    pictures, held = [], 0
    for file in track(files, "reading pictures", len(files)):
        pictures.append(compact(file.path))
        held += pictures[-1].nbytes
        _check_memory(file.path, held / len(pictures) * len(files) if len(pictures) >= 100 else held)
    labels = [classes.get(file.folder, file.folder) for file in files]
    return _grouped(pictures, labels, [file.name for file in files])


def _grouped(pictures: list[np.ndarray], labels: Sequence[str], names: Sequence[str]) -> LabelledPictures:
    """Copies of one picture share a group."""
    groups = joined_groups([fingerprint(picture) for picture in pictures])
    firsts = np.unique(groups, return_index=True)[1][groups]
    if clashes := [index for index, first in enumerate(firsts) if labels[index] != labels[first]]:
        log.warning(
            "%s is the same picture as %s, but of another class (%d such in all)",
            *(names[clashes[0]], names[firsts[clashes[0]]], len(clashes)),
        )
    return LabelledPictures(pictures, np.array(labels), np.array(names), groups)


def _check_memory(path: Path, expected_bytes: float) -> None:
    if expected_bytes > MAX_BYTES:
        raise InputError(
            f"{path.parent}: the pictures would take about {expected_bytes / 2**30:.0f} GB of memory and the "
            f"limit is {MAX_BYTES / 2**30:.0f} GB; shrink them or use fewer"
        )

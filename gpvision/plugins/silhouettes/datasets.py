"""Labelled silhouettes, from a folder for each class."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.data.picture_sets import Filed, class_files, warn_of
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Dataset
from gpvision.harness.folds import fingerprint, joined_groups
from gpvision.harness.paths import DataPath
from gpvision.harness.progress import track
from gpvision.plugins.silhouettes.base import HUMAN, NOT_HUMAN
from gpvision.plugins.silhouettes.masks import MaskReader, Polarity
from gpvision.plugins.silhouettes.shapes import as_shape
from gpvision.vision.pictures.protocol import LabelledPictures

HUMAN_FOLDERS = ("human", "humans", "person", "persons", "people", "pedestrian", "pedestrians")


class Silhouettes(LabelledPictures):
    """The pictures are shapes. A group is a subject, or copies of a shape."""

    @cached_property
    def human(self) -> np.ndarray:
        return self.labels == HUMAN

    @property
    def targets(self) -> np.ndarray:
        return self.human

    @property
    def sources(self) -> np.ndarray:
        """The folder within its class's folder that each file lies under, or else the class's folder."""
        return np.array([PurePosixPath(name).parent.parts[:2][-1] for name in self.names])


class MaskFolders(Dataset):
    """A folder of masks for each class, at any depth."""

    path: DataPath
    """The folder that holds them."""
    human: tuple[str, ...] = ()
    """The folders that hold people. By default those named human, person, people or pedestrian."""
    only: str = ""
    """A regular expression. Only files whose path below `path` contains a match are read."""
    skip: str = ""
    """A regular expression. Files whose path below `path` contains a match are not read."""
    subject: str = ""
    """A regular expression. Files whose paths contain the same match show one subject, and stay in one fold.
    By default each folder within a class's folder is a subject."""
    polarity: Polarity = "auto"
    """Whether objects are bright or dark; auto decides by each mask's border."""
    requires: tuple[DataPath, ...] = ()
    """Folders that must be there, so that a part of the sources does not pass for all of them."""
    backgrounds: tuple[DataPath, ...] = ()
    """Pictures of the empty scene. With them, the files are still pictures rather than masks."""
    folds: Annotated[int, Field(ge=2, le=100)] = 8
    """Folds of the cross-validation."""
    leave_sources_out: bool = False
    """Whether to also score each folder within a class's folder with a model that never saw it."""

    def check(self) -> None:
        for name in ("only", "skip", "subject"):
            try:
                re.compile(getattr(self, name))
            except re.error as error:
                raise ValueError(f"{name} is not a regular expression: {error}") from None

    def load(self) -> Silhouettes:
        files = [file for file in class_files([self.path]) if re.search(self.only, file.name)]
        if not files:
            raise InputError(f"no file in {self.path} matches only: {self.only}; correct it")
        files = [file for file in files if not (self.skip and re.search(self.skip, file.name))]
        if not files:
            raise InputError(f"every file in {self.path} matches skip: {self.skip}; correct it")
        return read_silhouettes(files, MaskReader(self.polarity, self.backgrounds), self.human, self.subject)


def read_silhouettes(
    files: Sequence[Filed], reader: MaskReader, human: Sequence[str] = (), subject: str = ""
) -> Silhouettes:
    files = [file for file in files if not reader.is_background(file.path)]
    folders = {file.folder for file in files}
    for name in set(human) - folders:
        raise unknown("folder of people", name, folders)
    people = set(human) or {folder for folder in folders if folder.casefold() in HUMAN_FOLDERS}
    if not people and len(folders) > 1:
        raise InputError(
            f"none of the folders {', '.join(sorted(folders))} is named human; rename the one that holds "
            "people, or name it with --classes (`human` in a config)"
        )
    if not people:
        warn_of([files[0].path.parent], "taken as not human; if it holds people, name it with --classes")
    shapes: list[np.ndarray] = []
    origins = []
    notes = defaultdict(list)
    for file in track(files, "reading masks", len(files)):
        reading = reader.read(file.path)
        for note in reading.notes if reading.masks else ["left out, as the mask is empty"]:
            notes[note].append(file.path)
        shapes += map(as_shape, reading.masks)
        origins += [file] * len(reading.masks)
    for note, paths in notes.items():
        warn_of(paths, note)
    if not shapes:
        raise InputError(f"{files[0].path.parent}: every mask is empty; check how they were saved")
    names = [file.name for file in origins]
    groups = joined_groups([_subject(name, subject) for name in names], [*map(fingerprint, shapes)])
    labels = np.where([file.folder in people for file in origins], HUMAN, NOT_HUMAN)
    return Silhouettes(shapes, labels, np.array(names), groups)


def _subject(name: str, pattern: str) -> str:
    if not pattern:
        return "/".join(name.split("/")[:2])
    match = re.search(pattern, name)
    return match[0] if match else name

"""Sets of unrelated pictures: a folder for each class to learn from, or files and folders to label."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gpvision.data.labels.files import visible
from gpvision.data.pictures import PICTURE_SUFFIXES, list_pictures
from gpvision.errors import InputError

log = logging.getLogger(__name__)

_SPLITS = frozenset({"train", "training", "test", "testing", "val", "valid", "validation"})
_LITTER = frozenset({"thumbs.db", "desktop.ini"})


class Filed(NamedTuple):
    """A picture, and its path from its class's folder on, such as `cat/indoors/1.png`."""

    path: Path
    name: str

    @property
    def folder(self) -> str:
        return self.name.partition("/")[0]


def class_files(inputs: Sequence[str | Path]) -> list[Filed]:
    """The pictures of one folder that holds a folder for each class, or of several folders, each a class."""
    for source in inputs:
        if not Path(source).is_dir():
            raise InputError(f"{source}: is not a folder; give one that holds a folder for each class")
    folders = [Path(source) for source in inputs] if len(inputs) > 1 else _class_folders(Path(inputs[0]))
    files = []
    for folder in folders:
        name = folder.resolve().name if folder.name in ("", "..") else folder.name
        paths = _pictures_below(folder)
        if not paths:
            log.warning("%s: holds no pictures, so it is not a class", folder)
        files += [Filed(path, f"{name}/{path.relative_to(folder).as_posix()}") for path in paths]
    if not files:
        raise InputError(f"{inputs[0]}: has no folder with pictures; put each class's in a folder within it")
    if {file.folder.casefold() for file in files} <= _SPLITS:
        raise InputError(
            f"{folders[0]}: is a split and not a class; give the training folder alone, "
            "and the test folder to `evaluate` or under a dataset's `test`"
        )
    return files


def input_files(inputs: Sequence[str | Path]) -> list[Path]:
    """Each input that is a file, and the pictures at any depth of each that is a folder."""
    files = []
    for source in map(Path, inputs):
        if not source.exists():
            raise InputError(f"{source}: no such file or folder; check the path")
        found = _pictures_below(source) if source.is_dir() else [source]
        if not found:
            raise InputError(f"{source}: holds no pictures; give pictures, or a folder of them")
        files += found
    return files


def warn_of(paths: Sequence[Path], note: str) -> None:
    """One message, however many files it concerns."""
    if paths:
        log.warning("%s%s: %s", paths[0], f" and {len(paths) - 1:,} more" if len(paths) > 1 else "", note)


def _class_folders(root: Path) -> list[Path]:
    folders = [path for path in visible(root) if path.is_dir()]
    if folders:
        warn_of(list_pictures(root), "left out, being in no class's folder")
    return folders


def _pictures_below(folder: Path) -> list[Path]:
    others = [
        path
        for path in sorted(folder.rglob("[!.]*.*"))
        if path.suffix.lower() not in PICTURE_SUFFIXES and path.name.lower() not in _LITTER and path.is_file()
    ]
    warn_of(others, "left out, being of a kind that is not read as a picture")
    return list_pictures(folder, recursive=True)

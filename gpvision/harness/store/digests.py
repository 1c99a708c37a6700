"""Digests of data and settings, from which a job's key is made."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2

from gpvision import __version__

_LIBRARIES = ("av", "deap", "numba", "numpy", "pandas", "pillow", "scikit-learn", "scipy")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def checksum(path: Path) -> str:
    """SHA-256 over a file's content, or over the names and contents of a folder's files."""
    return checksum_of(visible_files(path), path)


@cache
def versions() -> dict[str, str]:
    """Of gpvision and the libraries that can change a result."""
    return {"gpvision": __version__, "opencv": cv2.__version__} | {name: version(name) for name in _LIBRARIES}


def visible_files(path: Path) -> Iterator[Path]:
    """Without hidden files, which no reader takes, and without run folders, which may lie beside their data."""
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path, followlinks=True):
        is_run = "run.json" in names and ("jobs" in folders or "params.csv" in names)
        folders[:] = [] if is_run else [name for name in folders if not name.startswith(".")]
        visible = [] if is_run else [Path(folder, name) for name in names if not name.startswith(".")]
        yield from filter(Path.is_file, visible)


def checksum_of(files: Iterable[Path], root: Path) -> str:
    total = hashlib.sha256()
    for file in sorted(files):
        with file.open("rb") as content:
            total.update(file.relative_to(root).as_posix().encode(errors="surrogateescape"))
            total.update(hashlib.file_digest(content, "sha256").digest())
    return total.hexdigest()

"""Digests of data, code and settings, from which a job's key is made."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2

from gpvision import __version__
from gpvision.errors import InputError

_LIBRARIES = ("av", "deap", "numba", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
_SOURCE_SUFFIXES = (".py", ".so", ".pyd", ".yaml", ".yml", ".toml", ".json", ".csv", ".txt", ".npy", ".npz")
# No job imports these, as the layers forbid it.
_ABOVE_JOBS = tuple(f"gpvision/{name}/" for name in ("analysis", "cli", "experiments", "explore"))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def checksum(path: Path) -> str:
    """SHA-256 over a file's content, or over the names and contents of a folder's files."""
    return _checksum(path, _files(path))


@cache
def versions() -> dict[str, str]:
    """Of gpvision and the libraries that can change a result."""
    return {"gpvision": __version__, "opencv": cv2.__version__} | {name: version(name) for name in _LIBRARIES}


def source_digest(package: str) -> str:
    """Of an imported top-level package's code, rules and tables, as this process first found them."""
    return _first_source(package)[1]


def require_unchanged_source(package: str) -> None:
    """After an edit, nothing tells whether the old code or the new is the one that is loaded."""
    places, first = _first_source(package)
    if _read_source(places) != first:
        raise InputError(f"the source of {package} has changed since an earlier run; restart Python")


@cache
def _first_source(package: str) -> tuple[list[Path], str]:
    module = sys.modules[package]
    names = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    places = [Path(name) for name in dict.fromkeys(names) if name]
    return places, _read_source(places)


def _read_source(places: list[Path]) -> str:
    files = (_package_files(place) if place.is_dir() else _with_imports(place, set()) for place in places)
    return digest([_checksum(place.parent, own) for place, own in zip(places, files, strict=True)])


def _package_files(root: Path) -> Iterator[Path]:
    for file in _files(root):
        if file.suffix in _SOURCE_SUFFIXES and not file.relative_to(root.parent).as_posix().startswith(
            _ABOVE_JOBS
        ):
            yield file


def _with_imports(module: Path, found: set[Path]) -> set[Path]:
    """A lone module, and those beside it that it imports."""
    if module.is_file() and module not in found:
        found.add(module)
        for name in re.findall(rb"(?m)^\s*(?:from|import)\s+(\w+)", module.read_bytes()):
            _with_imports(module.with_name(f"{name.decode()}.py"), found)
    return found


def _files(path: Path) -> Iterator[Path]:
    """Without hidden files, which no reader takes, and without run folders, which may lie beside their data."""
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path, followlinks=True):
        is_run = "run.json" in names and ("jobs" in folders or "params.csv" in names)
        folders[:] = [] if is_run else [name for name in folders if not name.startswith(".")]
        visible = [] if is_run else [Path(folder, name) for name in names if not name.startswith(".")]
        yield from filter(Path.is_file, visible)


def _checksum(root: Path, files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for file in sorted(files):
        with file.open("rb") as content:
            total.update(file.relative_to(root).as_posix().encode(errors="surrogateescape"))
            total.update(hashlib.file_digest(content, "sha256").digest())
    return total.hexdigest()

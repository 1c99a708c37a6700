"""Photos with their faces marked, by landmarks or by boxes."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from gpvision.data.labels.files import find, read_lines
from gpvision.data.labels.formats import holds_drawn_labels, read_export
from gpvision.data.labels.stills import label_stills
from gpvision.data.outputs.spreadsheets import spreadsheet_safe
from gpvision.data.pictures import list_pictures, read_picture
from gpvision.errors import InputError
from gpvision.plugins.faces.geometry import usual_points

BOX_COLUMNS = ("x", "y", "width", "height")
CALTECH_LIST = "WebFaces_GroundThruth.txt"

_CMU_LINE = re.compile(r"\S+(\s+-?[0-9.]+){12}")


class Photo(NamedTuple):
    """`faces` holds six points for each face, as `geometry` describes them."""

    path: Path
    faces: np.ndarray

    def pixels(self) -> np.ndarray:
        pixels = read_picture(self.path, grey=True)
        height, width = pixels.shape
        for x, y in self.faces.mean(axis=1):
            if not (0 <= x <= width and 0 <= y <= height):
                raise InputError(
                    f"{self.path}: a face is labelled at ({x:.0f}, {y:.0f}), outside its {width}×{height} "
                    "pixels; label the picture upright and at its own size"
                )
        return pixels


def pictures_in(source: Path) -> list[Path]:
    """One picture, or all that a folder and its folders hold."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; check the path")
    pictures = list_pictures(source, recursive=True) if source.is_dir() else [source]
    if not pictures:
        raise InputError(f"{source}: holds no pictures; give a folder of JPEG, PNG or similar files")
    return pictures


def labels_in(source: Path) -> Path | None:
    """A list of faces in the folder, or the folder itself if it is a labelling tool's export."""
    if not source.is_dir():
        return None
    listed = find([source], "landmarks.txt", "boxes.csv", "list.html", CALTECH_LIST)
    return listed or (source if holds_drawn_labels(source) else None)


def read_photos(source: Path, labels: Path | None = None) -> list[Photo]:
    """The pictures under `source`. One that a list does not name has no faces; an export leaves it out."""
    pictures = pictures_in(source)
    found = labels if labels and not labels.is_dir() else labels_in(labels or source)
    if found is None:
        raise InputError(
            f"{labels or source}: has no landmarks.txt or boxes.csv, and is no labelling tool's export; "
            "add one, or name the labels"
        )
    if found.is_dir() or holds_drawn_labels(found):
        return _exported_photos(found, pictures)
    by_name = defaultdict(list)
    for picture in pictures:
        for name in {picture.name, spreadsheet_safe(picture.name)}:
            by_name[name.casefold()].append(picture)
    faces: dict[Path, list[np.ndarray]] = {picture: [] for picture in pictures}
    for place, name, points in _read_faces(found, by_name):
        named = _named(name, by_name)
        if len(named) != 1:
            problem = "several pictures are" if named else "no picture is"
            raise InputError(
                f"{place}: {problem} named {name!r} in {source}; give its path within that folder"
            )
        faces[named[0]].append(points)
    if not any(faces.values()):
        raise InputError(f"{found}: marks no face; add at least one")
    return [Photo(picture, np.reshape(points, (-1, 6, 2))) for picture, points in faces.items()]


def read_landmarks(lines: Iterable[tuple[str, str]], points: int) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each line's place, its picture's name, which may hold spaces, and its points."""
    for place, line in lines:
        name, *values = line.rsplit(maxsplit=2 * points)
        try:
            numbers = np.asarray_chkfinite(values, float).reshape(points, 2)
        except ValueError:
            raise InputError(
                f"{place}: expected a picture's name and then x y of {points} points, parted by spaces"
            ) from None
        yield place, name.strip('"'), numbers


def _exported_photos(path: Path, pictures: list[Path]) -> list[Photo]:
    """Every object is a face, unless one of several classes is named so."""
    export = read_export(path)
    classes = {region.class_name or "" for each in export.annotations for region in each.regions}
    if named := [name for name in classes if name.casefold() in ("face", "faces")]:
        export = export.only(named, path)
    labels = label_stills(export, pictures)
    photos = [Photo(each, usual_points(labels[each].boxes(1))) for each in pictures if each in labels]
    if not any(len(photo.faces) for photo in photos):
        raise InputError(f"{path}: marks no face; add at least one")
    return photos


def _read_faces(path: Path, present: Container[str]) -> Iterator[tuple[str, str, np.ndarray]]:
    suffix = path.suffix.lower()
    if suffix not in (".txt", ".html"):
        yield from _read_boxes(path)
        return
    lines = read_lines(path) if suffix == ".txt" else _cmu_lines(path, present)
    for place, name, points in read_landmarks(lines, 6):
        if np.array_equal(points[0], points[1]):
            raise InputError(f"{place}: both eyes are at one point; correct the line or remove it")
        yield place, name, points


def _cmu_lines(page: Path, present: Container[str]) -> Iterator[tuple[str, str]]:
    """CMU's page lists one test set after another. These are the lines of the sets that are mostly present."""
    texts = [(place, re.sub(r"<[^>]*>", " ", line).strip()) for place, line in read_lines(page)]
    written = filter(itemgetter(1), texts)
    for are_faces, run in groupby(written, lambda each: bool(_CMU_LINE.fullmatch(each[1]))):
        lines = list(run)
        names = {line.split()[0].casefold() for _, line in lines}
        if are_faces and 2 * sum(name in present for name in names) > len(names):
            yield from lines


def _read_boxes(path: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    from gpvision.data.tables import read_table  # Only boxes need pandas, which is slow to load.

    table = read_table(path, ("source", *BOX_COLUMNS))
    boxes = table.matrix(BOX_COLUMNS)
    for position, column in np.argwhere(boxes[:, 2:] <= 0)[:1]:
        raise table.error(position, BOX_COLUMNS[2 + column], "must be above 0; correct it or remove the row")
    for (row, name), points in zip(table.column("source").items(), usual_points(boxes), strict=True):
        yield f"{path}, row {row}", str(name).strip(), points


def _named(name: str, by_name: dict[str, list[Path]]) -> list[Path]:
    """The pictures whose paths end most like `name`, which may have been written on another machine."""
    parts = PureWindowsPath(name).parts or ("",)
    pictures = by_name.get(parts[-1].casefold(), [])
    for depth in range(1, len(parts) + 1):
        pictures = [each for each in pictures if each.parts[-depth:] == parts[-depth:]] or pictures
    return pictures

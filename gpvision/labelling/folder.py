"""The folder that keeps the labels: one LabelMe file for each labelled picture."""

import base64
import json
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from gpvision.data.class_masks import OBJECT
from gpvision.data.labels.core import IGNORED
from gpvision.data.labels.drawn import Region
from gpvision.data.labels.files import read_json, visible
from gpvision.data.labels.readers.labelme import read_labelme
from gpvision.data.labels.shapes import Box, Polygons, Runs
from gpvision.data.markup import IGNORE, Markup
from gpvision.data.pictures import read_picture, resized, write_picture
from gpvision.errors import InputError
from gpvision.files import remove_drafts, write_whole, writing
from gpvision.harness.progress import track
from gpvision.vision.pool import Pool

log = logging.getLogger(__name__)

MOST_LABELLED = 5000
# Only a folder with this file is written to, so that labels from other tools stay as they are.
_MARKER = ".gpvision-labels"
# The first that reads a shape of the type `mask`.
_LABELME_VERSION = "5.4.0"
# In grey levels: a copy of a frame that differs from it by more shows another one.
_SAME_FRAME = 6


def is_ours(path: Path) -> bool:
    """Whether labels may be kept there."""
    return not path.exists() or (path / _MARKER).is_file() or (path.is_dir() and not visible(path))


class LabelFolder:
    """`labels` has the pictures that were changed last at its end."""

    def __init__(self, path: Path, pool: Pool) -> None:
        self.path, self._pool = path, pool
        self.labels: dict[int, Markup] = {}

    @property
    def exists(self) -> bool:
        return (self.path / _MARKER).is_file()

    def load(self) -> None:
        remove_drafts(self.path)
        numbers = {self._pool.name(number): number for number in self._pool.numbers}
        files = [path for path in visible(self.path) if path.suffix == ".json"]
        for path in sorted(files, key=lambda each: each.stat().st_mtime_ns):
            if path.stem not in numbers:
                log.warning("%s: is left out, as the input has no such %s", path, self._pool.noun)
                continue
            content = read_json(path)
            (drawn,) = read_labelme(path, content).annotations
            if drawn.shape is None:
                raise InputError(f"{path}: does not give its picture's size; save it again with LabelMe")
            finished = not (content.get("flags") or {}).get("unfinished")
            self.labels[numbers[path.stem]] = Markup([*drawn.regions, *drawn.strokes], drawn.shape, finished)
            if len(self.labels) == 1 and not self._shows(numbers[path.stem], path.parent / drawn.name):
                raise InputError(f"{path}: labels another input; give another folder with --labels")
        if files and not self.labels:
            raise InputError(f"{self.path}: labels another input; give another folder with --labels")

    def create(self, labels: Mapping[int, Markup]) -> None:
        """It appears with all of `labels` or not at all."""
        if len(labels) > MOST_LABELLED:
            raise InputError(
                f"there are {len(labels):,} labelled {self._pool.noun}s, and the page takes {MOST_LABELLED:,}; "
                "give fewer, or a new folder as --labels"
            )
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            if not labels:
                (self.path / _MARKER).touch()
                return
            with TemporaryDirectory(prefix=".copying-", dir=self.path.parent) as beside:
                (draft := Path(beside, "labels")).mkdir()
                for number, picture in track(
                    self._pool.pictures(sorted(labels)), "copying labels", len(labels)
                ):
                    self._write(draft, number, labels[number], picture)
                (draft / _MARKER).touch()
                self.path.rmdir()
                draft.rename(self.path)

    def save(self, number: int, markup: Markup | None) -> None:
        """None takes a picture's labels away."""
        with writing(self.path):
            if markup:
                self._write(self.path, number, markup)
            else:
                for suffix in (".json",) if self._pool.file(number) else (".json", ".jpg"):
                    (self.path / f"{self._pool.name(number)}{suffix}").unlink(missing_ok=True)
        # A new dict, so that another thread may go on reading the old one.
        others = {key: each for key, each in self.labels.items() if key != number}
        self.labels = others | ({number: markup} if markup else {})

    def _write(self, folder: Path, number: int, markup: Markup, picture: np.ndarray | None = None) -> None:
        name = self._pool.name(number)
        if file := self._pool.file(number):
            image = Path(os.path.relpath(file.resolve(), self.path.resolve())).as_posix()
        elif not (folder / (image := f"{name}.jpg")).exists():
            write_picture(folder / image, self._pool.picture(number) if picture is None else picture)
        document = {
            "version": _LABELME_VERSION,
            "flags": {"unfinished": not markup.finished},
            "shapes": [shape for region in markup.regions for shape in _shapes(region, markup.shape)],
            "imagePath": image,
            "imageData": None,
            "imageHeight": markup.shape[0],
            "imageWidth": markup.shape[1],
        }
        write_whole(folder / f"{name}.json", json.dumps(document))

    def _shows(self, number: int, image: Path) -> bool:
        """Whether the picture that a label file points to, if it is still there, is the pool's."""
        own = self._pool.picture(number)
        if own.shape[:2] != self.labels[number].shape:
            return False
        if not image.is_file() or image.samefile(self._pool.file(number) or self.path):
            return True
        other = resized(read_picture(image), own.shape[:2])
        return bool(cv2.absdiff(*(cv2.blur(each, (5, 5)) for each in (own, other))).mean() < _SAME_FRAME)


def _shapes(region: Region, size: tuple[int, int]) -> Sequence[dict[str, Any]]:
    shape = region.shape
    label = IGNORE if region.value == IGNORED else region.class_name or OBJECT
    common: dict[str, Any] = {"label": label, "group_id": None, "flags": {}}
    if isinstance(shape, Box):
        return [common | {"shape_type": "rectangle", "points": shape.corners()[::2].tolist()}]
    if type(shape) is Polygons:
        return [common | {"shape_type": "polygon", "points": part.tolist()} for part in shape.parts]
    if isinstance(shape, Runs) and min(shape.left, shape.top) >= 0:
        pixels, left, top = shape.patch().astype(np.uint8), shape.left, shape.top
    else:
        pixels, left, top = np.zeros(size, np.uint8), 0, 0
        shape.paint(pixels, 1)
    x, y, width, height = cv2.boundingRect(pixels)
    if not width:
        return []
    mask = base64.b64encode(cv2.imencode(".png", pixels[y : y + height, x : x + width])[1].data).decode()
    corners = [[left + x, top + y], [left + x + width - 1, top + y + height - 1]]
    return [common | {"shape_type": "mask", "points": corners, "mask": mask}]

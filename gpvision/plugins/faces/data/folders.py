"""Reading faces to learn from, pictures without faces, and labelled photos to score on."""

from collections.abc import Iterable
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpvision.data.labels.core import box_pixels
from gpvision.data.pictures import read_picture, resized
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.plugins.faces.data.caltech import is_caltech, read_caltech
from gpvision.plugins.faces.data.labels import Photo, labels_in, pictures_in, read_photos
from gpvision.plugins.faces.geometry import TIGHT, squares_of
from gpvision.vision.pictures.canvas import within
from gpvision.vision.windows.cutouts import EXAMPLE_BOX, EXAMPLE_SIDE, WindowExamples, cut_examples
from gpvision.vision.windows.pyramid import Pyramid

# Larger scenery is shrunk to this many pixels, as all of it stays in memory.
SCENERY_PIXELS = 1_000_000


class FaceData(NamedTuple):
    examples: WindowExamples
    validation: list[Photo]
    test: list[Photo]


class FaceFolders(Dataset):
    """Labelled photos to test on, and folders to learn from."""

    path: DataPath
    """The test photos, with a landmarks.txt, a boxes.csv or CMU's list.html."""
    faces: tuple[DataPath, ...]
    """Folders of labelled photos, or of crops with one face each."""
    scenery: tuple[DataPath, ...] = ()
    """Folders of pictures without any face. By default, the photos under `faces` with their faces blanked."""
    tight_faces: tuple[DataPath, ...] = ()
    """Folders of crops from the brows to below the mouth, such as CBCL's. `best` has no use for them."""
    validation: DataPath | None = None
    """Labelled photos on which each method's threshold is chosen."""
    only: tuple[str, ...] = ()
    """The names of the test photos that count; by default all."""

    def check(self) -> None:
        if not self.faces:
            raise ValueError("faces needs at least one folder")
        if self.path in (self.validation, *self.faces, *self.scenery):
            raise ValueError("the test photos are also named for training or validation; use other photos")

    def load(self) -> FaceData:
        test = read_photos(self.path)
        names = {photo.path.name for photo in test}
        for name in sorted(set(self.only) - names)[:1]:
            raise unknown("picture under only", name, names)
        return FaceData(
            read_sources([(folder, None) for folder in self.faces], self.scenery).examples(self.tight_faces),
            read_photos(self.validation) if self.validation else [],
            [photo for photo in test if photo.path.name in (self.only or names)],
        )


class FaceSources(NamedTuple):
    """What was read to learn from. Only `photos` can be scored on too."""

    cutouts: list[np.ndarray]
    photos: list[Photo]
    backgrounds: list[np.ndarray]

    def examples(self, tight_faces: Iterable[Path] = ()) -> WindowExamples:
        aligned = (_aligned(photo.pixels(), photo.faces) for photo in self.photos if len(photo.faces))
        return WindowExamples(
            _stack([*self.cutouts, *aligned]),
            self.backgrounds or [_shrunk(_without_faces(photo)) for photo in self.photos],
            _stack(_crop(path, TIGHT) for folder in tight_faces for path in pictures_in(folder)),
            TIGHT,
        )


def read_sources(faces: Iterable[tuple[Path, Path | None]], scenery: Iterable[Path]) -> FaceSources:
    """`faces` pairs each folder with its labels, where they are not within it."""
    backgrounds = [_shrunk(read_picture(path, grey=True)) for each in scenery for path in pictures_in(each)]
    cutouts: list[np.ndarray] = []
    photos: list[Photo] = []
    for source, named_labels in faces:
        pictures, labels = pictures_in(source), named_labels or labels_in(source)
        if labels is None:
            cutouts += (_crop(path, 1.0) for path in pictures)
        elif is_caltech(pictures, labels):
            cutouts += starmap(_aligned, read_caltech(pictures, labels))
        else:
            photos += read_photos(source, labels)
    if not (backgrounds or photos):
        raise InputError("crops of faces need pictures without faces too; give --background, or `scenery`")
    return FaceSources(cutouts, photos, backgrounds)


def _stack(parts: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty((0, EXAMPLE_SIDE, EXAMPLE_SIDE), np.uint8), *parts])


def _without_faces(photo: Photo) -> np.ndarray:
    pixels = photo.pixels()
    grey = pixels.mean()
    for x, y, side in squares_of(photo.faces)[0]:
        pixels[box_pixels((x - side / 2, y - side / 2, side, side))] = grey
    return pixels


def _crop(path: Path, framing: float) -> np.ndarray:
    """A picture of one face, whose shorter side is that share of the box."""
    pixels = read_picture(path, grey=True)
    height, width = pixels.shape
    box = np.array([[width / 2, height / 2, min(width, height) / framing]])
    return cut_examples(Pyramid(pixels, EXAMPLE_BOX), box)


def _aligned(pixels: np.ndarray, faces: np.ndarray) -> np.ndarray:
    return cut_examples(Pyramid(pixels, EXAMPLE_SIDE), *squares_of(faces))


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    return resized(pixels, within(pixels.shape, SCENERY_PIXELS))

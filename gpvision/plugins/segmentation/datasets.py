"""Pictures with masks, from a user's files or generated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.data.class_masks import UNLABELLED, joined, read_class_masks
from gpvision.data.labels.formats import files_around
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.folds import fingerprint, joined_groups
from gpvision.harness.paths import DataPath
from gpvision.harness.progress import track
from gpvision.plugins.segmentation.base import pixels_of
from gpvision.plugins.segmentation.generated import dish
from gpvision.settings import Count, Natural

MAX_PIXELS = 10**9


@dataclass(frozen=True)
class MaskedPictures:
    """A mask counts `classes` from 1, and may hold `UNLABELLED`. Without labels, `masks` is empty."""

    names: list[str]
    pictures: list[np.ndarray]
    masks: list[np.ndarray]
    classes: tuple[str, ...] = ()

    def take(self, chosen: np.ndarray) -> Self:
        lists: dict[str, Any] = {
            name: [*compress(vars(self)[name], chosen)] for name in ("names", "pictures", "masks")
        }
        return replace(self, **lists)

    def training(self) -> tuple[list[np.ndarray], list[np.ndarray], tuple[str, ...]]:
        """As `fit` takes them."""
        return (
            self.pictures,
            [np.ma.masked_equal(mask, UNLABELLED, copy=False) for mask in self.masks],
            self.classes,
        )

    def folds(self, count: int, seed: int) -> list[np.ndarray]:
        """For each fold, the pictures that it tests. Copies share one, and none takes all that shows a class."""
        groups = joined_groups([fingerprint(picture) for picture in self.pictures])
        places = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % count
        shows = np.array(
            [np.bincount(mask.ravel(), minlength=256)[: len(self.classes) + 1] > 0 for mask in self.masks]
        )
        folds = (places == fold for fold in range(count))
        return [tested for tested in folds if shows[tested, 1:].any() and shows[~tested].any(axis=0).all()]


class SegmentationDataset(Dataset):
    folds: Annotated[int, Field(ge=2, le=100)] = 3
    """Folds by picture, for a dataset that names no `test` part."""


class Folder(SegmentationDataset):
    """Pictures with masks, polygons or scribbles."""

    path: DataPath
    """A folder with `images` and `masks`, a labelling tool's export, or the pictures that `labels` belong to."""
    labels: DataPath | None = None
    """The labels, if they are elsewhere."""
    classes: tuple[str, ...] = ()
    """The classes that count; by default all."""

    def load(self) -> MaskedPictures:
        return read_pictures([self.path], [self.labels] if self.labels else [], self.classes)

    def also_reads(self) -> list[Path]:
        return files_around(self.labels or self.path)


class Dishes(SegmentationDataset):
    """Generated cells and fibres, among stains of the same colour."""

    count: Count = 6
    """How many pictures."""
    first: Natural = 0
    """The seed of the first."""

    def load(self) -> MaskedPictures:
        seeds = range(self.first, self.first + self.count)
        pictures, masks = map(list, zip(*map(dish, seeds), strict=True))
        return MaskedPictures([f"dish {seed}" for seed in seeds], pictures, masks, ("cell", "fibre"))


def read_pictures(
    sources: Sequence[Path], labels: Sequence[Path], classes: Sequence[str] = ()
) -> MaskedPictures:
    if labels and len(labels) not in (1, len(sources)):
        raise InputError(
            f"there are {len(sources)} inputs and {len(labels)} --labels; give one for each, or one for all"
        )
    places = [*labels] * (len(sources) // len(labels)) if labels else [None] * len(sources)
    names, masks = joined(
        [read_class_masks(*each, classes) for each in zip(sources, places, strict=True)], classes
    )
    if not masks:
        raise InputError(
            f"{sources[0]}: none of its pictures has labels; name each mask as its picture is named"
        )
    if (pixels := sum(mask.size for mask in masks.values())) > MAX_PIXELS:
        raise InputError(
            f"{sources[0]}: has {pixels:,} labelled pixels, and the limit is {MAX_PIXELS:,}; use fewer"
        )
    pictures = [pixels_of(path) for path in track(masks, "reading pictures", len(masks))]
    return MaskedPictures([path.name for path in masks], pictures, list(masks.values()), names)

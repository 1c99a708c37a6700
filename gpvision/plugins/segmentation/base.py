"""What every method of segmentation does: take pictures and masks as people have them, and find objects."""

import logging
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from gpvision.data.class_masks import OBJECT, UNLABELLED
from gpvision.data.levels import Levels, choose_levels, is_deep, spread, to_eight_bit
from gpvision.data.pictures import as_bgr, is_stack, read_picture
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.segmentation.masks import as_class_masks, looks_scribbled, without_lowest_class

log = logging.getLogger(__name__)

Image = np.ndarray | str | PathLike[str]
_PICTURES_FOR_LEVELS = 64


class SegmentationMethod(Method):
    """After `fit`, `classes_` has the classes' names, and `ids_` the value that each has in a mask."""

    learnt: ClassVar[tuple[str, ...]] = ("classes", "ids", "levels", "background")
    adjustable: ClassVar[tuple[str, ...]] = ("split",)

    scribbles: bool | None = None
    """Whether masks leave 0 unlabelled and give the background their lowest other value, as ilastik's do. By
    default, they do if they hold thin strokes of several values that follow no edges."""
    split: bool = False
    """Whether `apply` cuts touching objects apart, at the necks between them."""

    def fit(self, images: Iterable[Image], masks: Iterable[Image], classes: Sequence[str] = ()) -> Self:
        """Learn to find what the masks mark.

        Parameters
        ----------
        images : iterable of arrays or paths
            Grey or BGR, of any sizes, and of 8 bits, more bits or floats.
        masks : iterable of arrays or paths
            One for each image, and of its size. 0 or False is the background, and each other value a class. A
            negative or masked value leaves a pixel unlabelled, and so do 85, 128 and 170 in a mask of 0 and
            255, and 255 beside small values.
        classes : sequence of str, optional
            Names for the values 1, 2 and so on.
        """
        self.taken_from(self)
        if isinstance(images, str | PathLike) or isinstance(masks, str | PathLike):
            raise InputError("give a list of pictures and a list of masks, such as [picture] and [mask]")
        pictures = list(map(pixels_of, images))
        names, ids = as_class_masks(list(masks), [each.shape[:2] for each in pictures], classes)
        # One scaling for all, as brightness may be what marks an object.
        self.levels_: Levels | None = choose_levels(
            spread(list(filter(is_deep, pictures)), _PICTURES_FOR_LEVELS)
        )
        pictures = _alike([to_eight_bit(each, self.levels_) for each in pictures])
        # The value that stood for the background, if the masks were scribbles in which 0 is unlabelled.
        self.background_: str | None = None
        is_unsaid = self.scribbles is None and names[0].isdecimal()
        if len(names) > 1 and (looks_scribbled(pictures, ids) if is_unsaid else self.scribbles):
            log.info("taking the masks for scribbles, with %s as the background; see `scribbles`", names[0])
            self.background_, names, ids = names[0], names[1:], list(map(without_lowest_class, ids))
        counts = np.sum([np.bincount(each.ravel(), minlength=256) for each in ids], axis=0)
        if not counts[0] or not counts[1:UNLABELLED].any():
            raise InputError("the masks have only one class; they must mark both objects and background")
        if missing := [name for name, count in zip(names, counts[1:], strict=False) if not count]:
            raise InputError(f"no pixel is marked as {missing[0]!r}; mark some, or leave that class out")
        if len(names) == 1 and re.fullmatch(r"\d+|#[0-9a-f]{6}", names[0]):
            names = (OBJECT,)  # A mask's value says nothing of a lone class.
        self.classes_, self.ids_ = list(names), _mask_values(names)
        self._learn(pictures, ids)
        return self

    def predict(self, image: Image) -> np.ndarray:
        """A uint8 mask of the image's size: 0 and 255 for one class, and with several, 0 and their `ids_`.

        Parameters
        ----------
        image : array or path
            As for `fit`. Any size will do, but objects should be about as large as in training.
        """
        return self.answer(image)[0]

    def answer(self, image: Image) -> tuple[np.ndarray, np.ndarray]:
        """The mask, and how sure the method is of each object's pixel, up to 255."""
        if not hasattr(self, "ids_"):
            raise InputError(f"this {type(self).__name__} has learnt nothing yet; call `fit` first")
        return self._answer(to_eight_bit(pixels_of(image), self.levels_))

    def restore(self, state: dict[str, Any]) -> Self:
        return super().restore(state | {"levels": state["levels"] and tuple(map(float, state["levels"]))})

    def verify(self) -> None:
        if len(self.classes_) != len(self.ids_) or (self.levels_ and not self.levels_[0] < self.levels_[1]):
            raise ValueError("its classes or its levels are impossible")
        self.predict(np.zeros((8, 8), np.uint8))

    @abstractmethod
    def _learn(self, pictures: list[np.ndarray], masks: list[np.ndarray]) -> None:
        """Pictures are 8-bit, and all grey or all BGR. Masks count classes from 1, and may hold `UNLABELLED`."""

    @abstractmethod
    def _answer(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


def pixels_of(image: Image) -> np.ndarray:
    """Grey or BGR, at its own depth."""
    if isinstance(image, str | PathLike):
        if Path(image).suffix.lower() in (".tif", ".tiff") and is_stack(Path(image)):
            raise InputError(f"{image}: holds several pictures; save each as a file of its own")
        return read_picture(Path(image), deep=True)
    is_picture = (
        isinstance(image, np.ndarray) and image.ndim >= 2 and image.shape[2:] in {(), (1,), (3,), (4,)}
    )
    if not (is_picture and image.size and image.dtype.kind in "uif"):
        given = (
            f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
        )
        raise InputError(
            f"a picture must be a path, or numbers of shape (height, width) or (height, width, 3), not {given}"
        )
    return image if image.ndim == 2 else image[..., 0] if image.shape[2] == 1 else image[..., :3]


def _alike(pictures: list[np.ndarray]) -> list[np.ndarray]:
    """All in BGR if any has colour, and else all grey."""
    if any(each.ndim == 3 and (each[..., 1:] != each[..., :1]).any() for each in pictures):
        return list(map(as_bgr, pictures))
    return [each if each.ndim == 2 else np.ascontiguousarray(each[..., 0]) for each in pictures]


def _mask_values(names: Sequence[str]) -> list[int]:
    """Classes that are named by their values keep them."""
    if len(names) == 1:
        return [255]
    are_values = all(name.isdecimal() and 0 < int(name) < 256 for name in names)
    return (
        list(map(int, names))
        if are_values and len({*map(int, names)}) == len(names)
        else [*range(1, len(names) + 1)]
    )

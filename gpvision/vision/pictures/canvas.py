"""From a file or an array of any size to the pixels that a classifier reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from gpvision.data.pictures import as_bgr, read_picture, resized
from gpvision.errors import InputError

Image = np.ndarray | str | PathLike[str]
Pictures = Sequence[np.ndarray]

KEPT_PIXELS = 2**18
_MOST_CANVAS_PIXELS = 2**24
_CHANNELS = {(1,), (3,), (4,)}


def listed(images: Iterable[Image]) -> list[Image]:
    """One picture is refused, since its rows would pass for pictures."""
    if isinstance(images, str | PathLike) or (
        isinstance(images, np.ndarray) and (images.ndim == 2 or images.shape[2:] in _CHANNELS)
    ):
        raise InputError("give a list of pictures, such as [picture], and not one picture or a table")
    return list(images)


def compact(image: Image) -> np.ndarray:
    """A picture as every method gets it: no larger than any needs, without alpha, and grey if it has no colour."""
    pixels = read_picture(Path(image), deep=True) if isinstance(image, str | PathLike) else image
    if not isinstance(pixels, np.ndarray):
        raise InputError(f"a picture must be a NumPy array or a path, not {type(pixels).__name__}")
    is_picture = pixels.ndim == 2 or pixels.shape[2:] in _CHANNELS
    if pixels.dtype.kind not in "buif" or not pixels.size or not is_picture:
        raise InputError(
            "a picture must be numbers of shape (height, width) or (height, width, 3), "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    if pixels.dtype not in (np.uint8, np.uint16):
        pixels = pixels.astype(np.float32)  # OpenCV does not resize wide integers.
    height, width = pixels.shape[:2]
    if (height - 0.5) * (width - 0.5) > KEPT_PIXELS:  # Rounding may have left a shrunk one slightly larger.
        pixels = resized(pixels, within((height, width), KEPT_PIXELS))
    if pixels.ndim == 2:
        return pixels
    grey, *others = np.moveaxis(pixels[..., :3], 2, 0)
    is_grey = all(np.array_equal(grey, each) for each in others)
    return np.ascontiguousarray(grey if is_grey else pixels[..., :3])


def within(shape: Sequence[float], area: int) -> tuple[int, int]:
    """That shape, shrunk if need be to about that area."""
    zoom = min(1.0, (area / (shape[0] * shape[1])) ** 0.5)
    return max(1, round(shape[0] * zoom)), max(1, round(shape[1] * zoom))


@dataclass(frozen=True)
class Canvas:
    """The one size, with or without colour, to which a method brings every picture."""

    height: int
    width: int
    colour: bool

    def __post_init__(self) -> None:
        if self.height * self.width > _MOST_CANVAS_PIXELS:
            raise InputError(f"a working size of {self.width}×{self.height} is impossible")

    @classmethod
    def for_pictures(cls, pictures: Pictures, area: int, least_side: int) -> Self:
        """Their median size within those bounds, in colour if most of them are."""
        height, width = within(np.median([picture.shape[:2] for picture in pictures], axis=0).tolist(), area)
        colour = 2 * sum(picture.ndim == 3 for picture in pictures) > len(pictures)
        return cls(max(height, least_side), max(width, least_side), colour)

    def planes(self, picture: np.ndarray) -> list[np.ndarray]:
        """Brightness from 0 to 1, and then with colour, redness and blueness about 0."""
        if picture.shape[0] < self.height and picture.shape[1] < self.width:
            picture = cv2.resize(picture, (self.width, self.height), interpolation=cv2.INTER_LINEAR)
        picture = resized(picture, (self.height, self.width))
        if picture.ndim == 2 and not self.colour:
            return [picture / np.float32(255)]
        grey, *tints = cv2.split(cv2.cvtColor(as_bgr(picture), cv2.COLOR_BGR2YCrCb))
        return [grey / np.float32(255), *((tint - np.float32(128)) / 255 for tint in tints if self.colour)]

"""What every picture classifier does, and the trivial one."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import cv2
import numpy as np

from gpvision.arrays import require_array
from gpvision.data.levels import Levels, choose_levels, is_deep, spread, to_eight_bit
from gpvision.data.pictures import as_bgr, resized
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.plugins.pictures.datasets import within

Pictures = Sequence[np.ndarray]

_BATCH = 256
_PICTURES_FOR_LEVELS = 256
_MOST_CANVAS_PIXELS = 2**24


class PictureMethod(Method):
    """Learns from pictures of any size and depth, grey or BGR, and their classes' names."""

    classes: tuple[str, ...] = ()
    """A record of `train --classes`, which `evaluate` follows; in a config, the dataset chooses the classes."""

    def fit(self, pictures: Pictures, labels: Sequence[str]) -> Self:
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"every picture is of the class {labels[0]!s}; add a folder for another class")
        # One scaling for all, as brightness may be what tells the classes apart.
        self.levels_: Levels | None = choose_levels(
            spread(list(filter(is_deep, pictures)), _PICTURES_FOR_LEVELS)
        )
        self._learn(self.eight_bit(pictures), codes)
        return self

    def eight_bit(self, pictures: Pictures) -> Pictures:
        """Deep pictures scaled as those of training were, or if none was deep, each by its own levels."""
        return [to_eight_bit(picture, self.levels_) for picture in pictures]

    def predict_proba(self, pictures: Pictures) -> np.ndarray:
        """One row a picture, and one column for each of `classes_`."""
        starts = range(0, len(pictures), _BATCH)
        return np.vstack(
            [self._chances(self.eight_bit(pictures[start : start + _BATCH])) for start in starts]
        )

    def predict(self, pictures: Pictures) -> np.ndarray:
        return self.classes_[self.predict_proba(pictures).argmax(axis=1)]

    def state(self) -> dict[str, Any]:
        return {"classes": self.classes_.tolist()} | ({"levels": list(self.levels_)} if self.levels_ else {})

    def restore(self, state: dict[str, Any]) -> Self:
        self.classes_ = np.array(state["classes"])
        self.levels_ = None
        if "levels" in state:
            black, white = map(float, state["levels"])
            if not -np.inf < black < white < np.inf:
                raise InputError(f"levels from {black} to {white} are impossible")
            self.levels_ = black, white
        return self

    def verify(self) -> None:
        require_array(self.predict_proba([np.zeros((8, 8), np.uint8)]), 1, len(self.classes_))

    @abstractmethod
    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        """`codes` are places in `classes_`."""

    @abstractmethod
    def _chances(self, pictures: Pictures) -> np.ndarray: ...


class Majority(PictureMethod):
    """Always the commonest class."""

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        self.shares_ = np.bincount(codes) / len(codes)

    def _chances(self, pictures: Pictures) -> np.ndarray:
        return np.tile(self.shares_, (len(pictures), 1))

    def state(self) -> dict[str, Any]:
        return super().state() | {"shares": self.shares_}

    def restore(self, state: dict[str, Any]) -> Self:
        self.shares_ = state["shares"]
        return super().restore(state)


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

    def state(self) -> dict[str, Any]:
        return asdict(self)

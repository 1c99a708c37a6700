"""What every picture classifier does."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from gpvision.arrays import require_array
from gpvision.data.levels import Levels, choose_levels, is_deep, spread, to_eight_bit
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.vision.pictures.canvas import Canvas, Image, Pictures, compact, listed

_BATCH = 256
_PICTURES_FOR_LEVELS = 256
_PLAIN_LABELS = (str, int, float, bool)


class PictureMethod(Method):
    """Learns from pictures of any size and depth, grey or BGR, and their labels."""

    classes: tuple[str, ...] = ()
    """A record of `train --classes`, which `evaluate` follows; in a config, the dataset chooses the classes."""

    def fit(self, images: Iterable[Image], labels: Iterable[Hashable]) -> Self:
        """Learn to tell the classes apart. `classes_` then holds each distinct label, sorted if labels can be.

        Parameters
        ----------
        images : iterable of arrays or paths
            Grey or BGR, of any sizes, and of 8 bits, more bits or floats.
        labels : iterable
            One for each image, of any type that can be a dictionary's key.
        """
        self.taken_from(self)
        images, labels = listed(images), list(labels)
        if len(images) != len(labels) or not labels:
            raise InputError(f"there are {len(images)} pictures and {len(labels)} labels; give one for each")
        classes = _distinct(labels)
        if len(classes) < 2:
            raise InputError(f"every picture is of the class {labels[0]!s}; add a folder for another class")
        codes, pictures = {label: code for code, label in enumerate(classes)}, list(map(compact, images))
        self.classes_ = _label_array(classes)
        # One scaling for all, as brightness may be what tells the classes apart.
        deep = spread(list(filter(is_deep, pictures)), _PICTURES_FOR_LEVELS)
        self.levels_: Levels | None = choose_levels(deep)
        self._learn(self._eight_bit(pictures), np.array([codes[label] for label in labels]))
        return self

    def predict_proba(self, images: Iterable[Image]) -> np.ndarray:
        """The probability of each class: one row an image, and one column for each of `classes_`.

        Parameters
        ----------
        images : iterable of arrays or paths
            As for `fit`.
        """
        if not hasattr(self, "classes_"):
            raise InputError(f"this {type(self).__name__} has learnt nothing yet; call `fit` first")
        images = listed(images)
        batches = (map(compact, images[start : start + _BATCH]) for start in range(0, len(images), _BATCH))
        parts = [self._probabilities(self._eight_bit(batch)) for batch in batches]
        return np.vstack(parts or [np.empty((0, len(self.classes_)))])

    def predict(self, images: Iterable[Image]) -> np.ndarray:
        """The likeliest label of each image.

        Parameters
        ----------
        images : iterable of arrays or paths
            As for `fit`.
        """
        codes = self.predict_proba(images).argmax(axis=1)
        return self.classes_[codes]

    def state(self) -> dict[str, Any]:
        classes = [each.item() if isinstance(each, np.generic) else each for each in self.classes_]
        if odd := [each for each in classes if each is not None and type(each) not in _PLAIN_LABELS]:
            raise InputError(f"a model file cannot hold the label {odd[0]!r}; use text or numbers, or pickle")
        levels = {"levels": list(self.levels_)} if self.levels_ else {}
        return super().state() | {"classes": classes} | levels

    def restore(self, state: dict[str, Any]) -> Self:
        self.classes_ = _label_array(state["classes"])
        self.levels_ = None
        if "levels" in state:
            black, white = map(float, state["levels"])
            if not -np.inf < black < white < np.inf:
                raise InputError(f"levels from {black} to {white} are impossible")
            self.levels_ = black, white
        return super().restore(state)

    def verify(self) -> None:
        require_array(self.predict_proba([np.zeros((8, 8), np.uint8)]), 1, len(self.classes_))

    def _eight_bit(self, pictures: Iterable[np.ndarray]) -> Pictures:
        """Deep pictures scaled as those of training were, or if none was deep, each by its own levels."""
        return [to_eight_bit(picture, self.levels_) for picture in pictures]

    @abstractmethod
    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        """`codes` are places in `classes_`."""

    @abstractmethod
    def _probabilities(self, pictures: Pictures) -> np.ndarray: ...


class CanvasMethod(PictureMethod):
    """It brings every picture to `canvas_`."""

    def state(self) -> dict[str, Any]:
        return super().state() | {"canvas": asdict(self.canvas_)}

    def restore(self, state: dict[str, Any]) -> Self:
        self.canvas_: Canvas = Canvas(**state["canvas"])
        return super().restore(state)


def _distinct(labels: list[Any]) -> list[Any]:
    for index, label in enumerate(labels):
        if not isinstance(label, Hashable) or (isinstance(label, float | np.floating) and np.isnan(label)):
            raise InputError(f"labels[{index}] is {label!r}; give each picture one name or number")
    classes = list(dict.fromkeys(labels))
    with suppress(TypeError):
        return sorted(classes)
    return classes


def _label_array(classes: list[Any]) -> np.ndarray:
    """Of objects wherever NumPy would change them, as it turns 1 beside "a" into "1"."""
    kind, *others = set(map(type, classes))
    is_plain = not others and (kind in _PLAIN_LABELS or issubclass(kind, np.generic))
    return np.array(classes) if is_plain else np.fromiter(classes, object)

"""What `gpvision label` asks of a task. In active learning, the *pool* is all that could be labelled."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gpvision.data.labels.shapes import Box
from gpvision.data.markup import Markup
from gpvision.harness.contracts import Method, Model


class Proposal(NamedTuple):
    """What a model finds in one picture."""

    # A boolean mask for each class.
    masks: dict[str, np.ndarray]
    # How unsure it is. Only the order among pictures matters.
    doubt: float


class Pool(ABC):
    """The numbered pictures of one input. A page's requests and the trainer call it from several threads."""

    noun: ClassVar[str] = "picture"
    numbers: Sequence[int]

    @abstractmethod
    def picture(self, number: int) -> np.ndarray:
        """In 8-bit BGR."""

    def pictures(self, numbers: Sequence[int]) -> Iterator[tuple[int, np.ndarray | None]]:
        """Ascending numbers, each with its picture if that has no `file`."""
        return ((number, None if self.file(number) else self.picture(number)) for number in numbers)

    @abstractmethod
    def shape(self, number: int) -> tuple[int, int]: ...

    @abstractmethod
    def name(self, number: int) -> str:
        """Unique in the pool, and fit to be a file's name without its suffix."""

    def file(self, number: int) -> Path | None:
        """The file that a label file should point to. Without one, a copy of the picture is kept beside it."""
        return None

    @abstractmethod
    def read_labels(self, path: Path | None, classes: Sequence[str]) -> Mapping[int, Markup]:
        """Labels in any format that `train` reads. Without a path, the input's own, if it has any."""

    @abstractmethod
    def candidates(self) -> list[int]:
        """A few dozen varied pictures, the most telling first."""

    def first_model(self) -> Method | None:
        """One that needs no labels."""
        return None

    @abstractmethod
    def fit(self, method: Any, labels: Mapping[int, Markup], *, draft: bool) -> Method:
        """A fitted copy of `method`, as `train` would give it, or else a draft that takes a few seconds.

        The labels that were changed last come last. InputError says what is still to be labelled.
        """

    @abstractmethod
    def propose(self, model: Any, number: int) -> Proposal: ...

    @abstractmethod
    def outline(self, model: Any, number: int, box: Box) -> np.ndarray:
        """A boolean mask of the object that a box was drawn around. `model` may be None."""


def lessened(method: Model, most: Mapping[str, int]) -> Model:
    """A copy in which those parameters are at most so large."""
    lower: dict[str, Any] = {key: min(limit, getattr(method, key) or limit) for key, limit in most.items()}
    return replace(method, **lower)


def doubt_of(probabilities: np.ndarray) -> float:
    """The pixels' mean Gini impurity."""
    return float(np.mean(2 * probabilities * (1 - probabilities)))

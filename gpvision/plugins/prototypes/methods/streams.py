"""Classifiers that learn one row at a time in bounded memory, and the two baselines among them."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from gpvision.arrays import require_array, require_indices
from gpvision.plugins.prototypes.base import Classifier
from gpvision.plugins.prototypes.geometry.kernels import smallest
from gpvision.settings import Count


class StreamClassifier(Classifier):
    """The first `kept_` rows of `values_` and `codes_` are its memory. Scaling follows the rows seen so far."""

    learnt: ClassVar[tuple[str, ...]] = ("values", "codes", "kept", "seen", "mean", "scatter")

    memory: Count = 500
    """The greatest number of objects that it holds."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, and learn the rows in order."""
        if hasattr(self, "classes_"):
            del self.classes_
        return self.partial_fit(X, y)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn further rows in order. A class may first appear at any time, so `classes` is optional."""
        first = not hasattr(self, "classes_")
        values, labels = self._training_rows(X, y, reset=first)
        if first:
            self.classes_ = labels[:0] if classes is None else np.unique(classes)
            self._forget()
        for row, label in zip(values, labels, strict=True):
            self.learn_one(row, label)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        codes = [self._classify(row) for row in self._rows(X)]
        return self.classes_[codes]

    def learn_one(self, row: np.ndarray, label: Any) -> None:
        """`partial_fit` for one more row, without the checks, which take longer than the learning."""
        if label not in self.classes_:
            known, self.classes_ = self.classes_, np.union1d(self.classes_, [label])
            self.codes_[: self.kept_] = self.classes_.searchsorted(known[self.codes_[: self.kept_]])
        self._learn(row, int(self.classes_.searchsorted(label)))
        # Welford's update.
        self.seen_ += 1
        offset = row - self.mean_
        self.mean_ += offset / self.seen_
        self.scatter_ += offset * (row - self.mean_)

    def predict_one(self, row: np.ndarray) -> Any:
        """`predict` for one row, without the checks."""
        return self.classes_[self._classify(row)]

    def _forget(self) -> None:
        self.values_ = np.zeros((self.memory, self.n_features_in_))
        self.codes_ = np.zeros(self.memory, np.int64)
        self.mean_, self.scatter_ = np.zeros(self.n_features_in_), np.zeros(self.n_features_in_)
        self.kept_ = self.seen_ = 0

    def _distances(self, row: np.ndarray) -> np.ndarray:
        """Squared, to each object in memory."""
        varies = self.standardise & (self.scatter_ > 0)
        precision = np.divide(self.seen_, self.scatter_, out=np.ones(len(row)), where=varies)
        offsets = self.values_[: self.kept_] - row
        return np.einsum("ij,j", offsets * offsets, precision)

    @abstractmethod
    def _learn(self, row: np.ndarray, code: int) -> None: ...

    @abstractmethod
    def _classify(self, row: np.ndarray) -> int: ...

    def verify(self) -> None:
        require_array(self.values_, self.memory, self.n_features_in_)
        require_indices(self.codes_, self.memory, len(self.classes_))
        if not 0 < self.kept_ <= self.memory:
            raise ValueError(f"{self.kept_} objects do not fit a memory of {self.memory}")
        self.predict_one(self.mean_)


class WindowNeighbours(StreamClassifier):
    """k-NN on the latest rows."""

    k: Count = 5
    """Neighbours that vote."""

    def _learn(self, row: np.ndarray, code: int) -> None:
        self.values_[self.seen_ % self.memory], self.codes_[self.seen_ % self.memory] = row, code
        self.kept_ = min(self.kept_ + 1, self.memory)

    def _classify(self, row: np.ndarray) -> int:
        voters = smallest(self._distances(row)[np.newaxis], min(self.k, self.kept_))[0]
        return int(np.bincount(self.codes_[voters]).argmax())


class LastLabel(WindowNeighbours):
    """The class of the latest row, whatever the values."""

    memory: Literal[1] = 1
    """It is a window of one row."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

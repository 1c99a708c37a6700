"""What every method of this task is: a scikit-learn classifier that a model file can hold."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpvision.arrays import require_array, require_indices, sample_weights
from gpvision.harness.contracts import Method
from gpvision.plugins.prototypes.geometry.sample import Sample, Scaling


class Classifier(ClassifierMixin, BaseEstimator, Method):
    standardise: bool = True
    """Whether each column is divided by its standard deviation in training."""

    def _training_rows(self, X: ArrayLike, y: ArrayLike, reset: bool = True) -> tuple[np.ndarray, np.ndarray]:
        self.taken_from(self)
        values, labels = validate_data(self, X, y, dtype=np.float64, reset=reset)
        check_classification_targets(labels)
        return values, labels

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return validate_data(self, X, dtype=np.float64, reset=False)

    def state(self) -> dict[str, Any]:
        names = list(getattr(self, "feature_names_in_", ()))
        return super().state() | {
            "classes": self.classes_.tolist(),
            "columns": self.n_features_in_,
            "names": names,
        }

    def restore(self, state: dict[str, Any]) -> Self:
        self.classes_, self.n_features_in_ = np.array(state["classes"]), state["columns"]
        if state["names"]:
            self.feature_names_in_ = np.array(state["names"], object)
        return super().restore(state)


class BatchClassifier(Classifier):
    """Learns from a whole sample at once. `kept_` is the number of objects that it then relies on."""

    learnt = ("kept",)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A weight counts as that many repeats of its row."""
        values, labels = self._training_rows(X, y)
        weights = sample_weights(sample_weight, len(values))
        self.classes_, codes = np.unique(labels, return_inverse=True)
        sample = Sample.of(values, codes, weights, self.standardise)
        self.scaling_, self.kept_ = sample.scaling, len(values)
        self._learn(sample)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        codes = self._classify(self._points(X))
        return self.classes_[codes]

    def _points(self, X: ArrayLike) -> np.ndarray:
        values = self._rows(X)
        return self.scaling_.points(values)

    @abstractmethod
    def _learn(self, sample: Sample) -> None: ...

    @abstractmethod
    def _classify(self, points: np.ndarray) -> np.ndarray:
        """Indices into `classes_`."""

    def state(self) -> dict[str, Any]:
        return super().state() | self.scaling_._asdict()

    def restore(self, state: dict[str, Any]) -> Self:
        self.scaling_ = Scaling(state["centre"], state["spread"])
        return super().restore(state)

    def verify(self) -> None:
        for each in self.scaling_:
            require_array(each, self.n_features_in_)
        self.classes_.take(self._classify(self.scaling_.points(self.scaling_.centre[np.newaxis])))


class ObjectClassifier(BatchClassifier):
    """Classifies by comparison with the weighted objects in `objects_`."""

    def _learn(self, sample: Sample) -> None:
        self.objects_ = sample

    def state(self) -> dict[str, Any]:
        return super().state() | {
            name: getattr(self.objects_, name) for name in ("values", "codes", "weights")
        }

    def restore(self, state: dict[str, Any]) -> Self:
        super().restore(state)
        self.objects_ = Sample(state["values"], state["codes"], state["weights"], self.scaling_)
        return self

    def verify(self) -> None:
        objects = self.objects_
        require_array(objects.values, None, self.n_features_in_)
        require_array(objects.weights, len(objects.values))
        require_indices(objects.codes, len(objects.values), len(self.classes_))
        super().verify()

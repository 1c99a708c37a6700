"""Abnormal events by sparse combinations, as published."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import cv2
import numpy as np

from gpvision.plugins.anomaly.detector import AnomalyDetector, Mapper, Maps
from gpvision.plugins.anomaly.preprocessing.folds import Part, runs
from gpvision.plugins.anomaly.preprocessing.sampling import Shape
from gpvision.plugins.anomaly.sparse_coding.cubes import FRAME_SHAPE
from gpvision.plugins.anomaly.sparse_coding.dictionary import Dictionary, DictionarySettings
from gpvision.settings import Count


class SparseCombinations(AnomalyDetector, DictionarySettings):
    """A cube is as abnormal as its error under the combination that reconstructs it best."""

    # A map is of the cubes that end at its frame, so these five are centred on the frame that is scored.
    window = (0, 4)

    box: Count = 5
    """The errors are averaged over a square of this many cubes a side."""

    @property
    def working_shape(self) -> Shape:
        return FRAME_SHAPE

    def learn(self, folds: list[list[Part]]) -> Iterator[Maps]:
        rng = np.random.default_rng(self.random_state)
        fold_runs = [runs(fold, FRAME_SHAPE) for fold in folds]
        self.dictionary_, *others = Dictionary.cross_fitted(self, fold_runs, rng)
        for fold, dictionary in zip(folds, others, strict=True):
            yield from (map(self.mapper(dictionary), greys) for greys in runs(fold, FRAME_SHAPE))

    def learn_more(self, parts: list[Part]) -> None:
        rng = np.random.default_rng(self.random_state)
        self.dictionary_ = self.dictionary_.extended(runs(parts, FRAME_SHAPE), rng)

    def mapper(self, dictionary: Dictionary | None = None) -> Mapper:
        return partial(_averaged, (dictionary or self.dictionary_).mapper(), self.box)

    def state(self) -> dict[str, Any]:
        return super().state() | {"dictionary": self.dictionary_.state()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.dictionary_ = Dictionary(self, **state["dictionary"])
        return super().restore(state)


def _averaged(error_map: Mapper, box: int, grey: np.ndarray) -> np.ndarray | None:
    errors = error_map(grey)
    return None if errors is None else cv2.blur(errors, (box, box), borderType=cv2.BORDER_CONSTANT)

"""What the evolved segmenter is compared with."""

from typing import Any

import cv2
import numpy as np

from gpvision.data.class_masks import UNLABELLED
from gpvision.data.pictures import as_bgr
from gpvision.errors import InputError
from gpvision.metrics import Confusion
from gpvision.plugins.segmentation.base import SegmentationMethod
from gpvision.settings import Count, Positive
from gpvision.threads import available_threads


class GreyThreshold(SegmentationMethod):
    """Each class is what is brighter, or else darker, than the one grey level that gives the best F-measure."""

    learnt = ("table",)

    @property
    def size(self) -> int:
        """The nodes of one tree a class, such as `grey > 100`."""
        return 3 * len(self.ids_)

    def _learn(self, pictures: list[np.ndarray], masks: list[np.ndarray]) -> None:
        pairs = (
            mask.astype(np.int32) * 256 + _grey(picture)
            for picture, mask in zip(pictures, masks, strict=True)
        )
        counts = np.sum([np.bincount(each.ravel(), minlength=256**2) for each in pairs], axis=0).reshape(
            256, 256
        )[:UNLABELLED]
        darker = np.tri(256, dtype=bool)
        rules, self.table_ = np.vstack((darker, ~darker)), np.zeros(256, np.uint8)
        for own, value in zip(counts[1:], self.ids_, strict=False):
            hits, flagged = rules @ own, rules @ counts.sum(axis=0)
            self.table_[rules[Confusion(hits, flagged - hits, own.sum() - hits).f_measure.argmax()]] = value

    def _answer(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mask = self.table_[_grey(picture)]
        return mask, np.full_like(mask, 255)


def _grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(as_bgr(picture), cv2.COLOR_BGR2GRAY)


class Forest(SegmentationMethod):
    """A random forest on scikit-image's `multiscale_basic_features`, as in its trainable segmentation."""

    saved = False

    trees: Count = 50
    """Trees in the forest."""
    depth: Count = 16
    """The greatest depth of a tree."""
    pixels: Count = 60_000
    """About how many labelled pixels it learns from."""
    sigmas: tuple[Positive, Positive] = (1.0, 16.0)
    """The least and the greatest scale of the features."""
    threads: Count | None = None
    """For the features. By default all usable cores."""

    @property
    def size(self) -> int:
        """The nodes of all its trees, without those of the features."""
        return sum(each.tree_.node_count for each in self._forest.estimators_)

    def _learn(self, pictures: list[np.ndarray], masks: list[np.ndarray]) -> None:
        from sklearn.ensemble import RandomForestClassifier

        rng, self._colour = np.random.default_rng(self.random_state), pictures[0].ndim == 3
        share = self.pixels / sum(np.count_nonzero(mask != UNLABELLED) for mask in masks)
        drawn = [(mask != UNLABELLED) & (rng.random(mask.shape) < share) for mask in masks]
        table = np.vstack([self._features(each)[rows] for each, rows in zip(pictures, drawn, strict=True)])
        ids = np.concatenate([mask[rows] for mask, rows in zip(masks, drawn, strict=True)])
        self._forest = RandomForestClassifier(
            self.trees, max_depth=self.depth, oob_score=True, random_state=self.random_state
        )
        chances = self._forest.fit(table, ids).oob_decision_function_

        def f_measure(threshold: float) -> float:
            return Confusion.of(ids > 0, chances[:, 0] < threshold).f_measure

        self._threshold = max(np.arange(0.02, 1, 0.02).tolist(), key=f_measure)

    def _answer(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        features = self._features(as_bgr(picture) if self._colour else _grey(picture))
        chances = self._forest.predict_proba(features.reshape(-1, features.shape[2]))
        values = np.array([0, *self.ids_], np.uint8)[self._forest.classes_]
        mask = values[1 + chances[:, 1:].argmax(axis=1)] * (chances[:, 0] < self._threshold)
        confidence = (255 * (1 - chances[:, 0])).astype(np.uint8)
        return mask.reshape(picture.shape[:2]), confidence.reshape(picture.shape[:2])

    def _features(self, picture: np.ndarray) -> Any:
        try:
            from skimage.feature import multiscale_basic_features
        except ModuleNotFoundError:
            raise InputError(
                "the method forest needs scikit-image; install gpvision's `bench` extra"
            ) from None
        low, high = self.sigmas
        axis, workers = -1 if picture.ndim == 3 else None, self.threads or available_threads()
        return multiscale_basic_features(
            picture, sigma_min=low, sigma_max=high, workers=workers, channel_axis=axis
        )

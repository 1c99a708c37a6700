"""Telling the classes of a detector's objects apart, by their size, place, outline and look."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from gpvision.vision.blobs import Blob, find_blobs

# The side to which a blob's box is resized, and the directions among which its edges are shared.
_SIDE, _DIRECTIONS = 16, 4
# The share of a blob that must lie on objects of one class, for it to be an example of that class.
_LEAST_OVERLAP = 0.4
# The few values of size and place say more than the many of outline and look, so they are penalised less.
_SIZE_AND_PLACE, _EMPHASIS = 6, 3.0


class Sighting(NamedTuple):
    """A frame with the detector's mask for it, and where the labels have objects of one class."""

    frame: np.ndarray
    found: np.ndarray
    name: str
    labelled: np.ndarray


def traits(frame: np.ndarray, mask: np.ndarray, blob: Blob) -> np.ndarray:
    """They do not depend on the frame's size. Logarithms beside the place let a sum allow for perspective."""
    height, width = mask.shape
    size = np.log([blob.width / width, blob.height / height, blob.area / mask.size, blob.width / blob.height])
    place = (blob.y + blob.height) / height, (blob.x + blob.width / 2) / width
    outline, patch = (
        cv2.resize(each[blob.slices], (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for each in (mask, frame)
    )
    down, across = np.gradient(patch[..., 1].astype(np.float32))
    directions = (np.arctan2(down, across) * (_DIRECTIONS / np.pi)).round().astype(int) % _DIRECTIONS
    edges = np.bincount(directions.ravel(), np.hypot(down, across).ravel(), _DIRECTIONS)
    cells = cv2.resize(outline, (3, 3), interpolation=cv2.INTER_AREA).ravel() / 255
    colour = np.add(cv2.mean(patch, outline)[:3], 10)
    look = *edges / (edges.sum() + 1), *colour / colour.sum(), np.log(colour.sum())
    return np.array([*size, *place, outline.mean() / 255, *cells, *look])


@dataclass(frozen=True)
class BlobClassifier:
    """Logistic regression on `traits`. `weights` has a row for each name, which ends with its bias."""

    names: Sequence[str]
    weights: np.ndarray

    def __call__(self, frame: np.ndarray, mask: np.ndarray, blobs: Sequence[Blob]) -> list[str]:
        if len(self.names) == 1:
            return [self.names[0]] * len(blobs)
        table = np.array([traits(frame, mask, blob) for blob in blobs])
        scores = table @ self.weights[:, :-1].T + self.weights[:, -1]
        return [self.names[index] for index in scores.argmax(axis=1)]

    @classmethod
    def learn(cls, sightings: Iterable[Sighting]) -> Self | None:
        """From the blobs that the detector finds and from the labelled ones, so no class goes without examples."""
        from sklearn.linear_model import LogisticRegression  # Applying a model needs none.

        rows, answers = [], []
        for frame, found, name, labelled in sightings:
            for mask in (found, labelled * np.uint8(255)):
                for blob in find_blobs(mask):
                    if (
                        np.count_nonzero(mask[blob.slices][labelled[blob.slices]])
                        > _LEAST_OVERLAP * blob.area
                    ):
                        rows.append(traits(frame, mask, blob))
                        answers.append(name)
        if len(names := sorted(set(answers))) < 2:
            return cls(names, np.zeros((1, 1))) if names else None
        table = np.array(rows)
        scale = np.where(np.arange(table.shape[1]) < _SIZE_AND_PLACE, _EMPHASIS, 1) / (
            table.std(axis=0) + 0.02
        )
        centre = table.mean(axis=0)
        model = LogisticRegression(C=0.3, class_weight="balanced", max_iter=1000)
        slopes = model.fit((table - centre) * scale, answers).coef_ * scale
        weights = np.column_stack((slopes, model.intercept_ - slopes @ centre))
        # For two classes, scikit-learn gives only the second one's score.
        return cls(names, np.vstack((0 * weights, weights)) if len(names) == 2 else weights)

"""Matching boxes to labelled faces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpvision.metrics import Confusion
from gpvision.plugins.faces.geometry import eye_distances

WIDEST_IN_EYE_DISTANCES = 5


def match(boxes: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """For each box in turn, the face that it hits, or -1.

    A box hits a face that no earlier box has, if it holds all six points and is at most 5 eye distances wide.
    """
    corners, sizes = boxes[:, np.newaxis, np.newaxis, :2], boxes[:, np.newaxis, np.newaxis, 2:]
    fits = ((corners <= faces) & (faces <= corners + sizes)).all(axis=(2, 3))
    fits &= boxes[:, 2:3] <= WIDEST_IN_EYE_DISTANCES * eye_distances(faces)
    matches = np.full(len(boxes), -1)
    for box in np.flatnonzero(fits.any(axis=1)):
        if fits[box].any():
            matches[box] = fits[box].argmax()
            fits[:, matches[box]] = False
    return matches


class Ranking(NamedTuple):
    """The boxes of many pictures from the highest score down, and whether each is a hit."""

    scores: np.ndarray
    hits: np.ndarray
    faces: int

    @classmethod
    def of(
        cls, boxes: Sequence[np.ndarray], scores: Sequence[np.ndarray], faces: Sequence[np.ndarray]
    ) -> "Ranking":
        """From an array of each for every picture, whose boxes must come strongest first."""
        hits = np.concatenate([match(*pair) >= 0 for pair in zip(boxes, faces, strict=True)])
        pooled = np.concatenate(scores)
        order = np.argsort(-pooled, kind="stable")
        return cls(pooled[order], hits[order], sum(map(len, faces)))

    def measures(self, threshold: float) -> dict[str, float]:
        hits = self.hits[self.scores > threshold]
        counts = Confusion(tp=hits.sum(), fp=(~hits).sum(), fn=self.faces - hits.sum())
        return {
            "detection_rate": float(counts.tp_rate),
            "false_positives": int(counts.fp),
            "precision": float(counts.precision),
        }

    def threshold_for(self, false_positives: int) -> float:
        """The lowest threshold that lets no more than so many through."""
        false_scores = self.scores[~self.hits]
        return float(false_scores[false_positives]) if false_positives < len(false_scores) else 0.0

    def curve(self) -> np.ndarray:
        """The best detection rate with 0, 1, 2… false positives."""
        found = np.cumsum(self.hits)
        return np.append(found[~self.hits], self.hits.sum()) / max(self.faces, 1)

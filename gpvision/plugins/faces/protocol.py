"""Fit on the examples, choose the threshold on the validation photos, and only then look at the test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpvision.harness.progress import track
from gpvision.learn.scanner import Found
from gpvision.plugins.faces.data import FaceData
from gpvision.plugins.faces.detector import Detector
from gpvision.plugins.faces.labels import Photo
from gpvision.plugins.faces.scoring import Ranking


class Survey(NamedTuple):
    """A detector's candidates on labelled photos. `boxes` are those of `found`, as `apply` writes them."""

    found: list[Found]
    boxes: list[np.ndarray]
    ranking: Ranking
    megapixels: float


def survey(model: Detector, photos: Sequence[Photo]) -> Survey:
    found, boxes, megapixels = [], [], 0.0
    for photo in track(photos, "scanning", len(photos)):
        pixels = photo.pixels()
        found.append(model.candidates(pixels))
        boxes.append(found[-1].boxes_within(pixels.shape))
        megapixels += pixels.size / 1e6
    ranking = Ranking.of(boxes, [each.scores for each in found], [photo.faces for photo in photos])
    return Survey(found, boxes, ranking, megapixels)


def fit_and_calibrate(model: Detector, data: FaceData) -> Survey | None:
    """Returns the survey of the validation photos, if there are any."""
    model.fit(data.examples)
    if not data.validation:
        return None
    validation = survey(model, data.validation)
    if model.threshold is None:
        allowed = int(model.false_positives_per_megapixel * validation.megapixels)
        model.threshold = validation.ranking.threshold_for(allowed)
    return validation

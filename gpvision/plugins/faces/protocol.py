"""Fit on the examples, choose the threshold on the validation photos, and only then look at the test."""

import logging
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from gpvision.harness.contracts import Scores
from gpvision.harness.folds import fingerprint, held_out, joined_groups
from gpvision.harness.progress import track
from gpvision.plugins.faces.data.folders import FaceData, FaceSources
from gpvision.plugins.faces.data.labels import Photo
from gpvision.plugins.faces.scoring import Ranking
from gpvision.vision.windows.detector import WindowDetector
from gpvision.vision.windows.scanner import ScoredSquares

log = logging.getLogger(__name__)


class Survey(NamedTuple):
    """A detector's candidates on labelled photos. `boxes` are those of `found`, as `apply` writes them."""

    found: list[ScoredSquares]
    boxes: list[np.ndarray]
    ranking: Ranking
    megapixels: float


def survey(model: WindowDetector, photos: Sequence[Photo]) -> Survey:
    found, boxes, megapixels = [], [], 0.0
    for photo in track(photos, "scanning", len(photos)):
        pixels = photo.pixels()
        found.append(model.candidates(pixels))
        boxes.append(found[-1].boxes_within(pixels.shape))
        megapixels += pixels.size / 1e6
    ranking = Ranking.of(boxes, [each.scores for each in found], [photo.faces for photo in photos])
    return Survey(found, boxes, ranking, megapixels)


def scores_on(model: WindowDetector, photos: Sequence[Photo]) -> Scores:
    return survey(model, photos).ranking.measures(model.cutoff)


def held_out_scores(model: WindowDetector, sources: FaceSources) -> Scores:
    """Fit the model without about a fifth of the photos of faces, and score it on those."""
    photos = [photo for photo in sources.photos if len(photo.faces)]
    if not photos:
        log.warning("only labelled photos can be held out, and crops cannot, so there is no score")
        return {}
    copies = joined_groups([fingerprint(photo.pixels()) for photo in photos])
    tested = held_out(np.zeros_like(copies), copies, model.random_state)
    if tested is None:
        return {}
    held = {photo.path: photo for photo in compress(photos, tested)}
    rest = sources._replace(photos=[photo for photo in sources.photos if photo.path not in held])
    return scores_on(model.fit(rest.examples()), list(held.values()))


def fit_and_calibrate(model: WindowDetector, data: FaceData) -> Survey | None:
    """Returns the survey of the validation photos, if there are any."""
    model.fit(data.examples)
    if not data.validation:
        return None
    validation = survey(model, data.validation)
    if model.threshold is None:
        allowed = int(model.false_positives_per_megapixel * validation.megapixels)
        model.threshold = validation.ranking.threshold_for(allowed)
    return validation

"""The measures of Mahadevan et al. (2010), over the frames of all clips together."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score, roc_curve

from gpvision.data.frames import Clip
from gpvision.data.labels import MOVING, STATIC
from gpvision.harness.contracts import Scores
from gpvision.harness.progress import track
from gpvision.metrics import Confusion, ratio
from gpvision.plugins.anomaly.detector import AnomalyDetector
from gpvision.threads import one_thread
from gpvision.vision.detections import Detections
from gpvision.vision.footage import Footage
from gpvision.vision.outages import reporting_outages
from gpvision.vision.streams import PIXELS_ONLY

log = logging.getLogger(__name__)

# At pixel level, an abnormal frame is found when this share of its abnormal pixels is.
FOUND_SHARE = 0.4
COLUMNS = ("clip", "frame", "abnormal", "score", "threshold", "pixel_score", "hits", "false_pixels")


@one_thread()
def score_clips(model: AnomalyDetector, clips: Sequence[Footage]) -> tuple[Scores, pd.DataFrame]:
    """The measures, and a table with one row for each frame whose truth is known."""
    rows, threshold, seconds = [], model.threshold, list[float]()
    for labelled in track(clips, "scoring", len(clips)):
        name, truth = Path(labelled.clip.name).name, abnormal_frames(labelled)
        masked = set(labelled.labels.numbers if labelled.labels else ())
        for found in reporting_outages(_timed(model, labelled.clip, seconds), labelled.clip):
            number, pixels = found.frame.number, (np.nan,) * 3
            if number not in truth:
                continue
            if labelled.labels and number in masked:
                pixels = pixel_measures(found, labelled.labels.mask(number), truth[number], threshold)
            rows.append((name, number, truth[number], found.score, threshold, *pixels))
    frames = pd.DataFrame(rows, columns=COLUMNS)
    return measures(frames) | {"fps": float(ratio(len(seconds), sum(seconds)))}, frames


def abnormal_frames(footage: Footage) -> dict[int, bool]:
    """Whether each frame is abnormal, by its number. Without `spans`, only frames with a mask are known."""
    if footage.spans is None:
        return dict.fromkeys(footage.labelled.numbers, False) | dict.fromkeys(footage.with_objects, True)
    numbers = enumerate(footage.clip.numbers(), start=1)
    return {number: any(position in span for span in footage.spans) for position, number in numbers}


def pixel_measures(
    found: Detections, mask: np.ndarray, abnormal: bool, threshold: float
) -> tuple[float, float, float]:
    """The highest threshold at which the frame counts as flagged, and the pixels flagged rightly and wrongly."""
    heat = found.full_heat()
    inside = heat[mask == MOVING]
    if not abnormal:
        score = found.score
    elif len(inside):
        score = float(np.sort(inside)[-math.ceil(FOUND_SHARE * len(inside))])
    else:  # Listed as abnormal, but with a blank mask.
        score = np.nan
    return score, int(np.sum(inside > threshold)), int(np.sum(heat[mask == STATIC] > threshold))


def measures(frames: pd.DataFrame) -> Scores:
    """Those that the truth allows. The rates and the precision are at the model's own threshold."""
    scores, located = {}, frames.dropna(subset="pixel_score")
    if frames.abnormal.nunique() == 2:
        scores["frame_auc"] = roc_auc_score(frames.abnormal, frames.score)
        scores["frame_eer"] = equal_error_rate(frames.abnormal, frames.score)
    else:
        log.warning("AUC and EER are left out, as they need both normal and abnormal frames")
    if located.abnormal.nunique() == 2:
        scores["pixel_auc"] = roc_auc_score(located.abnormal, located.pixel_score)
    if len(located):
        scores["pixel_precision"] = ratio(frames.hits.sum(), frames.hits.sum() + frames.false_pixels.sum())
    alarms = Confusion.of(frames.abnormal, frames.score > frames.threshold)
    if frames.abnormal.any():
        scores["detection_rate"] = alarms.tp_rate
    if not frames.abnormal.all():
        scores["false_alarm_rate"] = 1 - alarms.tn_rate
    return {name: float(value) for name, value in scores.items()}


def equal_error_rate(truth: ArrayLike, scores: ArrayLike) -> float:
    """The false-alarm rate at which the ROC curve has as many misses."""
    false_alarms, detections, _ = roc_curve(truth, scores)
    return float(np.interp(1, false_alarms + detections, false_alarms))


def _timed(model: AnomalyDetector, clip: Clip, seconds: list[float]) -> Iterator[Detections]:
    """Adds the stream's CPU time on each frame to `seconds`, without the decoding and scoring around it."""
    stream = model.stream()
    for frame in model.adapted(clip):
        started = time.thread_time()
        answers = stream.feed(frame, PIXELS_ONLY)
        seconds.append(time.thread_time() - started)
        yield from answers
    yield from stream.finish(PIXELS_ONLY)

"""`gpvision apply`: stream clips through a detector, writing results as they come."""

import logging
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from gpvision.data.drawing import draw_boxes, outline
from gpvision.data.frames import Clip, open_clip
from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.motion.detector import Detector
from gpvision.vision.blobs import Blob, find_blobs
from gpvision.vision.watching import Watch, watch_clips

log = logging.getLogger(__name__)

COLUMNS = ("x", "y", "width", "height", "score", "label")
# In seconds.
LEAST_DURATION = 0.5


def apply_detector(model: Detector, request: ApplyRequest) -> None:
    apply_to_clips(model, [open_clip(source) for source in request.inputs], request)


def apply_to_clips(model: Detector, clips: list[Clip], request: ApplyRequest) -> None:
    for clip in clips:
        model.check_clip(clip)
    clips = [clip.with_levels(model.calibration.levels) for clip in clips]
    watch_clips(clips, request, COLUMNS, LEAST_DURATION, partial(_run, model, request))


def _run(model: Detector, request: ApplyRequest, watch: Watch) -> None:
    clip, classifier = watch.clip, request.classify
    stream, frames = model.stream(clip.fps), 0
    event_area = (
        model.calibration.least_area * clip.shape[0] * clip.shape[1] if request.min_size is None else 0
    )
    for frame in watch.frames():
        frames += 1
        mask = stream.apply(frame.pixels)
        watch.note_picture(frame, stream.fault)
        if watch.ignored is not None:
            mask[watch.ignored] = 0
        needs_blobs = watch.rows or watch.tracker or classifier or request.min_size
        blobs = _without_specks(mask, request.min_size or 0) if needs_blobs else []
        boxes = [blob.box for blob in blobs]
        scores = stream.confidences(blobs) if blobs else []
        blobs = [replace(blob, score=score) for blob, score in zip(blobs, scores, strict=True)]
        labels = [""] * len(blobs)
        if classifier and blobs:
            labels = [
                label for label, _ in classifier.classify_shapes([_shape(mask, blob) for blob in blobs])
            ]
        for blob, label in zip(blobs, labels, strict=True):
            watch.write_row(
                frame, **dict(zip(COLUMNS, (*blob.box, round(blob.score, 4), label), strict=True))
            )
        if watch.masks:
            watch.masks.write(frame.number, mask)
        if watch.wants_pictures:
            picture = outline(frame.pixels, mask)
            watch.write_picture(frame, draw_boxes(picture, boxes, labels) if classifier else picture)
        watch.follow(frame, [blob for blob in blobs if blob.area >= event_area])
    dropped = f", and {clip.dropped} dropped" if hasattr(clip, "dropped") else ""
    log.info("%s: %d frames%s", clip.name, frames, dropped)


def _without_specks(mask: np.ndarray, least_area: int) -> list[Blob]:
    """Erase the smaller blobs from the mask, and return the others."""
    blobs = find_blobs(mask)
    for blob in blobs:
        if blob.area < least_area:
            mask[blob.y : blob.y + blob.height, blob.x : blob.x + blob.width][_shape(mask, blob)] = 0
    return [blob for blob in blobs if blob.area >= least_area]


def _shape(mask: np.ndarray, blob: Blob) -> np.ndarray:
    """The blob's own pixels within its box, without parts of its neighbours."""
    box = mask[blob.y : blob.y + blob.height, blob.x : blob.x + blob.width]
    _, regions, stats, _ = cv2.connectedComponentsWithStats(box, connectivity=8)
    own = (stats[1:, 2:] == (blob.width, blob.height, blob.area)).all(axis=1)
    return regions == 1 + own.argmax()

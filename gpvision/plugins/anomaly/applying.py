"""`gpvision apply`: scores, events, masks and marked video, written as the frames come."""

import logging
from functools import partial

from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.anomaly.datasets import open_clips
from gpvision.plugins.anomaly.detector import Detector
from gpvision.plugins.anomaly.marking import Timeline, marked
from gpvision.vision.blobs import find_blobs
from gpvision.vision.watching import Watch, watch_clips

log = logging.getLogger(__name__)

# In seconds.
_LEAST_DURATION = 0.2


def apply_detector(model: Detector, request: ApplyRequest) -> None:
    clips = [model.adapted(clip) for clip in open_clips(request.inputs)]
    model.warn_of_short_video()
    watch_clips(
        clips, request, ("score", "alarm"), _LEAST_DURATION, partial(_run, model, request.min_size or 0)
    )


def _run(model: Detector, least_area: int, watch: Watch) -> None:
    threshold, timeline = model.threshold, Timeline(model.threshold)
    frames = alarms = 0
    for verdict in model.watch(watch.frames(), watch.ignored):
        frame, alarm = verdict.frame, verdict.score > threshold
        frames, alarms = frames + 1, alarms + alarm
        watch.note_picture(frame, verdict.fault)
        watch.write_row(frame, score=f"{verdict.score:.9g}", alarm=int(alarm))
        if watch.masks:
            watch.masks.write(frame.number, verdict.full_heat() > threshold)
        if watch.wants_pictures:
            watch.write_picture(frame, timeline.below(marked(verdict, threshold), verdict.score))
        if watch.tracker:
            heat = verdict.full_heat() if alarm else verdict.heat
            watch.follow(frame, find_blobs(heat > threshold, heat, least_area))
    log.info("%s: %d of %d frames raise an alarm", watch.clip.name, alarms, frames)

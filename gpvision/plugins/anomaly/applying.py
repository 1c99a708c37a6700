"""`gpvision apply`: scores, events, masks and marked video, written as the frames come."""

import logging
from contextlib import ExitStack

from gpvision.data.events import Event, EventClipWriter, EventTracker, find_blobs, zone_mask
from gpvision.data.frames import Clip
from gpvision.data.live import stopping_on_signals
from gpvision.data.writers import MaskWriter, RowWriter, VideoWriter, output_names
from gpvision.errors import InputError
from gpvision.harness.progress import track
from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.anomaly.datasets import open_clips
from gpvision.plugins.anomaly.detector import Detector, Verdict
from gpvision.plugins.anomaly.footage import require_proportions
from gpvision.plugins.anomaly.marking import Timeline, marked

log = logging.getLogger(__name__)

SCORE_COLUMNS = ("source", "frame", "time", "clock", "score", "alarm")
# In seconds.
_LEAST_DURATION, _EVENT_GAP, _LEAD = 0.2, 1.0, 3.0


def apply_detector(model: Detector, request: ApplyRequest) -> None:
    clips = open_clips(request.inputs)
    if any(clip.live for clip in clips[:-1]):
        raise InputError("only the last input can be a camera or a stream, since it never ends")
    for clip in clips:
        require_proportions(clip, model.shape_)
    zones = [zone_mask(clip.shape, request.ignore) if request.ignore else None for clip in clips]
    names = output_names(clips) if len(clips) > 1 else [""]
    with ExitStack() as tables:
        scores, events = (
            tables.enter_context(RowWriter(path, columns)) if path else None
            for path, columns in ((request.csv, SCORE_COLUMNS), (request.events, ("source", *Event.COLUMNS)))
        )
        for clip, name, ignored in zip(clips, names, zones, strict=True):
            with _Outputs(clip, name, model.threshold, request, scores, events) as outputs:
                outputs.enter_context(stopping_on_signals(clip))
                for verdict in model.watch(track(clip, clip.name, clip.length), ignored):
                    outputs.write(verdict)


class _Outputs(ExitStack):
    """All that is written about one clip. With several inputs, `name` tells its files from the others'."""

    def __init__(
        self,
        clip: Clip,
        name: str,
        threshold: float,
        request: ApplyRequest,
        scores: RowWriter | None,
        events: RowWriter | None,
    ) -> None:
        super().__init__()
        self._source, self._threshold, self._least_area = clip.name, threshold, request.min_size or 0
        self._scores, self._events = scores, events
        self._frames = self._alarms = 0
        self._timeline = Timeline(threshold)
        self._tracker = EventTracker(
            _LEAST_DURATION if request.min_duration is None else request.min_duration, _EVENT_GAP
        )
        self._masks = MaskWriter(request.masks / name) if request.masks else None
        self._video = self._clips = None
        if request.clips:
            lead = _LEAD if request.lead is None else request.lead
            self._clips = self.enter_context(EventClipWriter(request.clips / name, clip.fps, lead))
        if request.video:
            path = request.video.with_stem(f"{request.video.stem}-{name}") if name else request.video
            self._video = self.enter_context(VideoWriter(path, clip.fps))
        self.callback(self._finish)

    def write(self, verdict: Verdict) -> None:
        frame, alarm = verdict.frame, verdict.score > self._threshold
        self._frames += 1
        self._alarms += alarm
        if self._scores:
            time = None if frame.time is None else round(frame.time, 4)
            clock = frame.clock and frame.clock.isoformat(timespec="milliseconds")
            row = self._source, frame.number, time, clock, f"{verdict.score:.9g}", int(alarm)
            self._scores.write(dict(zip(SCORE_COLUMNS, row, strict=True)))
        if self._masks:
            self._masks.write(frame.number, verdict.full_heat() > self._threshold)
        if self._video:
            self._video.write(
                self._timeline.below(marked(verdict, self._threshold), verdict.score), frame.time
            )
        if self._events or self._clips:
            heat = verdict.full_heat() if alarm else verdict.heat
            blobs = find_blobs(heat > self._threshold, heat, self._least_area)
            self._write_events(self._tracker.update(frame.number, frame.time, blobs, frame.clock))
        if self._clips:
            self._clips.write(frame, self._tracker.under_way, self._tracker.confirmed)

    def _write_events(self, ended: list[Event]) -> None:
        if self._events:
            for event in ended:
                self._events.write({"source": self._source, **event.row()})

    def _finish(self) -> None:
        self._write_events(self._tracker.finish())
        log.info("%s: %d of %d frames raise an alarm", self._source, self._alarms, self._frames)

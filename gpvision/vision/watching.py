"""The one loop of `apply` and `scan` over videos, cameras and streams, for any task that watches them."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from gpvision.data.drawing import draw_boxes
from gpvision.data.frames import Clip, Frame
from gpvision.data.outputs.event_clips import EventClipWriter
from gpvision.data.outputs.writers import (
    JsonLinesWriter,
    MaskWriter,
    RowWriter,
    VideoWriter,
    make_folder,
    output_names,
)
from gpvision.data.pictures import write_picture
from gpvision.data.video.files import VideoClip
from gpvision.data.video.live import LiveClip, stopping_on_signals
from gpvision.data.zones import zone_mask
from gpvision.files import is_stream
from gpvision.harness.outputs import Kind
from gpvision.harness.progress import stage
from gpvision.harness.requests import STANDARD_OUTPUT, ApplyRequest
from gpvision.vision.detections import Detections
from gpvision.vision.events import BOX_COLUMNS, SURE_SCORE, Event, EventTracker, Sighting, as_cell
from gpvision.vision.outages import OutageTracker
from gpvision.vision.reporting import Reporter, with_lines
from gpvision.vision.scanning.folder import EVENT_COLUMNS, Folder
from gpvision.vision.scanning.quick import Lookout
from gpvision.vision.scanning.reading import Effort, Schedule, interleaved
from gpvision.vision.streams import Search, VideoDetector
from gpvision.vision.tracking.lines import Line, counts_text

__all__ = ["Reporter", "apply_to_clips"]

log = logging.getLogger(__name__)

# In seconds.
DEFAULT_LEAD = 3.0
_OUTAGES = Kind("a table of outages", (".csv",), ",".join(("source", *OutageTracker.COLUMNS)).encode())


class _Tables(NamedTuple):
    """Those that all clips share. Each is None unless it was asked for."""

    rows: RowWriter | None
    events: RowWriter | JsonLinesWriter | None
    # Opened at the first outage, so that most runs leave no such file.
    outages: Callable[[], RowWriter | None]


def apply_to_clips(
    model: VideoDetector,
    clips: Sequence[Clip],
    request: ApplyRequest,
    new_reporter: Callable[[], Reporter] = Reporter,
    folder: Folder | None = None,
) -> None:
    """Claim all outputs, and write them as frames come: of recordings in turn, then of all cameras at once."""
    clips, lines = [model.adapted(clip) for clip in clips], list(map(Line.parse, request.line))
    live, guard, printed = any(clip.live for clip in clips), request.guard, request.events == STANDARD_OUTPUT
    guard.protect(clip.name for clip in clips if not clip.live)
    if folder:
        folder.claim(request, live)
    files = [
        guard.claim(path, append=live) for path in (None if printed else request.events, request.csv) if path
    ]
    beside = (
        folder.tables["events"] if folder else next((path for path in files if not is_stream(path)), None)
    )
    outages = beside and guard.claim(beside.with_name(f"{beside.stem}-outages.csv"), _OUTAGES, append=live)
    watches = [
        _Watch(model, clip, name, len(clips) > 1, request, live, lines, new_reporter(), folder)
        for clip, name in zip(clips, output_names(clips), strict=True)
    ]
    with guard.replacing(), ExitStack() as outputs:

        def opened(path: Path | None, columns: Sequence[str]) -> RowWriter | None:
            return outputs.enter_context(RowWriter(path, ("source", *columns), append=live)) if path else None

        rows = opened(request.csv, new_reporter().columns)
        events = (
            JsonLinesWriter()
            if printed
            else opened(request.events, EVENT_COLUMNS[1:] if folder else Event.COLUMNS)
        )
        tables = _Tables(rows, events, cache(partial(opened, outages, OutageTracker.COLUMNS)))
        if folder:
            outputs.enter_context(folder.opened(lines))
        for watch in watches:
            if not watch.clip.live:
                watch.run(tables)
        if cameras := [watch for watch in watches if watch.clip.live]:
            _run_together(cameras, tables)


def _run_together(watches: Sequence["_Watch"], tables: _Tables) -> None:
    clips = [watch.clip for watch in watches]
    with stopping_on_signals(*clips), ExitStack() as outputs:
        for watch in watches:
            outputs.enter_context(watch.opened(tables))
        for index, frame in outputs.enter_context(closing(interleaved(clips))):
            if frame is None:
                watches[index].finish()
            elif not watches[index].feed(frame) and isinstance(clip := clips[index], LiveClip):
                clip.stop()


class _Watch:
    """One input, from its frames to its outputs. Making it claims those, and touches nothing."""

    def __init__(
        self,
        model: VideoDetector,
        clip: Clip,
        name: str,
        among_others: bool,
        request: ApplyRequest,
        live: bool,
        lines: Sequence[Line],
        reporter: Reporter,
        folder: Folder | None,
    ) -> None:
        self.clip, self._model, self._name, self._reporter, self._folder = clip, model, name, reporter, folder
        for line in lines:
            line.require_within(clip.shape, clip.name)
        self._schedule = Schedule(clip, request.start, request.end, folder.effort if folder else Effort())
        self._lead = DEFAULT_LEAD if request.lead is None else request.lead
        self._log = folder and folder.new_log(clip, name * among_others, request, self._lead)
        request = replace(request, clips=None) if folder and not clip.live else request
        self._request = _claimed(request, name * among_others, live, reporter.picture_names(name))

        shows_objects = request.csv or request.video or request.pictures
        self._follows = bool(
            folder
            or lines
            or request.events
            or request.clips
            or (shows_objects and "tracker_id" in reporter.columns)
        )
        objects = bool(self._follows or request.classify or (request.csv and "x" in reporter.columns))
        ignored = zone_mask(clip.shape, request.ignore) if request.ignore else None
        self._search = Search(ignored, request.min_size or 0, objects)
        self._speck = model.speck_area(clip.shape) if request.min_size is None else 0
        duration = model.least_duration if request.min_duration is None else request.min_duration
        self._tracker = EventTracker(duration, lines=lines, sure_score=SURE_SCORE if folder else -math.inf)
        self._outages = OutageTracker(clip.name, clip.fps)
        self._frames, self._crossed, self._last_number = 0, Counter[tuple[int, str]](), 0

    @contextmanager
    def opened(self, tables: _Tables) -> Iterator[None]:
        clip, request, self._tables = self.clip, self._request, tables
        self._stream = self._model.sparse_stream(clip.fps, self._schedule.step)
        with ExitStack() as self._files:
            self._masks = request.masks and MaskWriter(request.masks)
            self._pictures = request.pictures and make_folder(request.pictures)
            self._video = request.video and self._files.enter_context(
                VideoWriter(request.video, self._schedule.fps)
            )
            self._recorder = request.clips and self._files.enter_context(
                EventClipWriter(request.clips, clip.fps, self._lead, live=clip.live)
            )
            try:
                yield
            except (KeyboardInterrupt, SystemExit):
                if self._log:
                    self._log.close()  # The events so far name their clips.
                raise

    def run(self, tables: _Tables) -> None:
        """Go through a recording."""
        clip, schedule = self.clip, self._schedule
        lookout = Lookout(self._model.stream, self._search, self._speck or self._search.least_area)
        with self.opened(tables), stage(clip.name, clip.length) as advance:
            with closing(schedule.frames(self._stream.working_shape(clip.shape), lookout)) as frames:
                done = 0
                for frame in frames:
                    if not self.feed(frame):
                        break
                    advance(steps=frame.number - done if isinstance(clip, VideoClip) else 1)
                    done = frame.number
            self.finish()

    def feed(self, frame: Frame) -> bool:
        """Returns whether more frames are wanted."""
        if self._schedule.is_over(frame):
            return False
        if self._schedule.is_due(frame):
            for found in self._stream.feed(frame, self._search):
                self._report(found)
        elif self._recorder:
            self._recorder.write(frame, self._tracker.under_way, self._tracker.confirmed)
        return True

    def finish(self) -> None:
        for found in self._stream.finish(self._search):
            self._report(found)
        self._write_events(self._tracker.finish())
        self._write_outages(self._outages.finish())
        self._files.close()
        if self._log:
            self._log.close()
        else:
            dropped = f", and {self.clip.dropped} dropped" if hasattr(self.clip, "dropped") else ""
            counts = "".join(f"; {each}" for each in counts_text(self._tracker.lines, self._crossed))
            log.info(
                "%s: %d frames%s%s%s", self.clip.name, self._frames, dropped, self._reporter.summary(), counts
            )

    def _report(self, found: Detections) -> None:
        frame, request = found.frame, self._request
        if not self._schedule.holds(frame):
            return
        self._frames += 1
        self._write_outages(self._outages.update(frame, found.fault))
        if request.classify and found.blobs:
            shapes = [blob.pixels_in(found.foreground) for blob in found.blobs]
            found.labels = [label for label, _ in request.classify.classify_shapes(shapes)]
        if self._follows:
            self._follow(found)
        if self._tables.rows or not self._folder:
            for row in self._reporter.rows(found):
                self._write(self._tables.rows, _moment(frame.number, frame.time, frame.clock) | row)
        if self._masks:
            self._masks.write(frame.number, found.foreground)
        self._write_pictures(found)
        if self._recorder:
            self._recorder.write(frame, self._tracker.under_way, self._tracker.confirmed)

    def _follow(self, found: Detections) -> None:
        tracker, number, step = self._tracker, found.frame.number, self._schedule.step
        skipped, self._last_number = self._schedule.quick and number - self._last_number >= 2 * step, number
        self._write_events(tracker.follow(found, self._speck, unbroken=skipped))
        self._reporter.in_view = tracker.in_view
        if self._log:
            self._log.add(found.frame, tracker, step)
        for sighting in tracker.begun:
            self._alert("start", self._row_of(sighting))
        for sighting in tracker.certain:
            for line, direction in sighting.crossings:
                self._crossed[line, direction] += 1
                row = self._row_of(sighting) | {"line": line, "direction": direction}
                self._alert("crossing", row)
                if self._folder:
                    self._folder.add_crossing(row)

    def _row_of(self, sighting: Sighting) -> dict[str, Any]:
        named = {"source": self.clip.name, **_moment(*sighting.moment), "tracker_id": sighting.tracker_id}
        return named | dict(zip(BOX_COLUMNS, sighting.blob.box, strict=True), label=sighting.label)

    def _alert(self, kind: str, row: Mapping[str, Any]) -> None:
        if self._request.alerts:
            self._write(self._tables.events, {"type": kind, **row})

    def _write_events(self, events: Iterable[Event]) -> None:
        for event in events:
            row = {"source": self.clip.name, "type": "event"} | event.row()
            if self._folder and self._log:
                row |= self._log.illustrated(event, self._recorder.latest if self._recorder else None)
                self._folder.add_event(row)
            self._write(self._tables.events, row)

    def _write_outages(self, rows: Iterable[Mapping[str, Any]]) -> None:
        for row in rows:
            self._write(self._tables.outages(), row)

    def _write_pictures(self, found: Detections) -> None:
        name = self._pictures and self._reporter.picture_name(self._name, found)
        if not (self._video or name):
            return
        picture = self._reporter.marked(found)
        if lines := self._tracker.lines:
            picture = with_lines(picture, lines, counts_text(lines, self._crossed))
        if found.fault:
            picture = draw_boxes(picture, [(0, 0, 1, 1)], [f"no picture: {found.fault}"])
        if self._video:
            self._video.write(picture, found.frame.time)
        if self._pictures and name:
            write_picture(self._pictures / name, picture)

    def _write(self, table: RowWriter | JsonLinesWriter | None, row: Mapping[str, Any]) -> None:
        if table:
            table.write({"source": self.clip.name, **row})


def _moment(*values: Any) -> dict[str, Any]:
    return dict(zip(("frame", "time", "clock"), map(as_cell, values), strict=True))


def _claimed(request: ApplyRequest, name: str, live: bool, picture_names: str) -> ApplyRequest:
    """The request with one input's own paths. With several, each has its `name` in its folders and its video."""
    guard, video = request.guard, request.video
    if video and name:
        video = video.with_stem(f"{video.stem}-{name}")

    def folder(parent: Path | None, names: str) -> Path | None:
        return parent and guard.claim_folder(parent / name, names, live=live)

    return replace(
        request,
        video=video and guard.claim_video(video, live),
        masks=folder(request.masks, MaskWriter.NAMES),
        pictures=folder(request.pictures, picture_names),
        clips=folder(request.clips, EventClipWriter.NAMES),
    )

"""`gpvision apply` on videos, cameras and streams, for any task that watches them."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import repeat
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gpvision.data.drawing import draw_boxes, outline
from gpvision.data.frames import Clip
from gpvision.data.outputs.event_clips import EventClipWriter
from gpvision.data.outputs.writers import MaskWriter, RowWriter, VideoWriter, make_folder, output_names
from gpvision.data.pictures import write_picture
from gpvision.data.video.live import stopping_on_signals
from gpvision.data.zones import zone_mask
from gpvision.errors import InputError
from gpvision.files import is_stream
from gpvision.harness.outputs import Kind
from gpvision.harness.progress import track
from gpvision.harness.requests import ApplyRequest
from gpvision.vision.detections import Detections
from gpvision.vision.events import Event, EventTracker, as_cell
from gpvision.vision.outages import OutageTracker
from gpvision.vision.streams import Search, VideoDetector

log = logging.getLogger(__name__)

# In seconds.
DEFAULT_LEAD = 3.0
BOX_COLUMNS = ("x", "y", "width", "height")
_OUTAGES = Kind("a table of outages", (".csv",), ",".join(("source", *OutageTracker.COLUMNS)).encode())


class Reporter:
    """How a task's detections appear in the CSV and in marked pictures. Each clip gets a new one."""

    # The CSV's, after the source.
    columns: ClassVar[tuple[str, ...]] = ("frame", "time", "clock", *BOX_COLUMNS, "score", "label")

    def rows(self, found: Detections) -> list[dict[str, Any]]:
        """One for each object. It is called for every frame."""
        return [
            dict(zip(BOX_COLUMNS, blob.box, strict=True), score=as_cell(blob.score), label=label)
            for blob, label in zip(found.blobs, found.labels or repeat(""), strict=False)
        ]

    def marked(self, found: Detections) -> np.ndarray:
        picture = outline(found.frame.pixels, found.foreground)
        boxes = [blob.box for blob in found.blobs]
        return draw_boxes(picture, boxes, found.labels) if found.labels else picture

    def picture_names(self, clip_name: str) -> str:
        """A pattern for all that `picture_name` may give."""
        return r"marked[0-9]{6,}\.jpg"

    def picture_name(self, clip_name: str, found: Detections) -> str | None:
        """Of the marked frame under `--pictures`, or None to leave the frame out."""
        return f"marked{found.frame.number:06d}.jpg"

    def summary(self) -> str:
        """What to add to the count of frames at the clip's end."""
        return ""


class _Tables(NamedTuple):
    """Those that all clips share. Each is None unless it was asked for."""

    rows: RowWriter | None
    events: RowWriter | None
    # Opened at the first outage, so that most runs leave no such file.
    outages: Callable[[], RowWriter | None]


def apply_to_clips(
    model: VideoDetector,
    clips: Sequence[Clip],
    request: ApplyRequest,
    new_reporter: Callable[[], Reporter] = Reporter,
) -> None:
    """Check and claim all outputs, and then write those of each clip as its frames come."""
    clips, reporter = [model.adapted(clip) for clip in clips], new_reporter()
    if any(clip.live for clip in clips[:-1]):
        raise InputError("only the last input can be a camera or a stream, since it never ends")
    zones = [zone_mask(clip.shape, request.ignore) if request.ignore else None for clip in clips]
    names = output_names(clips)
    live, guard = clips[-1].live, request.guard
    guard.protect(clip.name for clip in clips if not clip.live)
    for path in filter(None, (request.csv, request.events)):
        guard.claim(path, append=live)
    beside = next((path for path in (request.events, request.csv) if path and not is_stream(path)), None)
    outages = beside and guard.claim(beside.with_name(f"{beside.stem}-outages.csv"), _OUTAGES, append=live)
    requests = [
        _claimed(request, name * (len(clips) > 1), live, reporter.picture_names(name)) for name in names
    ]
    with guard.replacing(), ExitStack() as files:

        def opened(path: Path | None, columns: Sequence[str]) -> RowWriter | None:
            return files.enter_context(RowWriter(path, ("source", *columns), append=live)) if path else None

        later = cache(partial(opened, outages, OutageTracker.COLUMNS))
        tables = _Tables(opened(request.csv, reporter.columns), opened(request.events, Event.COLUMNS), later)
        for clip, name, own, ignored in zip(clips, names, requests, zones, strict=True):
            _watch(model, clip, name, own, ignored, new_reporter(), tables)


def _watch(
    model: VideoDetector,
    clip: Clip,
    name: str,
    request: ApplyRequest,
    ignored: np.ndarray | None,
    reporter: Reporter,
    tables: _Tables,
) -> None:
    duration = model.least_duration if request.min_duration is None else request.min_duration
    tracker, outages = EventTracker(duration), OutageTracker(clip.name, clip.fps)
    follows, has_boxes = request.events or request.clips, request.csv and "x" in reporter.columns
    search = Search(ignored, request.min_size or 0, bool(follows or has_boxes or request.classify))
    speck, count = model.speck_area(clip.shape) if request.min_size is None else 0, 0

    def write(table: RowWriter | None, rows: Iterable[dict[str, Any]], **shared: Any) -> None:
        if table:
            for row in rows:
                table.write({"source": clip.name} | shared | row)

    with ExitStack() as files, stopping_on_signals(clip):
        masks = request.masks and MaskWriter(request.masks)
        pictures = request.pictures and make_folder(request.pictures)
        video = request.video and files.enter_context(VideoWriter(request.video, clip.fps))
        lead = DEFAULT_LEAD if request.lead is None else request.lead
        recorder = request.clips and files.enter_context(
            EventClipWriter(request.clips, clip.fps, lead, live=clip.live)
        )
        for found in model.stream(clip.fps).run(track(clip, clip.name, clip.length), search):
            frame, count = found.frame, count + 1
            if ended := outages.update(frame, found.fault):
                write(tables.outages(), ended)
            if request.classify and found.blobs:
                shapes = [blob.pixels_in(found.foreground) for blob in found.blobs]
                found.labels = [label for label, _ in request.classify.classify_shapes(shapes)]
            if rows := reporter.rows(found):
                time, clock = as_cell(frame.time), as_cell(frame.clock)
                write(tables.rows, rows, frame=frame.number, time=time, clock=clock)
            if masks:
                masks.write(frame.number, found.foreground)
            picture_name = pictures and reporter.picture_name(name, found)
            if video or picture_name:
                picture = reporter.marked(found)
                if found.fault:
                    picture = draw_boxes(picture, [(0, 0, 1, 1)], [f"no picture: {found.fault}"])
                if video:
                    video.write(picture, frame.time)
                if pictures and picture_name:
                    write_picture(pictures / picture_name, picture)
            if follows:
                blobs = [blob for blob in found.blobs if blob.area >= speck]
                events = tracker.update(frame.number, frame.time, blobs, frame.clock)
                write(tables.events, map(Event.row, events))
            if recorder:
                recorder.write(frame, tracker.under_way, tracker.confirmed)
        write(tables.events, map(Event.row, tracker.finish()))
        if ended := outages.finish():
            write(tables.outages(), ended)
    dropped = f", and {clip.dropped} dropped" if hasattr(clip, "dropped") else ""
    log.info("%s: %d frames%s%s", clip.name, count, dropped, reporter.summary())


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

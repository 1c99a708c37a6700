"""What `apply` writes about videos, cameras and streams, for any task that watches them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gpvision.data.drawing import draw_boxes
from gpvision.data.frames import Clip, Frame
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
from gpvision.vision.blobs import Blob
from gpvision.vision.events import Event, EventTracker
from gpvision.vision.outages import OutageTracker

# In seconds.
DEFAULT_LEAD, EVENT_GAP = 3.0, 1.0
_PICTURE_NAMES = r"marked[0-9]{6,}\.jpg"
_OUTAGES = Kind("a table of outages", (".csv",), ",".join(("source", *OutageTracker.COLUMNS)).encode())


class Watch:
    """One clip's outputs. Each is None unless it was asked for."""

    def __init__(
        self,
        clip: Clip,
        request: ApplyRequest,
        duration: float,
        tables: tuple[RowWriter | None, RowWriter | None],
        ignored: np.ndarray | None,
        outage_rows: Callable[[], RowWriter | None],
    ) -> None:
        self.clip, self.ignored, self._request = clip, ignored, request
        self.rows, self._events = tables
        duration = duration if request.min_duration is None else request.min_duration
        self.tracker = EventTracker(duration, EVENT_GAP) if request.events or request.clips else None
        self._outages, self._outage_rows = OutageTracker(clip.name, clip.fps), outage_rows
        self._fault: str | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        request, fps = self._request, self.clip.fps
        lead = DEFAULT_LEAD if request.lead is None else request.lead
        with ExitStack() as files, stopping_on_signals(self.clip):
            self.masks = MaskWriter(request.masks) if request.masks else None
            self._pictures = make_folder(request.pictures) if request.pictures else None
            self._video = request.video and files.enter_context(VideoWriter(request.video, fps))
            self._clips = request.clips and files.enter_context(
                EventClipWriter(request.clips, fps, lead, live=self.clip.live)
            )
            self.wants_pictures = bool(self._video or self._pictures)
            yield
            self._write_events(self.tracker.finish() if self.tracker else [])
            self._write_outages(self._outages.finish())

    def frames(self) -> Iterator[Frame]:
        return track(self.clip, self.clip.name, self.clip.length)

    def write_row(self, frame: Frame, **values: Any) -> None:
        if self.rows:
            time = None if frame.time is None else round(frame.time, 4)
            clock = frame.clock and frame.clock.isoformat(timespec="milliseconds")
            self.rows.write(
                {"source": self.clip.name, "frame": frame.number, "time": time, "clock": clock, **values}
            )

    def note_picture(self, frame: Frame, fault: str | None) -> None:
        """Take what `PictureCheck.fault` said of each frame, before its picture is written."""
        self._fault = fault
        self._write_outages(self._outages.update(frame, fault))

    def write_picture(self, frame: Frame, picture: np.ndarray) -> None:
        if self._fault:
            picture = draw_boxes(picture, [(0, 0, 1, 1)], [f"no picture: {self._fault}"])
        if self._video:
            self._video.write(picture, frame.time)
        if self._pictures:
            write_picture(self._pictures / f"marked{frame.number:06d}.jpg", picture)

    def follow(self, frame: Frame, blobs: Sequence[Blob]) -> None:
        """Link a frame's blobs into events, and record the clips."""
        if self.tracker:
            self._write_events(self.tracker.update(frame.number, frame.time, blobs, frame.clock))
            if self._clips:
                self._clips.write(frame, self.tracker.under_way, self.tracker.confirmed)

    def _write_events(self, ended: list[Event]) -> None:
        for event in ended:
            if self._events:
                self._events.write({"source": self.clip.name} | event.row())

    def _write_outages(self, ended: list[dict[str, Any]]) -> None:
        for outage in ended:
            if rows := self._outage_rows():
                rows.write({"source": self.clip.name} | outage)


def watch_clips(
    clips: Sequence[Clip],
    request: ApplyRequest,
    columns: Sequence[str],
    duration: float,
    run: Callable[[Watch], None],
) -> None:
    """Call `run` with each clip's open outputs in turn.

    `columns` follow source, frame, time and clock in the CSV. `duration` is the task's least for an event.
    """
    if any(clip.live for clip in clips[:-1]):
        raise InputError("only the last input can be a camera or a stream, since it never ends")
    zones = [zone_mask(clip.shape, request.ignore) if request.ignore else None for clip in clips]
    names = output_names(clips) if len(clips) > 1 else [""]
    live, guard = clips[-1].live, request.guard
    guard.protect(clip.name for clip in clips if not clip.live)
    for path in filter(None, (request.csv, request.events)):
        guard.claim(path, append=live)
    beside = [path for path in (request.events, request.csv) if path and not is_stream(path)][:1]
    outages = [
        guard.claim(path.with_name(f"{path.stem}-outages.csv"), _OUTAGES, append=live) for path in beside
    ]
    requests = [_claimed(request, name, live) for name in names]
    with guard.replacing(), ExitStack() as tables:
        rows, events = (
            tables.enter_context(RowWriter(path, ("source", *header), append=live)) if path else None
            for path, header in (
                (request.csv, ("frame", "time", "clock", *columns)),
                (request.events, Event.COLUMNS),
            )
        )

        @cache
        def outage_rows() -> RowWriter | None:
            """Opened at the first outage, so that most runs leave no such file."""
            header = "source", *OutageTracker.COLUMNS
            return tables.enter_context(RowWriter(outages[0], header, append=live)) if outages else None

        for clip, own_request, ignored in zip(clips, requests, zones, strict=True):
            watch = Watch(clip, own_request, duration, (rows, events), ignored, outage_rows)
            with watch.opened():
                run(watch)


def _claimed(request: ApplyRequest, name: str, live: bool) -> ApplyRequest:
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
        pictures=folder(request.pictures, _PICTURE_NAMES),
        clips=folder(request.clips, EventClipWriter.NAMES),
    )

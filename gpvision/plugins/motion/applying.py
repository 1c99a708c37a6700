"""`gpvision apply`: stream clips through a detector, writing results as they come."""

import logging
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from gpvision.data.blobs import Blob, find_blobs
from gpvision.data.drawing import draw_boxes, outline
from gpvision.data.events import Event, EventClipWriter, EventTracker, zone_mask
from gpvision.data.frames import Clip, Frame, open_clip
from gpvision.data.live import stopping_on_signals
from gpvision.data.pictures import write_picture
from gpvision.data.writers import MaskWriter, RowWriter, VideoWriter, make_folder, output_names
from gpvision.errors import InputError
from gpvision.harness.progress import track
from gpvision.harness.requests import ApplyRequest
from gpvision.plugins.motion.detector import Detector

log = logging.getLogger(__name__)

BOX_COLUMNS = ("source", "frame", "time", "clock", "x", "y", "width", "height", "score", "label")
DEFAULT_DURATION, DEFAULT_LEAD, EVENT_GAP = 0.5, 3.0, 1.0
# Unless a least size is given, specks below this share of the frame start no event.
EVENT_AREA = 5e-4


def apply_detector(model: Detector, request: ApplyRequest) -> None:
    apply_to_clips(model, [open_clip(source) for source in request.inputs], request)


def apply_to_clips(model: Detector, clips: list[Clip], request: ApplyRequest) -> None:
    if any(clip.live for clip in clips[:-1]):
        raise InputError("a camera or a stream never ends, so give each a command of its own")
    for clip in clips:
        model.check_clip(clip)
    zones = [zone_mask(clip.shape, request.ignore) if request.ignore else None for clip in clips]
    with ExitStack() as stack:
        boxes = stack.enter_context(RowWriter(request.csv, BOX_COLUMNS)) if request.csv else None
        events = (
            stack.enter_context(RowWriter(request.events, ("source", *Event.COLUMNS)))
            if request.events
            else None
        )
        for clip, name, ignored in zip(clips, output_names(clips), zones, strict=True):
            with ExitStack() as files, stopping_on_signals(clip):
                watch = _Watch(model, clip, request, ignored, boxes, events)
                watch.open_files(files, name if len(clips) > 1 else "")
                for frame in track(clip, clip.name, clip.length):
                    watch.take(frame)
                watch.finish()


class EventFinder:
    """The tracker, with this task's defaults."""

    def __init__(
        self, shape: tuple[int, int], duration: float | None = None, area: float | None = None
    ) -> None:
        self.tracker = EventTracker(DEFAULT_DURATION if duration is None else duration, EVENT_GAP)
        self._least_area = EVENT_AREA * shape[0] * shape[1] if area is None else area

    def update(self, frame: Frame, blobs: list[Blob]) -> list[Event]:
        large = [blob for blob in blobs if blob.area >= self._least_area]
        return self.tracker.update(frame.number, frame.time, large, frame.clock)


class _Watch:
    """One clip on its way through the detector."""

    def __init__(
        self,
        model: Detector,
        clip: Clip,
        request: ApplyRequest,
        ignored: np.ndarray | None,
        boxes: RowWriter | None,
        events: RowWriter | None,
    ) -> None:
        self.clip, self.request, self.ignored, self.boxes, self.events = clip, request, ignored, boxes, events
        self.stream, self.frames = model.stream(clip.fps), 0
        wanted = events or request.clips
        self.finder = EventFinder(clip.shape, request.min_duration, request.min_size) if wanted else None

    def open_files(self, files: ExitStack, name: str) -> None:
        """With several inputs, each has its `name` in its folders and in its video's name."""
        request, fps = self.request, self.clip.fps
        lead = DEFAULT_LEAD if request.lead is None else request.lead
        self.masks = MaskWriter(request.masks / name) if request.masks else None
        self.pictures = make_folder(request.pictures / name) if request.pictures else None
        self.video = (
            files.enter_context(VideoWriter(_named(request.video, name), fps)) if request.video else None
        )
        self.clips = (
            files.enter_context(EventClipWriter(request.clips / name, fps, lead)) if request.clips else None
        )

    def take(self, frame: Frame) -> None:
        self.frames += 1
        mask = self.stream.apply(frame.pixels)
        if self.ignored is not None:
            mask[self.ignored] = 0
        if self.request.min_size:
            mask = _without_specks(mask, self.request.min_size)
        blobs = self._blobs(mask) if self.boxes or self.finder or self.request.classify else []
        labels = self._labels(mask, blobs)
        if self.masks:
            self.masks.write(frame.number, mask)
        if self.boxes:
            self._write_boxes(self.boxes, frame, blobs, labels)
        if self.video or self.pictures:
            self._write_marked(frame, mask, blobs, labels)
        if self.finder:
            self._write_events(self.finder.update(frame, blobs))
            if self.clips:
                self.clips.write(frame, self.finder.tracker.under_way, self.finder.tracker.confirmed)

    def finish(self) -> None:
        if self.finder:
            self._write_events(self.finder.tracker.finish())
        dropped = f", and {self.clip.dropped} dropped" if hasattr(self.clip, "dropped") else ""
        log.info("%s: %d frames%s", self.clip.name, self.frames, dropped)

    def _blobs(self, mask: np.ndarray) -> list[Blob]:
        """Each with the highest confidence in its box."""
        blobs = find_blobs(mask)
        return [
            Blob(*blob.box, blob.area, score)
            for blob, score in zip(blobs, self.stream.confidences([blob.box for blob in blobs]), strict=True)
        ]

    def _labels(self, mask: np.ndarray, blobs: list[Blob]) -> list[str]:
        if not (self.request.classify and blobs):
            return [""] * len(blobs)
        return [
            label
            for label, _ in self.request.classify.classify_shapes([_shape(mask, blob) for blob in blobs])
        ]

    def _write_boxes(self, rows: RowWriter, frame: Frame, blobs: list[Blob], labels: list[str]) -> None:
        time = None if frame.time is None else round(frame.time, 4)
        clock = frame.clock and frame.clock.isoformat(timespec="milliseconds")
        for blob, label in zip(blobs, labels, strict=True):
            values = self.clip.name, frame.number, time, clock, *blob.box, round(blob.score, 4), label
            rows.write(dict(zip(BOX_COLUMNS, values, strict=True)))

    def _write_marked(self, frame: Frame, mask: np.ndarray, blobs: list[Blob], labels: list[str]) -> None:
        picture = outline(frame.pixels, mask)
        if self.request.classify:
            picture = draw_boxes(picture, [blob.box for blob in blobs], labels)
        if self.video:
            self.video.write(picture, frame.time)
        if self.pictures:
            write_picture(self.pictures / f"marked{frame.number:06d}.jpg", picture)

    def _write_events(self, ended: list[Event]) -> None:
        for event in ended:
            if self.events:
                self.events.write({"source": self.clip.name} | event.row())


def _named(path: Path, name: str) -> Path:
    return path.with_stem(f"{path.stem}-{name}") if name else path


def _without_specks(mask: np.ndarray, least_area: int) -> np.ndarray:
    for blob in find_blobs(mask):
        if blob.area < least_area:
            mask[blob.y : blob.y + blob.height, blob.x : blob.x + blob.width][_shape(mask, blob)] = 0
    return mask


def _shape(mask: np.ndarray, blob: Blob) -> np.ndarray:
    """The blob's own pixels within its box, without parts of its neighbours."""
    box = mask[blob.y : blob.y + blob.height, blob.x : blob.x + blob.width]
    _, regions, stats, _ = cv2.connectedComponentsWithStats(box, connectivity=8)
    own = (stats[1:, 2:] == (blob.width, blob.height, blob.area)).all(axis=1)
    return regions == 1 + own.argmax()

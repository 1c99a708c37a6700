"""Events: blobs linked from frame to frame, for as long as an object stays in view."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gpvision.data.frames import DEFAULT_FPS, Frame
from gpvision.vision.blobs import Blob, Box, union

SPAN_COLUMNS = ("start_frame", "end_frame", "start_time", "end_time", "start_clock", "end_clock")

_MOST_BLOBS = 64
_MOST_TRACKS = 256
# How far apart two boxes may be, as a share of the larger one's size, to be one object in the next frame
# or pieces of one object in the same frame.
_STEP_REACH = 1.0
_PIECE_REACH = 0.25
_LEAST_REACH = 4
# An object must be seen for this share of its time; a lamp that blinks now and then is not.
_LEAST_PRESENCE = 0.25
# A pause this much longer than the gap is a break in the recording, across which nothing is linked.
_BREAK_PERIODS = 10
_BREAK_SECONDS = 1.0
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Event:
    """The first and last sighting of an object, the box that covers all sightings, and their peak score."""

    COLUMNS: ClassVar[tuple[str, ...]] = (*SPAN_COLUMNS, "x", "y", "width", "height", "score")

    start_frame: int
    end_frame: int
    start_time: float | None
    end_time: float | None
    start_clock: datetime | None
    end_clock: datetime | None
    x: int
    y: int
    width: int
    height: int
    score: float

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height

    def row(self) -> dict[str, Any]:
        """The values of `COLUMNS`, as they should stand in a CSV."""
        return {column: as_cell(getattr(self, column)) for column in self.COLUMNS}


def span_row(first: Frame, last: Frame) -> dict[str, Any]:
    """The values of `SPAN_COLUMNS`, as they should stand in a CSV."""
    values = first.number, last.number, first.time, last.time, first.clock, last.clock
    return dict(zip(SPAN_COLUMNS, map(as_cell, values), strict=True))


class _Moment(NamedTuple):
    number: int
    time: float | None
    clock: datetime | None

    @property
    def seconds(self) -> float:
        return self.number / DEFAULT_FPS if self.time is None else self.time


@dataclass(eq=False)
class _Track:
    number: int
    first: _Moment
    last: _Moment
    box: Box
    cover: Box
    score: float
    # Its blobs in the last frame in which it had any.
    pieces: list[Blob]
    seconds_seen: float = 0.0
    confirmed: bool = False

    def absorb(self, blob: Blob) -> None:
        self.pieces.append(blob)
        self.box = union(self.box, blob.box)
        self.cover = union(self.cover, blob.box)
        self.score = max(self.score, blob.score)

    def event(self) -> Event:
        first, last = self.first, self.last
        return Event(
            first.number, last.number, first.time, last.time, first.clock, last.clock, *self.cover, self.score
        )


class EventTracker:
    """Links blobs into events.

    An object becomes an event once it has been seen for `least_duration` seconds, and the event ends when the
    object has been missing for more than `gap` seconds. Frames without a time count as 25 a second.
    """

    def __init__(self, least_duration: float, gap: float = 1.0) -> None:
        self.least_duration = least_duration
        self.gap = gap
        self._tracks: list[_Track] = []
        self._in_view: list[_Track] = []
        self._begun = 0
        self._seconds = -math.inf
        self._period = math.inf

    @property
    def under_way(self) -> bool:
        """Whether anything is being followed, though it may yet prove too short."""
        return bool(self._tracks)

    @property
    def confirmed(self) -> bool:
        """Whether something that is being followed is sure to be reported."""
        return any(track.confirmed for track in self._tracks)

    def in_view(self) -> dict[int, list[Blob]]:
        """The last frame's blobs, by their object's number, from 1. A crowd's smallest are left out."""
        return dict(sorted((track.number, track.pieces) for track in self._in_view))

    def update(
        self, number: int, time: float | None, blobs: Iterable[Blob], clock: datetime | None = None
    ) -> list[Event]:
        """Take the next frame's blobs, and return the events that have just ended."""
        now = _Moment(number, time, clock)
        period = now.seconds - self._seconds
        is_break = period > self.gap + max(_BREAK_PERIODS * self._period, _BREAK_SECONDS)
        ended = self.finish() if is_break else []
        self._link(heapq.nlargest(_MOST_BLOBS, blobs, key=lambda blob: blob.area), now, period)
        self._seconds, self._period = now.seconds, period
        self._tracks.sort(key=lambda track: (track.confirmed, track.last.seconds), reverse=True)
        kept = [track for track in self._tracks if now.seconds - track.last.seconds <= self.gap + _ROUNDING]
        return ended + self._keep(kept[:_MOST_TRACKS])

    def finish(self) -> list[Event]:
        """End and return the events that are still under way."""
        return self._keep([])

    def _keep(self, tracks: list[_Track]) -> list[Event]:
        kept = set(tracks)
        events = [track.event() for track in self._tracks if track.confirmed and track not in kept]
        self._tracks = tracks
        return sorted(events, key=lambda event: (event.start_frame, event.x))

    def _link(self, blobs: Sequence[Blob], now: _Moment, period: float) -> None:
        """Each track takes its nearest blob. Any other blob is a piece of one of those, or a new object."""
        if not blobs:
            self._in_view = []
            return
        owners = self._match(blobs)
        for index, track in owners.items():
            track.last, track.box, track.pieces = now, blobs[index].box, []
            track.seconds_seen += period
            track.absorb(blobs[index])
        boxes = [blob.box for blob in blobs]
        # An object whose blob has merged with another's is still there.
        for track in set(self._tracks).difference(owners.values()):
            if track.confirmed and any(_lies_within(track.box, box) for box in boxes):
                track.last = now
        adjoining = _within_reach(boxes, boxes, _PIECE_REACH)
        for index, blob in enumerate(blobs):
            if index in owners:
                continue
            whole = next((track for other, track in owners.items() if adjoining[index, other]), None)
            if whole is None:
                self._begun += 1
                owners[index] = _Track(self._begun, now, now, blob.box, blob.box, blob.score, [blob])
                self._tracks.append(owners[index])
            else:
                whole.absorb(blob)
        self._in_view = list(owners.values())
        for track in self._in_view:
            needed = max(self.least_duration, _LEAST_PRESENCE * (now.seconds - track.first.seconds))
            track.confirmed |= track.seconds_seen >= needed - _ROUNDING

    def _match(self, blobs: Sequence[Blob]) -> dict[int, _Track]:
        """Pair blobs with tracks within reach, those whose edges moved least first."""
        if not self._tracks:
            return {}
        old, new = [track.box for track in self._tracks], [blob.box for blob in blobs]
        tracks, indices = np.nonzero(_within_reach(old, new, _STEP_REACH))
        moves = np.abs(_corners(old)[tracks] - _corners(new)[indices]).sum(axis=1)
        order = np.argsort(moves, kind="stable")
        owners: dict[int, _Track] = {}
        taken = set()
        for track, index in zip(tracks[order].tolist(), indices[order].tolist(), strict=True):
            if track not in taken and index not in owners:
                taken.add(track)
                owners[index] = self._tracks[track]
        return owners


def _corners(boxes: Sequence[Box]) -> np.ndarray:
    corners = np.array(boxes)
    corners[:, 2:] += corners[:, :2]
    return corners


def _within_reach(these: Sequence[Box], those: Sequence[Box], reach: float) -> np.ndarray:
    """For each pair, whether the gap between the boxes is within `reach` times the larger one's size."""
    a, b = _corners(these)[:, None], _corners(those)[None]
    gaps = np.maximum(a[..., :2] - b[..., 2:], b[..., :2] - a[..., 2:]).max(axis=2)
    sizes = np.maximum((a[..., 2:] - a[..., :2]).min(axis=2), (b[..., 2:] - b[..., :2]).min(axis=2))
    return gaps <= np.maximum(reach * sizes, _LEAST_REACH)


def _lies_within(inner: Box, outer: Box) -> bool:
    """Whether three quarters of its area do."""
    width, height = (
        max(0, min(inner[k] + inner[k + 2], outer[k] + outer[k + 2]) - max(inner[k], outer[k]))
        for k in (0, 1)
    )
    return 4 * width * height >= 3 * inner[2] * inner[3]


def as_cell(value: Any) -> Any:
    """A value as it should stand in a CSV."""
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return round(value, 4) if isinstance(value, float) else value

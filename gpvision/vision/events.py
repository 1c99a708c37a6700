"""Events: one for each object that stays in view for long enough, from its first sighting to its last."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from gpvision.data.clip import DEFAULT_FPS, Frame
from gpvision.vision.blobs import Blob, Box, union
from gpvision.vision.detections import Detections
from gpvision.vision.tracking.appearance import Evidence
from gpvision.vision.tracking.lines import Crossing, Crossings, Line
from gpvision.vision.tracking.track import Track
from gpvision.vision.tracking.tracker import Tracker

SPAN_COLUMNS = ("start_frame", "end_frame", "start_time", "end_time", "start_clock", "end_clock")
BOX_COLUMNS = ("x", "y", "width", "height")
MOTION_COLUMNS = ("tracker_id", "speed", "direction")

# The mean score from which a scan takes a motion detector's word for an object.
SURE_SCORE = 0.75

# An object must be seen for this share of its time; a lamp that blinks now and then is not.
_LEAST_PRESENCE = 0.25
# A pause this much longer than the gap is a break in the recording, across which nothing is linked.
_BREAK_PERIODS = 10
_BREAK_SECONDS = 1.0
# The sightings that are kept of an object that is no event yet.
_MOST_HELD = 1000
# An object has travelled once it is this many times its size from its start, on a way that is this straight.
_JOURNEY, _STRAIGHT = 1.5, 0.6
# One that has not needs a score this much above the sure one, or these seconds and this share of its time in view.
_BEYOND_DOUBT, _STEADY_SECONDS, _STEADY_PRESENCE = 0.15, 2.0, 0.8
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Event:
    """The first and last sighting of an object, the box that covers all sightings, and their peak score."""

    COLUMNS: ClassVar[tuple[str, ...]] = (
        *(*SPAN_COLUMNS, *BOX_COLUMNS, "score", "label"),
        *(*MOTION_COLUMNS, "crossings"),
    )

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
    label: str = ""
    tracker_id: int = 0
    speed: float = 0.0
    direction: int | None = None
    crossings: tuple[Crossing, ...] = ()

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height

    def row(self) -> dict[str, Any]:
        """The values of `COLUMNS`, as they should stand in a CSV."""
        crossings = " ".join(f"{line}:{direction}" for line, direction in self.crossings)
        return {column: as_cell(getattr(self, column)) for column in self.COLUMNS} | {"crossings": crossings}


def span_row(first: Frame, last: Frame) -> dict[str, Any]:
    """The values of `SPAN_COLUMNS`, as they should stand in a CSV."""
    values = first.number, last.number, first.time, last.time, first.clock, last.clock
    return dict(zip(SPAN_COLUMNS, map(as_cell, values), strict=True))


class Moment(NamedTuple):
    number: int
    time: float | None
    clock: datetime | None

    @property
    def seconds(self) -> float:
        return self.number / DEFAULT_FPS if self.time is None else self.time


class Sighting(NamedTuple):
    """An object in one frame. Its blob's `pieces` are the frame's blobs in which it lies."""

    moment: Moment
    tracker_id: int
    blob: Blob
    label: str
    # In pixels a second, to the right and down.
    velocity: tuple[float, float]
    crossings: Sequence[Crossing]

    def motion(self) -> dict[str, Any]:
        """The values of `MOTION_COLUMNS`."""
        speed = round(math.hypot(*self.velocity), 1)
        return {"tracker_id": self.tracker_id, "speed": speed, "direction": bearing(*self.velocity)}


def bearing(right: float, down: float) -> int | None:
    """In degrees clockwise from up, or None for less than a pixel."""
    return round(math.degrees(math.atan2(right, -down))) % 360 if math.hypot(right, down) >= 1 else None


@dataclass(eq=False)
class _History:
    """What an object's event will say."""

    first: Sighting
    last: Sighting
    cover: Box
    watch: Crossings
    score: float = -math.inf
    seconds_seen: float = 0.0
    way: float = 0.0
    sightings: int = 0
    total_score: float = 0.0
    confirmed: bool = False
    labels: Counter[str] = field(default_factory=Counter)
    crossings: list[Crossing] = field(default_factory=list)
    held: list[Sighting] = field(default_factory=list)

    def add(self, sighting: Sighting, period: float) -> None:
        self.way += math.hypot(*sighting.velocity) * (sighting.moment.seconds - self.last.moment.seconds)
        self.seconds_seen += period * (sighting.moment != self.first.moment)
        self.last, self.cover = sighting, union(self.cover, sighting.blob.box)
        self.score = max(self.score, sighting.blob.score)
        self.sightings, self.total_score = self.sightings + 1, self.total_score + sighting.blob.score
        self.crossings += sighting.crossings
        self.held.append(sighting)
        del self.held[:-_MOST_HELD]

    @property
    def moved(self) -> tuple[float, float]:
        """Its centre, from the first sighting to the last."""
        start, end = self.first.blob, self.last.blob
        return end.x - start.x + (end.width - start.width) / 2, end.y - start.y + (
            end.height - start.height
        ) / 2

    def is_credible(self, sure_score: float) -> bool:
        score, age = self.total_score / self.sightings, self.last.moment.seconds - self.first.moment.seconds
        is_steady = self.seconds_seen >= max(_STEADY_SECONDS, _STEADY_PRESENCE * age)
        if score >= sure_score and (is_steady or score >= sure_score + _BEYOND_DOUBT):
            return True
        moved, last = self.moved, self.last.blob
        sizes = math.hypot(moved[0] / last.width, moved[1] / last.height)
        return sizes >= _JOURNEY and math.hypot(*moved) >= _STRAIGHT * self.way

    def event(self) -> Event:
        (first, number, *_), (last, _, _, label, *_) = self.first, self.last
        speed = round(self.way / max(last.seconds - first.seconds, _ROUNDING), 1)
        span = first.number, last.number, first.time, last.time, first.clock, last.clock
        return Event(
            *span, *self.cover, self.score, label, number, speed, bearing(*self.moved), (*self.crossings,)
        )


class EventTracker:
    """Links blobs into events.

    An object becomes an event once it has been seen for `least_duration` seconds, and the event ends when the
    object has been missing for more than `gap` seconds. Frames without a time count as 25 a second.
    With `sure_score`, it must also travel, or score that much and be steadily in view, as leaves do neither.
    """

    def __init__(
        self,
        least_duration: float,
        gap: float = 1.0,
        lines: Sequence[Line] = (),
        sure_score: float = -math.inf,
    ) -> None:
        self.sure_score = sure_score
        self.least_duration, self.gap, self.lines = least_duration, gap, lines
        self.in_view: list[Sighting] = []
        """The objects of the last frame, by their numbers. A crowd's smallest are left out."""
        self.certain: list[Sighting] = []
        """The sightings that the last frame showed to be an event's: its own, and a new event's earlier ones."""
        self.begun: list[Sighting] = []
        """Those of `in_view` whose objects have just become events."""
        self._tracker = Tracker(gap)
        self._histories: dict[Track, _History] = {}
        self._last, self._period = Moment(0, -math.inf, None), math.inf

    @property
    def under_way(self) -> bool:
        """Whether anything is being followed, though it may yet prove too short."""
        return bool(self._histories)

    @property
    def confirmed(self) -> bool:
        """Whether something that is being followed is sure to be reported."""
        return any(history.confirmed for history in self._histories.values())

    def follow(self, found: Detections, least_area: float = 0, *, unbroken: bool = False) -> list[Event]:
        """As `update`, for blobs of that many pixels. The frame and its mask tell apart objects that touch.

        With `unbroken`, a pause since the last frame is one in which nothing moved, and not a break.
        """
        frame, blobs = found.frame, [blob for blob in found.blobs if blob.area >= least_area]
        evidence = None
        if blobs and found.flagged is not None:
            is_coarse = len(found.flagged) <= frame.shape[0] and found.flagged.shape[1] <= frame.shape[1]
            evidence = Evidence(frame.pixels, found.flagged if is_coarse else found.foreground, *frame.shape)
        labels = dict(zip(found.blobs, found.labels, strict=True)) if found.labels else {}
        return self._advance(Moment(frame.number, frame.time, frame.clock), blobs, labels, evidence, unbroken)

    def update(
        self, number: int, time: float | None, blobs: Iterable[Blob], clock: datetime | None = None
    ) -> list[Event]:
        """Take the next frame's blobs, and return the events that have just ended."""
        return self._advance(Moment(number, time, clock), blobs, {}, None, False)

    def finish(self) -> list[Event]:
        """End and return the events that are still under way."""
        self._tracker.tracks = []
        return self._ended()

    def _advance(
        self,
        now: Moment,
        blobs: Iterable[Blob],
        labels: Mapping[Blob, str],
        evidence: Evidence | None,
        unbroken: bool,
    ) -> list[Event]:
        period = now.seconds - self._last.seconds
        period = min(period, self._period) if unbroken else period
        is_break = period > self.gap + max(_BREAK_PERIODS * self._period, _BREAK_SECONDS)
        ended = self.finish() if is_break else []
        self._last, self._period = now, period
        period = period if math.isfinite(period) else 0.0
        self._tracker.update(blobs, now.seconds, period, evidence)
        self.in_view, self.certain, self.begun = [], [], []
        for track in self._tracker.tracks:
            if track.pieces:
                self._record(track, now, period, labels)
        self.in_view.sort(key=lambda sighting: sighting.tracker_id)
        return ended + self._ended()

    def _record(self, track: Track, now: Moment, period: float, labels: Mapping[Blob, str]) -> None:
        blob = Blob.joined(track.pieces)
        if track.shares:
            blob = _part_of(blob, track)
        sighting = Sighting(now, track.number, blob, "", (track.velocity[0], track.velocity[1]), ())
        if track not in self._histories:
            self._histories[track] = _History(sighting, sighting, blob.box, Crossings(self.lines))
        history = self._histories[track]
        for piece in track.pieces if labels and not (track.shares and history.labels) else ():
            history.labels[labels[piece.regions()[0]]] += piece.area
        if history.labels:
            sighting = sighting._replace(label=max(history.labels, key=history.labels.__getitem__))
        if self.lines and not track.is_doubtful:
            left, top, right, bottom = track.box
            entering = sighting.velocity if track.is_entering else None
            crossings = history.watch.update((left, top, right - left, bottom - top), entering)
            sighting = sighting._replace(crossings=crossings)
        history.add(sighting, period)
        self.in_view.append(sighting)
        needed = max(self.least_duration, _LEAST_PRESENCE * (now.seconds - track.born))
        is_lasting = history.seconds_seen >= needed - _ROUNDING
        if not history.confirmed and is_lasting and history.is_credible(self.sure_score):
            history.confirmed = True
            self.begun.append(sighting)
        if history.confirmed:
            self.certain += history.held
            history.held = []

    def _ended(self) -> list[Event]:
        if len(self._histories) == len(self._tracker.tracks):
            return []
        histories = [
            self._histories.pop(track) for track in self._histories.keys() - set(self._tracker.tracks)
        ]
        events = [history.event() for history in histories if history.confirmed]
        return sorted(events, key=lambda event: (event.start_frame, event.x, event.tracker_id))


def _part_of(blob: Blob, track: Track) -> Blob:
    """The part of a shared blob that lies in the object's box."""
    left, top = (
        min(max(round(track.box[k]), blob.box[k]), blob.box[k] + blob.box[k + 2] - 1) for k in (0, 1)
    )
    width = max(1, min(round(track.box[2]), blob.x + blob.width) - left)
    height = max(1, min(round(track.box[3]), blob.y + blob.height) - top)
    area = blob.area * width * height // (blob.width * blob.height)
    return replace(blob, x=left, y=top, width=width, height=height, area=area)


def as_cell(value: Any) -> Any:
    """A value as it should stand in a CSV."""
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return round(value, 4) if isinstance(value, float) else value

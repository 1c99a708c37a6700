"""The folder that `gpvision scan` writes."""

import csv
import math
import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Any

from gpvision.data.clip import DEFAULT_FPS, Clip, Frame
from gpvision.data.outputs.excerpts import write_excerpts
from gpvision.data.outputs.spreadsheets import spreadsheet_safe
from gpvision.data.outputs.writers import RowWriter
from gpvision.data.video.files import VideoClip
from gpvision.files import replacing, write_whole
from gpvision.harness.outputs import Kind
from gpvision.harness.requests import ApplyRequest
from gpvision.vision.events import BOX_COLUMNS, Event, EventTracker, Sighting, as_cell, bearing
from gpvision.vision.scanning.illustrating import CLIP_NAMES, THUMBNAIL_NAMES, ClipPlan, Thumbnails
from gpvision.vision.scanning.page import PAGE, Source, page
from gpvision.vision.scanning.reading import Effort
from gpvision.vision.tracking.lines import Line

EVENT_COLUMNS = ("source", *Event.COLUMNS, "thumbnail", "clip", "clip_time")
TRACK_COLUMNS = (
    "source",
    "frame",
    "time",
    "clock",
    "tracker_id",
    *BOX_COLUMNS,
    "score",
    "label",
    "speed",
    "direction",
)
CROSSING_COLUMNS = ("source", "frame", "time", "clock", "tracker_id", "label", "line", "direction")
COUNT_COLUMNS = ("source", "line", "direction", "label", "count")
_COUNTS = Kind("a table of counts", (".csv",), ",".join(COUNT_COLUMNS).encode())
# The page of a camera shows this many of the latest events, and is written anew at most so often, in seconds.
_MOST_LIVE_EVENTS, _REFRESH = 2000, 5.0


class Folder:
    """Its tables grow as results come. The page and the counts are written at the end, or for cameras often."""

    def __init__(self, path: Path, effort: Effort) -> None:
        self.path, self.effort = path, effort
        self.sources: dict[str, Source] = {}
        # Of this run: its events by label, and its crossings by line and direction.
        self.labels, self.crossed = Counter[str](), Counter[tuple[int, str]]()
        self._counts: Counter[tuple[str, ...]] = Counter()
        self._shown, self._is_stale = -_REFRESH, False

    def claim(self, request: ApplyRequest, live: bool) -> None:
        """All its tables, so that none is left from an earlier scan."""
        self._guard, self._live = request.guard, live
        self.path = self._guard.claim_folder(self.path)
        names = ("events", "tracks", "crossings")
        self.tables = {name: self._guard.claim(self.path / f"{name}.csv", append=live) for name in names}
        self.tables["counts"] = self._guard.claim(self.path / "counts.csv", _COUNTS)
        self.page = self._guard.claim(self.path / "index.html", PAGE)

    def new_log(self, clip: Clip, name: str, request: ApplyRequest, lead: float) -> "Log":
        """Claims the folders of one input. A camera's clips are left to the loop, which records them."""
        thumbnails = self._guard.claim_folder(
            self.path / "thumbnails" / name, THUMBNAIL_NAMES, live=self._live
        )
        plan = None
        if request.clips and not clip.live:
            plan = ClipPlan(
                clip, self._guard.claim_folder(request.clips / name, CLIP_NAMES, live=self._live), lead
            )
        return Log(self, clip, Thumbnails(thumbnails, clip.live), plan)

    @contextmanager
    def opened(self, lines: Sequence[Line]) -> Iterator[None]:
        self.lines = lines
        with ExitStack() as files:
            self.event_rows, self.track_rows, self._crossing_rows = (
                files.enter_context(RowWriter(self.tables[name], columns, append=self._live))
                if columns
                else None
                for name, columns in (
                    ("events", EVENT_COLUMNS),
                    ("tracks", TRACK_COLUMNS),
                    ("crossings", CROSSING_COLUMNS * bool(lines)),
                )
            )
            self._events = deque(self._earlier("events"), _MOST_LIVE_EVENTS if self._live else None)
            for row in self._earlier("crossings"):
                self._count(row)
            try:
                yield
            except (KeyboardInterrupt, SystemExit):
                self._show()
                raise
            self._show()

    def add_event(self, row: dict[str, Any]) -> None:
        assert self.event_rows
        self.event_rows.write(row)
        self._events.append(_as_read(row))
        self.labels[row["label"]] += 1
        self._is_stale = True

    def add_crossing(self, row: dict[str, Any]) -> None:
        assert self._crossing_rows
        self._crossing_rows.write(row)
        self._count(_as_read(row))
        self.crossed[row["line"], row["direction"]] += 1
        self._is_stale = True

    def refresh(self) -> None:
        if self._live and (self._is_stale or self._shown < 0) and monotonic() - self._shown > _REFRESH:
            self._show()

    def link(self, path: Path) -> str:
        if path.is_relative_to(self.path):
            return path.relative_to(self.path).as_posix()
        return Path(os.path.relpath(path.resolve(), self.path.resolve())).as_posix()

    def _count(self, row: dict[str, str]) -> None:
        self._counts[tuple(row[column] for column in COUNT_COLUMNS[:-1])] += 1

    def _earlier(self, table: str) -> Iterator[dict[str, str]]:
        """The whole rows of a camera's earlier runs."""
        if self._live and self.tables[table].is_file():
            with self.tables[table].open(encoding="utf-8-sig", errors="replace", newline="") as file:
                yield from (row for row in csv.DictReader(file) if None not in row.values())

    def _show(self) -> None:
        self._shown, self._is_stale = monotonic(), False
        counted = {key[:3] for key in self._counts}
        ways = [
            (str(number), way) for number, line in enumerate(self.lines, start=1) for way in line.directions
        ]
        zeros = [(name, *way, "", 0) for name in self.sources for way in ways if (name, *way) not in counted]
        counts: list[tuple[Any, ...]] = sorted(
            [*zeros, *((*key, count) for key, count in self._counts.items())]
        )
        if counts:
            with replacing(self.tables["counts"]) as draft, RowWriter(draft, COUNT_COLUMNS) as table:
                table.write_all(counts)
        text = page(self.sources, self._events, counts, self.lines, live=self._live)
        write_whole(self.page, text.encode(errors="backslashreplace"))


def _as_read(row: dict[str, Any]) -> dict[str, str]:
    """A row as it would be read back from its table."""
    return {key: "" if value is None else str(spreadsheet_safe(value)) for key, value in row.items()}


class Log:
    """What one input adds to the folder."""

    def __init__(self, folder: Folder, clip: Clip, thumbnails: Thumbnails, plan: ClipPlan | None) -> None:
        self._folder, self._clip, self._thumbnails, self._plan = folder, clip, thumbnails, plan
        self._name = spreadsheet_safe(clip.name)
        self._source = folder.sources.setdefault(self._name, Source(clip.shape))
        self._times = clip.index.times if isinstance(clip, VideoClip) else None
        self._last: dict[int, Sighting] = {}

    def add(self, frame: Frame, tracker: EventTracker, step: int) -> None:
        """Take what the tracker made of a frame. One in `step` frames is examined."""
        self._source.add(frame, frame.seconds(self._clip.fps), step / (self._clip.fps or DEFAULT_FPS))
        rows: list[tuple[Any, ...]] = []
        for sighting in tracker.certain:
            rows += self._rows(sighting, self._last.get(sighting.tracker_id), step)
            self._last[sighting.tracker_id] = sighting
            if sighting.moment.number == frame.number:
                self._thumbnails.offer(frame, sighting)
        if rows and self._folder.track_rows:
            self._folder.track_rows.write_all(rows)
        self._folder.refresh()

    def illustrated(self, event: Event, recorded: tuple[Path, float] | None) -> dict[str, Any]:
        """The event's further columns. `recorded` is a camera's video, with the time of its first frame."""
        del self._last[event.tracker_id]
        video = self._plan and self._plan.add(event)
        video = video or (recorded and (recorded[0], max(0.0, (event.start_time or 0) - recorded[1])))
        clip, time = (self._folder.link(video[0]), round(video[1], 3)) if video else (None, None)
        return {
            "thumbnail": self._folder.link(self._thumbnails.write(event)),
            "clip": clip,
            "clip_time": time,
        }

    def close(self) -> None:
        if self._plan:
            write_excerpts(self._clip, self._plan.excerpts)

    def _rows(self, sighting: Sighting, earlier: Sighting | None, step: int) -> Iterator[tuple[Any, ...]]:
        """Its own, after one for each frame of a recording that was passed over since the earlier sighting."""
        (number, time, clock), identity, blob, label, (right, down), _ = sighting
        # As text, since each stands in several rows.
        rest = (
            f"{blob.score:.4f}",
            spreadsheet_safe(label),
            f"{math.hypot(right, down):.1f}",
            bearing(right, down),
        )
        if earlier and not self._clip.live and 1 < (frames := number - earlier.moment.number) < 2 * step:
            (first, start, _), (x, y, width, height) = earlier.moment, earlier.blob.box
            assert start is not None and time is not None
            dx, dy, wider, taller = blob.x - x, blob.y - y, blob.width - width, blob.height - height
            for k in range(1, frames):
                then = (
                    start + k / frames * (time - start)
                    if self._times is None
                    else self._times.item(first + k - 1)
                )
                box = (
                    x + k * dx // frames,
                    y + k * dy // frames,
                    width + k * wider // frames,
                    height + k * taller // frames,
                )
                yield (self._name, first + k, _time_cell(then), None, identity, *box, *rest)
        yield self._name, number, _time_cell(time), as_cell(clock), identity, *blob.box, *rest


@lru_cache(maxsize=64)
def _time_cell(time: float | None) -> str:
    return "" if time is None else str(as_cell(time))

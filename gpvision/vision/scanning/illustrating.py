"""A thumbnail and a clip for each event."""

from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.data.clip import Clip, Frame
from gpvision.data.drawing import draw_boxes
from gpvision.data.labels.core import box_pixels
from gpvision.data.outputs.excerpts import Excerpt, plan_excerpt
from gpvision.data.pictures import write_picture
from gpvision.files import unused
from gpvision.vision.blobs import Box
from gpvision.vision.events import Event, Sighting

THUMBNAIL_NAMES, CLIP_NAMES = r"object-[0-9]{6,}\.jpg", r"object-[0-9]{6,}\.mp4"

# A thumbnail's longer side, the fewest pixels that it is made from, and the brightness around its object.
_THUMBNAIL_SIDE, _LEAST_SIDE, _DIMMED = 320, 200, 0.65
# A thumbnail shows at least this many times the object's size, and gives way to a view that is this much better.
_CONTEXT, _BETTER = 2.5, 1.2
# In seconds: how long a clip goes on after its event, and the most that one lasts if several events share it.
_TAIL, _LONGEST_SHARED = 1.0, 60.0
# The latest clips that an event may join.
_MOST_OPEN = 8


class _View(NamedTuple):
    worth: float
    picture: np.ndarray
    box: Box


class Thumbnails:
    """Keeps each object's best view so far: the largest, and if possible one in which it is whole and alone."""

    def __init__(self, folder: Path, live: bool) -> None:
        self._folder, self._live = folder, live
        self._views: dict[int, _View] = {}

    def offer(self, frame: Frame, sighting: Sighting) -> None:
        x, y, width, height = sighting.blob.box
        is_whole = 0 < x < frame.shape[1] - width and 0 < y < frame.shape[0] - height
        is_alone = sighting.blob.area >= sum(region.area for region in sighting.blob.regions())
        worth, best = (
            sighting.blob.area / 4 ** (2 - is_whole - is_alone),
            self._views.get(sighting.tracker_id),
        )
        if best is None or worth > _BETTER * best.worth:
            self._views[sighting.tracker_id] = _View(worth, *_around(frame, sighting.blob.box))

    def write(self, event: Event) -> Path:
        # A camera that starts again numbers its objects from 1 again.
        clock = f"{event.start_clock:%Y%m%d-%H%M%S}-" if self._live and event.start_clock else ""
        path, view = (
            unused(self._folder / f"object-{clock}{event.tracker_id:06d}.jpg"),
            self._views.pop(event.tracker_id),
        )
        picture, inside = cv2.convertScaleAbs(view.picture, alpha=_DIMMED), box_pixels(view.box)
        picture[inside] = view.picture[inside]
        write_picture(path, draw_boxes(picture, [view.box]))
        return path


def _around(frame: Frame, box: Box) -> tuple[np.ndarray, Box]:
    """The part of the frame around the box, at a thumbnail's size, and the box in it."""
    shares, size = np.reshape(box, (2, 2)) / frame.shape[::-1], np.array(frame.pixels.shape[1::-1])
    part = min(1, max(_CONTEXT * shares[1].max(), _LEAST_SIDE / size.max()))
    corner = np.clip(shares[0] + shares[1] / 2 - part / 2, 0, 1 - part)
    (left, top), (width, height) = (corner * size).astype(int), np.ceil(part * size).astype(int)
    sides = np.maximum(np.multiply(frame.shape[::-1], _THUMBNAIL_SIDE) // max(frame.shape), 1)
    picture = cv2.resize(
        frame.pixels[top : top + height, left : left + width],
        sides,
        interpolation=cv2.INTER_AREA if width > sides[0] else cv2.INTER_LINEAR,
    )
    x, y, width, height = ((shares - [corner, (0, 0)]) / part * sides).astype(int).ravel().tolist()
    return picture, (x - 1, y - 1, width + 3, height + 3)


class ClipPlan:
    """The clips to cut from a recording. Events that overlap share one, so little is copied twice."""

    def __init__(self, clip: Clip, folder: Path, lead: float) -> None:
        self._clip, self._folder, self._lead = clip, folder, lead
        self._numbers, self._times = clip.numbers(), clip.times()
        self.excerpts: list[Excerpt] = []

    def add(self, event: Event) -> tuple[Path, float]:
        """Take the event that ended next. Returns its clip, and the second of that at which it begins."""
        times = self._times
        start, end = (
            times[bisect_left(self._numbers, each)] for each in (event.start_frame, event.end_frame)
        )
        first, after = times.searchsorted([start - self._lead, end + _TAIL + 1e-6]).tolist()
        for place in reversed(range(len(self.excerpts))[-_MOST_OPEN:]):
            earlier = self.excerpts[place]
            overlaps = earlier.first <= first and start + _TAIL <= times[earlier.last]
            if overlaps and (
                after <= earlier.last + 1 or times[after - 1] - times[earlier.first] <= _LONGEST_SHARED
            ):
                self.excerpts[place] = excerpt = earlier._replace(last=max(earlier.last, after - 1))
                break
        else:
            excerpt = plan_excerpt(
                self._clip, self._folder / f"object-{event.tracker_id:06d}.mp4", first, after - 1
            )
            self.excerpts.append(excerpt)
        return excerpt.path, float(start - times[excerpt.first])

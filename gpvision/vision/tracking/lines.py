"""Counting lines, and the objects that cross them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from gpvision.errors import InputError

Point = tuple[float, float]
LineLike = str | Sequence[float]


class Line(NamedTuple):
    """From (x0, y0) to (x1, y1), in the frame's pixels."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def parse(cls, line: LineLike) -> Self:
        try:
            ends = [
                float(each)
                for each in (re.split(r"[,;\s]+", line.strip()) if isinstance(line, str) else line)
            ]
        except (ValueError, TypeError):
            ends = []
        if len(ends) != 4 or not all(map(math.isfinite, ends)) or ends[:2] == ends[2:]:
            raise InputError(f"line {line!r}: is not understood; give two different points, as x0,y0,x1,y1")
        return cls(*ends)

    def __str__(self) -> str:
        return ",".join(f"{each:g}" for each in self)

    @property
    def directions(self) -> tuple[str, str]:
        """The names of the ways across it: to where `distance` is negative, and to where it is positive."""
        if abs(self.y1 - self.y0) >= abs(self.x1 - self.x0):
            return ("right", "left") if self.y1 > self.y0 else ("left", "right")
        return ("up", "down") if self.x1 > self.x0 else ("down", "up")

    def distance(self, point: Point) -> float:
        across, down = self.x1 - self.x0, self.y1 - self.y0
        return (across * (point[1] - self.y0) - down * (point[0] - self.x0)) / math.hypot(across, down)

    def extent(self, width: float, height: float) -> float:
        """Of a box, across the line."""
        across, down = abs(self.x1 - self.x0), abs(self.y1 - self.y0)
        return (width * down + height * across) / math.hypot(across, down)

    def is_cut_by(self, start: Point, end: Point) -> bool:
        """Whether the way between two points on opposite sides passes between the line's ends."""
        way = Line(*start, *end)
        return way.distance((self.x0, self.y0)) * way.distance((self.x1, self.y1)) <= 0

    def require_within(self, shape: tuple[int, int], name: str) -> None:
        height, width = shape
        sides = {self.distance((x, y)) > 0 for x in (0, width) for y in (0, height)}
        (left, right), (top, bottom) = sorted(self[::2]), sorted(self[1::2])
        if (
            len(sides) == 1
            or min(right, bottom) <= 0
            or left >= width
            or top >= height
            or max(right, bottom) <= 1
        ):
            raise InputError(f"line {self}: does not cross the {width}×{height} frame of {name}; give pixels")


class Crossing(NamedTuple):
    """Lines are numbered from 1, in the order given."""

    line: int
    direction: str


def counts_text(lines: Sequence[Line], counts: Counter[tuple[int, str]]) -> list[str]:
    """For each line, its counts in words."""
    return [
        f"line {number}: " + ", ".join(f"{counts[number, way]} {way}" for way in sorted(line.directions))
        for number, line in enumerate(lines, start=1)
    ]


class Crossings:
    """Follows one object's box, which has crossed once its centre is a margin beyond a line.

    Unless the boxes are `exact`, both of its ends must have moved that way, as a box shrinks where it is hidden.
    """

    # As a share of the box's extent across the line.
    MARGIN = 0.25

    def __init__(self, lines: Iterable[Line], *, exact: bool = False) -> None:
        self._lines, self._exact = list(lines), exact
        # For each line, the last centre and extent on the side where the object counts as being.
        self._before: dict[int, tuple[Point, float]] = {}
        # The first centre on the other side since then.
        self._after: dict[int, Point] = {}

    def update(self, box: Sequence[float], entering: Point | None = None) -> list[Crossing]:
        """Take its next x, y, width and height, and its velocity if it is still coming into the frame.

        The part that is in view by then does not tell its side of a line along which it moves.
        """
        centre, crossed = (box[0] + box[2] / 2, box[1] + box[3] / 2), []
        for number, line in enumerate(self._lines, start=1):
            if entering and 2 * abs(line.distance(entering) - line.distance((0, 0))) < math.hypot(*entering):
                continue
            distance, extent = line.distance(centre), line.extent(*box[2:])
            before, earlier_extent = self._before.setdefault(number, (centre, extent))
            if (distance > 0) != ((earlier := line.distance(before)) > 0):
                after, margin = self._after.setdefault(number, centre), self.MARGIN * extent
                resizing = 0 if self._exact else abs(extent - earlier_extent) / 2
                if min(abs(distance), abs(distance - earlier) - resizing) < margin:
                    continue
                if line.is_cut_by(before, after):
                    crossed.append(Crossing(number, line.directions[int(distance > 0)]))
            self._before[number] = centre, extent
            self._after.pop(number, None)
        return crossed

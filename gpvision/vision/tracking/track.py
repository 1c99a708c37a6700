"""One object: where it is, how it moves and what it looks like."""

import math
from collections.abc import Sequence

from gpvision.vision.blobs import Blob
from gpvision.vision.tracking.appearance import Corners, Evidence, blank_template, learn, sample

# The seconds over which each is averaged.
_VELOCITY_MEMORY, _GROWTH_MEMORY, _SHRINKING_MEMORY, _LOOK_MEMORY = 0.3, 0.3, 1.0, 0.5
# An object of this age in seconds has left once less than this share of it is expected within the frame.
_LEAVING_AFTER, _LEFT = 0.3, 0.1
# One with less than this share of its box in the frame is on its way out; one that fills less is partly hidden.
_WHOLE = 0.7
# Velocities that differ by less than this share are alike.
_ALIKE = 0.7
# The seconds after meeting others in which its place is in doubt.
_DOUBT = 1.0
# An edge is hidden if it lies this many times as far inside its expected place as the other is off.
_ONE_SIDED = 4.0
# One that appeared within the frame has travelled once it is this many times its size from there.
_JOURNEY = 2.5


def corners(blob: Blob) -> Corners:
    return float(blob.x), float(blob.y), float(blob.x + blob.width), float(blob.y + blob.height)


def area(box: Corners) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def shared_area(a: Corners, b: Corners) -> float:
    if a[0] >= b[2] or b[0] >= a[2] or a[1] >= b[3] or b[1] >= a[3]:
        return 0.0
    return (min(a[2], b[2]) - max(a[0], b[0])) * (min(a[3], b[3]) - max(a[1], b[1]))


def overlap(a: Corners, b: Corners) -> float:
    """Intersection over union."""
    shared = shared_area(a, b)
    return shared / (area(a) + area(b) - shared)


def joined(a: Corners, b: Corners) -> Corners:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


class Track:
    """Times are in seconds, and lengths in the frame's pixels."""

    def __init__(self, number: int, blob: Blob, now: float, evidence: Evidence | None) -> None:
        self.number, self.born = number, now
        # When any of it was last in view, and when it was last known to be there, if only behind another.
        self.seen = self.present = now
        self.box, self.size = corners(blob), [float(blob.width), float(blob.height)]
        self.velocity = [0.0, 0.0]
        self._frame: Corners = (
            (0, 0, evidence.width, evidence.height) if evidence else (0, 0, math.inf, math.inf)
        )
        # Its blobs in the last frame, and whether other objects are in them too.
        self.pieces, self.shares = [blob], False
        # For how long it has had blobs of its own; and by now, shared them, been in two lasting parts, and in
        # parts that lie far apart.
        self.alone = self.together = self.parted = self.scattered = 0.0
        self.part_share = 0.0
        # Of its box, when it was last in one piece.
        self.whole_area = area(self.box)
        # Whether it has ever been apart from all others.
        self.was_apart = False
        # Whether it has come over the frame's edge or gone far, and so is no part of something hidden.
        self.has_travelled = False
        self._first_box, self._was_within = self.box, False
        self.template = blank_template()
        if evidence:
            learn(self.template, sample(self.box, 0, *evidence), 1.0)

    def expected(self, now: float) -> Corners:
        (left, top, right, bottom), (width, height), elapsed = self.box, self.size, now - self.seen
        x, y = (
            (left + right) / 2 + self.velocity[0] * elapsed,
            (top + bottom) / 2 + self.velocity[1] * elapsed,
        )
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        return joined(box, self.box) if self.is_entering else box

    @property
    def is_entering(self) -> bool:
        """Whether the frame's edge cuts it, and it moves mainly away from that edge."""
        axis = int(abs(self.velocity[1]) > abs(self.velocity[0]))
        edge = axis if self.velocity[axis] > 0 else axis + 2
        return self.box[edge] == self._frame[edge]

    @property
    def is_leaving(self) -> bool:
        return self.alone > _LEAVING_AFTER and shared_area(self.box, self._frame) < _WHOLE * area(self.box)

    @property
    def is_doubtful(self) -> bool:
        """Whether it has just come in or met others, or is partly hidden, so that its box may be off."""
        if self.is_cut(self.box):
            return self.seen == self.born
        return (
            0 < self.together < _DOUBT
            or area(corners(Blob.joined(self.pieces))) < _WHOLE * self.size[0] * self.size[1]
        )

    def moves_with(self, other: "Track") -> bool:
        pace = max(math.hypot(*self.velocity), math.hypot(*other.velocity), min(other.size))
        return math.dist(self.velocity, other.velocity) < _ALIKE * pace

    def absorb(self, part: "Track") -> None:
        """What seemed another object is a part of this one."""
        self.box, self.shares = joined(self.box, part.box), False
        self.size = [self.box[axis + 2] - self.box[axis] for axis in (0, 1)]

    def shrink_to(self, part: Blob) -> None:
        """What seemed its other parts are other objects."""
        self.box, self.size = corners(part), [float(part.width), float(part.height)]
        self.parted = self.scattered = 0.0

    def has_left(self, now: float) -> bool:
        """Whether it has gone out over the frame's edge, so that what comes in there is another."""
        if self.alone <= _LEAVING_AFTER or not self.is_cut(self.box):
            return False
        box = self.expected(now)
        return shared_area(box, self._frame) < _LEFT * area(box)

    def observe(self, pieces: Sequence[Blob], now: float, period: float, evidence: Evidence | None) -> None:
        """It has these blobs to itself."""
        box = self._completed(corners(pieces[0] if len(pieces) == 1 else Blob.joined(pieces)))
        self._move(self._unhidden(box, now), now)
        self.pieces, self.shares, self.alone, self.together = list(pieces), False, self.alone + period, 0.0
        is_cut, is_entering = self.is_cut(box), self.is_entering
        for axis in (0, 1):
            change = box[axis + 2] - box[axis] - self.size[axis]
            memory = _GROWTH_MEMORY if change > 0 and not is_cut else _SHRINKING_MEMORY
            # What seems to grow on its way out has met another that is coming in.
            if change < 0 or is_entering or not (self._was_within and is_cut):
                self.size[axis] += change * (1 if is_entering else self._rate(period, memory))
        if len(pieces) == 1:
            self.whole_area = self.size[0] * self.size[1]
        self._was_within |= self.alone > _LEAVING_AFTER and not is_cut
        self.has_travelled = self.has_travelled or is_cut or self._sizes_moved() > _JOURNEY
        if evidence:
            learn(self.template, sample(self.box, 0, *evidence), self._rate(period, _LOOK_MEMORY))

    def place(self, box: Corners, blob: Blob, now: float, period: float) -> None:
        """It lies there, in a blob that it shares."""
        if blob.height < self.size[1] and not self.is_cut(corners(blob)):  # It has gone farther away.
            zoom = 1 + (blob.height / self.size[1] - 1) * self._rate(period, _SHRINKING_MEMORY)
            self.size = [side * zoom for side in self.size]
        self._move(box, now)
        self.pieces, self.shares, self.together = [blob], True, self.together + period

    def is_cut(self, box: Corners) -> bool:
        """Whether a box reaches the frame's edge."""
        return box[0] <= 0 or box[1] <= 0 or box[2] >= self._frame[2] or box[3] >= self._frame[3]

    def _sizes_moved(self) -> float:
        """Since it appeared, by the edges that moved least, as coming into view moves only one."""
        moves = [abs(now - first) for now, first in zip(self.box, self._first_box, strict=True)]
        return min(moves[::2]) / self.size[0] + min(moves[1::2]) / self.size[1]

    def _completed(self, box: Corners) -> Corners:
        """The box with the part that has gone beyond the frame's edge."""
        edges = list(box)
        for axis in (0, 1):
            if box[axis] <= 0:
                edges[axis] = min(0.0, box[axis + 2] - self.size[axis])
            elif box[axis + 2] >= self._frame[axis + 2]:
                edges[axis + 2] = max(box[axis + 2], box[axis] + self.size[axis])
        return edges[0], edges[1], edges[2], edges[3]

    def _unhidden(self, box: Corners, now: float) -> Corners:
        """The box at its usual size where one edge is as expected, and the other has fallen behind something."""
        edges, expected = list(box), self.expected(now)
        for axis in (0, 1) if self.alone > _LEAVING_AFTER else ():
            first, last = box[axis] - expected[axis], expected[axis + 2] - box[axis + 2]
            if first > _ONE_SIDED * abs(last):
                edges[axis] = box[axis + 2] - self.size[axis]
            elif last > _ONE_SIDED * abs(first):
                edges[axis + 2] = box[axis] + self.size[axis]
        return edges[0], edges[1], edges[2], edges[3]

    def _move(self, box: Corners, now: float) -> None:
        elapsed = now - self.seen
        rate = (
            max(1 - math.exp(-elapsed / _VELOCITY_MEMORY), elapsed / (now - self.born)) if elapsed > 0 else 0
        )
        for axis in (0, 1) if rate else ():
            # An edge that the frame cuts says nothing. Nor does one that jumps alone, as when a part is hidden.
            limit = self._frame[axis + 2]
            edges = [k for k in (axis, axis + 2) if 0 < box[k] < limit and 0 < self.box[k] < limit]
            surprises = [(box[k] - self.box[k]) / elapsed - self.velocity[axis] for k in edges]
            self.velocity[axis] += rate * (
                sorted([0.0, *surprises])[1] if len(edges) == 2 else sum(surprises)
            )
        self.box, self.seen, self.present = box, now, now

    def _rate(self, period: float, memory: float) -> float:
        return max(1 - math.exp(-period / memory), period / (self.alone + period)) if period > 0 else 0.0

"""Which blobs belong to which object.

1. Each object is expected where its motion leads. Those that meet in one blob are sought there by their looks.
2. An object that has a blob to itself takes it, with any others that complete its expected box.
   What the objects of a crowded blob leave uncovered counts as a further blob.
3. Objects and blobs that are left are paired by distance and looks. A blob that is still left is a new object.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

import numpy as np

from gpvision.vision.blobs import Blob
from gpvision.vision.tracking.appearance import Corners, Evidence, locate, misfit, sample, take
from gpvision.vision.tracking.splitting import remainders, upright_parts
from gpvision.vision.tracking.track import Track, area, corners, joined, overlap, shared_area

MOST_BLOBS, MOST_TRACKS = 64, 256
# The share of the smaller box that an object and a blob must have in common for the object to be in it.
_WITHIN = 0.3
# An object that has been on its own for fewer seconds may be a loose part of another, and is not sought.
_ESTABLISHED = 0.4
# The share of an object that must be in view for it to be placed, and the seconds for which it may be hidden.
_LEAST_IN_VIEW, _LONGEST_HIDDEN = 0.25, 5.0
# Objects are one once they have shared a blob this many times as long as one of them was on its own.
_UNITED = 4.0
# How far apart two boxes may be, as a share of the larger one's size, to be one object in the next frame
# or pieces of one object in the same frame.
_STEP_REACH, _PIECE_REACH, _LEAST_REACH = 1.0, 0.25, 4
# Two parts are two objects if they lie side by side for these seconds, and each keeps its share of the area.
_PARTING, _LEAST_PART, _STEADY_PART = 0.3, 0.25, 0.12
# Parts are several objects, too, if their box is this many times what the whole had, and theirs fill less of it.
_SPREAD, _LEAST_FILL = 1.25, 0.7
# A missing object's looks, against its distance in sizes; and how much larger it may be when it is found again.
_LOOKS_WEIGHT, _MOST_GROWTH = 2.0, 3.0
# A blob this many times as large as its object may hold another. What is left of it must have this share of the
# object's box within it, or half of that at the frame's edge, where objects come in.
_TOO_LARGE, _LEAST_REMAINDER = 1.4, 0.2
# A piece may lower the overlap with its object's expected box to this share.
_PIECE_FIT = 0.75


class Tracker:
    """`tracks` are the objects that have been missing for at most `gap` seconds."""

    def __init__(self, gap: float) -> None:
        self.gap = gap
        self.tracks: list[Track] = []
        self._begun = 0

    def update(self, blobs: Iterable[Blob], now: float, period: float, evidence: Evidence | None) -> None:
        """Afterwards, the objects that are in view have `pieces`."""
        self._now, self._period, self._evidence = now, period, evidence
        self._blobs = heapq.nlargest(MOST_BLOBS, blobs, key=lambda blob: blob.area)
        if evidence:
            self._blobs = [part for blob in self._blobs for part in upright_parts(blob, evidence)]
        self._boxes = [corners(blob) for blob in self._blobs]
        self._expected = {track: track.expected(now) for track in self.tracks if not track.has_left(now)}
        for track in self.tracks:
            track.pieces = []
        if self._blobs:
            self._link()
        self.tracks = [track for track in self.tracks if now - track.present <= self.gap + 1e-6]
        if len(self.tracks) > MOST_TRACKS:
            self.tracks = heapq.nlargest(
                MOST_TRACKS, self.tracks, key=lambda track: (track.present, track.alone)
            )

    def _link(self) -> None:
        # The blobs that each object has to itself; and for each remainder, an object in whose blob it lies.
        self._own: dict[Track, list[int]] = {}
        self._hosts: dict[int, Track] = {}
        residents = self._residents()
        left = [index for index in range(len(self._blobs)) if index not in residents]
        for index, tracks in residents.items():
            self._share_out(index, tracks)
        self._rejoin_young()
        self._give_away([*left, *self._hosts])
        for track, indices in self._own.items():
            self._observe(track, indices)

    def _share_out(self, index: int, tracks: list[Track]) -> None:
        first, *others = tracks
        is_crowded = others or (first in self._located and self._is_too_large(index, first))
        remainders = self._remainders(index, tracks) if is_crowded else []
        if not (others or remainders):
            self._own[first] = [index]
            return
        self._hosts |= dict.fromkeys(remainders, first)
        for track in tracks:
            track.place(self._expected[track], self._blobs[index], self._now, self._period)

    def _rejoin_young(self) -> None:
        """A young object that completes an older one is its part, such as its front beyond a post."""
        older = [track for track in self._own if track.alone >= _ESTABLISHED]
        for track in [track for track in self._own if track.alone < _ESTABLISHED]:
            if whole := next((each for each in older if self._completes(self._own[track][0], each)), None):
                self._own[whole] += self._own.pop(track)
                self.tracks.remove(track)
                del self._expected[track]

    def _give_away(self, left: list[int]) -> None:
        """Each blob that no object was expected in goes to a missing one, or is a loose piece, or a new object."""
        placed = [track for track in self.tracks if track.pieces]
        missing = [
            each for each in self._expected if not (each.pieces or each in self._own or each.is_leaving)
        ]
        pairs = self._paired(missing, left)
        self._own |= {track: [index] for index, track in pairs.items()}
        for index in (index for index in left if index not in pairs):
            if index not in self._hosts and (whole := self._whole_of(index)):
                self._own[whole].append(index)
            elif whole := next((each for each in placed if _lies_within(self._boxes[index], each.box)), None):
                whole.pieces.append(self._blobs[index])
            else:
                self._own[self._begin(index)] = [index]

    def _observe(self, track: Track, indices: list[int]) -> None:
        if self._has_parted(track, indices):
            self._begin(indices.pop(1))
        elif self._has_scattered(track, indices):
            while len(indices) > 1:
                self._begin(indices.pop(1))
        track.pieces = [self._blobs[index] for index in indices]
        if track in self._expected:
            track.observe(track.pieces, self._now, self._period, self._evidence)
        host = self._hosts.get(indices[0])
        track.was_apart |= host is None
        if host and not track.was_apart and track.alone >= _PARTING and track.moves_with(host):
            host.absorb(track)
            self.tracks.remove(track)

    def _begin(self, index: int) -> Track:
        self._begun += 1
        self.tracks.append(Track(self._begun, self._blobs[index], self._now, self._evidence))
        return self.tracks[-1]

    def _home(self, box: Corners) -> int | None:
        """The blob in which most of that box lies."""
        shares = [shared_area(box, other) for other in self._boxes]
        index = shares.index(max(shares))
        return index if shares[index] >= _WITHIN * min(area(box), area(self._boxes[index])) else None

    def _residents(self) -> dict[int, list[Track]]:
        """By blob, the objects that are seen in it. `_expected` moves to where they were found."""
        expected: dict[int, list[Track]] = defaultdict(list)
        for track, box in self._expected.items():
            if (home := self._home(box)) is not None:
                expected[home].append(track)
        residents: dict[int, list[Track]] = defaultdict(list)
        crowd: list[Track] = []
        for index, tracks in expected.items():
            known = [each for each in tracks if each.alone >= max(_ESTABLISHED, each.together / _UNITED)]
            # One that may be a part of another, or whose size is not yet known, takes what the others leave.
            sought = [each for each in known if each.has_travelled] or known
            sought = [each for each in sought if not each.is_entering] or sought
            if sought and self._evidence and (len(sought) > 1 or self._is_too_large(index, sought[0])):
                crowd += sought
            else:
                fits = {each: overlap(self._expected[each], self._boxes[index]) for each in sought or tracks}
                residents[index].append(max(fits, key=fits.__getitem__))
            for track in known:
                self._keep_hidden(track)
        self._located = list(self._found_by_looks(crowd))
        for track in self._located:
            if (home := self._home(self._expected[track])) is not None:
                residents[home].append(track)
        return residents

    def _is_too_large(self, index: int, track: Track) -> bool:
        box = self._boxes[index]
        return area(box) > _TOO_LARGE * shared_area(box, self._expected[track])

    def _remainders(self, index: int, tracks: list[Track]) -> range:
        """Add as blobs the large parts of a blob that these objects do not cover, and return their indices."""
        assert self._evidence
        boxes, first = [self._expected[track] for track in tracks], len(self._blobs)
        smallest = min(shared_area(box, self._boxes[index]) for box in boxes)
        least = _LEAST_REMAINDER * smallest / (1 + tracks[0].is_cut(self._boxes[index]))
        self._blobs += remainders(self._blobs[index], boxes, least, self._evidence)
        self._boxes += map(corners, self._blobs[first:])
        return range(first, len(self._blobs))

    def _found_by_looks(self, crowd: list[Track]) -> Iterable[Track]:
        """The object that fits best is in front, and takes its pixels before the next is sought."""
        if not (crowd and self._evidence):
            return
        evidence = self._evidence._replace(mask=self._evidence.mask.copy())
        fits = {track: locate(track.template, self._expected[track], *evidence) for track in crowd}
        taken: list[Corners] = []
        for track in sorted(crowd, key=fits.__getitem__):
            _, in_view, box = fits[track]
            if any(shared_area(box, other) for other in taken):
                _, in_view, box = locate(track.template, self._expected[track], *evidence)
            if in_view < _LEAST_IN_VIEW:
                continue
            take(track.template, box, *evidence[1:])
            taken.append(box)
            self._expected[track] = box
            yield track

    def _keep_hidden(self, track: Track) -> None:
        box = self._expected[track]
        if self._now - track.seen <= _LONGEST_HIDDEN and any(_lies_within(box, each) for each in self._boxes):
            track.present = self._now

    def _paired(self, tracks: list[Track], indices: list[int]) -> dict[int, Track]:
        """Those within reach of each other, the nearest and most alike first."""
        if not (tracks and indices):
            return {}
        old = np.array([self._expected[track] for track in tracks])[:, None]
        last, new = np.array([track.box for track in tracks])[:, None], np.array(self._boxes)[None, indices]
        sizes = np.maximum(*((each[..., 2:] - each[..., :2]).min(axis=2) for each in (old, new)))
        # While it was missing, it may have gone on, or stopped.
        gaps = np.minimum(
            *(
                np.maximum(each[..., :2] - new[..., 2:], new[..., :2] - each[..., 2:]).max(axis=2)
                for each in (old, last)
            )
        )
        moves = np.abs(old - new).mean(axis=2) / sizes
        choices = []
        for row, column in np.argwhere(gaps <= np.maximum(_STEP_REACH * sizes, _LEAST_REACH)).tolist():
            track, cost = tracks[row], moves[row, column]
            if track.alone >= _ESTABLISHED and area(self._boxes[indices[column]]) > _MOST_GROWTH * area(
                self._expected[track]
            ):
                continue
            if self._evidence:
                grid = sample(self._boxes[indices[column]], 0, *self._evidence)
                cost += _LOOKS_WEIGHT * misfit(tracks[row].template, grid, 0, 0)[0]
            choices.append((tracks[row].alone < _ESTABLISHED, cost, row, indices[column]))
        pairs: dict[int, Track] = {}
        for *_, row, index in sorted(choices):
            if index not in pairs and tracks[row] not in pairs.values():
                pairs[index] = tracks[row]
        return pairs

    def _whole_of(self, index: int) -> Track | None:
        """The object of which this blob is a loose piece: it completes its box, or is small and nearly touches."""
        box = self._boxes[index]
        for track, (main, *_) in self._own.items():
            own, expected = self._boxes[main], self._expected.get(track)
            gap = max(max(box[axis] - own[axis + 2], own[axis] - box[axis + 2]) for axis in (0, 1))
            is_near = gap <= max(_PIECE_REACH * min(own[2] - own[0], own[3] - own[1]), _LEAST_REACH)
            fit = overlap(joined(own, box), expected) / max(overlap(own, expected), 1e-6) if expected else 1
            if self._completes(index, track):
                return track
            if (
                is_near
                and (fit > _PIECE_FIT or track.alone < _ESTABLISHED)
                and not self._side_by_side(main, index)
            ):
                return track
        return None

    def _completes(self, index: int, track: Track) -> bool:
        """Whether the blob lies mostly where the object is expected, and fills what its own leaves empty."""
        box, own, expected = self._boxes[index], self._boxes[self._own[track][0]], self._expected.get(track)
        if expected is None or 2 * shared_area(box, expected) <= area(box):
            return False
        return overlap(joined(own, box), expected) > overlap(own, expected)

    def _side_by_side(self, first: int, second: int) -> bool:
        a, b = self._blobs[first], self._blobs[second]
        common_height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        alike = min(a.area, b.area) >= _LEAST_PART * (a.area + b.area)
        return alike and 2 * common_height > max(a.height, b.height)

    def _has_parted(self, track: Track, indices: list[int]) -> bool:
        """Behind a post, one part grows while the other shrinks. Two who came in together keep their sizes."""
        if len(indices) < 2 or not self._side_by_side(*indices[:2]):
            track.parted = 0.0
            return False
        left, right = sorted((self._blobs[index] for index in indices[:2]), key=lambda blob: blob.x)
        share = left.area / (left.area + right.area)
        if not track.parted or abs(share - track.part_share) > _STEADY_PART:
            track.parted, track.part_share = 0.0, share
        track.parted += self._period
        if track.parted <= _PARTING + self._period / 2:
            return False
        track.shrink_to(self._blobs[indices[0]])
        return True

    def _has_scattered(self, track: Track, indices: list[int]) -> bool:
        """Cars that come out of the distance as one blob draw apart. The parts of one object keep to its size."""
        boxes = [self._boxes[index] for index in indices]
        cover = area(reduce(joined, boxes))
        is_spread = cover > max(_SPREAD * track.whole_area, sum(map(area, boxes)) / _LEAST_FILL)
        track.scattered = track.scattered + self._period if is_spread else 0.0
        if track.scattered <= _PARTING + self._period / 2:
            return False
        track.shrink_to(self._blobs[indices[0]])
        return True


def _lies_within(inner: Corners, outer: Corners) -> bool:
    return 4 * shared_area(inner, outer) >= 3 * area(inner)

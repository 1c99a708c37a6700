"""Who is where on the street. Each time slot of each lane and pavement draws its own traveller, or none."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from gpvision.data.scenes.rng import generator, slots
from gpvision.data.scenes.sketch import Point, deeper
from gpvision.data.scenes.vehicles import LONGEST

FAR_PAVEMENT, FAR_KERB, CENTRE_LINE, NEAR_KERB, VERGE = 88, 112, 150, 190, 214
_LANES = ((FAR_KERB, CENTRE_LINE, -1), (CENTRE_LINE, NEAR_KERB, 1))  # Top, bottom and heading.
_WALKS = (FAR_PAVEMENT + 12, NEAR_KERB + 15)
_VEHICLE_PERIOD, _WALKER_PERIOD, _CROSSER_PERIOD = 76, 330, 560
_SLOWEST_VEHICLE, _SLOWEST_WALKER = 3.0, 0.65
_VEHICLE_MARGIN, _WALKER_MARGIN = LONGEST / 2 + 16, 12
_STREAMS = 5  # Two lanes, two pavements and the crossing.


@dataclass(frozen=True)
class Journey:
    """A path at a steady speed. `look` seeds the traveller's appearance."""

    kind: str
    identity: int
    look: int
    start: float
    speed: float
    path: tuple[Point, ...]

    @property
    def heading(self) -> int:
        return 1 if self.path[-1][0] > self.path[0][0] else -1

    def covered(self, time: float) -> float:
        return (time - self.start) * self.speed

    def position(self, time: float) -> Point | None:
        remaining = self.covered(time)
        for a, b in pairwise(self.path):
            share = remaining / math.dist(a, b)
            if 0 <= share < 1:
                return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
            remaining -= math.dist(a, b)
        return None

    def arrivals(self) -> list[float]:
        """The time at each point of the path."""
        durations = (math.dist(*leg) / self.speed for leg in pairwise(self.path))
        return list(accumulate(durations, initial=self.start))


@dataclass(frozen=True)
class Traffic:
    seed: int
    width: float
    crossing_x: float

    def at(self, number: int) -> list[tuple[Journey, Point]]:
        """The travellers under way and their positions, from back to front."""
        drive = (self.width + 2 * _VEHICLE_MARGIN) / _SLOWEST_VEHICLE + _VEHICLE_PERIOD
        walk = self._longest_walk
        journeys: list[Journey | None] = [*self.crossers(number)]
        for side in (0, 1):
            journeys += [_vehicle(self, side, slot) for slot in slots(number, _VEHICLE_PERIOD, drive)]
            journeys += [_walker(self, side, slot) for slot in slots(number, _WALKER_PERIOD, walk)]
        placed = [(journey, at) for journey in journeys if journey and (at := journey.position(number))]
        return sorted(placed, key=lambda pair: pair[1][1])

    def crossers(self, number: int) -> list[Journey]:
        # A slot's crosser sets out early enough to reach the kerb within the slot.
        lead = int(self._longest_walk)
        lifetime = 2 * lead + _CROSSER_PERIOD
        return [_crosser(self, slot) for slot in slots(number + lead, _CROSSER_PERIOD, lifetime)]

    def crossing_at(self, y: float) -> float:
        """The middle of the zebra crossing at height `y`, which slants with the view."""
        step_x, step_y = deeper((0, 0), 1)
        return self.crossing_x + (y - CENTRE_LINE) * step_x / step_y

    def ends(self, heading: int, margin: float) -> tuple[float, float]:
        return (-margin, self.width + margin) if heading == 1 else (self.width + margin, -margin)

    @property
    def _longest_walk(self) -> float:
        return (self.width + 220) / _SLOWEST_WALKER + _WALKER_PERIOD


@lru_cache(maxsize=256)
def _vehicle(traffic: Traffic, side: int, slot: int) -> Journey | None:
    rng = generator(traffic.seed, f"lane {side}", slot)
    top, bottom, heading = _LANES[side]
    y = bottom - rng.uniform(8, 13)
    # Speeds differ too little for one vehicle to reach the next within the view.
    speed = _SLOWEST_VEHICLE * (1.1 + 0.1 * side + rng.uniform(-0.1, 0.1) * min(1, 200 / traffic.width))
    path = tuple((x, y) for x in traffic.ends(heading, _VEHICLE_MARGIN))
    start = slot * _VEHICLE_PERIOD + rng.uniform(0, 18)
    journey = Journey("vehicle", _identity(slot, side), _look(rng), start, speed, path)
    at_crossing = start + abs(traffic.crossing_at(y) - path[0][0]) / speed
    clearance = _VEHICLE_MARGIN / speed
    for crosser in traffic.crossers(int(at_crossing)):
        (_, first_y), (_, last_y) = crosser.path[1:3]
        steps_off, steps_on = crosser.arrivals()[1:3]
        shares = ((edge - first_y) / (last_y - first_y) for edge in (top, bottom))
        in_lane = [steps_off + (steps_on - steps_off) * share for share in shares]
        if min(in_lane) - clearance < at_crossing < max(in_lane) + clearance:
            return None
    return journey if rng.random() < 0.8 else None


@lru_cache(maxsize=256)
def _walker(traffic: Traffic, side: int, slot: int) -> Journey:
    rng = generator(traffic.seed, f"pavement {side}", slot)
    heading = int(rng.choice([-1, 1]))
    y = _WALKS[side] + 3 * heading + rng.uniform(-1, 1)
    path = tuple((x, y) for x in traffic.ends(heading, _WALKER_MARGIN))
    start = (slot + rng.uniform(0, 0.8)) * _WALKER_PERIOD
    return Journey("pedestrian", _identity(slot, 2 + side), _look(rng), start, _pace(rng), path)


@lru_cache(maxsize=256)
def _crosser(traffic: Traffic, slot: int) -> Journey:
    rng = generator(traffic.seed, "crossing", slot)
    first_x, last_x = traffic.ends(int(rng.choice([-1, 1])), _WALKER_MARGIN)
    first_y, last_y = rng.permutation(_WALKS).tolist()
    kerbs = [(traffic.crossing_at(y), y) for y in (first_y, last_y)]
    speed = _pace(rng)
    start = (slot + rng.uniform(0.15, 0.7)) * _CROSSER_PERIOD - abs(kerbs[0][0] - first_x) / speed
    path = ((first_x, first_y), *kerbs, (last_x, last_y))
    return Journey("pedestrian", _identity(slot, 4), _look(rng), start, speed, path)


def _pace(rng: np.random.Generator) -> float:
    return _SLOWEST_WALKER * rng.uniform(1, 1.45)


def _look(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def _identity(slot: int, stream: int) -> int:
    # Slots before the first frame are negative, so they take the odd numbers.
    return (2 * slot if slot >= 0 else -2 * slot - 1) * _STREAMS + stream

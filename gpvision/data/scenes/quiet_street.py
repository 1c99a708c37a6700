"""The street as a security camera mostly sees it: empty but for the trees, with a visit now and then."""

from functools import cached_property

import numpy as np

from gpvision.data.scenes.canvas import Canvas, Subject
from gpvision.data.scenes.people import POSES, STRIDE, person_sprite
from gpvision.data.scenes.rng import generator
from gpvision.data.scenes.scene import Scene
from gpvision.data.scenes.stage import Stage
from gpvision.data.scenes.street import Street
from gpvision.data.scenes.traffic import CENTRE_LINE, NEAR_KERB, Journey, Traffic

# In frames. A visit lies in the middle of its period.
PERIOD, VISIT = 300, 250
EMPTY = 2
_SMALL = 0.7


class QuietStreet(Scene):
    """The wind and the light come back to their start after each period, so periods join in any order.

    The first two periods are empty. Each later one has a visit: of vehicles, people, or one small, slow person.
    """

    def __init__(self, periods: int, *, seed: int = 0, shape: tuple[int, int] = (240, 320)) -> None:
        super().__init__("vehicles", seed=seed, length=periods * PERIOD, shape=shape)

    @cached_property
    def _stage(self) -> Stage:
        return _Visited(self.seed, self.shape)


class _NoTraffic(Traffic):
    def at(self, number: int) -> list:
        return []


class _Visited(Street):
    def __init__(self, seed: int, shape: tuple[int, int]) -> None:
        super().__init__(seed, shape)
        self._traffic = _NoTraffic(seed, self.width, self._traffic.crossing_x)

    def draw(self, canvas: Canvas, number: int) -> None:
        super().draw(canvas, _there_and_back(number))
        period = (number - 1) // PERIOD
        for journey in self._visitors(period) if period >= EMPTY else ():
            if not (at := journey.position(number)):
                continue
            if journey.kind == "child":
                pose = int(journey.covered(number) / (_SMALL * STRIDE) * POSES) % POSES
                sprite = person_sprite(journey.look, journey.heading, pose, _SMALL * self.scale)
                canvas.place(sprite, *at, Subject(journey.kind, journey.identity, wanted=True))
            else:
                self._draw_traveller(canvas, journey, at, number, darkness=0.3)

    def sun(self, number: int) -> float:
        return super().sun(_there_and_back(number))

    def illumination(self, number: int) -> np.ndarray:
        return super().illumination(_there_and_back(number))

    def _visitors(self, period: int) -> list[Journey]:
        rng, first = generator(self.seed, "visit", period), period * PERIOD + (PERIOD - VISIT) // 2
        kinds = (["child"], ["vehicle", "vehicle", "pedestrian"], ["pedestrian", "pedestrian", "child"])
        journeys = []
        for index, kind in enumerate(kinds[period % 3]):
            frames = VISIT if index == 0 else rng.uniform(0.25, 0.8) * VISIT
            if kind == "vehicle":
                y, (left, right) = (CENTRE_LINE, NEAR_KERB)[index] - 10.0, (-60.0, self.width + 60)
            else:
                way = frames * (rng.uniform(0.03, 0.15) if kind == "child" else rng.uniform(0.5, 0.9))
                left = rng.uniform(10, self.width - way - 10)
                y, right = CENTRE_LINE - 10.0 + 30 * index, left + way
            path = ((left, y), (right, y))[:: int(rng.choice([-1, 1]))]
            start, look = first + rng.uniform(0, VISIT - frames), int(rng.integers(2**63))
            journeys.append(Journey(kind, 3 * period + index, look, start, (right - left) / frames, path))
        return journeys


def _there_and_back(number: int) -> int:
    return PERIOD // 2 - abs(number % PERIOD - PERIOD // 2)

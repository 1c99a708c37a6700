"""The boats scene: boats cross rippling water in small groups, past a moored one that is not wanted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpvision.data.scenes.boats import STYLES, BoatSprites, boat_sprites
from gpvision.data.scenes.canvas import Canvas, Sprite, Subject
from gpvision.data.scenes.daylight import Outdoors
from gpvision.data.scenes.rng import Wander, generator, pick
from gpvision.data.scenes.sketch import GLASS, WHITE, Sketch, mix, shade
from gpvision.data.scenes.stage import HEIGHT
from gpvision.data.scenes.trees import foliage
from gpvision.data.scenes.water import Water

_SHORE = 72
_CHANNELS = ((112, 52, 64), (146, 60, 80), (184, 70, 96))  # The waterline, and the least and greatest length.
_MOORING = 226
_MOORED = Subject("moored boat", 0, wanted=False)
_SLOWEST = 1.9
_PAUSE = 40  # The fewest frames between one group of boats and the next.
_STAGGER = 30  # The most frames by which the boats of a group set out apart.
_HAZE = (206, 220, 230)
_TIMBER = (126, 100, 74)


class _Afloat(NamedTuple):
    subject: Subject
    sprites: BoatSprites
    x: float
    y: float
    tilt: float


class Harbour(Outdoors):
    def __init__(self, seed: int, shape: tuple[int, int]) -> None:
        super().__init__(seed, shape)
        rng = generator(seed, "harbour")
        self._gusts = Wander(rng, period=400)
        self._swell = Wander(rng, period=42)
        self._period = round((self.width + 104) / _SLOWEST) + _STAGGER + _PAUSE
        side = pick(rng, (-1, 1))
        self._jetty_x = self.width / 2 + side * (self.width / 2 - 20)
        self._moored_x = self._jetty_x - side * rng.uniform(62, 68)
        self._moored = boat_sprites(int(rng.integers(2**63)), pick(rng, STYLES[:2]), 62, side, self.scale)
        self._jetty = _jetty(rng, side, self.scale)
        self.backdrop = self._landscape(rng)
        self._water = Water(generator(seed, "water"), shape, round(_SHORE * self.scale), self.scale)

    def draw(self, canvas: Canvas, number: int) -> None:
        moored = self._float(_MOORED, self._moored, self._moored_x, _MOORING, number)
        boats = [*self._under_way(number), moored]
        for boat in boats:
            canvas.tint(boat.sprites.reflection, boat.x, boat.y, 0.24)
            if boat.subject.wanted:
                canvas.tint(boat.sprites.wake, boat.x, boat.y, 0.7)
        self._water.ripple(canvas.pixels, number, 1 + 0.15 * float(self._gusts(number)), self.sun(number))
        for boat in boats:
            canvas.place(boat.sprites.boat, boat.x, boat.y, boat.subject, boat.tilt)
        canvas.place(self._jetty, self._jetty_x, _MOORING)

    def _under_way(self, number: int) -> Iterator[_Afloat]:
        group, time = divmod(number + 70, self._period)
        rng = generator(self.seed, "boats", group)
        for channel in sorted(rng.permutation(len(_CHANNELS))[: pick(rng, (1, 2, 2, 3))].tolist()):
            waterline, shortest, longest = _CHANNELS[channel]
            length, heading = rng.uniform(shortest, longest), pick(rng, (-1, 1))
            sprites = boat_sprites(int(rng.integers(2**63)), pick(rng, STYLES), length, heading, self.scale)
            covered = (time - rng.uniform(0, _STAGGER)) * _SLOWEST * rng.uniform(1, 1.25)
            x = self.width / 2 + heading * (covered - self.width / 2 - 0.52 * length - 4)
            subject = Subject("boat", 1 + group * len(_CHANNELS) + channel, wanted=True)
            yield self._float(subject, sprites, x, waterline + rng.uniform(-5, 5), number)

    def _float(self, subject: Subject, sprites: BoatSprites, x: float, y: float, number: int) -> _Afloat:
        drift, heave, pitch = self._swell(number + 97 * subject.identity + np.array([0, 310, 730])).tolist()
        return _Afloat(subject, sprites, x + 0.8 * drift, y + 1.2 * heave, 0.03 * pitch)

    def _landscape(self, rng: np.random.Generator) -> np.ndarray:
        sketch = self.whole_sketch()
        sketch.fade(0, 0, self.width, _SHORE, (116, 166, 218), _HAZE)
        for x in np.arange(rng.uniform(0, 60), self.width, 110):
            y = rng.uniform(8, 22)
            for dx, dy, size in rng.normal(0, 1, (40, 3)).tolist():
                sketch.oval(x + 15 * dx, y + 1.8 * dy, 9 + 2 * abs(size), 2 + abs(size), WHITE, 0.12)
        xs = np.arange(0, self.width + 4, 3)
        for level, colour in ((38, (136, 160, 184)), (49, (102, 136, 136)), (60, (96, 134, 84))):
            ridge = level + 7 * Wander(rng, period=170)(xs) + 1.2 * Wander(rng, period=25)(xs)
            sketch.polygon([*zip(xs, ridge, strict=True), (xs[-1], _SHORE), (0, _SHORE)], colour)
        for x in np.arange(0, self.width, 11):
            if rng.random() < 0.28:
                _cottage(sketch, rng, x)
            else:
                middle, radius = x + rng.uniform(-3, 3), rng.uniform(6, 10)
                foliage(sketch, rng, middle, _SHORE - 7, radius, (126, 166, 92), leaf=0.9)
        sketch.box(0, _SHORE - 2, self.width, 2, (176, 164, 136))
        deep = mix((34, 84, 116), (36, 96, 104), rng.random())
        sketch.fade(0, _SHORE, self.width, HEIGHT - _SHORE, (110, 152, 180), deep)
        sketch.roughen(rng, (2, 1.5), 0.025, rows=(48, _SHORE))
        sketch.roughen(rng, (90, 9), 0.025, rows=(_SHORE, HEIGHT))
        pixels = self.as_backdrop(sketch)
        shore = round(_SHORE * self.scale)
        mirrored = np.linspace(0.6, 0, shore)[:, None, None]
        water = pixels[shore : 2 * shore]
        water[:] = (1 - mirrored) * water + 0.85 * mirrored * pixels[shore - 1 :: -1]
        return pixels


def _cottage(sketch: Sketch, rng: np.random.Generator, x: float) -> None:
    wall, eaves = pick(rng, ((232, 226, 210), (226, 200, 150), (176, 82, 66))), _SHORE - rng.uniform(8, 11)
    sketch.box(x - 5, eaves, 11, _SHORE - eaves, wall)
    sketch.polygon([(x - 6, eaves), (x - 3, eaves - 4), (x + 4, eaves - 4), (x + 7, eaves)], (142, 76, 60))
    for left in (x - 3, x + 2):
        sketch.box(left, eaves + 2, 1.8, 2.4, GLASS)


def _jetty(rng: np.random.Generator, side: int, scale: float) -> Sprite:
    sketch = Sketch((-36, -26, 40, 14), scale)
    for x in (-22, 0, 22):
        sketch.box(x - 1.6, -8, 3.2, 19, shade(_TIMBER, -0.5))
    for x in range(-28, 28, 5):
        plank = [(x, -2), (x, -4), (x + 4.4, -4), (x + 4.4, -2)]
        sketch.solid(plank, 26, shade(_TIMBER, rng.uniform(-0.15, 0.1)))
    sketch.box(-24 * side - 1.6, -14, 3.2, 12, shade(_TIMBER, -0.35))
    sketch.line([(-24 * side, -12), (-29 * side, -9), (-35 * side, -11)], 0.7, (220, 206, 170))
    sketch.roughen(rng, (1.2, 3), 0.07)
    return sketch.sprite()

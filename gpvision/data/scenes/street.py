"""The vehicles scene: a street of shops, with trees in the wind and pedestrians who are not wanted."""

import numpy as np

from gpvision.data.scenes.canvas import Canvas, Sprite, Subject
from gpvision.data.scenes.daylight import Outdoors
from gpvision.data.scenes.people import POSES, STRIDE, person_shadow, person_sprite
from gpvision.data.scenes.rng import Wander, generator, pick
from gpvision.data.scenes.sketch import BLACK, GLASS, WHITE, Colour, Point, Sketch, deeper, shade
from gpvision.data.scenes.stage import HEIGHT
from gpvision.data.scenes.traffic import (
    CENTRE_LINE,
    FAR_KERB,
    FAR_PAVEMENT,
    NEAR_KERB,
    VERGE,
    Journey,
    Traffic,
)
from gpvision.data.scenes.trees import crown, dappled_shadow
from gpvision.data.scenes.vehicles import vehicle_sprites

_TREE_FOOT = FAR_KERB - 4
_SHADOW_OPACITY = 0.42
_FACADES = ((172, 102, 80), (216, 196, 160), (150, 166, 176), (196, 150, 104), (206, 204, 194), (142, 88, 78))
_AWNINGS = ((168, 48, 46), (40, 104, 84), (44, 76, 132), (206, 146, 48))
_STONE = (178, 172, 162)
_ROAD_PAINT = (226, 224, 214)


class Street(Outdoors):
    def __init__(self, seed: int, shape: tuple[int, int]) -> None:
        super().__init__(seed, shape)
        rng = generator(seed, "street")
        self._gusts = Wander(rng, period=260)
        self._traffic = Traffic(seed, self.width, crossing_x=self.width * rng.uniform(0.42, 0.58))
        count = max(1, round(self.width / 150))
        evenly = (np.arange(count) + 0.5) * self.width / count
        self._tree_xs = [round(x + rng.uniform(-24, 24)) for x in evenly]
        radii = rng.uniform(39, 46, count)
        self._crowns = [crown(rng, radius, self.scale) for radius in radii]
        self._shadows = [dappled_shadow(rng, radius, self.scale) for radius in radii]
        self._trunk = _trunk(rng, self.scale)
        self._bush = crown(rng, 30, self.scale)
        self._bush_x = round(self.width * pick(rng, (0.1, 0.9)))
        self.backdrop = self.as_backdrop(self._build(rng))

    def draw(self, canvas: Canvas, number: int) -> None:
        wind = 1 + 0.35 * float(self._gusts(number))
        darkness = _SHADOW_OPACITY * self.sun(number)
        travellers = self._traffic.at(number)
        for x, shadow in zip(self._tree_xs, self._shadows, strict=True):
            canvas.tint(shadow.at(number, wind), x + 16, _TREE_FOOT + 17, darkness)
        behind_trees = sum(y < _TREE_FOOT for _, (_, y) in travellers)
        for journey, position in travellers[:behind_trees]:
            self._draw_traveller(canvas, journey, position, number, darkness)
        for x, leaves in zip(self._tree_xs, self._crowns, strict=True):
            canvas.place(self._trunk, x, _TREE_FOOT)
            canvas.place(leaves.at(number, wind), x, _TREE_FOOT - 66)
        for journey, position in travellers[behind_trees:]:
            self._draw_traveller(canvas, journey, position, number, darkness)
        canvas.place(self._bush.at(number, wind), self._bush_x, HEIGHT - 12)

    def _draw_traveller(
        self, canvas: Canvas, journey: Journey, at: Point, number: int, darkness: float
    ) -> None:
        is_vehicle = journey.kind == "vehicle"
        if is_vehicle:
            sprite, shadow = vehicle_sprites(journey.look, journey.heading, self.scale)
        else:
            pose = int(journey.covered(number) / STRIDE * POSES) % POSES
            sprite = person_sprite(journey.look, journey.heading, pose, self.scale)
            shadow = person_shadow(self.scale)
        canvas.tint(shadow, *at, darkness)
        canvas.place(sprite, *at, Subject(journey.kind, journey.identity, wanted=is_vehicle))

    def _build(self, rng: np.random.Generator) -> Sketch:
        sketch = self.whole_sketch()
        x = -rng.uniform(0, 40)
        while x < self.width:
            for facade in rng.permutation(len(_FACADES)):
                x += _shop(sketch, rng, x, _FACADES[facade])
        _pavement(sketch, rng, self.width, FAR_PAVEMENT, FAR_KERB)
        sketch.box(0, FAR_PAVEMENT, self.width, 3, BLACK, 0.2)
        self._road(sketch, rng)
        _pavement(sketch, rng, self.width, NEAR_KERB, VERGE)
        sketch.box(0, NEAR_KERB, self.width, 2.5, shade(_STONE, 0.3))
        _verge(sketch, rng, self.width)
        sketch.roughen(rng, (1.2, 1.2), 0.035)
        sketch.roughen(rng, (14, 14), 0.02)
        sketch.roughen(rng, (70, 4), 0.03, rows=(FAR_KERB, NEAR_KERB))
        sketch.roughen(rng, (1.2, 2.5), 0.12, rows=(VERGE, HEIGHT))
        return sketch

    def _road(self, sketch: Sketch, rng: np.random.Generator) -> None:
        asphalt = shade((104, 105, 110), rng.uniform(-0.08, 0.05))
        far, near = shade(asphalt, 0.04), shade(asphalt, -0.06)
        sketch.fade(0, FAR_KERB, self.width, NEAR_KERB - FAR_KERB, far, near)
        sketch.box(0, FAR_KERB - 2, self.width, 2, shade(_STONE, 0.3))
        sketch.box(0, FAR_KERB, self.width, 2.2, shade(_STONE, -0.5))
        sketch.oval(rng.uniform(0, self.width), rng.uniform(160, 180), 7, 3.2, shade(asphalt, -0.25))
        for x in np.arange(-rng.uniform(0, 30), self.width, 34):
            if abs(x + 9 - self._traffic.crossing_x) > 32:
                sketch.box(x, CENTRE_LINE - 0.8, 18, 1.6, _ROAD_PAINT, 0.85)
        for y in np.arange(FAR_KERB + 9, NEAR_KERB, 9.4):
            left, right = ((self._traffic.crossing_at(y) + side, y) for side in (-17, 17))
            sketch.polygon([left, right, deeper(right, 10), deeper(left, 10)], _ROAD_PAINT, 0.8)


def _shop(sketch: Sketch, rng: np.random.Generator, x: float, wall: Colour) -> float:
    """Draw a house with a shop below, and return its width."""
    bays, awning = int(rng.integers(3, 5)), pick(rng, _AWNINGS)
    width = 20 * bays + 6
    sketch.box(x, 0, width, FAR_PAVEMENT, wall)
    for y in range(0, FAR_PAVEMENT, 3):
        sketch.box(x, y, width, 0.4, BLACK, 0.07)
    sketch.box(x, 0, 1.2, FAR_PAVEMENT, BLACK, 0.3)
    for left in x + 7.5 + 20 * np.arange(bays):
        for top in (-6, 22):
            sketch.box(left - 1, top - 1, 13, 19, shade(_STONE, 0.6))
            sketch.fade(left, top, 11, 17, shade(GLASS, rng.uniform(0.1, 0.45)), GLASS)
            sketch.box(left + 5.1, top, 0.8, 17, shade(_STONE, 0.6))
            sketch.box(left - 2, top + 18, 15, 1.2, BLACK, 0.3)
    sketch.box(x + 3, 56, width - 6, 32, shade(awning, -0.45))
    sketch.fade(x + 5, 62, width - 26, 20, shade(GLASS, -0.3), shade(GLASS, 0.25))
    sketch.fade(x + width - 17, 62, 11, 25, shade(GLASS, -0.3), shade(GLASS, 0.1))
    for left in np.arange(x + 7, x + width - 26, 7):
        sketch.box(left, 82, 4, -rng.uniform(3, 8), pick(rng, _FACADES), 0.8)
    for index, left in enumerate(np.arange(x + 3, x + width - 4, 5)):
        stripe = shade(_STONE, 0.7) if index % 2 else awning
        sketch.polygon([(left + 1, 51), (left + 6, 51), (left + 4, 60), (left - 1, 60)], stripe)
        sketch.box(left - 1, 60, 5, 2.5, shade(stripe, -0.2))
    return width


def _pavement(sketch: Sketch, rng: np.random.Generator, width: float, top: float, bottom: float) -> None:
    sketch.box(0, top, width, bottom - top, shade(_STONE, -0.2))
    for y in np.arange(top + 6, bottom + 1, 6):
        for x in np.arange(-rng.uniform(4, 18), width, 14):
            left, right = (x, y - 0.3), (x + 13.3, y - 0.3)
            slab = shade(_STONE, rng.uniform(-0.06, 0.08))
            sketch.polygon([left, right, deeper(right, 12), deeper(left, 12)], slab)


def _verge(sketch: Sketch, rng: np.random.Generator, width: float) -> None:
    sketch.fade(0, VERGE, width, HEIGHT - VERGE, (104, 142, 66), (78, 120, 54))
    for _ in range(int(width / 5)):
        petals = pick(rng, (WHITE, (240, 214, 84)))
        sketch.oval(rng.uniform(0, width), rng.uniform(VERGE + 3, HEIGHT), 0.7, 0.6, petals)


def _trunk(rng: np.random.Generator, scale: float) -> Sprite:
    bark = (88, 68, 52)
    sketch = Sketch((-16, -62, 16, 4), scale)
    sketch.oval(0, 0, 8, 2.5, shade(bark, -0.25))
    sketch.polygon([(-3.4, 0), (-2.2, -8), (-1.8, -60), (1.8, -60), (2.2, -8), (3.4, 0)], bark)
    for side in (-1, 1):
        sketch.line([(0, -28 + 3 * side), (8 * side, -42), (13 * side, -58)], 2, bark)
    sketch.roughen(rng, (1, 5), 0.16)
    return sketch.sprite()

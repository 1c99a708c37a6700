"""The ball scene: a ball is thrown across a room again and again, and a lamp is switched on and off."""

import math

import numpy as np

from gpvision.data.scenes.canvas import Canvas, Sprite, Subject
from gpvision.data.scenes.rng import generator, pick
from gpvision.data.scenes.sketch import BLACK, WHITE, Colour, Sketch, shade
from gpvision.data.scenes.stage import HEIGHT, Stage

RADIUS = 19
_FLOOR = 158
_GRAVITY = 0.8
_BOUNCE = 0.88  # The share of its speed that the ball keeps.
_LAMP_PERIOD = 600
_PAINTS = ((206, 62, 52), (240, 190, 58), (48, 112, 190), (66, 156, 96), (232, 124, 48), (128, 78, 158))
_WALLS = ((196, 202, 184), (206, 196, 176), (178, 196, 204), (204, 186, 178))
_WOOD = (158, 114, 74)
_TRIM = (226, 222, 212)


class Room(Stage):
    def __init__(self, seed: int, shape: tuple[int, int]) -> None:
        super().__init__(seed, shape)
        rng = generator(seed, "room")
        self._switched_at = rng.integers(260, 340)
        self._lamp_x = self.width * rng.uniform(0.55, 0.66)
        paints = [_PAINTS[index] for index in rng.permutation(6)[:3]]
        self._panels = np.array([panel for paint in paints for panel in (paint, _TRIM)])
        self._period = round((self.width + 2 * RADIUS) / 3.3) + 10
        shadow = Sketch((-RADIUS - 6, -8, RADIUS + 6, 8), self.scale)
        for size in np.linspace(1.2, 0.4, 8):
            shadow.oval(0, 0, RADIUS * size, 5.5 * size, BLACK, 0.16)
        self._shadow = shadow.sprite()
        self.backdrop = self.as_backdrop(self._furnish(rng))

    def draw(self, canvas: Canvas, number: int) -> None:
        throw, time = divmod(number + 15, self._period)
        rng = generator(self.seed, "throw", throw)
        travelled = time * rng.uniform(3.3, 3.8) - RADIUS
        x = self.width - travelled if throw % 2 else travelled
        ground = rng.uniform(192, 226)
        height = _bounce_height(time, drop=rng.uniform(105, 150))
        ball = self._ball(spin=x / RADIUS * 0.6, lean=rng.uniform(0.5, 1.2))
        canvas.tint(self._shadow, x - 0.1 * height, ground - 1, opacity=0.7 / (1 + height / 45))
        canvas.place(ball, x, ground - RADIUS - height, Subject("ball", throw, wanted=True))

    def illumination(self, number: int) -> np.ndarray:
        x, y = np.meshgrid(np.linspace(0, self.width, 16), np.linspace(0, HEIGHT, 12))
        window = 0.86 - 0.14 * x / self.width - 0.05 * y / HEIGHT
        gains = window[..., None] * np.array([1.03, 1.0, 0.97])
        if (number - self._switched_at) // _LAMP_PERIOD % 2 == 0:
            lamp = 0.16 + 0.26 * np.exp(-((x - self._lamp_x) ** 2 + (y - 70) ** 2) / 110**2)
            gains += lamp[..., None] * np.array([0.55, 0.9, 1.1])
        return gains

    def _ball(self, spin: float, lean: float) -> Sprite:
        """A beach ball whose pole leans from the line of sight, and circles it by `spin`."""
        radius = RADIUS * self.scale
        half = math.ceil(radius) + 1
        steps = (np.arange(-half, half, dtype=np.float32) + 0.5) / radius
        x, y = steps[None, :], steps[:, None]
        distance = np.hypot(x, y)
        z = np.sqrt(np.maximum(1 - distance**2, 0))
        along, across = x * math.cos(spin) + y * math.sin(spin), y * math.cos(spin) - x * math.sin(spin)
        longitude = np.arctan2(across, along * math.cos(lean) - z * math.sin(lean))
        latitude = along * math.sin(lean) + z * math.cos(lean)
        panel = np.where(latitude > 0.95, 1, np.floor(longitude * 3 / np.pi).astype(int) % 6)
        facing = np.maximum(0.35 * x - 0.55 * y + 0.76 * z, 0)
        dimples = 1 + 0.05 * np.sin(24 * longitude) * np.sin(20 * latitude)
        colour = self._panels[panel, ::-1] * ((0.5 + 0.55 * facing) * dimples)[..., None]
        colour = np.minimum(colour + 70 * facing[..., None] ** 40, 255)
        coverage = np.clip((1 - distance) * radius + 0.5, 0, 1)[..., None]
        return Sprite(np.rint(np.dstack([colour * coverage, 255 * coverage])).astype(np.uint8), -half, -half)

    def _furnish(self, rng: np.random.Generator) -> Sketch:
        sketch, wall = self.whole_sketch(), pick(rng, _WALLS)
        sketch.fade(0, 0, self.width, _FLOOR, shade(wall, 0.15), shade(wall, -0.08))
        for x in range(0, math.ceil(self.width), 12):
            sketch.box(x, 0, 5, _FLOOR, WHITE, 0.1)
        _lay_floor(sketch, rng, self.width)
        sketch.box(0, _FLOOR - 9, self.width, 9, _TRIM)
        sketch.box(0, _FLOOR, self.width, 2, BLACK, 0.25)
        _window(sketch, self.width * rng.uniform(0.06, 0.1))
        _picture(sketch, rng, self.width * rng.uniform(0.38, 0.42))
        _lamp(sketch, self._lamp_x)
        _bookcase(sketch, rng, self.width * rng.uniform(0.73, 0.76))
        sketch.roughen(rng, (1.3, 1.3), 0.018)
        sketch.roughen(rng, (26, 0.9), 0.05, rows=(_FLOOR + 8, HEIGHT))
        return sketch


def _bounce_height(time: float, drop: float) -> float:
    speed = math.sqrt(2 * _GRAVITY * drop)
    time += speed / _GRAVITY  # The throw starts at the top of its first arc.
    while time > 2 * speed / _GRAVITY and speed > 0.1:
        time -= 2 * speed / _GRAVITY
        speed *= _BOUNCE
    return max(0, speed * time - _GRAVITY * time**2 / 2)


def _lay_floor(sketch: Sketch, rng: np.random.Generator, width: float) -> None:
    y, depth = float(_FLOOR), 5.0
    while y < HEIGHT:
        x = -rng.uniform(0, 80)
        while x < width:
            length = depth * rng.uniform(9, 14)
            sketch.box(x, y, length, depth, shade(_WOOD, rng.uniform(-0.12, 0.12)))
            sketch.line([(x, y + depth), (x, y), (x + length, y)], 0.7, shade(_WOOD, -0.45))
            x += length
        y += depth
        depth *= 1.14


def _window(sketch: Sketch, x: float) -> None:
    sketch.box(x, 26, 70, 82, _TRIM)
    sketch.fade(x + 4, 30, 62, 74, (150, 194, 236), (226, 236, 240))
    for offset, radius in ((16, 12), (34, 9), (52, 13)):
        sketch.oval(x + offset, 104 - radius, radius, radius, (112, 156, 104))
    sketch.box(x + 4, 94, 62, 10, (112, 156, 104))
    sketch.box(x + 33.5, 28, 3, 78, _TRIM)
    sketch.box(x + 2, 58, 66, 3, _TRIM)
    sketch.box(x - 4, 105, 78, 4, shade(_TRIM, 0.4))
    for side in (x - 12, x + 66):
        for fold in range(6):
            sketch.box(side + 2.7 * fold, 20, 2.7, 104, shade((150, 78, 68), 0.1 if fold % 2 else -0.12))
    sketch.line([(x - 16, 20), (x + 86, 20)], 2, shade(_WOOD, -0.5))


def _picture(sketch: Sketch, rng: np.random.Generator, x: float) -> None:
    sketch.box(x + 1.5, 39.5, 42, 32, BLACK, 0.2)
    sketch.box(x, 38, 42, 32, shade(_WOOD, -0.4))
    sketch.fade(x + 3, 41, 36, 26, (240, 206, 150), (226, 150, 110))
    sketch.oval(x + rng.uniform(10, 32), 49, 3.5, 3.5, (252, 240, 200))
    for top, colour in ((52, (122, 108, 134)), (59, (66, 76, 104))):
        ridge = [(x + 3 + 6 * step, top + rng.uniform(-3, 4)) for step in range(7)]
        sketch.polygon([*ridge, (x + 39, 67), (x + 3, 67)], colour)


def _lamp(sketch: Sketch, x: float) -> None:
    iron: Colour = (58, 54, 52)
    sketch.oval(x, _FLOOR + 7, 11, 3, iron)
    sketch.line([(x, _FLOOR + 6), (x, 78)], 2, iron)
    sketch.polygon([(x - 9, 58), (x + 9, 58), (x + 15, 82), (x - 15, 82)], (238, 222, 180))


def _bookcase(sketch: Sketch, rng: np.random.Generator, x: float) -> None:
    sketch.box(x - 2, _FLOOR + 2, 74, 7, BLACK, 0.25)
    sketch.box(x, 44, 68, _FLOOR - 38, shade(_WOOD, -0.25))
    for floor in range(73, _FLOOR + 4, 29):
        sketch.box(x + 3, floor - 26, 62, 26, shade(_WOOD, -0.68))
        left, end = x + 4, x + rng.uniform(44, 59)
        while left < end:
            thickness, height = rng.uniform(3, 5.5), rng.uniform(15, 23)
            cover = shade(pick(rng, _PAINTS), rng.uniform(-0.5, -0.1))
            sketch.box(left, floor - height, thickness - 0.6, height, cover)
            sketch.box(left, floor - height + 3, thickness - 0.6, 1.2, _TRIM, 0.6)
            left += thickness

"""How cars, vans and buses look. The anchor is on the ground, midway along the near side."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gpvision.data.scenes.canvas import Sprite
from gpvision.data.scenes.rng import pick
from gpvision.data.scenes.sketch import BLACK, GLASS, WHITE, Colour, Point, Sketch, deeper, shade

LONGEST = 124
_RUBBER, _CHROME = (24, 24, 26), (176, 180, 184)
_PAINTS = (
    (190, 40, 38), (36, 82, 164), (226, 226, 222), (168, 174, 180), (44, 46, 52), (228, 180, 44),
    (44, 116, 84), (214, 110, 42), (92, 150, 190), (116, 36, 58), (112, 118, 126),
)  # fmt: skip


@dataclass(frozen=True)
class _Body:
    """Points are shares of the length from the rear, and of the height from the ground."""

    length: float
    height: float
    depth: float
    outline: tuple[Point, ...]
    glazed: tuple[int, ...]
    windows: tuple[tuple[Point, ...], ...]


def _panes(start: float, step: float, count: int, sill: float, top: float) -> tuple[tuple[Point, ...], ...]:
    spans = ((start + step * index, start + step * (index + 0.88)) for index in range(count))
    return tuple(((rear, sill), (rear, top), (front, top), (front, sill)) for rear, front in spans)


_SALOON = _Body(
    62, 20, 22,
    ((0, 0.18), (0.01, 0.6), (0.16, 0.65), (0.29, 1), (0.58, 1), (0.73, 0.65), (0.97, 0.55), (1, 0.18)),
    (2, 4),
    (((0.21, 0.65), (0.31, 0.93), (0.43, 0.93), (0.43, 0.65)),
     ((0.46, 0.65), (0.46, 0.93), (0.57, 0.93), (0.69, 0.65))),
)  # fmt: skip
_HATCHBACK = _Body(
    52, 21, 21,
    ((0, 0.18), (0.01, 0.62), (0.11, 1), (0.55, 1), (0.74, 0.63), (0.97, 0.52), (1, 0.18)),
    (1, 3),
    (((0.08, 0.64), (0.15, 0.92), (0.35, 0.92), (0.35, 0.64)),
     ((0.38, 0.64), (0.38, 0.92), (0.54, 0.92), (0.69, 0.64))),
)  # fmt: skip
_VAN = _Body(
    72, 30, 24,
    ((0, 0.13), (0, 0.96), (0.02, 1), (0.73, 1), (0.87, 0.58), (0.99, 0.47), (1, 0.13)),
    (3,),
    (((0.62, 0.58), (0.62, 0.9), (0.73, 0.9), (0.83, 0.58)),),
)  # fmt: skip
_BUS = _Body(
    114, 36, 26,
    ((0, 0.11), (0, 0.96), (0.015, 1), (0.97, 1), (0.99, 0.9), (1, 0.45), (1, 0.11)),
    (4,),
    _panes(0.04, 0.135, 7, 0.5, 0.87),
)  # fmt: skip
_FLEET = (_SALOON, _HATCHBACK) * 3 + (_VAN, _BUS) * 2


@lru_cache(maxsize=32)
def vehicle_sprites(look: int, heading: int, scale: float) -> tuple[Sprite, Sprite]:
    """The vehicle that the seed `look` gives, facing right if `heading` is 1, and its shadow."""
    rng = np.random.default_rng(look)
    body, paint = pick(rng, _FLEET), shade(pick(rng, _PAINTS), rng.uniform(-0.1, 0.1))
    length, height = body.length * rng.uniform(0.94, 1.08), body.height * rng.uniform(0.96, 1.08)
    half = length / 2

    def at(*points: Point) -> list[Point]:
        return [(heading * (along - 0.5) * length, -up * height) for along, up in points]

    def band(rear: float, front: float, low: float, high: float, colour: Colour, opacity: float = 1) -> None:
        sketch.polygon(at((rear, low), (rear, high), (front, high), (front, low)), colour, opacity)

    sketch = Sketch((-half - 2, -height - body.depth / 2 - 2, half + body.depth / 3 + 2, 2), scale)
    sketch.solid(at(*body.outline), body.depth, paint, body.glazed)
    sill, waist = body.outline[0][1], body.windows[0][0][1]
    for rise in (0.05, 0.11, 0.18):
        band(0, 1, sill, sill + rise, BLACK, 0.14)
    band(0.02, 0.9, waist - 0.13, waist - 0.09, WHITE, 0.3)
    if body in (_VAN, _BUS):
        band(0.02, 0.58 if body is _VAN else 0.98, 0.33, 0.43, pick(rng, _PAINTS))
    for window in body.windows:
        sketch.polygon(at(*window), GLASS)
        sketch.polygon(at(*window[:3]), (150, 180, 200), 0.3)
        sketch.line(at((window[3][0] + 0.01, waist), (window[3][0] + 0.01, sill)), 0.5, BLACK, 0.3)
    band(0, 2.5 / length, waist - 0.2, waist - 0.08, (210, 36, 30))
    band(0.985 - 3 / length, 0.985, waist - 0.27, waist - 0.16, (250, 244, 206))
    tyre = 3.4 + height / 18
    for x, _ in at((0.2, 0), (0.8, 0)):
        for share, colour in ((1.15, shade(paint, -0.7)), (1, _RUBBER), (0.55, _CHROME), (0.2, GLASS)):
            sketch.oval(x, -tyre, share * tyre, share * tyre, colour)
    sketch.roughen(rng, (9, 3), 0.03)
    sketch.roughen(rng, (1.5, 1.5), 0.02)
    return sketch.sprite(), _shadow(half, height, body.depth, scale)


def _shadow(half: float, height: float, depth: float, scale: float) -> Sprite:
    reach = 0.16 * height
    sketch = Sketch((-half - 2, -depth, half + depth + 2, reach + 2), scale)
    far_left, far_right = deeper((-half, 0), depth), deeper((half + reach, 0), depth)
    near_left, near_right = (2 * reach - half, reach), (half + 2 * reach, reach)
    sketch.polygon([(-half, 0), far_left, far_right, near_right, near_left], BLACK)
    return sketch.sprite()

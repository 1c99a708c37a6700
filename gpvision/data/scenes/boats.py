"""How boats look. The anchor is on the waterline, midway along the hull."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpvision.data.scenes.canvas import Sprite
from gpvision.data.scenes.sketch import BLACK, GLASS, WHITE, Colour, Point, Sketch, shade

_HULLS = (
    (228, 228, 222),
    (184, 46, 40),
    (30, 50, 96),
    (226, 174, 48),
    (36, 108, 84),
    (134, 84, 50),
    (216, 104, 40),
)
_IVORY = (234, 230, 218)
_DECK = (190, 156, 108)
STYLES = ("cruiser", "trawler", "ferry", "yacht")


class BoatSprites(NamedTuple):
    boat: Sprite
    reflection: Sprite
    wake: Sprite


@lru_cache(maxsize=16)
def boat_sprites(look: int, style: str, length: float, heading: int, scale: float) -> BoatSprites:
    """The boat of one of STYLES that the seed `look` gives, facing right if `heading` is 1."""
    rng = np.random.default_rng(look)
    hull, trim = (_HULLS[index] for index in rng.permutation(len(_HULLS))[:2])
    sketch = Sketch((-0.52 * length - 2, -0.85 * length, 0.52 * length + 4, 1), scale)
    shipwright = _Shipwright(sketch, length, heading)
    shipwright.deck()
    getattr(shipwright, style)(trim)
    shipwright.hull(hull, trim)
    sketch.roughen(rng, (8, 1.5), 0.03)
    sketch.roughen(rng, (1.5, 1.5), 0.02)
    boat = sketch.sprite()
    reflection = Sprite(boat.pixels[::-1].copy(), boat.left, 0)
    return BoatSprites(boat, reflection, _wake(rng, length, heading, scale))


class _Shipwright:
    """Draws in shares of the boat's length: from the stern, and up from the water."""

    def __init__(self, sketch: Sketch, length: float, heading: int) -> None:
        self._sketch, self._length, self._heading = sketch, length, heading

    def deck(self) -> None:
        self._fill(_DECK, (0, 0.12), (0.04, 0.18), (0.7, 0.2), (1, 0.19), (0.7, 0.1))

    def hull(self, paint: Colour, trim: Colour) -> None:
        gunwale = ((0, 0.13), (0.45, 0.125), (0.75, 0.145), (1, 0.19))
        self._fill(paint, *gunwale, (0.95, 0.08), (0.88, 0), (0.03, 0))
        for up in (0.02, 0.045, 0.07):
            bow, stern = (0.88 + 0.85 * up, up), (0.03 - 0.2 * up, up)
            self._fill(BLACK, (0.03, 0), (0.88, 0), bow, stern, opacity=0.17)
        self._stroke(trim, 1.3, *((0.01 + 0.97 * along, up - 0.035) for along, up in gunwale))
        self._stroke(_IVORY, 0.9, *gunwale)

    def cruiser(self, trim: Colour) -> None:
        self._cabin(_IVORY, (0.2, 0.12), (0.22, 0.27), (0.64, 0.27), (0.78, 0.14))
        self._cabin(shade(trim, 0.2), (0.28, 0.28), (0.3, 0.35), (0.5, 0.35), (0.57, 0.28))
        self._fill(GLASS, (0.27, 0.19), (0.28, 0.245), (0.63, 0.245), (0.69, 0.19))

    def trawler(self, trim: Colour) -> None:
        self._stroke(shade(_DECK, -0.5), 1.3, (0.66, 0.14), (0.66, 0.5), (0.88, 0.24))
        self._cabin(trim, (0.52, 0.12), (0.52, 0.22), (0.74, 0.22), (0.74, 0.14))
        self._cabin(_IVORY, (0.16, 0.12), (0.16, 0.37), (0.46, 0.37), (0.44, 0.12))
        self._windows(0.19, 3, 0.26)
        self._stroke(trim, 1.6, (0.14, 0.37), (0.48, 0.37))

    def ferry(self, trim: Colour) -> None:
        self._cabin(_IVORY, (0.07, 0.12), (0.07, 0.27), (0.78, 0.27), (0.83, 0.14))
        self._windows(0.1, 8, 0.175)
        self._cabin(trim, (0.28, 0.29), (0.27, 0.4), (0.36, 0.4), (0.38, 0.29))
        self._cabin(_IVORY, (0.5, 0.28), (0.5, 0.39), (0.7, 0.39), (0.72, 0.28))
        self._windows(0.53, 2, 0.305)

    def yacht(self, trim: Colour) -> None:
        self._cabin(_IVORY, (0.3, 0.12), (0.32, 0.2), (0.6, 0.2), (0.68, 0.14))
        self._fill(_IVORY, (0.1, 0.25), (0.28, 0.56), (0.53, 0.82), (0.53, 0.24))
        self._fill(trim, (0.19, 0.41), (0.23, 0.48), (0.53, 0.48), (0.53, 0.41))
        self._fill(shade(_IVORY, -0.12), (0.57, 0.23), (0.55, 0.76), (0.95, 0.21))
        self._stroke(shade(_DECK, -0.5), 1.3, (0.54, 0.83), (0.54, 0.16), (0.54, 0.24), (0.09, 0.24))

    def _windows(self, start: float, count: int, sill: float) -> None:
        for rear in start + 0.083 * np.arange(count):
            front, top = rear + 0.06, sill + 0.06
            self._fill(GLASS, (rear, sill), (rear, top), (front, top), (front, sill))

    def _cabin(self, colour: Colour, *points: Point) -> None:
        self._sketch.solid(self._at(points), 0.1 * self._length, shade(colour, -0.06))

    def _fill(self, colour: Colour, *points: Point, opacity: float = 1) -> None:
        self._sketch.polygon(self._at(points), colour, opacity)

    def _stroke(self, colour: Colour, thickness: float, *points: Point) -> None:
        self._sketch.line(self._at(points), thickness, colour)

    def _at(self, points: tuple[Point, ...]) -> list[Point]:
        return [(self._heading * (along - 0.5) * self._length, -up * self._length) for along, up in points]


def _wake(rng: np.random.Generator, length: float, heading: int, scale: float) -> Sprite:
    sketch = Sketch((-1.1 * length - 4, -6, 1.1 * length + 4, 7), scale)
    for astern, spread, size in rng.random((90, 3)).tolist():
        x = heading * length * (0.42 - 1.5 * astern)
        sketch.oval(x, 1 + (spread - 0.5) * (2 + 7 * astern), 1 + 2.5 * size, 0.6, WHITE, 0.8 * (1 - astern))
    return sketch.sprite()

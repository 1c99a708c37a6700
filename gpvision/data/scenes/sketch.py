"""Drawing sprites from flat shapes, with smooth edges and a grain, the same at any resolution."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from gpvision.data.scenes.canvas import Sprite

Colour = tuple[int, int, int]  # Red, green, blue.
Point = tuple[float, float]

BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
GLASS = (44, 62, 78)
# The camera looks down and from the right: one unit of depth moves a point this far on the screen.
DEPTH_STEP = (0.3, -0.45)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def shade(colour: Colour, change: float) -> Colour:
    """Toward white if `change` is positive, and toward black if it is negative."""
    return mix(colour, WHITE if change > 0 else BLACK, min(abs(change), 1))


def deeper(point: Point, depth: float) -> Point:
    return point[0] + DEPTH_STEP[0] * depth, point[1] + DEPTH_STEP[1] * depth


def mottle(rng: np.random.Generator, extent: Point, cell: Point, size: tuple[int, int]) -> np.ndarray:
    """Smooth noise with blobs of about `cell` units, over `extent` units drawn at `size` (width, height)."""
    columns, rows = extent[0] / cell[0], extent[1] / cell[1]
    knots = rng.standard_normal((int(rows) + 2, int(columns) + 2), np.float32)
    return np.asarray(Image.fromarray(knots).resize(size, Image.Resampling.BICUBIC, (0, 0, columns, rows)))


class Sketch:
    """A drawing within `bounds` (left, top, right, bottom) about an anchor, at `scale` pixels a unit."""

    def __init__(self, bounds: tuple[float, float, float, float], scale: float) -> None:
        left, top, right, bottom = bounds
        self._extent = (right - left, bottom - top)
        self._left, self._top = math.floor(left * scale), math.floor(top * scale)
        self._size = (math.ceil(right * scale) - self._left, math.ceil(bottom * scale) - self._top)
        self._oversampling = 4 if scale < 2 else 2
        self._scale = scale
        fine = (self._size[0] * self._oversampling, self._size[1] * self._oversampling)
        # Pillow blends only onto RGB, so coverage is a second picture, drawn in white.
        self._colour, self._coverage = Image.new("RGB", fine), Image.new("RGB", fine)
        self._pens = ImageDraw.Draw(self._colour, "RGBA"), ImageDraw.Draw(self._coverage, "RGBA")
        self._grain = np.ones(self._size[::-1], np.float32)

    def polygon(self, points: Iterable[Point], colour: Colour, opacity: float = 1) -> None:
        fine = self._fine(points)
        for pen, ink in zip(self._pens, (colour, WHITE), strict=True):
            pen.polygon(fine, fill=(*ink, round(255 * opacity)))

    def box(
        self, x: float, y: float, width: float, height: float, colour: Colour, opacity: float = 1
    ) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour, opacity)

    def oval(
        self, x: float, y: float, across: float, down: float, colour: Colour, opacity: float = 1
    ) -> None:
        """An ellipse by its centre and radii."""
        fine = self._fine([(x - across, y - down), (x + across, y + down)])
        for pen, ink in zip(self._pens, (colour, WHITE), strict=True):
            pen.ellipse(fine, fill=(*ink, round(255 * opacity)))

    def line(self, points: Iterable[Point], thickness: float, colour: Colour, opacity: float = 1) -> None:
        fine, width = self._fine(points), max(1, round(thickness * self._scale * self._oversampling))
        for pen, ink in zip(self._pens, (colour, WHITE), strict=True):
            pen.line(fine, fill=(*ink, round(255 * opacity)), width=width)

    def fade(self, x: float, y: float, width: float, height: float, upper: Colour, lower: Colour) -> None:
        """A box whose colour changes from top to bottom."""
        for step in range(math.ceil(height)):
            self.box(x, y + step, width, height - step, mix(upper, lower, step / height))

    def solid(
        self, profile: Sequence[Point], depth: float, colour: Colour, glazed: Sequence[int] = ()
    ) -> None:
        """A prism lit from above, by its near side's corners. Faces after `glazed` corners are glass."""
        edges = list(zip(profile, [*profile[1:], profile[0]], strict=True))
        clockwise = math.copysign(1, sum(a[0] * b[1] - b[0] * a[1] for a, b in edges))
        faces = []
        for index, (a, b) in enumerate(edges):
            outward = np.array([b[1] - a[1], a[0] - b[0]]) * clockwise / math.dist(a, b)
            if outward @ DEPTH_STEP > 0:
                paint = shade(GLASS, 0.12) if index in glazed else colour
                face = [a, b, deeper(b, depth), deeper(a, depth)]
                faces.append((face, shade(paint, -0.45 * outward[1] - 0.22)))
        for corners, paint in sorted(faces, key=lambda face: -face[0][0][1] - face[0][1][1]):
            self.polygon(corners, paint)
        self.polygon(profile, colour)

    def roughen(
        self, rng: np.random.Generator, cell: Point, amount: float, rows: Point | None = None
    ) -> None:
        """Vary the brightness by `amount`, in blobs of `cell`, everywhere or between two heights."""
        top, bottom = (round(y * self._scale) - self._top for y in rows) if rows else (0, None)
        self._grain[top:bottom] *= 1 + amount * mottle(rng, self._extent, cell, self._size)[top:bottom]

    def sprite(self) -> Sprite:
        coverage = np.asarray(self._coverage.getchannel(0).reduce(self._oversampling))[..., None]
        colour = np.asarray(self._colour.reduce(self._oversampling))[..., ::-1] * self._grain[..., None]
        pixels = np.dstack([colour.round().clip(0, coverage), coverage])
        return Sprite(pixels.astype(np.uint8), self._left, self._top)

    def _fine(self, points: Iterable[Point]) -> list[Point]:
        scale, factor = self._scale, self._oversampling
        return [((x * scale - self._left) * factor, (y * scale - self._top) * factor) for x, y in points]

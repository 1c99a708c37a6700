"""Generated silhouettes: people, four-legged animals and things, each seen from a random direction.

A solid is a list of parts, each the convex hull of some balls. A ball is (forwards, up, sideways, radius).
"""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise, product

import cv2
import numpy as np
from numpy.random import Generator

from gpvision.plugins.silhouettes.shapes import LONGEST_SIDE, as_shape, cropped, shrunk

Ball = tuple[float, float, float, float]
Part = Sequence[Ball]

_RIM = np.exp(2j * np.pi * np.arange(12) / 12)
_SUBPIXEL_BITS = 4


def person(rng: Generator) -> np.ndarray:
    """Standing, walking, running or stooping, of any build, at times with a coat or a bag."""
    between = rng.uniform
    build, stride, lean = between(0.8, 1.4), between(0, 0.55), between(-0.02, 0.06)
    gesturing = rng.random() < 0.1
    if rng.random() < 0.12:
        stride, lean = between(0, 0.9), between(0, 0.14)
    hip, shoulder, head = between(0.46, 0.53), between(0.76, 0.8), between(0.052, 0.07)
    trunk = [(lean, shoulder, side * 0.05 * build, 0.058 * build) for side in (-1, 1)]
    trunk += [(0, hip, side * 0.03 * build, 0.066 * build) for side in (-1, 1)]
    crown = 1.5 * lean + between(0, 0.02)
    parts: list[Part] = [trunk, [(crown, 1 - head, 0, head), (crown, 0.9, 0, 0.8 * head)]]
    parts += _limb((lean, shoulder, 0, 0.04), [(0.12, np.pi, between(0.03, 0.05))])
    for side in (-1, 1):
        thigh = side * stride + between(-0.05, 0.15)
        shin = thigh - between(0, 0.15) - (between(0, 1.5) * stride if rng.random() < 0.5 else 0)
        leg = [
            (hip / 2, thigh, 0.042 * build),
            (hip / 2 - 0.03, shin, 0.028 * build),
            (0.08, shin + 1.4, 0.018),
        ]
        parts += _limb((0, hip, side * 0.04 * build, 0.056 * build), leg, side * between(-0.06, 0.1))
        arm = -side * stride * between(0, 1.2)
        # Now and then a wave or an arm held out.
        arm, spread = (between(0, 3), between(0, 1)) if gesturing else (arm, between(0, 0.25))
        elbow = between(0, 2.2) if rng.random() < 0.3 else between(0, 0.5)
        bones = [(0.17, arm, 0.028 * build), (0.19, arm + elbow, 0.02)]
        parts += _limb((lean, shoulder, side * 0.085 * build, 0.033 * build), bones, side * spread)
    if rng.random() < 0.2:
        parts.append([*trunk, (0, between(0.25, 0.45), 0, between(0.09, 0.13))])
    if rng.random() < 0.3:
        back, height, aside = between(-0.12, 0), between(0.35, 0.7), between(-0.14, 0.14)
        parts.append([(back, height + rise, aside, between(0.04, 0.07)) for rise in (-0.05, 0.05)])
    return _seen(parts, rng, steepest=0.6)


def pair(rng: Generator) -> np.ndarray:
    """Two people so close that a motion detector sees one object."""
    near, far = person(rng), shrunk(person(rng), LONGEST_SIDE * rng.uniform(0.8, 1))
    top, left = round(LONGEST_SIDE * rng.uniform(0, 0.2)), round(near.shape[1] * rng.uniform(0.3, 0.9))
    canvas = np.zeros((2 * LONGEST_SIDE, 2 * LONGEST_SIDE), bool)
    canvas[: far.shape[0], left : left + far.shape[1]] = far
    canvas[top : top + near.shape[0], : near.shape[1]] |= near
    return as_shape(canvas)


def animal(rng: Generator) -> np.ndarray:
    """Anything from a cat to a horse, standing, sitting or lying."""
    between = rng.uniform
    girth, legs, length = between(0.14, 0.3), between(0.3, 0.8), between(0.55, 1)
    sitting, lying = (rng.random() < share for share in (0.25, 0.1))
    height, thickness = girth if lying else legs + girth / 2, between(0.04, 0.09)
    chest = (0, height, 0, girth)
    rump = (
        (-length / 2, girth, 0, 1.2 * girth) if sitting else (-length, height, 0, girth * between(0.8, 1.1))
    )
    neck, muzzle = between(0.3, 0.7), between(0.08, 0.4)
    raised = between(2.1, 3) if sitting or rng.random() < 0.8 else between(0.8, 2.1)
    skull = between(0.09, 0.2)
    bones = [(neck, raised, skull), (muzzle, between(0.5, 1.6), skull * between(0.5, 0.8))]
    neck_and_head = _limb((0, height, 0, 0.8 * girth), bones, between(-0.3, 0.3))
    parts: list[Part] = [[chest, rump], *neck_and_head]
    x, y, z, _ = neck_and_head[0][1]
    ear, droop = skull + between(0.02, 0.14), between(0.3, 1.8)
    for side in (-1, 1):
        tip = (x, y + ear * np.cos(droop), z + side * ear * np.sin(droop), 0.02)
        parts.append([(x, y, z + side * skull / 2, skull / 2), tip])
        for forwards, top, *_ in (chest, rump):
            swing = 1.5 if lying or top == girth else between(-0.3, 0.3)
            leg = [(height / 2, swing, thickness), (height / 2, swing - between(0, 0.2), 0.8 * thickness)]
            parts += _limb((forwards, top, side * girth / 2, girth / 2), leg, side * between(-0.08, 0.08))
    tail = [(between(0.1, 0.4), between(-2.6, -0.3), between(0.02, 0.07)) for _ in range(2)]
    parts += _limb((rump[0] - girth / 2, rump[1] + girth / 2, 0, 0.05), tail, between(-0.5, 0.5))
    return _seen(parts, rng, steepest=0.5)


def vehicle(rng: Generator) -> np.ndarray:
    """Anything from a low car to a lorry."""
    between = rng.uniform
    length, sill, roof = between(1.7, 3.5), between(0.8, 1.2), between(1.3, 2.8)
    front, back = between(0.2, 0.9) * length, -between(0.4, 1) * length
    body = [(x, y, z, 0.2) for x, y, z in product((-length, length), (0.4, sill), (-0.7, 0.7))]
    cabin = [(x, sill, z, 0.15) for x, z in product((back, front), (-0.7, 0.7))]
    cabin += [(x, roof, z, 0.15) for x, z in product((0.8 * back, 0.6 * front), (-0.55, 0.55))]
    wheels = [[(x, 0.3, z, 0.33)] for x, z in product((-0.65 * length, 0.65 * length), (-0.55, 0.55))]
    return _seen([body, cabin, *wheels], rng, steepest=0.9)


def clutter(rng: Generator) -> np.ndarray:
    """A box, an oval, a polygon or a patch of noise, in any proportions."""
    kind, side = rng.integers(6), LONGEST_SIDE
    canvas = np.zeros((side, side), np.uint8)
    if kind == 0:
        canvas[:] = 1
    elif kind == 1:
        cv2.circle(canvas, (side // 2, side // 2), side // 2 - 1, 1, cv2.FILLED)
    elif kind == 2:
        corners = rng.integers(side, size=(rng.integers(3, 9), 2), dtype=np.int32)
        cv2.fillConvexPoly(canvas, cv2.convexHull(corners), 1)
    else:
        coarse = rng.random(rng.integers(3, 9 if kind < 5 else 30, 2))
        field = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
        canvas[field > np.quantile(field, rng.uniform(0.3, 0.8))] = 1
    narrow = round(side / np.exp(rng.uniform(0, 2.3 if kind == 0 else 1.3)))
    size = (narrow, side) if rng.random() < 0.6 else (side, narrow)
    cover = cv2.resize(cropped(canvas.view(bool)) * np.uint8(255), size)
    return as_shape(cover >= cover.max() / 2)


def speck(rng: Generator) -> np.ndarray:
    """A few pixels of leaves or ripples."""
    return as_shape(shrunk(clutter(rng), rng.uniform(3, 16)))


def _limb(root: Ball, bones: Sequence[tuple[float, float, float]], splay: float = 0.0) -> list[Part]:
    """Each bone has a length, an angle forwards from straight down, and a radius at its end."""
    joints = [root]
    for length, angle, radius in bones:
        x, y, z, _ = joints[-1]
        forwards, down = length * math.sin(angle), length * math.cos(angle)
        joints.append((x + forwards, y - down, z + length * splay, radius))
    return list(pairwise(joints))


def _seen(parts: Sequence[Part], rng: Generator, steepest: float) -> np.ndarray:
    """From any side, and from above by at most `steepest` radians."""
    around, above = rng.uniform(0, 2 * np.pi), steepest * rng.random() ** 2
    x, y, z, radii = np.array([*chain(*parts)]).T
    across, depth = x * np.cos(around) + z * np.sin(around), z * np.cos(around) - x * np.sin(around)
    rims = (across + 1j * (depth * np.sin(above) - y * np.cos(above)))[:, None] + radii[:, None] * _RIM
    points = np.stack([rims.real - rims.real.min(), rims.imag - rims.imag.min()], axis=-1)
    points = (points * ((LONGEST_SIDE - 1) << _SUBPIXEL_BITS) / points.max()).astype(np.int32)
    canvas = np.zeros((LONGEST_SIDE, LONGEST_SIDE), np.uint8)
    for start, stop in pairwise(accumulate(map(len, parts), initial=0)):
        hull = cv2.convexHull(points[start:stop].reshape(-1, 2))
        cv2.fillConvexPoly(canvas, hull, 1, shift=_SUBPIXEL_BITS)
    return cropped(canvas.view(bool))

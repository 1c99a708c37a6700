"""Short runs of frames from many scenes, in memory and at one size, and varied copies of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import cv2
import numpy as np

from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.plugins.motion.general.scenes import RoughFootage
from gpvision.vision.footage import Footage

SHAPE = (240, 320)
# The most frames of an excerpt, and those that it shows before the first labelled object.
LENGTH, LEAD_IN = 200, 50
# How often a varied copy has each change.
GUEST_SHARE, WIND_SHARE, SHAKE_SHARE, CLOUD_SHARE, GREY_SHARE = 0.85, 0.4, 0.25, 0.35, 0.1
# In grey levels, and in pixels.
MOST_NOISE, MOST_SHAKE, MOST_SWAY = 5.0, 6.0, 9.0
# The width of the band around a rough outline that is ignored.
_ROUGH_RIM = 7

Shot = tuple[np.ndarray, np.ndarray | None]


@dataclass(frozen=True)
class Excerpt:
    """Frames, each with its mask or None. Each stands for `pace` frames of its clip."""

    shots: Sequence[Shot]
    pace: int = 1
    # Whether the masks are only rough outlines.
    rough: bool = False


def excerpts_of(footage: Footage) -> list[Excerpt]:
    """The start of the action; and of a long scene its end too, and all of it at a lower frame rate."""
    rough = isinstance(footage, RoughFootage)
    numbers, labelled = list(footage.clip.numbers()), set(footage.labelled.numbers)
    first = next(
        (number for number in sorted(labelled) if len(footage.labelled.boxes(number))), min(labelled)
    )
    action = numbers[max(0, numbers.index(first) - LEAD_IN) : numbers.index(max(labelled)) + 1]
    runs = [(action[:LENGTH], 1)]
    if len(action) > 1.5 * LENGTH:
        pace = -(-len(action) // LENGTH)
        runs += [(action[-LENGTH:], 1), (action[::pace], pace)]

    def mask(number: int) -> np.ndarray:
        drawn = cv2.resize(footage.labelled.mask(number), SHAPE[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        if rough:
            drawn[cv2.morphologyEx(drawn, cv2.MORPH_GRADIENT, np.ones((_ROUGH_RIM,) * 2, np.uint8)) > 0] = (
                IGNORED
            )
        return drawn

    shots = {
        frame.number: (resized(frame.pixels, SHAPE), mask(frame.number) if frame.number in labelled else None)
        for frame in footage.clip.read({number for run, _ in runs for number in run})
    }
    return [Excerpt([shots[number] for number in run], pace, rough) for run, pace in runs]


def varied(excerpt: Excerpt, guest: Excerpt, rng: np.random.Generator) -> Excerpt:
    """As another camera might have seen it, perhaps backwards, and with the objects of `guest` passing through."""
    shots = iter(excerpt.shots[:: rng.choice([1, -1])])
    if rng.random() < WIND_SHARE:
        shots = _in_wind(shots, rng)
    if rng.random() < GUEST_SHARE:
        shots = _with_guests(shots, guest, rng)
    if rng.random() < CLOUD_SHARE:
        shots = _under_clouds(shots, rng)
    if rng.random() < SHAKE_SHARE:
        shots = _shaken(shots, rng)
    return replace(excerpt, shots=list(_through_another_sensor(shots, rng)))


def _with_guests(shots: Iterator[Shot], guest: Excerpt, rng: np.random.Generator) -> Iterator[Shot]:
    """The guest's objects are shrunk and given shadows. They walk back and forth, and stop once."""
    height, width = (round(side * zoom) for zoom in [0.25 ** rng.random() ** 1.5] for side in SHAPE)
    top, left = rng.integers(SHAPE[0] - height + 1), rng.integers(SHAPE[1] - width + 1)
    place = np.s_[top : top + height, left : left + width]
    labelled = [(frame, mask) for frame, mask in guest.shots if mask is not None]
    shift = np.array([[1, 0, rng.normal(0, 0.04) * width], [0, 1, rng.uniform(0, 0.09) * height]])
    softness = (int(2 ** rng.uniform(1, 4)),) * 2
    darkness, stop, pause = rng.uniform(0.1, 0.85), rng.integers(LENGTH), rng.integers(LENGTH // 2)
    for index, (frame, mask) in enumerate(shots):
        step = (index - np.clip(index - stop, 0, pause)) % (2 * len(labelled))
        pixels, outline = labelled[min(step, 2 * len(labelled) - 1 - step)]
        cover = cv2.resize((outline == MOVING).astype(np.float32), (width, height))
        light = 1 - np.float32(darkness) * cv2.blur(cv2.warpAffine(cover, shift, (width, height)), softness)
        frame, ground = frame.copy(), cv2.multiply(frame[place], cv2.merge([light] * 3), dtype=cv2.CV_8U)
        frame[place] = cv2.blendLinear(cv2.resize(pixels, (width, height)), ground, cover, 1 - cover)
        if mask is not None:
            mask = mask.copy()
            mask[place][cover > 0.5] = MOVING
        yield frame, mask


def _in_wind(shots: Iterator[Shot], rng: np.random.Generator) -> Iterator[Shot]:
    """Parts of the picture sway in gusts, as leaves do."""
    reach = MOST_SWAY * rng.uniform(0.3, 1) * (_smooth_noise(4, rng) + 0.3).clip(0, 1)
    cells = int(rng.integers(6, 30))
    first, second = (np.dstack([_smooth_noise(cells, rng) * reach for _ in "xy"]) for _ in range(2))
    places, sway = np.dstack([*np.indices(SHAPE, np.float32)[::-1]]), np.zeros(2)
    for index, (frame, mask) in enumerate(shots):
        sway = 0.9 * sway + 0.4 * (0.6 + 0.4 * np.sin(index / 20)) * rng.standard_normal(2)
        source: Any = cv2.addWeighted(first, sway[0], second, sway[1], 0) + places
        if mask is not None:
            mask = cv2.remap(mask, source, np.empty(0), cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        yield cv2.remap(frame, source, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), mask


def _under_clouds(shots: Iterator[Shot], rng: np.random.Generator) -> Iterator[Shot]:
    """The light swells and fades, by another amount in each part of the picture and in each of its tones."""
    first = next(shots)
    by_tone = np.interp(cv2.blur(first[0][..., 1], (3, 3)), np.linspace(0, 255, 5), rng.uniform(0, 0.6, 5))
    depth = (by_tone + 0.12 * _smooth_noise(int(rng.integers(2, 9)), rng)).clip(0, 0.7)
    clouded = (255 * (1 - depth[..., np.newaxis] * rng.uniform(0.85, 1.15, 3))).astype(np.uint8)
    period, phase = rng.uniform(100, 400), rng.random()
    for index, (frame, mask) in enumerate(chain([first], shots)):
        cloud = float(np.clip(0.5 + np.sin(2 * np.pi * (index / period + phase)), 0, 1))
        yield cv2.addWeighted(frame, 1 - cloud, cv2.multiply(frame, clouded, scale=1 / 255), cloud, 0), mask


def _smooth_noise(cells: int, rng: np.random.Generator) -> np.ndarray:
    return cv2.resize(
        rng.standard_normal((cells, cells), np.float32), SHAPE[::-1], interpolation=cv2.INTER_CUBIC
    )


def _shaken(shots: Iterator[Shot], rng: np.random.Generator) -> Iterator[Shot]:
    strength, offset = MOST_SHAKE * rng.random(2), np.zeros(2)
    for index, (frame, mask) in enumerate(shots):
        gust = 0.6 + 0.4 * np.sin(index / 15)
        offset = 0.5 * offset + gust * strength * rng.standard_normal(2)
        move = np.column_stack((np.eye(2), offset))
        if mask is not None:
            mask = cv2.warpAffine(mask, move, SHAPE[::-1], flags=cv2.INTER_NEAREST, borderValue=IGNORED)
        yield cv2.warpAffine(frame, move, SHAPE[::-1], borderMode=cv2.BORDER_REPLICATE), mask


def _through_another_sensor(shots: Iterator[Shot], rng: np.random.Generator) -> Iterator[Shot]:
    saturation = 0 if rng.random() < GREY_SHARE else rng.uniform(0.5, 1.4)
    mixing = (saturation * np.eye(3)[rng.permutation(3)] + (1 - saturation) / 3) * rng.uniform(0.55, 1.15)
    deviation = MOST_NOISE * rng.random() ** 2
    grains = rng.standard_normal((2 * SHAPE[0], SHAPE[1], 3 if saturation else 1), np.float32) * deviation
    noise = np.broadcast_to(grains.round(), (2 * SHAPE[0], SHAPE[1], 3)).astype(np.int8, order="C")
    for frame, mask in shots:
        grain = noise[rng.integers(SHAPE[0]) :][: SHAPE[0]]
        yield cv2.add(cv2.transform(frame, mixing), grain, dtype=cv2.CV_8U), mask

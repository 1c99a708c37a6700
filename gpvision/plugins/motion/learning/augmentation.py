"""Varied copies of labelled frames, so that a detector also knows what its few real ones happen to lack."""

from dataclasses import replace

import cv2
import numpy as np

from gpvision.data.pictures import resized
from gpvision.plugins.motion.cues import BLUE, COLOURS, RED, USUAL
from gpvision.plugins.motion.windows.motion_value import GREY
from gpvision.vision.pixels.labelled import LabelledFrame, Truth, widened

GHOST_SHARE, REPAINTED_SHARE = 0.5, 0.7
# The greatest standard deviation of the logarithm of the light's change.
LIGHT_CHANGE = 0.35
# In grey levels.
MOST_NOISE = 4.0
MOST_HABIT, LEAST_CONTRAST = 2.5, 0.55
_RANGE = ("highest", "lowest")
_GREY = np.array(GREY, np.float32) / 256


def augment(example: LabelledFrame, other: LabelledFrame, rng: np.random.Generator) -> LabelledFrame:
    """`other` is another example of the same clip."""
    # What was held would give the answer away.
    example = replace(example, states=example.states | {"stood": np.zeros(1), "hidden": np.zeros(1)})
    example = _in_stale_light(example, rng)
    if rng.random() < GHOST_SHARE:
        example = _with_ghosts(example, other)
    if rng.random() < REPAINTED_SHARE:
        example = _repainted(example, rng)
    example = _faded(example, np.float32(LEAST_CONTRAST ** rng.random()))
    noise = rng.standard_normal(example.frame.shape, np.float32) * (MOST_NOISE * rng.random() ** 2)
    # In a wind, or after objects that were missed, more counts as usual than did in training.
    habits = {name: example.states[name] * np.float32(MOST_HABIT ** rng.random()) for name in USUAL}
    noisy = cv2.add(example.frame, noise, dtype=cv2.CV_8U)
    return replace(example, frame=noisy, states=example.states | habits)


def also_elsewhere(example: LabelledFrame, rng: np.random.Generator) -> LabelledFrame:
    """Its objects appear a second time. Those that were all labelled on a road may later cross a lawn."""
    truth, states, shift = example.truth, dict(example.states), rng.random(2)
    if not truth.objects.any():
        return example

    def shifted(plane: np.ndarray) -> np.ndarray:
        return np.roll(plane, (shift * plane.shape[:2]).round().astype(int), (0, 1))

    def pasted(plane: np.ndarray, cover: np.ndarray) -> np.ndarray:
        return cv2.blendLinear(shifted(plane), plane, shifted(cover), 1 - shifted(cover))

    # The copies were in the last frame too, and moved as the objects did.
    last, motion = states["last_lit"], states["last_motion"]
    busy, back = (resized(states[name], last.shape) for name in ("busy", "back_grey"))
    states["last_lit"] = pasted(last, busy * (np.abs(last - back / 128) > 0.1))
    states["last_motion"] = np.maximum(motion, shifted(motion * busy))
    states["busy"] = np.maximum(states["busy"], shifted(states["busy"]))
    cover = _cover(truth)
    objects = np.maximum(truth.objects * (1 - shifted(cover)), shifted(truth.objects))
    truth = Truth(objects, np.maximum(objects, pasted(truth.known, cover)))
    return replace(example, frame=pasted(example.frame, cover), states=states, truth=truth)


def _cover(truth: Truth) -> np.ndarray:
    """The objects, with the unknown pixels at their rims."""
    return np.maximum(truth.objects, (1 - truth.known) * cv2.blur(widened(truth.objects, 5), (3, 3)))


def _in_stale_light(example: LabelledFrame, rng: np.random.Generator) -> LabelledFrame:
    """The light has changed unevenly, by place and by tone, and the slow background has not caught up."""
    states, strength = dict(example.states), LIGHT_CHANGE * rng.random()
    grey = states["back_grey"]

    def smooth_noise(cells: int, shape: tuple[int, ...]) -> np.ndarray:
        noise = rng.standard_normal((cells, cells), np.float32)
        return strength * cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC)

    by_tone = strength * np.interp(grey, np.linspace(0, 255, 5), rng.standard_normal(5))
    gain = np.exp(smooth_noise(int(2 ** rng.uniform(1, 4.5)), grey.shape) + by_tone).astype(np.float32)
    states["back_grey"] = np.minimum(grey * gain, 255)
    states["recent"] = states["recent"] * resized(gain, states["recent"].shape) ** np.float32(0.3)
    for name in _RANGE:
        states[name] = states[name] * resized(gain, states[name].shape)
    for name in ("back_blue", "back_red"):
        shape = states[name].shape
        states[name] = states[name] * resized(gain, shape) + 8 * smooth_noise(3, shape)
    return replace(example, states=states)


def _faded(example: LabelledFrame, contrast: np.float32) -> LabelledFrame:
    """Everything has less contrast than the overall light suggests, as in haze or under a bright sky at dusk."""
    names = (*COLOURS.values(), *USUAL, "last_lit", "last_motion", "recent", *_RANGE)
    states = example.states | {name: example.states[name] * contrast for name in names}
    return replace(example, frame=cv2.convertScaleAbs(example.frame, alpha=float(contrast)), states=states)


def _with_ghosts(example: LabelledFrame, other: LabelledFrame) -> LabelledFrame:
    """The background still holds the objects of `other`, which have left."""
    ghosts = other.truth.objects * (widened(example.truth.objects, 9) == 0)
    pixels = other.frame / np.float32(other.states["last_gain"].item() or 1)
    states = dict(example.states)
    for name, weights in zip(COLOURS.values(), (GREY, BLUE, RED), strict=True):
        plane = pixels @ np.array(weights, np.float32) / 256
        shape = states[name].shape
        states[name] = states[name] + resized(ghosts, shape) * (resized(plane, shape) - states[name])
    return replace(example, states=states)


def _repainted(example: LabelledFrame, rng: np.random.Generator) -> LabelledFrame:
    """The objects have another colour and brightness."""
    truth, frame = example.truth, example.frame.astype(np.float32)
    if not truth.objects.any():
        return example
    cover, grey = _cover(truth), frame @ _GREY
    tints = (frame - grey[..., np.newaxis])[..., rng.permutation(3)] * rng.uniform(0, 1.2)
    shift = rng.uniform(40, 210) - np.average(grey, weights=cover) - tints @ _GREY
    frame += cover[..., np.newaxis] * (((grey + shift)[..., np.newaxis] + tints).clip(0, 255) - frame)
    # The last frame showed them in that colour too, as far as they were found.
    last, busy = example.states["last_lit"], example.states["busy"]
    last = last + resized(busy, last.shape) * resized(frame @ _GREY - grey, last.shape) / 128
    return replace(example, frame=frame.round().astype(np.uint8), states=example.states | {"last_lit": last})

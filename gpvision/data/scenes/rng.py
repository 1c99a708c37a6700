"""Randomness that can be looked up at any time or place, with no state carried from frame to frame."""

import zlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

Option = TypeVar("Option")


def generator(seed: int, purpose: str, index: int = 0) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), index % 2**64])


def pick(rng: np.random.Generator, options: Sequence[Option]) -> Option:
    return options[int(rng.integers(len(options)))]


def slots(number: int, period: float, lifetime: float) -> range:
    """The time slots, one each `period`, that began within about `lifetime` before this frame."""
    return range(int((number - lifetime) // period), int(number // period) + 1)


class Wander:
    """A smooth signal, mostly within ±1, that turns about once a `period` and never repeats."""

    def __init__(self, rng: np.random.Generator, period: float) -> None:
        self._rates = 2 * np.pi / period * np.array([0.45, 0.75, 1.1, 1.6]) * rng.uniform(0.85, 1.15, 4)
        self._phases = rng.uniform(0, 2 * np.pi, 4)

    def __call__(self, time: float | np.ndarray) -> np.ndarray:
        return np.sin(np.multiply.outer(time, self._rates) + self._phases).sum(axis=-1) / 2.5

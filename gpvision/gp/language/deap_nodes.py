"""What DEAP's own functions need in order to work on our trees."""

import random
import sys
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from deap import gp

from gpvision.gp.language.primitives import RegionPrimitive

# The argument of the function that `deap.gp.compile` makes of a tree on cutouts.
CUTOUT = "cutout"


class OwnName(str):
    """A DEAP node names its function and does not hold it, so this tells our `log` from somebody else's."""


@cache
def ephemeral(kind: type, low: float, high: float) -> Any:
    """The class of a language's constants. Equal trees must share it, as DEAP compares nodes' classes."""
    return gp.MetaEphemeral(f"{kind.__name__}_constant", partial(_draw, kind is not float, low, high), kind)


def _draw(whole: bool, low: float, high: float) -> float:
    return random.randint(int(low), int(high)) if whole else random.uniform(low, high)


def _cutout(shape: tuple[int, ...]) -> np.ndarray:
    """A tree's text does not hand the cutout to `AVG`, so it is taken from the compiled tree's own argument."""
    return np.reshape(sys._getframe(2).f_locals[CUTOUT], shape)


@dataclass(frozen=True)
class Pixels:
    """Stands for `Att` in a compiled tree."""

    shape: tuple[int, ...]

    def __getitem__(self, index: int) -> np.float32:
        return np.float32(_cutout(self.shape).flat[index])


@dataclass(frozen=True)
class Region:
    """Stands for a region primitive in a compiled tree."""

    primitive: RegionPrimitive
    shape: tuple[int, ...]
    plane: int

    def __call__(self, *corners: float) -> np.float32:
        return self.primitive.of_plane(
            _cutout(self.shape).reshape(-1, *self.shape[-2:])[self.plane], *corners
        )

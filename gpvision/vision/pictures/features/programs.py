"""Feature programs: trees that turn a picture into a vector.

    program = DESCRIPTOR(plane, window, shrink, rows, columns) | concat(program, program)
    window  = whole | crop(x, y, width, height)

`plane` is a tree of filters, whose result is made `shrink` times smaller. A crop's centre and sides are shares of
the plane's. The descriptor pools the window over a grid of `rows` and `columns`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.vision.filters.primitives import PLANE, parameter
from gpvision.vision.filters.stacks import stacked
from gpvision.vision.filters.trees import Call, Tree, filter_set
from gpvision.vision.pictures.features import kernels
from gpvision.vision.pictures.features.descriptors import DESCRIPTORS
from gpvision.vision.planes.store import padded

WHOLE = "whole"
SHRINKS = (1, 2, 4)
# The DEAP types.
Features, Window = type("Features", (), {}), type("Window", (), {})
Shrink: Any = parameter("Shrink", *SHRINKS)
Cells: Any = parameter("Cells", 1, 2, 3, 4, 6, 8, 12, 16, 24)
Centre: Any = parameter("Centre", *(k / 20 for k in range(2, 19)))
Side: Any = parameter("Side", 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)

Crop = tuple[float, float, float, float]
_WHOLE_CROP = (0.5, 0.5, 1.0, 1.0)
# In nodes, without filters: on the whole plane, and on a crop.
SMALLEST_PROGRAM, CROPPED_PROGRAM = 6, 10
# Of `random_program`s.
_CROPPED_SHARE, _SQUARE_SHARE, _ONE_CELL_SHARE = 0.3, 0.6, 0.15


class Block(NamedTuple):
    """One descriptor in a program, with its arguments."""

    descriptor: str
    plane: Tree
    crop: Crop
    shrink: int
    rows: int
    columns: int

    @classmethod
    def of(cls, call: Call) -> Self:
        plane, window, *counts = call.arguments
        crop: Any = window.arguments if isinstance(window, Call) else _WHOLE_CROP
        if counts[0] not in SHRINKS or any(type(each) is not int or each < 1 for each in counts):
            raise InputError(f"{call} has an impossible size")
        return cls(call.name, plane, crop, *counts)  # type: ignore[arg-type]

    @property
    def octaves(self) -> int:
        return SHRINKS.index(self.shrink)

    def box(self, shape: Sequence[int]) -> tuple[int, int, int, int]:
        """The window's top, left, height and width on a plane of that shape. It is moved to lie within it."""
        x, y, *shares = self.crop
        height, width = (
            min(max(round(share * side), 1), side) for share, side in zip(shares[::-1], shape, strict=True)
        )
        top = min(max(round(y * shape[0] - height / 2), 0), shape[0] - height)
        left = min(max(round(x * shape[1] - width / 2), 0), shape[1] - width)
        return top, left, height, width

    def grid(self, shape: Sequence[int]) -> tuple[int, int]:
        """No cell is smaller than a pixel."""
        height, width = self.box(shape)[2:]
        return min(self.rows, height), min(self.columns, width)

    def cropped(self, planes: np.ndarray) -> np.ndarray:
        top, left, height, width = self.box(planes.shape[1:])
        return np.ascontiguousarray(planes[:, top : top + height, left : left + width])

    def features(self, planes: np.ndarray) -> np.ndarray:
        """A row for each of a stack of the values of `plane`, once they are shrunk."""
        values = DESCRIPTORS[self.descriptor](self.cropped(planes), *self.grid(planes.shape[1:]))
        return np.asarray(values, np.float32).reshape(len(planes), -1)


def blocks_of(program: Any) -> Iterator[Block]:
    """In the order in which their features are joined."""
    if program.name == "concat":
        for part in program.arguments:
            yield from blocks_of(part)
    else:
        yield Block.of(program)


def halved(planes: np.ndarray, times: int = 1) -> np.ndarray:
    for _ in range(times):
        count, height, width = planes.shape
        out = padded((count, -(-height // 2), -(-width // 2)), np.float32, zeroed=False)
        kernels.halved(out, planes)
        planes = out
    return planes


def _describe(name: str, plane: np.ndarray, crop: Crop, *sizes: int) -> np.ndarray:
    block = Block(name, "", crop, *sizes)
    features = block.features(halved(stacked(np.reshape(plane, (-1, *plane.shape[-2:]))), block.octaves))
    return features.reshape(*plane.shape[:-2], -1)


def _concat(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.concatenate((first, second), axis=-1)


def _crop(*crop: float) -> tuple[float, ...]:
    return crop


def feature_set(
    inputs: Sequence[str], filters: Iterable[str] | None = None, descriptors: Iterable[str] | None = None
) -> gp.PrimitiveSetTyped:
    """A DEAP primitive set of feature programs. Compiled, a tree takes a plane or a stack of them for each input.

    Parameters
    ----------
    inputs : the names of the planes that a tree may read.
    filters, descriptors : the names of the primitives; by default all that are registered.
    """
    pset = filter_set(inputs, filters, Features)
    for name in dict.fromkeys(DESCRIPTORS if descriptors is None else descriptors):
        pset.addPrimitive(partial(_describe, name), [PLANE, Window, Shrink, Cells, Cells], Features, name)
    pset.addPrimitive(_concat, [Features, Features], Features, "concat")
    pset.addPrimitive(_crop, [Centre, Centre, Side, Side], Window, "crop")
    pset.addTerminal(_WHOLE_CROP, Window, WHOLE)
    for kind in (Shrink, Cells, Centre, Side):
        for value in kind.values:
            pset.addTerminal(value, kind)
    return pset


def random_program(planes: Sequence[Tree], descriptors: Sequence[str], rng: np.random.Generator) -> Call:
    """A descriptor on one of those planes, whose window and grid are apt to be useful."""

    def drawn(values: Sequence[Any]) -> Any:
        return values[int(rng.integers(len(values)))]

    crop = Call("crop", tuple(drawn(kind.values) for kind in (Centre, Centre, Side, Side)))
    window = crop if rng.random() < _CROPPED_SHARE else WHOLE
    rows = drawn(Cells.values)
    columns = rows if rng.random() < _SQUARE_SHARE else drawn(Cells.values)
    if rng.random() < _ONE_CELL_SHARE:
        rows = columns = 1
    return Call(drawn(descriptors), (drawn(planes), window, drawn(SHRINKS), rows, columns))

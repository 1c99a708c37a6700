"""Run one primitive on a stack of planes, of shape (count, height, width), by the graph's own steps.

All of a primitive's steps are taken on one picture before the next, so what lies between them stays in the cache.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gpvision.errors import InputError
from gpvision.jit import kernel
from gpvision.vision.filters.primitives import FILTERS, PLANE, FilterPrimitive
from gpvision.vision.planes.graph import COARSEST, SCALAR, Graph, Plane
from gpvision.vision.planes.steps import encoded, run_steps
from gpvision.vision.planes.store import ADDRESS, COLUMNS, HEIGHT, LANES, WIDTH, Store, padded

# Planes of one size share buffers, so every level must have a size of its own.
_ANY_SHAPE = (1, 1 << COARSEST)


class Recipe(NamedTuple):
    """A primitive with its parameters, for planes of any size."""

    steps: np.ndarray
    # For each plane. Buffer 0 is the output's, and the inputs' follow.
    levels: np.ndarray
    buffers: np.ndarray
    # Its time, in passes of simple arithmetic over the plane, and how many pixels away it reads.
    cost: float
    reach: int

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        """The inputs are as `stacked` gives them, and so is the result."""
        out = padded(inputs[0].shape, np.float32, zeroed=False)
        operands = np.array([each.__array_interface__["data"][0] for each in (out, *inputs)], np.int64)
        _run(self.steps, self.levels, self.buffers, operands, *out.shape)
        return out


def stacked(planes: Any) -> np.ndarray:
    """A float32 copy, with the room after it that the kernels need."""
    stack = padded(np.shape(planes), np.float32, zeroed=False)
    stack[...] = planes
    return stack


def recipe(name: str, arguments: tuple[Any, ...]) -> Recipe:
    """Of the arguments, only the parameters count."""
    primitive = FILTERS[name]
    pairs = zip(primitive.arguments, arguments, strict=True)
    return _recipe(name, primitive, tuple([None if kind is PLANE else each for kind, each in pairs]))


@cache
def _recipe(name: str, primitive: FilterPrimitive, parameters: tuple[Any, ...]) -> Recipe:
    arguments = [f"given_{k}" if value is None else value for k, value in enumerate(parameters)]
    given = [Plane(each, "setting", 0) for each in arguments if isinstance(each, str)]
    graph = Graph(given)
    root = primitive.declare(graph, *arguments)
    if graph[root].level or graph.states or any(plane.level == SCALAR for plane in graph.planes.values()):
        raise InputError(f"filter {name!r} must give a plane of its inputs' size, from the pixels nearby")
    root = graph.formula(root) if graph[root] in given else root
    computed = [plane for plane in graph.needed_for([root], {}) if plane not in given]
    planes, operands = [*given, *computed], [root, *(plane.name for plane in given)]
    store = Store(planes, operands, _ANY_SHAPE)
    addresses = store.table[:, ADDRESS].tolist()
    order = list(dict.fromkeys([*(addresses[row] for row in store.rows(operands)), *addresses]))
    programs = {plane.name: plane.program for plane in computed if plane.operation == "map"}
    return Recipe(
        encoded(computed, programs, graph, store),
        np.array([plane.level for plane in planes]),
        np.array(list(map(order.index, addresses))),
        sum(plane.cost for plane in computed),
        graph.reach([root], {}),
    )


def run_primitive(name: str, *arguments: Any) -> np.ndarray:
    """On single planes or stacks of them, as `deap.gp.compile` calls it."""
    planes = [each for kind, each in zip(FILTERS[name].arguments, arguments, strict=True) if kind is PLANE]
    shape = np.shape(planes[0])
    if len(shape) < 2 or 0 in shape or any(np.shape(each) != shape for each in planes):
        raise InputError(f"{name} takes planes of one height and width, not {list(map(np.shape, planes))}")
    stacks = (stacked(np.reshape(each, (-1, *shape[-2:]))) for each in planes)
    return recipe(name, arguments)(*stacks).reshape(shape)


@kernel
def _run(
    steps: np.ndarray,
    levels: np.ndarray,
    buffers: np.ndarray,
    operands: np.ndarray,
    count: int,
    height: int,
    width: int,
) -> None:
    room = (height * width // LANES + 2) * LANES
    scratch = np.empty((buffers.max() + 1 - len(operands)) * room + LANES, np.float32)
    first = -(-np.int64(scratch.ctypes.data) // 64) * 64
    table, no_bands = np.empty((len(levels), COLUMNS), np.int64), np.empty((3, 0, 0), np.uint8)
    for row, level in enumerate(levels):
        table[row, HEIGHT], table[row, WIDTH] = -(-height >> level), -(-width >> level)
        table[row, ADDRESS] = first + 4 * room * (buffers[row] - len(operands))
    for picture in range(count):
        for row, buffer in enumerate(buffers):
            if buffer < len(operands):
                table[row, ADDRESS] = operands[buffer] + 4 * picture * height * width
        run_steps(steps, table, no_bands)
    # numba frees an array after its last use by name.
    scratch[0] = 0

"""Run many operations in one call. A frame takes over a hundred, and a call from Python costs as much as most."""

import numpy as np

from gpvision.gp.kernels.machine import call_block_function
from gpvision.jit import kernel
from gpvision.plugins.motion.planes import kernels
from gpvision.plugins.motion.planes.fusing import fused
from gpvision.plugins.motion.planes.graph import NEIGHBOURS, Graph, Plane
from gpvision.plugins.motion.planes.store import ADDRESS, Store, plane_at

_OPERATIONS = ("map", "channel", "avg", "max", "min", "halve", "double", "mean")
_MAP, _CHANNEL, _AVG, _MAX, _MIN, _HALVE, _DOUBLE, _MEAN, _NEIGHBOUR = range(9)
# A step's columns: the operation, the type of what `channel` writes or `halve` reads, three constants,
# and then the rows of its output and its inputs in the store.
_TYPE, _CONSTANTS, _PLANES = 1, 2, 5
_TYPES = (np.float32, np.uint8, np.int8)
_FLOAT, _UNSIGNED, _SIGNED = range(3)


def encoded(planes: list[Plane], graph: Graph, store: Store) -> np.ndarray:
    steps = np.zeros(
        (len(planes), _PLANES + 2 + max((len(plane.inputs) for plane in planes), default=0)), np.int64
    )
    for step, plane in zip(steps, planes, strict=True):
        constants = [fused(plane, graph, store).address] if plane.operation == "map" else plane.weights
        constants = NEIGHBOURS.get(plane.operation, constants)
        step[0] = _NEIGHBOUR if plane.operation in NEIGHBOURS else _OPERATIONS.index(plane.operation)
        step[_TYPE] = _TYPES.index(store[(*plane.inputs, plane.name)[0]].dtype.type)
        step[_CONSTANTS:][: len(constants)] = constants
        step[_PLANES:][: 1 + len(plane.inputs)] = store.rows([plane.name, *plane.inputs])
    return steps


@kernel
def run_steps(steps: np.ndarray, table: np.ndarray, bands: np.ndarray) -> None:
    # What a fused map is given: the number of pixels, and then the planes' addresses.
    words = np.empty(1 + steps.shape[1] - _PLANES, np.int64)
    for step in steps:
        operation, a, b, c = step[0], step[_CONSTANTS], step[_CONSTANTS + 1], step[_CONSTANTS + 2]
        out, source = plane_at(table, step[_PLANES]), plane_at(table, step[_PLANES + 1])
        if operation == _MAP:
            words[0] = out.size
            for k in range(1, len(words)):
                words[k] = table[step[_PLANES + k - 1], ADDRESS]
            call_block_function(a, words.ctypes.data, words.ctypes.data + 8)
        elif operation == _CHANNEL and step[_TYPE] == _FLOAT:
            kernels.channel(out, bands, a, b, c)
        elif operation == _CHANNEL:
            kernels.channel(plane_at(table, step[_PLANES], np.uint8), bands, a, b, c)
        elif operation == _AVG:
            kernels.average(out, source)
        elif operation == _MAX:
            kernels.highest(out, source)
        elif operation == _MIN:
            kernels.lowest(out, source)
        elif operation == _HALVE and step[_TYPE] == _UNSIGNED:
            kernels.halve(out, plane_at(table, step[_PLANES + 1], np.uint8))
        elif operation == _HALVE and step[_TYPE] == _SIGNED:
            kernels.halve(out, plane_at(table, step[_PLANES + 1], np.int8))
        elif operation == _HALVE:
            kernels.halve(out, source)
        elif operation == _DOUBLE:
            kernels.double(out, source)
        elif operation == _MEAN:
            kernels.mean(out, source)
        else:
            kernels.neighbour(out, source, a, b)

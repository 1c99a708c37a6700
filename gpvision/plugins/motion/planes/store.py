"""The planes' memory, as Python and as compiled code see it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from gpvision.gp.kernels.machine import pointer_to
from gpvision.plugins.motion.planes.graph import Plane

ADDRESS, HEIGHT, WIDTH = range(3)


def storage_types(planes: Sequence[Plane], outputs: Iterable[str]) -> dict[str, type]:
    """Bytes where they hold the values exactly and every reader takes them, as memory traffic sets the speed."""
    narrow: dict[str, type] = {}
    for plane in planes:
        if (plane.operation == "channel" and min(plane.weights) >= 0) or plane.whole:
            narrow[plane.name] = np.uint8
        elif plane.operation == "channel" and sum(plane.weights) == 0 and max(map(abs, plane.weights)) < 128:
            narrow[plane.name] = np.int8
    # A state shares its arrays with its source, so a chain of them has one type.
    sources = {plane.name: plane.inputs[0] for plane in planes if plane.operation == "state"}

    def origin(name: str) -> str:
        for _ in sources:
            name = sources.get(name, name)
        return name

    others = (plane for plane in planes if plane.operation not in ("map", "halve", "state"))
    wide = {origin(name) for name in (*outputs, *(name for plane in others for name in plane.inputs))}
    return {
        plane.name: np.float32 if origin(plane.name) in wide else narrow.get(origin(plane.name), np.float32)
        for plane in planes
    }


def buffers(planes: Sequence[Plane], outputs: Iterable[str], kinds: Mapping[str, Hashable]) -> dict[str, int]:
    """Each plane's buffer. After its last reader, a plane leaves it to the next of its kind."""
    lasting = [plane for plane in planes if plane.operation in ("state", "setting")]
    kept = {*outputs, *(name for plane in lasting for name in (plane.name, *plane.inputs))}
    last_reader = {name: plane for plane in planes for name in plane.inputs}
    numbers, slots = count(), {}
    free: defaultdict[Hashable, list[int]] = defaultdict(list)
    for plane in planes:
        spare = free[kinds[plane.name]]
        slots[plane.name] = spare.pop() if spare and plane.name not in kept else next(numbers)
        for name in dict.fromkeys(plane.inputs):
            if last_reader[name] is plane and name in slots and name not in kept:
                free[kinds[name]].append(slots[name])
    return slots


class Store:
    """`table` has one row a plane, so that a kernel can be told of any number of planes at once."""

    def __init__(self, planes: Sequence[Plane], outputs: Sequence[str], shape: tuple[int, int]) -> None:
        types = storage_types(planes, outputs)
        kinds = {plane.name: (plane.shape(shape), types[plane.name]) for plane in planes}
        slots = buffers(planes, outputs, kinds)
        memory: dict[int, np.ndarray] = {slot: np.zeros(*kinds[name]) for name, slot in slots.items()}
        arrays = [memory[slots[plane.name]] for plane in planes]
        self._arrays = {array.ctypes.data: array for array in arrays}
        self._rows = {plane.name: row for row, plane in enumerate(planes)}
        self.table = np.array([(array.ctypes.data, *array.shape) for array in arrays], np.int64)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[self.table[self._rows[name], ADDRESS]]

    def rows(self, names: Iterable[str]) -> list[int]:
        return [self._rows[name] for name in names]

    def swapping(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """The order of the table's rows in which each pair in turn has exchanged its arrays."""
        order = np.arange(len(self.table))
        for first, second in map(self.rows, pairs):
            order[[first, second]] = order[[second, first]]
        return order


@register_jitable
def plane_at(table: np.ndarray, row: int, dtype: Any = np.float32) -> np.ndarray:
    return numba.carray(pointer_to(table[row, ADDRESS]), (table[row, HEIGHT], table[row, WIDTH]), dtype)

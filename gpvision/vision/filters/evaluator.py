"""The values of many trees of filters on one stack of pictures, with equal subtrees computed once."""

import math
from collections import OrderedDict
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any

import numpy as np

from gpvision.vision.filters.primitives import FILTERS
from gpvision.vision.filters.stacks import recipe, stacked
from gpvision.vision.filters.trees import Call, Tree, subtrees


class FilterEvaluator:
    """`evaluator(tree)` has the shape (count, height, width), and must not be changed. Threads may share one.

    `source` gives an input's planes by its name, when they are first needed. `others` has the functions of any
    primitives that are no filters. The subtrees that were used last are kept, within `cache_mb`.
    """

    def __init__(
        self,
        source: Callable[[str], np.ndarray],
        cache_mb: float = 256,
        others: Mapping[str, Callable[..., np.ndarray]] | None = None,
    ) -> None:
        self._source, self._others, self._room = source, others or {}, cache_mb * 2**20
        self._inputs: dict[str, np.ndarray] = {}
        self._kept: OrderedDict[Call, np.ndarray] = OrderedDict()
        self._lock = Lock()

    def __call__(self, tree: Tree) -> Any:
        if isinstance(tree, str):
            if tree not in self._inputs:
                self._inputs[tree] = stacked(self._source(tree))
            return self._inputs[tree]
        if not isinstance(tree, Call):
            return tree
        with self._lock:
            if (values := self._kept.get(tree)) is not None:
                self._kept.move_to_end(tree)
                return values
        operands = list(map(self, tree.arguments))
        if tree.name in self._others:
            values = self._others[tree.name](*operands)
        else:
            values = recipe(*tree)(*(each for each in operands if isinstance(each, np.ndarray)))
        self._keep(tree, values)
        return values

    def _keep(self, tree: Call, values: np.ndarray) -> None:
        with self._lock:
            if tree not in self._kept:
                self._kept[tree] = values
                self._room -= values.nbytes
            while self._room < 0 and self._kept:
                self._room += self._kept.popitem(last=False)[1].nbytes


def cost_of(tree: Tree) -> float:
    """The time that its filters take, in passes of simple arithmetic over a plane."""
    calls = dict.fromkeys(each for each in subtrees(tree) if isinstance(each, Call))
    return sum(recipe(*call).cost for call in calls if call.name in FILTERS)


def reach_of(tree: Tree, inputs: Callable[[str], float] = lambda _: 0) -> float:
    """How many pixels away a tree of filters reads, given the same of its inputs."""
    if isinstance(tree, Call):
        return recipe(*tree).reach + max(reach_of(each, inputs) for each in tree.arguments)
    return inputs(tree) if isinstance(tree, str) else -math.inf

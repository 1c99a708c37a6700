"""Finished programs, made ready once to run on frame after frame."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Call, Constant, Input, Node
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitives import CompiledPrimitive
from gpvision.simd.emitting import constant


class CompiledProgram:
    """Runs on one thread, and fastest when each call is given the same float32 array, refilled.

    A call may overwrite the last one's result, so give each thread its own. It can be pickled and copied.
    """

    def __init__(self, genes: np.ndarray, language: Language) -> None:
        self._genes, self._language = genes, language
        self._bound: tuple[Any, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledProgram, (self._genes, self._language)

    def on_columns(self, columns: np.ndarray, count: int | None = None) -> np.ndarray:
        """The outputs for the first `count` cases of a table that has one row for each input."""
        run = self._prepared(lambda: Cases.of(columns.T), columns)
        return run(columns.shape[1] if count is None else count)[0]

    def on_windows(self, picture: np.ndarray, tops: np.ndarray, lefts: np.ndarray) -> np.ndarray:
        """The outputs for the windows at those corners, in their shape. The corners must not change in place."""
        cases = partial(Cases.windows, picture, self._language.shape[-2:], tops, lefts)
        return self._prepared(cases, picture, tops, lefts)(tops.size)[0].reshape(tops.shape)

    def _prepared(self, make_cases: Callable[[], Cases], *arrays: np.ndarray) -> Callable[[int], np.ndarray]:
        """The instructions hold addresses, so they serve for as long as the arrays are the same objects."""
        if [*map(id, arrays)] != [*map(id, self._bound)]:
            cases = make_cases()
            evaluator = Evaluator(self._language, cases, threads=1)
            self._run = evaluator.prepare(*evaluator.share(Population.of([self._genes])))
            self._bound = arrays if np.may_share_memory(cases.values, arrays[0]) else ()
        return self._run


def can_emit(language: Language) -> bool:
    return all(isinstance(primitive, CompiledPrimitive) for primitive in language.primitives)


def emit_tree(context: Any, builder: Any, root: Node, read: Callable[[int], Any], lanes: int) -> Any:
    """LLVM instructions for a tree's output on `lanes` cases, for a loop whose `read(k)` gives input k."""
    match root:
        case Input(index):
            return read(index)
        case Constant(value):
            return constant(value, np.dtype(np.float32), lanes)
        case Call(operation, arguments) if isinstance(operation.primitive, CompiledPrimitive):
            operands = [emit_tree(context, builder, argument, read, lanes) for argument in arguments]
            return operation.primitive.emit(context, builder, operands, lanes)
    raise TypeError(f"{root} cannot be part of a compiled loop")

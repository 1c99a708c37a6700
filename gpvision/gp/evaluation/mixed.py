"""Run trees of which the kernels can run only parts: those with pictures, vectors or other values, and with ADFs.

A user's function is called for each case, and once in all if it reads no argument. Whatever lies between such
calls and is arithmetic goes to the kernels. Equal subtrees are computed once, and kept within a budget.
"""

import sys
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.sharing import Graph
from gpvision.gp.language.language import Language, shortest_decimal
from gpvision.gp.language.nodes import Call, Constant, Input, Leaf, Node, nest
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitive_set import AdfCall, Argument, Branches, PsetLanguage, argument_types
from gpvision.gp.language.primitives import PythonPrimitive


@dataclass(frozen=True, eq=False)
class ObjectCases:
    """Cases of any types: for each argument of a primitive set, a sequence with its value in each case."""

    columns: list[Sequence[Any]]

    @classmethod
    def of(cls, data: Any, arguments: int) -> "ObjectCases":
        """From one row of arguments a case or, where there is one argument, from its values."""
        if isinstance(data, ObjectCases):
            return data
        if isinstance(data, Cases):
            data = data.to_array()
        elif hasattr(data, "to_numpy"):
            data = data.to_numpy()
        if not len(data):
            raise InputError("there are no cases")
        is_row_of_one = isinstance(data[0], tuple | list | np.ndarray) and len(data[0]) == 1
        if np.isscalar(data[0]) or (arguments == 1 and not is_row_of_one):
            columns = [data]
        else:
            is_table = isinstance(data, np.ndarray) and data.ndim >= 2
            columns = list(data.swapaxes(0, 1) if is_table else zip(*data, strict=True))
        if len(columns) != arguments:
            raise InputError(f"the primitive set has {arguments} arguments, and a case has {len(columns)}")
        return cls(columns)

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, indices: np.ndarray) -> "ObjectCases":
        return ObjectCases([[column[index] for index in indices] for column in self.columns])


def language_of(psets: Any, data: Any) -> Language:
    """The data show which of the sets' types are real numbers, as an untyped set does not say."""
    if isinstance(language := getattr(psets, "language", psets), Language):
        return language
    types = argument_types(psets if isinstance(psets, gp.PrimitiveSetTyped) else psets[0])
    if not types:
        raise InputError("the primitive set needs an argument, through which it reads a case")
    columns_of_type = defaultdict(list)
    for kind, column in zip(types, ObjectCases.of(data, len(types)).columns, strict=True):
        columns_of_type[kind].append(column)
    real = [
        kind for kind, columns in columns_of_type.items() if kind not in (int, bool) and _are_real(columns)
    ]
    return PsetLanguage(psets, real)


def _are_real(columns: list[Sequence[Any]]) -> bool:
    """Whole numbers count, unless they are all the zeros and ones of a Boolean problem."""
    if not all(isinstance(column[0], Real | np.bool_) for column in columns):
        return False
    return any(np.asarray(each).dtype.kind == "f" or not np.isin(each, (0, 1)).all() for each in columns)


def cases_for(language: Language, data: Any) -> Any:
    """`Cases`, or `ObjectCases` where the kernels cannot run the language alone."""
    if not isinstance(language, PsetLanguage) or (isinstance(data, Cases) and language.is_numeric):
        return Cases.of(data)
    cases = ObjectCases.of(data, len(language.pset.arguments))
    return Cases.of(np.array(cases.columns, np.float32).T) if language.is_numeric else cases


def evaluator_for(language: Language, cases: Any, **options: Any) -> Any:
    return (MixedEvaluator if isinstance(cases, ObjectCases) else Evaluator)(language, cases, **options)


@dataclass(frozen=True)
class _Same:
    """The value of a subtree that reads no argument."""

    value: Any


class MixedEvaluator:
    def __init__(
        self,
        language: Any,
        cases: ObjectCases,
        *,
        threads: int | None = None,
        cache_mb: float = 256,
        **_: Any,
    ) -> None:
        self.language, self.cases, self._threads, self._room = language, cases, threads, cache_mb * 2**20
        self._kept: OrderedDict[Node, tuple[Any, int]] = OrderedDict()
        compiled = (each for each in language.primitives if not isinstance(each, PythonPrimitive))
        self._opcodes = {primitive: code for code, primitive in enumerate(compiled, g.FIRST_PRIMITIVE)}
        self._calls: WeakValueDictionary[Any, Call] = WeakValueDictionary()

    def outputs(self, population: Population) -> Any:
        """One row a tree: of float32 if the trees give numbers, and else a list of each case's value."""
        trees = (nest(population.tree(row), self.language) for row in range(len(population.lengths)))
        roots = [self._inlined(tree, {}, None) for tree in trees]
        if self.language.gives_numbers:
            return self._numbers(roots)
        return [list(self._each(self._values(root))) for root in roots]

    def _inlined(self, node: Node, bodies: dict[str, Node], arguments: Sequence[Node] | None) -> Node:
        """The tree with each ADF's body in the place of its calls. `arguments` are those of the body at hand."""
        if isinstance(node, Leaf) and isinstance(node.operation.primitive, Argument):
            return Input(node.payload) if arguments is None else arguments[node.payload]
        if not isinstance(node, Call):
            return node
        primitive = node.operation.primitive
        if isinstance(primitive, Branches):
            names = (pset.name for pset in self.language.psets)
            return self._inlined(node.arguments[0], dict(zip(names, node.arguments, strict=True)), None)
        operands = tuple(self._inlined(each, bodies, arguments) for each in node.arguments)
        if isinstance(primitive, AdfCall):
            return self._inlined(bodies[primitive.name], bodies, operands)
        # Equal calls are one object, in whichever ADF. Written out, nested ADFs would grow exponentially.
        key = id(primitive.function), primitive.arguments, primitive.returns, operands
        return self._calls.setdefault(key, Call(node.operation, operands))

    def _values(self, node: Node) -> Sequence[Any] | _Same:
        if isinstance(node, Input):
            return self.cases.columns[node.index]
        if isinstance(node, Constant | Leaf):
            return _Same(self._literal(node))
        if node not in self._kept:
            self._keep(node, self._computed(node))
        self._kept.move_to_end(node)
        return self._kept[node][0]

    def _literal(self, node: Constant | Leaf) -> Any:
        if isinstance(node, Leaf):
            return self.language.terminals[node.payload][1]
        return node.kind(shortest_decimal(node.value))

    def _computed(self, node: Call) -> Sequence[Any] | _Same:
        primitive = node.operation.primitive
        if not isinstance(primitive, PythonPrimitive):
            return self._numbers([node])[0].astype(primitive.returns).tolist()
        operands = [self._values(each) for each in node.arguments]
        if all(isinstance(each, _Same) for each in operands):
            return _Same(primitive.function(*(each.value for each in operands if isinstance(each, _Same))))
        return list(map(primitive.function, *map(self._each, operands)))

    def _each(self, values: Sequence[Any] | _Same) -> Any:
        if isinstance(values, np.ndarray) and values.ndim == 1:
            return values.tolist()  # Python's numbers, which raise on a division by zero as a user expects.
        return repeat(values.value, len(self.cases)) if isinstance(values, _Same) else values

    def _keep(self, node: Node, values: Sequence[Any] | _Same) -> None:
        each = [values.value] if isinstance(values, _Same) else values
        size = len(each) * (8 + max(getattr(each[0], "nbytes", 0), sys.getsizeof(each[0])))
        self._room -= size
        while self._room < 0 and self._kept:
            self._room += self._kept.popitem(last=False)[1][1]
        self._kept[node] = values, size

    def _numbers(self, roots: list[Node]) -> np.ndarray:
        """The kernels run the top of each tree, on a table of the values of what lies below it."""
        places: dict[Node, int] = {}
        genes: list[int] = []
        children: list[list[int]] = []
        columns: list[Node] = []

        def place(node: Node) -> int:
            if node not in places:
                below = []
                if isinstance(node, Call) and node.operation.primitive in self._opcodes:
                    gene, below = self._opcodes[node.operation.primitive], list(map(place, node.arguments))
                elif isinstance(node, Constant | Leaf):
                    gene = g.constant_gene(g.CONSTANT, self._literal(node))
                else:
                    gene = g.gene_of(g.INPUT, len(columns))
                    columns.append(node)
                places[node] = len(genes)
                genes.append(gene)
                children.append(below + [-1] * (g.MAX_ARITY - len(below)))
            return places[node]

        with np.errstate(over="ignore"):
            tops = np.array(list(map(place, roots)), np.int64)
            table = np.empty((max(1, len(columns)), len(self.cases)), np.float32)
            for row, values in zip(table, map(self._values, columns), strict=False):
                row[:] = values.value if isinstance(values, _Same) else values
        graph = Graph(
            np.array(genes, np.int64), np.array(children, np.int32), np.zeros(len(genes), np.uint64)
        )
        evaluator = Evaluator(
            Language([*self._opcodes], len(table)), Cases.of(table.T), threads=self._threads
        )
        return evaluator.prepare(graph, tops)(len(self.cases))

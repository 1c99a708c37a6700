"""A user's own DEAP primitive set as a language: any types, functions, terminals, ephemerals and ADFs."""

import copy
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any, NoReturn, TypeAlias

import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.language import Language, Operation
from gpvision.gp.language.operations import built_in, built_in_like
from gpvision.gp.language.primitives import (
    LeafPrimitive,
    NumpyPrimitive,
    Primitive,
    PythonPrimitive,
    agrees_with_its_function,
    primitive_for,
)

PrimitiveSets: TypeAlias = gp.PrimitiveSetTyped | Sequence[gp.PrimitiveSetTyped]
# Each evolution draws this many values of each ephemeral, for its new leaves.
EPHEMERAL_DRAWS = 256


class Argument(LeafPrimitive):
    """A leaf that gives the main tree's or an ADF's argument at the gene's payload."""


class Literal(LeafPrimitive):
    """A leaf that gives the value of the language's terminal at the gene's payload."""


class AdfCall(PythonPrimitive):
    """Calls the tree of the set that has its name."""


class Branches(PythonPrimitive):
    """The root of a program with ADFs. Below it are the main tree and then each ADF's."""


class PsetLanguage(Language):
    """`psets` is one set, or the main one and then its ADFs', as `deap.gp.compileADF` takes them.

    `numeric` has the types, beyond `float` and `bool`, whose values are real numbers. The first of them is held in
    genes as the built-in languages' numbers are. Each ADF has types of its own, which keeps crossover within it.
    """

    def __init__(self, psets: PrimitiveSets, numeric: Sequence[type] = ()) -> None:
        self.psets = [psets] if isinstance(psets, gp.PrimitiveSetTyped) else list(psets)
        self.pset, self.numeric = self.psets[0], (*numeric, float, bool)
        super().__init__((), max(1, len(self.pset.arguments)), self.pset.arguments or ["_"])
        self.types: list[Hashable] = [(0, self.numeric[0]), (0, bool), "unused"]
        self.terminals: list[tuple[gp.Terminal, Any]] = []
        self.added: list[str] = []
        self._leaves: list[tuple[int, Any]] = []
        self._payloads: dict[Any, int] = {}
        self._nodes: list[Any] = []
        self._opcodes: dict[Hashable, int] = {}
        for branch, pset in enumerate(self.psets):
            for node in _nodes_of(pset):
                if isinstance(node, gp.Primitive):
                    self._add_call(branch, node, self._primitive(pset, node))
                else:
                    self._add_leaf(branch, node)
        self.root = self._type((0, self.pset.ret))
        self.gives_numbers = self.pset.ret in self.numeric
        if len(self.psets) > 1:
            trees = [(branch, pset.ret) for branch, pset in enumerate(self.psets)]
            root = gp.Primitive("branches", [pset.ret for pset in self.psets], self.pset.ret)
            self._add(Branches, Branches("branches", None, ()), trees, Branches, root)
            self.root = self._type(Branches)

    def _type(self, kind: Hashable) -> int:
        if kind not in self.types:
            self.types.append(kind)
        return self.types.index(kind)

    def _is_plain(self, branch: int, kind: type) -> bool:
        """Whether the built-in opcodes serve for its leaves. Truths that are arguments need one of their own."""
        is_constant_truth = kind is bool and bool not in argument_types(self.pset)
        return branch == 0 and (kind is self.numeric[0] or is_constant_truth)

    def _add_call(self, branch: int, node: gp.Primitive, primitive: Primitive) -> None:
        arguments = [(branch, kind) for kind in node.args]
        self._add((branch, node.name, node.ret, *node.args), primitive, arguments, (branch, node.ret), node)

    def _add_leaf(self, branch: int, node: Any) -> None:
        self._leaves.append((branch, node))
        if not self._is_plain(branch, node.ret):
            kind = Literal if _position(self.psets[branch], node) is None else Argument
            self._add((branch, kind, node.ret), kind(kind.__name__, None, ()), [], (branch, node.ret), None)

    def _add(
        self, key: Hashable, primitive: Primitive, arguments: list[Any], returns: Any, node: Any
    ) -> None:
        if key not in self._opcodes:
            for kind in (*arguments, returns):
                self._type(kind)
            self._opcodes[key] = self.opcodes[primitive.name] = g.FIRST_PRIMITIVE + len(self.operations)
            self.operations += (Operation(primitive.name, primitive, tuple(arguments), returns),)
            self.primitives += (primitive,)
            self._nodes.append(node)

    def _primitive(self, pset: gp.PrimitiveSetTyped, node: gp.Primitive) -> Primitive:
        if node.name in (other.name for other in self.psets[1:]):
            return AdfCall(node.name, None, ())
        if node.name not in pset.context:
            raise InputError(f"{node.name} is an ADF; give all the sets as a list, with the main one first")
        function, kinds = pset.context[node.name], (*node.args, node.ret)
        if 1 <= node.arity <= g.MAX_ARITY and {*kinds} <= {*self.numeric}:
            *arguments, returns = (bool if kind is bool else float for kind in kinds)
            with suppress(InputError):  # It takes one case at a time.
                primitive = primitive_for(node.name, function, tuple(arguments), returns)
                if not isinstance(primitive, NumpyPrimitive) or agrees_with_its_function(primitive):
                    return built_in_like(primitive)
        return PythonPrimitive(node.name, function, tuple(node.args), node.ret)

    @property
    def is_numeric(self) -> bool:
        """Whether the kernels can run every tree as it is."""
        return not any(isinstance(primitive, PythonPrimitive) for primitive in self.primitives)

    @property
    def subtypes(self) -> np.ndarray:
        def fits(kind: Any, slot: Any) -> bool:
            of_sets = isinstance(kind, tuple) and isinstance(slot, tuple)
            return kind == slot or (of_sets and kind[0] == slot[0] and issubclass(kind[1], slot[1]))

        return np.array([[fits(kind, slot) for slot in self.types] for kind in self.types])

    def leaves(self) -> list[list[int]]:
        """For each type, the genes to draw new leaves from. Ephemerals draw from the global generators."""
        leaves: list[list[int]] = [[] for _ in self.types]
        subtypes = self.subtypes
        for branch, node in self._leaves:
            is_ephemeral = isinstance(node, type)
            genes = [
                self._gene(branch, node() if is_ephemeral else node)
                for _ in range(EPHEMERAL_DRAWS if is_ephemeral else 1)
            ]
            for slot in np.flatnonzero(subtypes[self._type((branch, node.ret))]):
                leaves[slot] += genes * (EPHEMERAL_DRAWS // len(genes))
        return leaves

    @property
    def leaf_types(self) -> list[int]:
        return [self._type((branch, node.ret)) for branch, node in self._leaves]

    def _gene(self, branch: int, node: gp.Primitive | gp.Terminal) -> int:
        pset = self.psets[branch]
        if isinstance(node, gp.Primitive):
            if opcode := self._opcodes.get((branch, node.name, node.ret, *node.args)):
                return opcode
            raise InputError(f"{node.name} is not in the primitive set {pset.name}")
        if (position := _position(pset, node)) is not None:
            return g.gene_of(self._opcodes.get((branch, Argument, node.ret), g.INPUT), position)
        value = pset.context.get(node.value, node.value) if node.conv_fct is str else node.value
        if (branch, Literal, node.ret) not in self._opcodes:
            if not isinstance(value, Real | np.bool_):
                raise InputError(
                    f"the terminal {node.format()} is not a number, as its type's other values are"
                )
            return g.constant_gene(g.TRUTH if node.ret is bool else g.CONSTANT, value)
        # Equal texts are equal terminals, as they are to `deap.gp.compile`.
        payload = self._payloads.setdefault(
            (branch, type(node), node.ret, node.format()), len(self.terminals)
        )
        if payload == len(self.terminals):
            self.terminals.append((node, value))
        return g.gene_of(self._opcodes[branch, Literal, node.ret], payload)

    def genes_of(self, tree: Any) -> list[int]:
        """With ADFs, `tree` is a list of trees, or a program whose root has them below it."""
        if len(self.psets) == 1:
            return [self._gene(0, node) for node in tree]
        trees = branches_of(tree) if isinstance(tree, gp.PrimitiveTree) else tree
        if len(trees) != len(self.psets):
            raise InputError(f"there are {len(self.psets)} primitive sets and {len(trees)} trees")
        return [
            self._opcodes[Branches],
            *(self._gene(k, node) for k, each in enumerate(trees) for node in each),
        ]

    def node(self, gene: int) -> gp.Primitive | gp.Terminal:
        opcode, payload = g.opcode_of(gene), g.payload_of(gene)
        if opcode == g.INPUT:
            return self.pset.mapping[self.pset.arguments[payload]]
        if opcode < g.INPUT:
            kind = bool if opcode == g.TRUTH else self.numeric[0]
            leaves = (node for branch, node in self._leaves if not branch and node.ret is kind)
            return self.constant_node(
                gene, next((each for each in leaves if isinstance(each, type)), None), kind
            )
        operation = self.operations[opcode - g.FIRST_PRIMITIVE]
        match operation.primitive:
            case Literal():
                return self.terminals[payload][0]
            case Argument():
                pset = self.psets[operation.returns[0]]
                return pset.mapping[pset.arguments[payload]]
        return self._nodes[opcode - g.FIRST_PRIMITIVE]

    def extended(self, *primitives: str) -> "PsetLanguage":
        """Built-in primitives that the set lacks are added, under other names where it uses theirs."""
        if len(self.psets) > 1 or not self.gives_numbers:
            raise InputError("trees with ADFs, or that give no number, cannot be joined into one")
        language, real = copy.copy(self), self.numeric[0]
        vars(language).pop("signatures", None)
        language._opcodes, language.opcodes = dict(self._opcodes), dict(self.opcodes)
        language._nodes, language.added = list(self._nodes), [*self.added, *primitives]
        for primitive in (built_in(name) for name in primitives if name not in self.built_in_opcodes):
            name = f"gpvision_{primitive.name}" if primitive.name in self.pset.mapping else primitive.name
            node = gp.Primitive(name, [real] * len(primitive.arguments), real)
            language._add_call(0, node, replace(primitive, name=name))
        return language

    def state(self) -> NoReturn:
        raise InputError(
            "trees of your own primitive set hold your code, which a model file cannot; pickle them"
        )

    def __reduce__(self) -> tuple[Callable[..., "PsetLanguage"], tuple[Any, ...]]:
        return _rebuilt, (self.psets, self.numeric[:-2], self.added)


def _rebuilt(psets: PrimitiveSets, numeric: Sequence[type], added: Sequence[str]) -> PsetLanguage:
    language = PsetLanguage(psets, numeric)
    return language.extended(*added) if added else language


def branches_of(tree: gp.PrimitiveTree) -> list[gp.PrimitiveTree]:
    """The trees below the root of a program with ADFs, as `deap.gp.compileADF` takes them."""
    trees, start = [], 1
    while start < len(tree):
        trees.append(gp.PrimitiveTree(tree[tree.searchSubtree(start)]))
        start += len(trees[-1])
    return trees


def argument_types(pset: gp.PrimitiveSetTyped) -> list[type]:
    """`pset.ins` may be a spent iterator, as in DEAP's spambase example."""
    return [pset.mapping[name].ret for name in pset.arguments]


def _nodes_of(pset: gp.PrimitiveSetTyped) -> list[Any]:
    """`mapping` has one node for each name, but a function or a terminal may serve several types."""
    nodes = chain(pset.mapping.values(), *pset.primitives.values(), *pset.terminals.values())
    return list({id(node): node for node in nodes}.values())


def _position(pset: gp.PrimitiveSetTyped, node: Any) -> int | None:
    """Among the set's arguments, if the node is one."""
    is_name = not isinstance(node, type) and node.conv_fct is str and node.value in pset.arguments
    return pset.arguments.index(node.value) if is_name else None

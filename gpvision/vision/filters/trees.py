"""Trees of filters as plain values: their DEAP primitive set, their evolution, and their planes in a graph."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from deap import gp

from gpvision.gp.evolution.loop import Callback, Seed, evolve_by
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitive_set import PsetLanguage
from gpvision.vision.filters.primitives import BUILT_IN, FILTERS, PLANE
from gpvision.vision.filters.stacks import run_primitive
from gpvision.vision.planes.graph import Graph

# A call, an input plane's name, or a parameter's value.
Tree: TypeAlias = "Call | str | float"
VARIATION = {"crossover": 0.25, "subtree": 0.15, "insert": 0.2, "point": 0.3, "hoist": 0.1}


class Call(NamedTuple):
    """Equal subtrees are equal values, whichever evolution they come from."""

    name: str
    arguments: tuple[Tree, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(text_of, self.arguments))})"


def text_of(tree: Tree) -> str:
    return f"{tree:g}" if isinstance(tree, float) else str(tree)


def in_words(tree: Tree, names: Mapping[str, str], depth: float = math.inf) -> str:
    """What a tree gives, such as "green → blurred by 2". `names` has words for its inputs.

    Filters that lie deeper than `depth` are left out. One that is not registered keeps its name.
    """
    if not isinstance(tree, Call):
        return names.get(tree, tree) if isinstance(tree, str) else f"{tree:g}".replace("-", "−")
    if depth < 1 or tree.name not in FILTERS:
        return "…" if depth < 1 else str(tree)

    def part(argument: Tree) -> str:
        words = in_words(argument, names, depth - 1)
        is_chain = isinstance(argument, Call) and _has_one_plane(tree) and _has_one_plane(argument)
        return f"({words})" if isinstance(argument, Call) and depth > 1 and not is_chain else words

    return FILTERS[tree.name].wording.format(*map(part, tree.arguments))


def _has_one_plane(call: Call) -> bool:
    return sum(isinstance(each, Call | str) for each in call.arguments) == 1


def subtrees(tree: Tree) -> Iterator[Tree]:
    """One for each node, in prefix order."""
    yield tree
    for argument in tree.arguments if isinstance(tree, Call) else ():
        yield from subtrees(argument)


def size_of(tree: Tree) -> int:
    return sum(1 for _ in subtrees(tree))


def inputs_of(tree: Tree) -> list[str]:
    return [each for each in dict.fromkeys(subtrees(tree)) if isinstance(each, str)]


def renamed(tree: Tree, names: Mapping[str, str]) -> Tree:
    """With other inputs in the place of those."""
    if isinstance(tree, Call):
        return Call(tree.name, tuple(renamed(each, names) for each in tree.arguments))
    return names.get(tree, tree) if isinstance(tree, str) else tree


def neighbours(tree: Tree, inputs: Sequence[str]) -> Iterator[Tree]:
    """The trees that differ from it in one leaf: by another input, or by the next value of a parameter."""
    if not isinstance(tree, Call):
        yield from (name for name in inputs if name != tree)
        return
    for place, (kind, argument) in enumerate(zip(FILTERS[tree.name].arguments, tree.arguments, strict=True)):
        if values := getattr(kind, "values", ()):
            others = [value for k, value in enumerate(values) if abs(k - values.index(argument)) == 1]
        else:
            others = list(neighbours(argument, inputs))
        for other in others:
            yield Call(tree.name, (*tree.arguments[:place], other, *tree.arguments[place + 1 :]))


def tree_from_json(value: Any) -> Tree:
    """JSON turns a call into a list of its name and its arguments."""
    if isinstance(value, list | tuple):
        name, arguments = value
        return Call(str(name), tuple(map(tree_from_json, arguments)))
    return value


def declare(graph: Graph, tree: Tree) -> Any:
    """Add the tree's planes to a graph that has its inputs, and return the root's name."""
    if not isinstance(tree, Call):
        return tree
    return FILTERS[tree.name].declare(graph, *(declare(graph, each) for each in tree.arguments))


def filter_set(
    inputs: Sequence[str], filters: Iterable[str] | None = None, returns: type = PLANE
) -> gp.PrimitiveSetTyped:
    """A DEAP primitive set on planes, which are float32 arrays.

    Parameters
    ----------
    inputs : the names of the planes that a tree may read.
    filters : the names of the primitives; by default the built-in ones.
    returns : what a tree gives, if you will add primitives of further types.
    """
    pset = gp.PrimitiveSetTyped("filters", [PLANE] * len(inputs), returns)
    pset.renameArguments(**{f"ARG{k}": name for k, name in enumerate(inputs)})
    names = list(dict.fromkeys(BUILT_IN if filters is None else filters))
    for name in names:
        pset.addPrimitive(partial(run_primitive, name), FILTERS[name].arguments, PLANE, name)
    for kind in dict.fromkeys(kind for name in names for kind in FILTERS[name].arguments):
        for value in getattr(kind, "values", ()):
            pset.addTerminal(value, kind)
    return pset


def tree_of(nodes: Iterable[gp.Primitive | gp.Terminal]) -> Tree:
    """From a DEAP tree."""
    stack: list[Tree] = []
    for node in reversed(list(nodes)):
        stack.append(Call(node.name, tuple(stack.pop() for _ in node.args)) if node.arity else node.value)
    return stack[0]


def nodes_of(tree: Tree, pset: gp.PrimitiveSetTyped) -> list[gp.Primitive | gp.Terminal]:
    """As a DEAP tree has them."""
    if not isinstance(tree, Call):
        return [pset.mapping[str(tree)]]
    nodes = [pset.mapping[tree.name]]
    for kind, argument in zip(nodes[0].args, tree.arguments, strict=True):
        is_value = not isinstance(argument, Call | str)
        nodes += [gp.Terminal(argument, False, kind)] if is_value else nodes_of(argument, pset)
    return nodes


def evolve_trees(
    losses: Callable[[list[Tree]], Iterable[float]],
    pset: gp.PrimitiveSetTyped,
    settings: EvolutionSettings,
    seed: Seed = None,
    callback: Callback | None = None,
    start: Sequence[Tree] = (),
) -> Evolution:
    """`losses` is given each distinct tree once. `tree_of` reads the programs of the result.

    The trees of `start` join the first generation.
    """
    language = PsetLanguage(pset)
    node = cache(language.node)

    def of_population(population: Population) -> np.ndarray:
        rows = range(len(population.lengths))
        return np.fromiter(losses([tree_of(map(node, population.tree(k).tolist())) for k in rows]), float)

    settings = EvolutionSettings.taken_from(settings, variation=settings.variation or VARIATION)
    first = [nodes_of(tree, pset) for tree in start]
    return evolve_by(of_population, language, settings, seed=seed, callback=callback, start=first)

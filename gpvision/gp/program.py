"""The tree that a user holds."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from deap import base, gp
from numpy.typing import ArrayLike

from gpvision.gp.drawing.glyphs import Glyph, glyph_of
from gpvision.gp.drawing.svg import drawing
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.compiled import CompiledProgram
from gpvision.gp.evaluation.mixed import cases_for, evaluator_for
from gpvision.gp.language.language import Language
from gpvision.gp.language.parser import parse_genes, replace_tokens
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitive_set import branches_of


class LossAndSize(base.Fitness):
    """DEAP's fitness for our programs: the lower the better, in both. Given a loss alone, it adds the size."""

    weights = (-1.0, -1.0)
    size = 0

    def _set_values(self, values: Sequence[float]) -> None:
        self.setValues((*values, self.size) if len(values) == 1 else values)

    values = property(base.Fitness.getValues, _set_values, base.Fitness.delValues)


class Program(gp.PrimitiveTree):
    """A DEAP tree that can run itself: `program(cases)` gives its output for each case, and `str` its text.

    Parameters
    ----------
    nodes : a DEAP tree, or its nodes.
    language : the `Language` that they come from.
    """

    def __init__(self, nodes: Iterable[Any], language: Language | None = None) -> None:
        super().__init__(nodes)
        # DEAP copies a tree by passing it alone to this constructor.
        self.language: Language = language or nodes.language  # type: ignore[attr-defined]
        self.fitness = LossAndSize()

    @property
    def fitness(self) -> Any:
        self._fitness.size = len(self)
        return self._fitness

    @fitness.setter
    def fitness(self, fitness: Any) -> None:
        self._fitness = fitness

    @classmethod
    def from_genes(cls, genes: np.ndarray, language: Language, loss: float | None = None) -> Self:
        program = cls([language.node(gene) for gene in genes.tolist()], language)
        if loss is not None:
            program.fitness.values = float(loss), len(program)
        return program

    @classmethod
    def parse(cls, text: str, language: Language, loss: float | None = None) -> Self:
        """Read a program's text, without `eval`.

        Parameters
        ----------
        text : such as "add(Att[0], 0.5)".
        language : the primitives and inputs that it may use.
        loss : the program's loss, if it is known.
        """
        return cls.from_genes(parse_genes(text, language), language, loss)

    @property
    def genes(self) -> np.ndarray:
        return self.language.encode(self)

    @property
    def branches(self) -> list[gp.PrimitiveTree]:
        """With ADFs, the main tree and each ADF's, as `deap.gp.compileADF` takes them."""
        return branches_of(self) if self[0].name == "branches" else [self]

    @property
    def loss(self) -> float | None:
        """The loss on the cases that it was evolved on, if it was."""
        return self.fitness.values[0] if self.fitness.valid else None

    def __call__(self, cases: Cases | ArrayLike, threads: int | None = None) -> np.ndarray:
        """The float32 output for each case."""
        return outputs_of([self], self.language, cases, threads)[0]

    def compile(self) -> CompiledProgram:
        """This program, made ready to run on frame after frame."""
        return CompiledProgram(self.genes, self.language)

    def edited(self, old: str, new: str) -> Self:
        """A copy with a piece of its text replaced wherever it occurs.

        Parameters
        ----------
        old, new : whole names, numbers or subtrees.
        """
        return self.parse(replace_tokens(str(self), old, new), self.language)

    def __repr__(self) -> str:
        return f"<Program {self}>"

    def glyph(self) -> Glyph:
        """What a drawing of it shows."""
        return glyph_of(self.genes, self.language)

    def _repr_svg_(self) -> str:
        return drawing(self.glyph())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo[id(self.language)] = self.language
        return super().__deepcopy__(memo)


def outputs_of(
    trees: Iterable[gp.PrimitiveTree],
    language: Language,
    cases: Cases | ArrayLike,
    threads: int | None = None,
) -> np.ndarray:
    """Run many trees at once, to give one row a tree and one column a case. Shared subtrees are computed once.

    Parameters
    ----------
    trees, language : DEAP trees, and the `Language` that they come from.
    cases : as for `evolve`.
    threads : how many to use; by default one a core.
    """
    population = Population.of([language.encode(tree) for tree in trees])
    return evaluator_for(language, cases_for(language, cases), threads=threads).outputs(population)

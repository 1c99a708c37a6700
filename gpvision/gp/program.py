"""The tree that a user holds."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from deap import base, gp
from numpy.typing import ArrayLike

from gpvision.gp.drawing.glyphs import Glyph, glyph_of
from gpvision.gp.drawing.svg import drawing
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.compiled import CompiledProgram
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.language.language import Language
from gpvision.gp.language.parser import parse_genes, replace_tokens
from gpvision.gp.language.population import Population


class LossAndSize(base.Fitness):
    """DEAP's fitness for our programs: the lower the better, in both."""

    weights = (-1.0, -1.0)


class Program(gp.PrimitiveTree):
    """A DEAP tree that knows its language, so that it can run itself. `str` gives its text."""

    def __init__(self, nodes: Iterable[Any], language: Language | None = None) -> None:
        super().__init__(nodes)
        # DEAP copies a tree by passing it alone to this constructor.
        self.language: Language = language or nodes.language  # type: ignore[attr-defined]
        self.fitness = LossAndSize()

    @classmethod
    def from_genes(cls, genes: np.ndarray, language: Language, loss: float | None = None) -> Self:
        program = cls([language.node(gene) for gene in genes.tolist()], language)
        if loss is not None:
            program.fitness.values = float(loss), len(program)
        return program

    @classmethod
    def parse(cls, text: str, language: Language, loss: float | None = None) -> Self:
        return cls.from_genes(parse_genes(text, language), language, loss)

    @property
    def genes(self) -> np.ndarray:
        return self.language.encode(self)

    @property
    def loss(self) -> float | None:
        """The loss on the cases that it was evolved on, if it was."""
        return self.fitness.values[0] if self.fitness.valid else None

    def __call__(self, cases: Cases | ArrayLike, threads: int | None = None) -> np.ndarray:
        """The float32 output for each case."""
        return outputs_of([self], self.language, cases, threads)[0]

    def compile(self) -> CompiledProgram:
        return CompiledProgram(self.genes, self.language)

    def edited(self, old: str, new: str) -> Self:
        """The program whose text has `new` wherever this one's has `old`, as whole names and numbers."""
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
    """One row a tree and one column a case. Subtrees that the trees share are computed once."""
    population = Population.of([language.encode(tree) for tree in trees])
    return Evaluator(language, Cases.of(cases), threads=threads).outputs(population)

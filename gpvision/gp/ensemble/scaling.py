"""Bring a table's columns near the size of evolved constants, and give the trees back in the table's own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.language import Language
from gpvision.gp.program import Program

# A column is left alone if its spread lies in this range, and its centre within so many spreads of 0.
_USUAL_SPREADS = (0.1, 4.0)
_USUAL_OFFSET = 3.0
_CHECKED_ROWS, _CHECKED_COLUMNS = 2000, 200
# The rounding error that is allowed, as a share of the spread.
_GREATEST_BLUR = 0.01


@dataclass(frozen=True, eq=False)
class Scaling:
    """Column k becomes `(x − centres[k]) · factors[k]`, in float32 and in that order, as a tree computes it."""

    centres: np.ndarray
    factors: np.ndarray

    @classmethod
    def fitted(cls, table: np.ndarray, weights: np.ndarray) -> "Scaling":
        """By medians and quantiles, which outliers do not move, rounded so that a formula is easy to read."""
        low, median, high = np.quantile(
            table.astype(np.float64), (0.16, 0.5, 0.84), axis=0, weights=weights, method="inverted_cdf"
        )
        spreads = np.where(high > low, high - low, np.ptp(table.astype(np.float64), axis=0)) / 2
        spreads = np.where(spreads > 1e-30, spreads, np.maximum(np.abs(median), 1))
        steps = 10 ** np.floor(np.log10(spreads))
        centres = np.where(np.abs(median) > _USUAL_OFFSET * spreads, np.round(median / steps) * steps, 0)
        usual = (spreads >= _USUAL_SPREADS[0]) & (spreads <= _USUAL_SPREADS[1])
        factors = np.where(usual, 1, np.round(10 * steps / spreads) / (10 * steps))
        return cls(centres.astype(np.float32), factors.astype(np.float32))

    @property
    def changes_nothing(self) -> bool:
        return not self.centres.any() and bool((self.factors == 1).all())

    def __call__(self, cases: Cases) -> Cases:
        return Cases.of((cases.to_array() - self.centres) * self.factors)

    def folded_into(self, team: Team) -> Team:
        """The team that gives on the table what `team` gives on the scaled one, bit for bit."""
        language = team.language.extended("sub", "mul")
        programs = [self._program(program, language) for program in team.programs]
        evolutions = [self._evolution(evolution, language) for evolution in team.evolutions]
        return replace(team, programs=programs, evolutions=evolutions)

    def _program(self, program: Program, language: Language) -> Program:
        genes = []
        for gene in program.genes.tolist():
            branch = [gene]
            if g.opcode_of(gene) == g.INPUT:
                for name, constants, neutral in (("sub", self.centres, 0), ("mul", self.factors, 1)):
                    if (constant := constants[g.payload_of(gene)]) != neutral:
                        branch = [language.opcodes[name], *branch, g.constant_gene(g.CONSTANT, constant)]
            genes += branch
        return Program.from_genes(np.array(genes), language, program.loss)

    def _evolution(self, evolution: Evolution, language: Language) -> Evolution:
        champions = [self._program(program, language) for program in evolution.champions]
        front = [self._program(program, language) for program in evolution.front]
        # Trees grow by different amounts, so a better one may now be as small as a worse one.
        kept = [k for k, each in enumerate(front) if all(len(each) < len(later) for later in front[k + 1 :])]
        stand_ins = None if evolution.stand_ins is None else evolution.stand_ins[kept]
        return replace(evolution, champions=champions, front=[front[k] for k in kept], stand_ins=stand_ins)


def require_float32_precision(table: np.ndarray, targets: np.ndarray, names: Sequence[str] | None) -> None:
    """Refuse a table whose last digits matter, such as two columns of timestamps that differ by seconds.

    They matter if rounding blurs a column, or a combination of columns that predicts `targets` (one row a case).
    """
    rows = slice(None, None, 1 + len(table) // _CHECKED_ROWS)
    exact, centres, spreads = table[rows], table[rows].mean(axis=0), table[rows].std(axis=0)
    spreads[spreads <= 1e-12 * np.abs(centres)] = np.inf
    rounding = (exact - exact.astype(np.float32)) / spreads
    rounding -= rounding.mean(axis=0)
    blur = rounding.std(axis=0)
    if 0 < blur.max() <= _GREATEST_BLUR and exact.shape[1] <= min(_CHECKED_COLUMNS, len(exact) - 2):
        scores, lengths, directions = np.linalg.svd((exact - centres) / spreads, full_matrices=False)
        targets = targets[rows] - targets[rows].mean(axis=0)
        explained = ((scores.T @ targets) ** 2).sum(axis=1)
        by_chance = ((targets**2).sum() - explained.sum()) / (len(exact) - len(lengths) - 1)
        predicts = explained > max(30 * by_chance, 1e-3 * (targets**2).sum())
        blurred = np.linalg.norm(rounding @ directions.T, axis=0) > _GREATEST_BLUR * lengths
        blur = np.abs(directions[predicts & blurred]).max(axis=0, initial=0)
    if blur.max() > _GREATEST_BLUR:
        column = int(blur.argmax())
        raise InputError(
            f"column {column if names is None else repr(str(names[column]))} needs more than the 7 digits "
            f"that trees compute with, as its values are near {centres[column]:.3g}; subtract a starting "
            f"value from it, or give its difference from another column in its place"
        )

"""Bring a table's columns near the size of evolved constants, and give the trees back in the table's own units."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, replace

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.language.factors import Factoring, Product
from gpvision.gp.language.nodes import Call, Constant, Input, Node, flatten, nest
from gpvision.gp.program import Program, outputs_of

# A column is left alone if its spread lies in this range, and its centre within so many spreads of 0.
_USUAL_SPREADS = (0.1, 4.0)
_USUAL_OFFSET, _FAR_OFFSET = 3.0, 50.0
# What gathering factors may do to an output, as a share of the largest.
_GREATEST_CHANGE = 5e-6
_CHECKED_ROWS, _CHECKED_COLUMNS = 2000, 200
# The rounding error that is allowed, as a share of the spread.
_GREATEST_BLUR = 0.01


@dataclass(frozen=True, eq=False)
class Scaling:
    """Column k becomes `(x − centres[k]) · factors[k]`, in float32 and in that order, as a tree computes it."""

    centres: np.ndarray
    factors: np.ndarray

    @classmethod
    def fitted(cls, cases: Cases, weights: np.ndarray, *, proportions: bool) -> "Scaling":
        """By medians and quantiles, which outliers do not move, rounded so that a formula is easy to read.

        With `proportions`, a column keeps its 0 unless that is very far away, as products and powers need it.
        """
        rows = _checked_rows(cases)
        table = cases.take(rows).to_array().astype(np.float64)
        low, median, high = np.quantile(
            table, (0.16, 0.5, 0.84), axis=0, weights=weights[rows], method="inverted_cdf"
        )
        spreads = np.where(high > low, high - low, np.ptp(cases.extremes().astype(np.float64), axis=1)) / 2
        spreads = np.where(spreads > 1e-37, spreads, np.maximum(np.abs(median), 1))
        steps = 10 ** np.floor(np.log10(spreads))
        is_far = np.abs(median) > (_FAR_OFFSET if proportions else _USUAL_OFFSET) * spreads
        centres = np.where(is_far, np.round(median / steps) * steps, 0)
        sizes = np.hypot(spreads, median - centres) if proportions else spreads
        steps = 10 ** np.floor(np.log10(sizes))
        usual = (sizes >= _USUAL_SPREADS[0]) & (sizes <= _USUAL_SPREADS[1])
        factors = np.where(usual, 1, np.round(10 * steps / sizes) / (10 * steps))
        return cls(centres.astype(np.float32), factors.astype(np.float32))

    @classmethod
    def none(cls) -> "Scaling":
        return cls(np.zeros(1, np.float32), np.ones(1, np.float32))

    @property
    def changes_nothing(self) -> bool:
        return not self.centres.any() and bool((self.factors == 1).all())

    def __call__(self, cases: Cases) -> Cases:
        return cases if self.changes_nothing else Cases.of((cases.to_array() - self.centres) * self.factors)

    def folded_into(self, team: Team, cases: Cases) -> Team:
        """The team that gives on the table what `team` gives on the scaled one."""
        if self.changes_nothing:
            return team
        evolutions = [self._evolution(evolution, cases) for evolution in team.evolutions]
        smaller = [each | {"programs": self.unscaled(each["programs"], cases)} for each in team.smaller]
        return replace(
            team, programs=self.unscaled(team.programs, cases), evolutions=evolutions, smaller=smaller
        )

    def unscaled(self, programs: Sequence[Program], cases: Cases) -> list[Program]:
        """Each with its factors gathered if that keeps its outputs, or else with the scaling in full."""
        if not programs:
            return []
        original = programs[0].language
        language, sample = original.extended("add", "sub", "mul"), cases.take(_checked_rows(cases))
        has_zeros = ~self(sample).to_array().all(axis=0) if len(cases.shape) == 1 else ()
        factoring = Factoring(language, lambda index: column(index), set(np.flatnonzero(has_zeros).tolist()))

        def column(index: int) -> Product:
            centre, factor = (float(each[index % len(each)]) for each in (self.centres, self.factors))
            centred = factoring.call("sub", Input(index), Constant(centre)) if centre else Input(index)
            return Product(factor, centred)

        def in_full(node: Node) -> Node:
            if isinstance(node, Input):
                factor, rest = column(node.index)
                return rest if factor == 1 else factoring.call("mul", rest, Constant(factor))
            if isinstance(node, Call):
                return Call(node.operation, tuple(map(in_full, node.arguments)))
            return node

        def written(program: Program, rewrite: Callable[[Node], Node]) -> Program:
            with np.errstate(over="ignore"):
                genes = flatten(rewrite(nest(program.genes, original)), language)
            return Program.from_genes(genes, language, program.loss)

        exact = [written(program, in_full) for program in programs]
        short = [written(program, factoring.rewritten) for program in programs]
        wanted = outputs_of(exact, language, sample, threads=1).astype(np.float64)
        found = outputs_of(short, language, sample, threads=1)
        with np.errstate(all="ignore"):
            kept = np.abs(found - wanted).max(axis=1) <= _GREATEST_CHANGE * np.abs(wanted).max(axis=1)
        return [pair[int(keep)] for *pair, keep in zip(exact, short, kept, strict=True)]

    def _evolution(self, evolution: Evolution, cases: Cases) -> Evolution:
        lists = evolution.champions, evolution.front, evolution.tradeoffs
        champions, front, tradeoffs = (self.unscaled(programs, cases) for programs in lists)
        # Trees change by different amounts, so a better one may now be as small as a worse one.
        kept = [k for k, each in enumerate(front) if all(len(each) < len(later) for later in front[k + 1 :])]
        stand_ins = None if evolution.stand_ins is None else evolution.stand_ins[kept]
        front = [front[k] for k in kept]
        return replace(evolution, champions=champions, front=front, stand_ins=stand_ins, tradeoffs=tradeoffs)


def _checked_rows(table: Sized) -> np.ndarray:
    return np.arange(0, len(table), 1 + len(table) // _CHECKED_ROWS)


def require_float32_precision(table: np.ndarray, targets: np.ndarray, names: Sequence[str] | None) -> None:
    """Refuse a table whose last digits matter, such as two columns of timestamps that differ by seconds.

    They matter if rounding blurs a column, or a combination of columns that predicts `targets` (one row a case).
    """
    rows = _checked_rows(table)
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

"""Symbolic regression's last step: from the evolved shapes to whole formulas in the table's own units."""

from functools import partial

import numpy as np

from gpvision.gp.ensemble.boosting import regression_limits
from gpvision.gp.ensemble.linear import fit_linear
from gpvision.gp.ensemble.scaling import Scaling
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.kernels import genes as g
from gpvision.gp.program import Program, outputs_of

# Errors that differ by less than this share of the targets' mean square differ by rounding alone.
_ROUNDING = 1e-13
# What a scale and an offset add to a tree.
LINEAR_NODES = 4


def whole_formulas(
    evolution: Evolution,
    scaling: Scaling,
    cases: Cases,
    targets: np.ndarray,
    weights: np.ndarray,
    settings: EvolutionSettings,
) -> Team:
    """The best formula of at most `max_size` nodes. Its front has those that beat all smaller ones.

    `evolution` ran on `scaling(cases)`. Each formula's loss is the share of the targets' variance that it leaves.
    """
    language = evolution.best.language.extended("add", "sub", "mul")
    add, mul = language.built_in_opcodes["add"], language.built_in_opcodes["mul"]
    constant = partial(g.constant_gene, g.CONSTANT)
    mean, mean_square = np.average(targets, weights=weights), np.average(targets**2, weights=weights)
    variance = np.average((targets - mean) ** 2, weights=weights) or 1

    def error(outputs: np.ndarray) -> float:
        with np.errstate(all="ignore"):
            return float(np.fmin(np.average((outputs - targets) ** 2, weights=weights), np.inf))

    def fitted(shape: Program, outputs: np.ndarray) -> list[int]:
        """With a scale, and with an offset if that pays for its two nodes."""
        (offset, slope), line = fit_linear(outputs[np.newaxis], targets, weights)
        outputs = outputs.astype(float)
        through_zero = (weights * outputs * targets).sum() / ((weights * outputs * outputs).sum() or 1)
        allowed = (error(line) + _ROUNDING * mean_square) * (1 + settings.relative_parsimony) ** 2
        if error(through_zero * outputs) > allowed:
            return [add, mul, constant(slope), *shape.genes, constant(offset)]
        return [mul, constant(through_zero), *shape.genes]

    shapes, trees = [*evolution.front, *evolution.champions], [[constant(mean)]]
    outputs = outputs_of(shapes, evolution.best.language, scaling(cases), settings.threads)
    trees += [
        fitted(shape, row) for shape, row in zip(shapes, outputs, strict=True) if np.isfinite(row).all()
    ]
    formulas = scaling.unscaled([Program.from_genes(np.array(tree), language) for tree in trees], cases)
    formulas = [each for each in formulas if len(each) <= settings.max_size]
    outputs = outputs_of(formulas, language, cases, settings.threads)
    for formula, row in zip(formulas, outputs, strict=True):
        formula.fitness.values = error(row) / variance, len(formula)

    sizes, losses = np.array([[len(each), each.loss] for each in formulas]).T
    floor = _ROUNDING * mean_square / variance
    costs = (losses + floor) * (1 + settings.relative_parsimony) ** sizes + settings.parsimony * sizes
    order, by_size = np.argsort(costs, kind="stable"), np.lexsort((losses, sizes))
    front = by_size[losses[by_size] < np.minimum.accumulate(np.r_[np.inf, losses[by_size]])[:-1]]
    champions = list({str(formulas[k]): formulas[k] for k in order}.values())[: settings.hall_of_fame]
    whole = Evolution(champions, [formulas[k] for k in front], evolution.statistics)
    # A formula that is exactly right has no pole that the truth lacks.
    if losses[order[0]] < 100 * floor:
        return Team.alone(whole.best, whole)
    return Team.alone(whole.best, whole, regression_limits(whole.best, outputs[order[0]], cases.extremes()))

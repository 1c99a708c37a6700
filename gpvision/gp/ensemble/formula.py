"""Symbolic regression's last step: from the evolved shapes to whole formulas in the table's own units."""

from dataclasses import replace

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
    language, shapes = (
        evolution.best.language.extended("add", "sub", "mul"),
        [*evolution.front, *evolution.champions],
    )
    mean_square = np.average(targets**2, weights=weights)
    variance = np.average((targets - np.average(targets, weights=weights)) ** 2, weights=weights) or 1
    opcodes, scaled = language.built_in_opcodes, scaling(cases)

    def error(outputs: np.ndarray) -> float:
        with np.errstate(all="ignore"):
            return float(np.fmin(np.average((outputs - targets) ** 2, weights=weights), np.inf))

    formulas = [
        Program.from_genes(
            np.array([g.constant_gene(g.CONSTANT, np.average(targets, weights=weights))]), language
        )
    ]
    for shape, outputs in zip(
        shapes, outputs_of(shapes, evolution.best.language, scaled, settings.threads), strict=True
    ):
        if not np.isfinite(outputs).all():
            continue
        (offset, slope), fitted = fit_linear(outputs[np.newaxis], targets, weights)
        through_zero = (weights * outputs * targets).sum() / (
            (weights * outputs * outputs.astype(float)).sum() or 1
        )
        needs_offset = (
            error(through_zero * outputs.astype(float))
            > (error(fitted) + _ROUNDING * mean_square) * (1 + settings.relative_parsimony) ** 2
        )
        genes = [
            opcodes["mul"],
            g.constant_gene(g.CONSTANT, slope if needs_offset else through_zero),
            *shape.genes,
        ]
        genes = [opcodes["add"], *genes, g.constant_gene(g.CONSTANT, offset)] if needs_offset else genes
        formulas.append(Program.from_genes(np.array(genes), language))
    formulas = [each for each in scaling.unscaled(formulas, cases) if len(each) <= settings.max_size]
    outputs = outputs_of(formulas, language, cases, settings.threads)
    for formula, row in zip(formulas, outputs, strict=True):
        formula.fitness.values = error(row) / variance, len(formula)
    sizes, losses = np.array([[len(each), each.loss] for each in formulas]).T
    floor = _ROUNDING * mean_square / variance
    order = np.argsort(
        (losses + floor) * (1 + settings.relative_parsimony) ** sizes + settings.parsimony * sizes,
        kind="stable",
    )
    by_size = np.lexsort((losses, sizes))
    front = by_size[losses[by_size] < np.minimum.accumulate(np.r_[np.inf, losses[by_size]])[:-1]]
    champions = list({str(formulas[k]): formulas[k] for k in order}.values())[: settings.hall_of_fame]
    whole = replace(
        evolution,
        champions=champions,
        front=[formulas[k] for k in front],
        stand_ins=None,
        tradeoffs=[],
        objectives=None,
    )
    # A formula that is exactly right has no pole that the truth lacks.
    is_exact = losses[order[0]] < 100 * floor
    limits = (
        (-np.inf, np.inf) if is_exact else regression_limits(whole.best, outputs[order[0]], cases.extremes())
    )
    return Team([whole.best], np.array([limits]), np.ones((1, 1)), np.zeros(1), [whole])

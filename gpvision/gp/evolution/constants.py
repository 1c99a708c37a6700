"""When, and on which cases, trees' constants are tuned.

Tuning a tree on all the cases costs as much as scoring some thirty. So every new tree gets a few steps on a small
sample, and only those that then score best get more, on many cases.
"""

import math

import numpy as np

from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.evaluation.scorer import Scorer
from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels import levenberg_marquardt as lm
from gpvision.gp.language.population import Population

FEW_CASES, MANY_CASES = 96, 2048
# The share of a generation's new trees that are tuned on many cases.
PROMISING = 0.05


class ConstantTuner:
    def __init__(self, scorer: Scorer, steps: int, rng: np.random.Generator) -> None:
        self._scorer, self._steps, self._rng = scorer, steps, rng
        language = scorer.language
        self._slopes = np.zeros((len(language.signatures), g.MAX_ARITY), np.int64)
        for row, operation in zip(self._slopes[g.FIRST_PRIMITIVE :], language.operations, strict=True):
            for argument, function in enumerate(operation.primitive.chain_rules):
                row[argument] = function.address if function else 0

    def roughly(self, population: Population, new: int) -> None:
        """Tune the first `new` trees, unless the fitness is a user's, which least squares may not serve."""
        if self._scorer.fitness.residual is not None:
            self._tune(population, np.arange(new), FEW_CASES)

    def finely(self, population: Population, ranking: np.ndarray, losses: np.ndarray, new: int) -> None:
        """Tune the best ranked of the first `new` trees, and keep each change that lowers the true loss."""
        rows = ranking[ranking < new][: math.ceil(PROMISING * new)]
        tuned = population.take(rows)
        self._tune(tuned, np.arange(len(rows)), MANY_CASES)
        better = self._scorer.score(tuned, forget=False)[0][:, 0] < losses[rows]
        population.genes[rows[better]] = tuned.genes[better]

    def _tune(self, population: Population, rows: np.ndarray, most_cases: int) -> None:
        scorer, fitness, steps = self._scorer, self._scorer.fitness, self._steps
        cases, targets, weights = scorer.cases, scorer.targets.values, scorer.targets.weights
        if len(cases) > most_cases:
            # Drawn by weight, systematically, so that they all count alike.
            marks = (np.arange(most_cases) + self._rng.random()) / most_cases
            count = len(cases)
            sample = self._rng.permutation(count) if count < 8 * most_cases else np.arange(count)
            totals = np.cumsum(weights[sample], dtype=np.float64)
            sample = sample[totals.searchsorted(marks * totals[-1])]
            cases, targets, weights = cases.take(sample), targets[sample], np.ones(most_cases)
        evaluator = Evaluator(scorer.language, cases, threads=1)
        problem = lm.Problem(
            scorer.language.signatures,
            evaluator.wiring,
            self._slopes,
            evaluator.geometry,
            np.where(targets > 0, 1.0, -1.0) if fitness.classifies else targets.astype(np.float64),
            weights.astype(np.float64),
            lm.HINGE if fitness.classifies else fitness.residual or lm.PLAIN,
        )
        work = steps * len(cases) * int(population.lengths[rows].sum())
        scorer.evaluator.in_parallel(
            lambda first, last: lm.tune_constants(*population, rows[first:last], steps, problem),
            len(rows),
            4 * work,
        )

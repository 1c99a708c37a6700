"""Ways to score candidates from their converted values."""

from typing import Any, ClassVar, Self

import numpy as np

from gpvision.arrays import require_array
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.harness.contracts import Meaning
from gpvision.harness.formulas import EvolvedScorer, RowScorer
from gpvision.plugins.ranking.criteria import Criteria
from gpvision.plugins.ranking.weighting import best_values, ratios
from gpvision.settings import Natural, NonNegative


class WeightedSum(RowScorer):
    """FMADM by simple additive weighting: Σ weight · ratio to the best value in the table."""

    rules_class: ClassVar = Criteria

    @property
    def weights(self) -> np.ndarray:
        return self.rules_.weights

    def ratios(self, values: np.ndarray) -> np.ndarray:
        return ratios(values, best_values(values, self.rules_.costs), self.rules_.costs)

    def predict(self, values: np.ndarray, /) -> np.ndarray:
        return (self.ratios(values) * self.weights).sum(axis=1)


class EqualWeights(WeightedSum):
    """Simple additive weighting in which every criterion counts the same."""

    @property
    def weights(self) -> np.ndarray:
        return np.full(len(self.rules_.names), 1 / len(self.rules_.names))


class Formula(EvolvedScorer):
    """An evolved formula of the ratios to the examples' best values. It does not see the weights."""

    learnt = ("best",)
    rules_class: ClassVar = Criteria

    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max")
    generations: Natural = 60
    parsimony: NonNegative = 1e-3
    team_size: TeamSize = 2

    def fit(self, rules: Criteria, inputs: Any = None, targets: Any = None) -> Self:
        self.best_ = best_values(inputs, rules.costs)
        return super().fit(rules, inputs, targets)

    def features(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        columns = ratios(inputs, self.best_, self.rules_.costs).T
        return {f"{name}_ratio": column for name, column in zip(self.rules_.names, columns, strict=True)}

    def meanings(self) -> dict[str, Meaning]:
        return {
            f"{name}_ratio": Meaning(
                f"{name}, relative to the best",
                f"{best:.4g} ÷ its rating, as less is better." if is_cost else f"Its rating ÷ {best:.4g}.",
            )
            for name, best, is_cost in zip(self.rules_.names, self.best_, self.rules_.costs, strict=True)
        }

    def verify(self) -> None:
        super().verify()
        require_array(self.best_, len(self.rules_.names))

"""The rules themselves, an evolved formula, and the mean. None answers for an input that is out of range."""

from typing import Any, ClassVar, Self

import numpy as np

from gpvision.arrays import require_array
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.harness.contracts import Meaning
from gpvision.harness.formulas import EvolvedScorer, RowScorer
from gpvision.learn.fuzzy import Mamdani
from gpvision.settings import Natural, NonNegative


class Inference(RowScorer):
    """Mamdani inference with the rules as they are written."""

    rules_class: ClassVar = Mamdani

    def predict(self, inputs: np.ndarray, /) -> np.ndarray:
        return self.rules_(inputs)


class Formula(EvolvedScorer):
    """An evolved formula of the inputs, each scaled from its range to −1…1."""

    rules_class: ClassVar = Mamdani

    # No division: its pole would lie in the middle of a range, on a round value that examples may lack.
    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max", "lt", "if_")
    parsimony: NonNegative = 2e-4
    generations: Natural = 60
    team_size: TeamSize = 3

    def features(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        low, high = self.rules_.ranges
        scaled = 2 * (inputs - low) / (high - low) - 1
        return {f"{name}_scaled": column for name, column in zip(self.rules_.inputs, scaled.T, strict=True)}

    def meanings(self) -> dict[str, Meaning]:
        return {
            f"{name}_scaled": Meaning(f"{name}, scaled", f"−1 at {low:g}, and 1 at {high:g}.")
            for name, low, high in zip(self.rules_.inputs, *self.rules_.ranges, strict=True)
        }

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return super().answers(scores).clip(*self.rules_.output[self.rules_.output_name].range)

    def predict(self, inputs: np.ndarray, /) -> np.ndarray:
        return np.where(self.rules_.in_range(inputs).all(axis=1), super().predict(inputs), np.nan)


class Mean(RowScorer):
    """The mean output of the examples."""

    learnt = ("mean",)
    rules_class: ClassVar = Mamdani
    needs_examples: ClassVar = True

    def fit(self, rules: Mamdani, inputs: Any = None, targets: Any = None) -> Self:
        self.mean_ = float(np.mean(targets))
        return super().fit(rules)

    def predict(self, inputs: np.ndarray, /) -> np.ndarray:
        return np.where(self.rules_.in_range(inputs).all(axis=1), self.mean_, np.nan)

    def verify(self) -> None:
        require_array(np.array(self.mean_))

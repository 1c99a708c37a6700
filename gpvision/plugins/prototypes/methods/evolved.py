"""Evolved programs whose fitness cases are a reduced sample."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gpvision.arrays import require_indices
from gpvision.errors import InputError
from gpvision.gp import Cases, TeamSettings
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.estimators import GPClassifier
from gpvision.gp.evolution.settings import PopulationSize, Size
from gpvision.harness.contracts import Meaning, StageDescription
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.methods.cases import CaseLearner
from gpvision.settings import Natural


class Evolved(CaseLearner, TeamSettings):
    """A team of evolved trees, fitted to the weighted w-objects."""

    team_size: TeamSize = 8
    fitness: str | None = "clipped_mse"
    population: PopulationSize = 200
    generations: Natural = 25
    max_size: Size = 40

    def _learn_from(self, cases: Sample) -> None:
        if len(cases.classes) < 2:
            raise InputError("the rows are all of one class, and gp needs two")
        self.classifier_ = GPClassifier.taken_from(self)
        self.classifier_.fit(
            cases.points, cases.codes, cases.weights, getattr(self, "feature_names_in_", None)
        )

    def _classify(self, points: np.ndarray) -> np.ndarray:
        return self.classifier_.predict(points)

    def cases_of(self, X: ArrayLike) -> Cases:
        """The rows as the trees see them."""
        return Cases.of(self._points(X))

    def describe(self) -> list[StageDescription]:
        inputs, names = {}, self.classifier_.team_.language.names
        for k, (centre, spread) in enumerate(zip(*self.scaling_, strict=True)):
            name = names[k] if names else f"x{k + 1}"
            scaling = f"It is ({name} {'−' if centre >= 0 else '+'} {abs(centre):.4g}) ÷ {spread:.4g}."
            inputs[name if names else f"Att[{k}]"] = Meaning(f"{name}, scaled", scaling)
        return [StageDescription("Classifier", "Gives each row a class.", (), "gp.team", "row", inputs)]

    def state(self) -> dict[str, Any]:
        return super().state() | {"gp": self.classifier_.state()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.classifier_ = GPClassifier.taken_from(self).restore(state["gp"])
        return super().restore(state)

    def verify(self) -> None:
        codes = self.classifier_.classes_
        require_indices(codes, max(2, len(self.classifier_.team_.bias)), len(self.classes_))
        super().verify()

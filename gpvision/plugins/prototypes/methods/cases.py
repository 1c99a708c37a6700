"""Fitting a model to a reduced sample."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np

from gpvision.plugins.prototypes.base import BatchClassifier
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.w_objects import w_objects

# Well-separated classes shrink to a w-object or two each, from which no formula can be learnt.
FEWEST_W_OBJECTS = 200
ROWS_INSTEAD = 2000


class CaseLearner(BatchClassifier):
    cases: Literal["w-objects", "all", "random"] = "w-objects"
    """What it is fitted to: the weighted w-objects, every row, or as many random rows as there are w-objects.
    Up to 2,000 random rows stand in for fewer than 200 w-objects."""

    def _learn(self, sample: Sample) -> None:
        if self.cases != "all":
            cases, rng = w_objects(sample), np.random.default_rng(self.random_state)
            if len(cases) < FEWEST_W_OBJECTS:
                cases = sample.draw(ROWS_INSTEAD, rng)
            elif self.cases == "random":
                cases = sample.draw(len(cases), rng)
            # With a mean weight of 1, a penalty that is counted in cases grows as the cases get fewer.
            sample, self.kept_ = replace(cases, weights=cases.weights / cases.weights.mean()), len(cases)
        self._learn_from(sample)

    @abstractmethod
    def _learn_from(self, cases: Sample) -> None: ...

"""Fitting a model to a reduced sample."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np

from gpvision.plugins.prototypes.base import BatchClassifier
from gpvision.plugins.prototypes.sample import Sample
from gpvision.plugins.prototypes.w_objects import w_objects


class CaseLearner(BatchClassifier):
    cases: Literal["w-objects", "all", "random"] = "w-objects"
    """What it is fitted to: the weighted w-objects, every row, or as many random rows as there are w-objects."""

    def _learn(self, sample: Sample) -> None:
        if self.cases != "all":
            cases = w_objects(sample)
            if self.cases == "random":
                cases = sample.draw(len(cases), np.random.default_rng(self.random_state))
            # With a mean weight of 1, a penalty that is counted in cases grows as the cases get fewer.
            sample, self.kept_ = replace(cases, weights=cases.weights / cases.weights.mean()), len(cases)
        self._learn_from(sample)

    @abstractmethod
    def _learn_from(self, cases: Sample) -> None: ...

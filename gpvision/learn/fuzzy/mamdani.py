"""Mamdani inference: AND is min, OR and aggregation are max, and the answer is the centroid."""

from functools import cached_property, reduce
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from gpvision.errors import InputError
from gpvision.learn.fuzzy.rules import Clause, Rule, parse_rule
from gpvision.learn.fuzzy.sets import Corners, centroid, membership
from gpvision.settings import Settings

MAX_SETS = 50


class Variable(Settings):
    range: tuple[float, float]
    """The least and the greatest value."""
    sets: Annotated[dict[str, Corners], Field(min_length=1, max_length=MAX_SETS)]
    """Names to the corners of a triangle or a trapezoid."""
    unit: str = ""
    """For plots."""

    def __post_init__(self) -> None:
        low, high = self.range
        if low >= high:
            raise ValueError("range must be [least, greatest]")
        for name, corners in self.sets.items():
            if corners[0] >= high or corners[-1] <= low:
                raise ValueError(f"the set {name!r} lies outside the range, {low:g} to {high:g}")


class Mamdani(Settings):
    inputs: Annotated[dict[str, Variable], Field(min_length=1)]
    """Names to variables, in the order of a table's columns."""
    output: dict[str, Variable]
    """One name to its variable."""
    rules: Annotated[tuple[str, ...], Field(min_length=1)]
    """Sentences such as `if moisture is high or dirt is many then price is low`."""

    def check(self) -> None:
        if len(self.output) != 1:
            raise ValueError("output must have one variable; write one file for each output")
        if self.output_name in self.inputs:
            raise ValueError(f"{self.output_name!r} is both an input and the output; rename one")
        _ = self.parsed_rules

    @property
    def output_name(self) -> str:
        return next(iter(self.output))

    @property
    def ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """The inputs' least values, and their greatest."""
        low, high = np.transpose([variable.range for variable in self.inputs.values()])
        return low, high

    @cached_property
    def parsed_rules(self) -> list[Rule]:
        inputs, output = ({name: each.sets for name, each in of.items()} for of in (self.inputs, self.output))
        rules = []
        for number, text in enumerate(self.rules, 1):
            try:
                rules.append(parse_rule(text, inputs, output))
            except InputError as error:
                raise InputError(f"rule {number}, {text!r}: {error}") from None
        return rules

    def in_range(self, inputs: np.ndarray) -> np.ndarray:
        """For each cell; NaN is not."""
        low, high = self.ranges
        return (inputs >= low) & (inputs <= high)

    def __call__(self, inputs: ArrayLike) -> np.ndarray:
        """One answer a row, which is NaN where an input is out of range or no rule fires."""
        rows = np.array(inputs, np.float64, ndmin=2)
        output = self.output[self.output_name]
        answers = centroid(list(output.sets.values()), self._strengths(rows), *output.range)
        return np.where(self.in_range(rows).all(axis=1), answers, np.nan)

    def _strengths(self, rows: np.ndarray) -> np.ndarray:
        """How far each row concludes each of the output's sets."""
        degrees = {
            (name, label): membership(corners, column)
            for (name, variable), column in zip(self.inputs.items(), rows.T, strict=True)
            for label, corners in variable.sets.items()
        }

        def truth(clause: Clause) -> np.ndarray:
            degree = degrees[clause.variable, clause.set]
            return 1 - degree if clause.negated else degree

        strengths = {label: np.zeros(len(rows)) for label in self.output[self.output_name].sets}
        for rule in self.parsed_rules:
            for clauses in rule.alternatives:
                strength = strengths[rule.conclusion]
                np.fmax(strength, reduce(np.minimum, map(truth, clauses)), out=strength)
        return np.column_stack(list(strengths.values()))

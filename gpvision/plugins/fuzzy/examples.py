"""Rows with a known output: measured, or scored by the rules."""

from pathlib import Path

import numpy as np

from gpvision.data.tables import Table, TableFormat, read_table
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.documents import read_settings
from gpvision.harness.formulas import Examples
from gpvision.harness.paths import DataPath
from gpvision.learn.fuzzy import Mamdani

GRAIN = Path(__file__).with_name("grain.yaml")
DRAWN_ROWS = 2000


class FuzzyExamples(Dataset, TableFormat):
    """A table of inputs and measured outputs, and the rules to score against it."""

    shared_paths = ("rules",)

    rules: DataPath | None = None
    """A YAML file of variables, sets and rules; by default the grain model."""
    path: DataPath | None = None
    """The table. Without one, rows are drawn evenly from the ranges. The rules give any output it lacks."""

    def load(self) -> Examples:
        rules = read_settings(Mamdani, self.rules or GRAIN)
        return examples_of(rules, read_table(self.path, rules.inputs, self) if self.path else None)


def examples_of(rules: Mamdani, table: Table | None) -> Examples:
    if table is None:
        inputs = drawn_rows(rules, DRAWN_ROWS)
        inputs = inputs[np.isfinite(rules(inputs))]
        if not len(inputs):
            raise InputError("no rule fires for inputs drawn from the ranges; give a table of examples")
        return Examples(rules, inputs, rules(inputs), from_rules=True)
    inputs, measured = table.matrix(list(rules.inputs)), rules.output_name in table
    targets = table.numbers(rules.output_name) if measured else rules(inputs)
    for row in np.flatnonzero(np.isnan(targets) | ~rules.in_range(inputs).all(axis=1))[:1]:
        problem = why_unanswered(rules, inputs[[row]])[0]
        raise InputError(
            f"{table.path}, row {table.cells.index[row]}: {problem}; correct it or remove the row"
        )
    return Examples(rules, inputs, targets, not measured, table)


def drawn_rows(rules: Mamdani, count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(*rules.ranges, (count, len(rules.inputs)))


def why_unanswered(rules: Mamdani, inputs: np.ndarray) -> list[str]:
    """A message for each of these rows, which got no number."""
    names, (lows, highs) = list(rules.inputs), rules.ranges

    def problem(place: np.integer, value: float) -> str:
        if np.isnan(value):
            return f"{names[place]} has no value"
        return f"{names[place]} is {value:.12g} and outside its range of {lows[place]:g} to {highs[place]:g}"

    return [
        "; ".join(problem(place, row[place]) for place in np.flatnonzero(~inside)) or "no rule fires"
        for row, inside in zip(inputs, rules.in_range(inputs), strict=True)
    ]

"""One evolved formula, an evolved team, and least squares. Each ends as a `Team` in the table's own units."""

import math
from abc import abstractmethod
from dataclasses import fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from gpvision.arrays import require_array
from gpvision.data.tables import TableFormat
from gpvision.errors import InputError, unknown
from gpvision.gp import Cases, Program, Team, TeamSettings
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.ensemble.linear import fit_linear
from gpvision.gp.evolution.settings import Generations, Size
from gpvision.gp.language.language import Language
from gpvision.gp.language.operations import ARITHMETIC
from gpvision.harness.contracts import Method
from gpvision.plugins.regression.encoding import Column
from gpvision.plugins.regression.rows import Layout
from gpvision.settings import Natural, NonNegative

# A longer sum would be a deeper tree than a model file may hold.
_TERMS_A_TREE = 40


class TableRegressor(Method, Layout):
    """Predicts a number for each row. In a run, the fields of `Layout` are the dataset's."""

    adjustable: ClassVar = tuple(field.name for field in fields(TableFormat))

    def fit(self, inputs: pd.DataFrame, targets: pd.Series) -> Self:
        self.target_ = str(targets.name)
        self.columns_ = [Column.fitted(str(name), values) for name, values in inputs.items()]
        if not self.variables:
            raise InputError("every input has one word only; add a column that varies")
        self.team_, self.intercept_ = self._learn(self._matrix(inputs), targets.to_numpy(float))
        return self

    @abstractmethod
    def _learn(self, matrix: np.ndarray, targets: np.ndarray) -> tuple[Team, float | None]:
        """The team, and its bias in float64 if float32 would lose the targets' differences beside it."""

    @property
    def variables(self) -> list[str]:
        return [name for column in self.columns_ for name in column.variables]

    @property
    def columns_read(self) -> list[Column]:
        """Those that the formula uses. A table needs no others."""
        read = set(self.team_.columns_read)
        return [column for column in self.columns_ if read.intersection(column.variables)]

    def cases(self, inputs: pd.DataFrame) -> Cases:
        if absent := [column.name for column in self.columns_read if column.name not in inputs]:
            raise unknown("column", absent[0], map(str, inputs))
        return Cases.of(self._matrix(inputs.reindex(columns=[column.name for column in self.columns_])))

    def parts(self) -> tuple[Team, float]:
        """A team that computes in float32, and the number to add to its score in float64."""
        if self.intercept_ is None:
            return self.team_, 0.0
        return replace(self.team_, bias=np.zeros(1)), self.intercept_

    def predict(self, inputs: pd.DataFrame, /) -> np.ndarray:
        team, offset = self.parts()
        return team(self.cases(inputs), threads=1)[:, 0].astype(np.float64) + offset

    def _matrix(self, inputs: pd.DataFrame) -> np.ndarray:
        return np.hstack([column.encoded(inputs[column.name]) for column in self.columns_], dtype=float)

    def state(self) -> dict[str, Any]:
        return {
            "target": self.target_,
            "columns": [column._asdict() for column in self.columns_],
            "team": self.team_,
            "intercept": self.intercept_,
        }

    def restore(self, state: dict[str, Any]) -> Self:
        self.target_, self.team_ = str(state["target"]), state["team"]
        self.intercept_ = None if state["intercept"] is None else float(state["intercept"])
        self.columns_ = [
            Column(str(each["name"]), float(each["median"]), tuple(map(str, each["words"])))
            for each in state["columns"]
        ]
        return self

    def verify(self) -> None:
        require_array(self.team_.bias, 1)
        if list(self.team_.language.names or ()) != self.variables:
            raise ValueError("the formula's variables are not those of the columns")


class Linear(TableRegressor):
    """Least squares on the columns as they are."""

    def _learn(self, matrix: np.ndarray, targets: np.ndarray) -> tuple[Team, float | None]:
        (bias, *slopes), _ = fit_linear(matrix.T, targets, np.ones(len(targets)))
        language = Language(shape=(len(slopes),), names=self.variables, primitives=("add", "mul"))
        terms = [f"mul({float(slope)!r}, {language.input_text(k)})" for k, slope in enumerate(slopes)]
        terms.append(repr(float(bias)))
        sums = [terms[start : start + _TERMS_A_TREE] for start in range(0, len(terms), _TERMS_A_TREE)]
        texts = ["add(" * len(rest) + first + "".join(f", {term})" for term in rest) for first, *rest in sums]
        programs = [Program.parse(text, language) for text in texts]
        limits = np.tile((-np.inf, np.inf), (len(programs), 1))
        return Team(programs, limits, np.ones((len(programs), 1)), np.zeros(1)), None


class Formula(TableRegressor, TeamSettings):
    """One evolved formula with tuned constants: `GPRegressor`, with its defaults."""

    primitives: tuple[str, ...] | None = None
    """By default + − × ÷ square sqrt pow exp log."""
    objectives: tuple[str, ...] = ("loss", "size")
    max_size: Size = 50
    tuning_steps: Natural = 5
    parsimony: NonNegative = 0.0
    relative_parsimony: NonNegative | None = None  # type: ignore[assignment]
    """The share by which each node must lower the error. By default it falls with the number of rows."""

    def _learn(self, matrix: np.ndarray, targets: np.ndarray) -> tuple[Team, float | None]:
        from gpvision.gp.estimators import GPRegressor  # `apply` need not wait for scikit-learn.

        regressor = GPRegressor.taken_from(self, **self._defaults_for(len(targets)))
        regressor.fit(matrix, targets, names=self.variables)
        return regressor.team_, regressor.intercept_

    def _defaults_for(self, rows: int) -> dict[str, Any]:
        """Values for settings that were left open."""
        return {}


class BoostedFormulas(Formula):
    """A sum of evolved formulas, each fitted to what the earlier ones leave. Those that earn too little go."""

    primitives: tuple[str, ...] | None = (*ARITHMETIC, "square", "sqrt", "log", "tanh", "min", "max")
    """By default + − × ÷ square sqrt log tanh min max."""
    generations: Generations | None = None
    """For each tree. By default 30, or as many as `max_seconds` allows."""
    max_size: Size = 25
    team_size: TeamSize = 8
    team_parsimony: NonNegative | None = None  # type: ignore[assignment]
    """The share by which each node must lower the team's error. By default it falls with the number of rows."""

    def _defaults_for(self, rows: int) -> dict[str, Any]:
        defaults = {
            "team_parsimony": math.log(rows) / (2 * rows),
            "generations": None if self.max_seconds else 30,
        }
        return {name: value for name, value in defaults.items() if getattr(self, name) is None}

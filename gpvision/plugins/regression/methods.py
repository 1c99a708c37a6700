"""One evolved formula, an evolved team, and least squares. Each ends as a `Team` in the table's own units."""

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
from gpvision.gp.evolution.settings import Size
from gpvision.gp.language.language import Language
from gpvision.harness.contracts import Method
from gpvision.plugins.regression.encoding import Column
from gpvision.plugins.regression.rows import Layout
from gpvision.settings import Natural, NonNegative

# A longer sum would be a deeper tree than a model file may hold.
_TERMS_A_TREE = 40
# The share of the variance that rounding alone leaves.
_EXACT = 1e-10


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
        return self._evolved(matrix, targets)

    def _evolved(self, matrix: np.ndarray, targets: np.ndarray, **changes: Any) -> tuple[Team, float | None]:
        from gpvision.gp.estimators import GPRegressor  # `apply` need not wait for scikit-learn.

        regressor = GPRegressor.taken_from(self, **changes).fit(matrix, targets, names=self.variables)
        return regressor.team_, regressor.intercept_


class AveragedFormulas(Formula):
    """The mean of formulas that evolve apart, and so make different mistakes. An exact one answers alone."""

    formulas: TeamSize = 5
    """How many to average. They share `max_seconds`, and there are fewer if `max_nodes` has no room for them."""

    def _learn(self, matrix: np.ndarray, targets: np.ndarray) -> tuple[Team, float | None]:
        def loss(team: Team) -> float:
            return float(np.mean((team(matrix, self.threads)[:, 0] - targets) ** 2) / (targets.var() or 1))

        room = self.max_nodes // self.max_size if self.max_nodes else self.formulas
        count = min(self.formulas, max(room, 1))
        shares = {
            "max_seconds": self.max_seconds and self.max_seconds / count,
            "max_nodes": self.max_nodes and self.max_nodes // count,
        }
        teams: list[Team] = []
        biases: list[Any] = []
        for seed in range(self.random_state * count, (self.random_state + 1) * count):
            team, bias = self._evolved(matrix, targets, random_state=seed % 2**32, **shares)
            if count == 1 or loss(team) < _EXACT:
                return team, bias
            teams.append(team)
            biases.append(bias)
        whole, (best, *others) = _mean(teams), sorted(teams, key=loss)
        smaller = [each for each, _ in best.front()]
        smaller += [_mean([best, *others[:k]]) for k in range(1, count - 1)]
        whole = replace(whole, smaller=[each.summary(loss(each) - loss(whole)) for each in smaller])
        return whole, None if None in biases else float(np.mean(biases))


def _mean(teams: list[Team]) -> Team:
    weights = np.vstack([team.weights for team in teams]) / len(teams)
    return Team.joined(teams, weights, np.mean([team.bias for team in teams], axis=0, dtype=float))

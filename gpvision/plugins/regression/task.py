"""Predict a number for each row of a table."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gpvision.data.tables import Table, read_table, write_table
from gpvision.errors import InputError
from gpvision.gp.export.formula import team_equations
from gpvision.harness.contracts import Job, Meaning, Outcome, Scores, Specimens, StageDescription, Toy
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.harness.table_task import MOST_SPECIMENS, TableTask, row_names, stacked
from gpvision.plugins.regression.encoding import Column
from gpvision.plugins.regression.export import c_source, python_source
from gpvision.plugins.regression.methods import TableRegressor
from gpvision.plugins.regression.rows import Layout, Rows, by_position, training_rows, with_targets

log = logging.getLogger(__name__)

TEST_SHARE = 0.25
FEWEST_ROWS = 8
_STARTER = """\
task: regression
datasets:
  mine:
    path: table.csv  # One row a case. The last column is predicted, unless `target: NAME` says otherwise.
methods:
  gp: {max_size: 50}
  best:
  linear:
seeds: 3
"""

NewMethod = Callable[[], TableRegressor]


class RegressionTask(TableTask[Table, TableRegressor]):
    """Find a formula that predicts one column of a table from the others."""

    datasets: ClassVar = {"table": "gpvision.plugins.regression.rows:NumberTable"}
    methods: ClassVar = {
        "best": "gpvision.plugins.regression.methods:AveragedFormulas",
        "gp": "gpvision.plugins.regression.methods:Formula",
        "linear": "gpvision.plugins.regression.methods:Linear",
    }
    starter = _STARTER
    logs_program = True

    def fit(self, new_method: NewMethod, data: Table, dataset: Any) -> TableRegressor:
        return _with_layout(new_method(), dataset).fit(*training_rows(data, dataset))

    def score(self, model: TableRegressor, data: Table, dataset: Any) -> Scores:
        return _scores(model, with_targets(data, _inputs(data, model.columns_read), model.target_))

    def run(self, job: Job) -> Outcome:
        model = _with_layout(job.new_method(), job.dataset)
        training, test = _split(training_rows(job.data, job.dataset), job.seed, job.data.path)
        return Outcome({"test": _scores(model.fit(*training), test)}, model)

    def train(self, new_method: NewMethod, request: TrainRequest) -> tuple[TableRegressor, Scores]:
        if len(request.inputs) > 1:
            raise InputError("train takes one table; put the rows of all into one")
        model = new_method()
        table = model.read(request.inputs[0])
        rows = training_rows(table, model)
        log.info(f"{table.path}: predicting {rows.targets.name!r} from {', '.join(rows.inputs)}")
        training, test = _split(rows, model.random_state, table.path)
        scores = _scores(new_method().fit(*training), test)
        log.info(formula_of(model.fit(*rows)))
        return model, scores | {"nodes": model.team_.size}

    def apply(self, model: TableRegressor, request: ApplyRequest) -> None:
        assert request.csv, "the harness refuses a request without an output"
        write_table(request.csv, stacked({name: _answered(model, name) for name in request.inputs}))

    def target_of(self, model: TableRegressor) -> str:
        return model.target_

    def read(self, model: TableRegressor, source: str, *, labelled: bool) -> Table:
        return _table_for(model, source)

    def describe(self, model: TableRegressor) -> list[StageDescription]:
        inputs = {
            name: Meaning(name, "1 if so, and else 0." if column.words else "")
            for column in model.columns_
            for name in column.variables
        }
        text = f"Predicts {model.target_} from a row's values, in the table's own units."
        return [StageDescription("Formula", text, (), "team", "row", inputs)]

    def specimens(self, model: TableRegressor, data: Table, team: str) -> Specimens:
        # The other formulas of the front may read any column.
        inputs, targets = _inputs(data, model.columns_), None
        if model.target_ in data:
            inputs, targets = with_targets(data, inputs, model.target_)
        some = slice(None, None, 1 + len(data) // MOST_SPECIMENS)
        rows, known = inputs.iloc[some], None if targets is None else targets.to_numpy()[some]
        return Specimens(model.cases(rows), known, names=row_names(rows), columns=rows.to_dict("list"))

    def source_code(self, model: TableRegressor, target: str) -> str:
        return {"python": python_source, "c": c_source}[target](model)

    def toy(self) -> Toy:
        rng = np.random.default_rng(0)
        inputs = pd.DataFrame({"length": rng.uniform(1, 9, 60), "metal": rng.choice(["iron", "tin"], 60)})
        mass = (inputs.length**2 * np.where(inputs.metal == "iron", 7.9, 7.3)).rename("mass")
        return Toy((inputs[:45], mass[:45]), inputs[45:], {"population": 30, "generations": 3})


def formula_of(model: TableRegressor) -> str:
    """As equations for people to read, of which the first gives the target."""
    (_, whole), *parts = team_equations(model.team_)
    lines = [f"{left} = {right}" if left else f"    {right}" for left, right in parts]
    return "\n".join([f"{model.target_} = {whole}", *lines])


def _with_layout(method: TableRegressor, dataset: Layout) -> TableRegressor:
    return replace(method, **vars(Layout.taken_from(dataset)))


def _split(rows: Rows, seed: int, path: Path) -> tuple[Rows, Rows]:
    count = len(rows.targets)
    if count < FEWEST_ROWS:
        raise InputError(f"{path}: {count} rows have a {rows.targets.name}; give at least {FEWEST_ROWS}")
    test, training = np.split(np.random.default_rng(seed).permutation(count), [int(TEST_SHARE * count)])
    return rows.take(np.sort(training)), rows.take(np.sort(test))


def _scores(model: TableRegressor, rows: Rows) -> Scores:
    """R² has no value where all the targets are equal."""
    targets = rows.targets.to_numpy()
    errors = model.predict(rows.inputs) - targets
    return {
        "r2": float(1 - np.mean(errors**2) / targets.var()) if np.ptp(targets) else np.nan,
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(np.mean(np.abs(errors))),
        "nodes": model.team_.size,
    }


def _table_for(model: TableRegressor, source: str) -> Table:
    names = [column.name for column in model.columns_]
    if all(re.fullmatch(r"x\d+", name) for name in names):  # Perhaps learnt from a table without a header.
        return by_position(read_table(source, (), model), names)
    return read_table(source, [column.name for column in model.columns_read], model)


def _inputs(table: Table, columns: list[Column]) -> pd.DataFrame:
    values = {
        each.name: (table.words if each.words else table.numbers)(each.name, gaps=True) for each in columns
    }
    return pd.DataFrame(values, table.cells.index)


def _answered(model: TableRegressor, source: str) -> pd.DataFrame:
    table, columns = _table_for(model, source), model.columns_read
    inputs = _inputs(table, columns)
    answers = model.predict(inputs)
    failed = ~np.isfinite(answers)
    notes = [column.notes(inputs[column.name]) for column in columns]
    notes.append(np.where(failed, "the formula has no value here", "").tolist())
    messages = ["; ".join(filter(None, row)) for row in zip(*notes, strict=True)]
    if len(noted := np.flatnonzero(messages)):
        log.warning(
            f"{table.path}: {len(noted):,} of {len(table):,} rows have a message; "
            f"the first is row {table.cells.index[noted[0]]}, where {messages[noted[0]]}"
        )
    return table.beside(pd.DataFrame({"prediction": np.where(failed, np.nan, answers), "message": messages}))

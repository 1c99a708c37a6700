"""Estimate one number for each row of a table."""

import logging
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gpvision.data.tables import Table, read_table, write_table
from gpvision.harness.contracts import Job, Outcome, Scores, Toy
from gpvision.harness.documents import read_settings
from gpvision.harness.formulas import Examples, FormulaTask, write_figures
from gpvision.harness.requests import ApplyRequest
from gpvision.harness.table_task import stacked
from gpvision.learn.fuzzy import Mamdani
from gpvision.plugins.fuzzy.examples import GRAIN, drawn_rows, examples_of, why_unanswered
from gpvision.plugins.fuzzy.methods import Inference
from gpvision.plugins.fuzzy.plots import sets_figure, surface_figure

log = logging.getLogger(__name__)

_STARTER = """\
task: fuzzy
datasets:
  grain: {}  # The built-in grain model. For your own: {rules: rules.yaml, path: measured.csv}
methods:
  paper:
  gp:
  mean:
seeds: 3
"""


class FuzzyTask(FormulaTask):
    """Estimate a number from a table's columns, by fuzzy rules or an evolved formula."""

    datasets: ClassVar = {"examples": "gpvision.plugins.fuzzy.examples:FuzzyExamples"}
    methods: ClassVar = {
        "paper": "gpvision.plugins.fuzzy.methods:Inference",
        "gp": "gpvision.plugins.fuzzy.methods:Formula",
        "mean": "gpvision.plugins.fuzzy.methods:Mean",
    }
    starter = _STARTER

    def columns(self, rules: Mamdani) -> tuple[list[str], str]:
        return list(rules.inputs), rules.output_name

    def examples(self, rules: Mamdani, table: Table | None) -> Examples:
        return examples_of(rules, table)

    def measures(self, targets: np.ndarray, answers: np.ndarray) -> Scores:
        """Errors are over the rows that got an answer. A target of 0 has no relative error."""
        answered = np.isfinite(answers)
        errors, sizes = np.abs(answers - targets)[answered], np.abs(targets[answered])
        relative = errors[sizes > 0] / sizes[sizes > 0]
        return {
            "mape": float(relative.mean()) if len(relative) else np.nan,
            "mae": float(errors.mean()) if len(errors) else np.nan,
            "unanswered": float(np.mean(~answered)),
        }

    def run(self, job: Job) -> Outcome:
        outcome = super().run(job)
        return replace(outcome, figures=_figures(outcome.model)) if job.illustrate else outcome

    def apply(self, model: Any, request: ApplyRequest) -> None:
        tables = {source: read_table(source, model.rules_.inputs, model) for source in request.inputs}
        rows = (
            stacked({name: _answered(model, each) for name, each in tables.items()}) if request.csv else None
        )
        if request.pictures:
            write_figures(request, _figures(model))
        if request.csv:
            write_table(request.csv, rows)

    def toy(self) -> Toy:
        rules = read_settings(Mamdani, GRAIN)
        inputs = drawn_rows(rules, 80)
        return Toy(
            (rules, inputs[:60], rules(inputs[:60])), inputs[60:], {"population": 30, "generations": 3}
        )


def _figures(model: Any) -> dict[str, Any]:
    sets = {"sets": sets_figure(model.rules_)} if isinstance(model, Inference) else {}
    return sets | {"surface": surface_figure(model.rules_, model.predict)}


def _answered(model: Any, table: Table) -> pd.DataFrame:
    rules = model.rules_
    inputs = table.matrix(list(rules.inputs), gaps=True)
    answers = model.predict(inputs)
    unanswered = np.flatnonzero(np.isnan(answers))
    messages = np.full(len(table), "", object)
    messages[unanswered] = why_unanswered(rules, inputs[unanswered])
    for row in unanswered[:1]:
        log.warning(
            f"{table.path}: {len(unanswered)} of {len(table)} rows have a message in place of "
            f"{rules.output_name}; the first is row {table.cells.index[row]}, where {messages[row]}"
        )
    return table.beside(pd.DataFrame({rules.output_name: answers}).assign(message=messages))

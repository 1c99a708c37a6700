"""Rank the rows of a table, or the methods of a run."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gpvision.data.outputs.writers import output_names
from gpvision.data.tables import Table, read_table, write_table
from gpvision.errors import InputError
from gpvision.files import is_stream
from gpvision.harness.contracts import Job, Outcome, Scores, Section, Toy
from gpvision.harness.formulas import Examples, FormulaTask, write_figures
from gpvision.harness.requests import ApplyRequest
from gpvision.harness.store.reading import Run
from gpvision.harness.table_task import stacked
from gpvision.plugins.ranking.candidates import examples_of, methods_of
from gpvision.plugins.ranking.criteria import Criteria
from gpvision.plugins.ranking.methods import WeightedSum
from gpvision.plugins.ranking.standings import Standings
from gpvision.plugins.ranking.weighting import ranks

log = logging.getLogger(__name__)

_STARTER = """\
task: ranking
datasets:
  candidates:
    path: candidates.csv  # One row a candidate, with known scores in the column `score`.
    criteria: criteria.yaml  # For example: {criteria: {test: {weight: 2}, price: {weight: 1, kind: cost}}}
methods:
  paper:
  gp:
  equal-weights:
seeds: 3
"""


class RankingTask(FormulaTask):
    """Rank candidates by weighted criteria or an evolved formula."""

    datasets: ClassVar = {"candidates": "gpvision.plugins.ranking.candidates:Candidates"}
    methods: ClassVar = {
        "paper": "gpvision.plugins.ranking.methods:WeightedSum",
        "gp": "gpvision.plugins.ranking.methods:Formula",
        "equal-weights": "gpvision.plugins.ranking.methods:EqualWeights",
    }
    starter = _STARTER

    def columns(self, rules: Criteria) -> tuple[list[str], str]:
        return rules.names, rules.score

    def examples(self, rules: Criteria, table: Table | None) -> Examples:
        if table is None:
            raise InputError(f"this method learns from examples; add a table with the column {rules.score!r}")
        return examples_of(rules, table)

    def measures(self, targets: np.ndarray, answers: np.ndarray) -> Scores:
        from scipy.stats import spearmanr

        known, given = ranks(targets), ranks(answers)
        return {
            "spearman": float(spearmanr(known, given).statistic) if np.ptp(known) and np.ptp(given) else 0
        }

    def run(self, job: Job) -> Outcome:
        outcome = super().run(job)
        if not job.illustrate:
            return outcome
        table = read_table(job.dataset.path, job.data.rules.names, job.dataset, quiet=True)
        standings = Standings(outcome.model, table)
        tables = {"ranking": standings.rows()}
        if isinstance(outcome.model, WeightedSum):
            tables["sensitivity"] = standings.sensitivity()
        return replace(outcome, figures={"the leading candidates": standings.figure()}, tables=tables)

    def report(self, run: Run) -> Iterable[Section]:
        yield from super().report(run)
        if len(limits := run.table("sensitivity")):
            text = "With the other weights kept in proportion, first place holds from lowest to highest."
            limits = limits.drop(columns="seed").set_index(["dataset", "method"]).reset_index()
            yield Section("How far each weight can move", text, limits)

    def apply(self, model: Any, request: ApplyRequest) -> None:
        standings = {str(table.path): Standings(model, table) for table in _tables(model, request.inputs)}
        beside = None
        if request.csv and isinstance(model, WeightedSum) and not is_stream(request.csv):
            beside = request.guard.claim(request.csv.with_stem(f"{request.csv.stem}-sensitivity"))
        rows = stacked({name: each.rows() for name, each in standings.items()}) if request.csv else None
        if request.pictures:
            figures = (each.figure() for each in standings.values())
            write_figures(request, dict(zip(output_names(standings), figures, strict=True)))
        if request.csv:
            write_table(request.csv, rows)
        if beside:
            write_table(beside, stacked({name: each.sensitivity() for name, each in standings.items()}))
            log.info(f"wrote {beside}, with how far each weight can move before the winner changes")

    def toy(self) -> Toy:
        criteria = Criteria.parse(
            {"criteria": {"skill": {"weight": 3}, "fee": {"weight": 1, "kind": "cost"}}}
        )
        values = np.random.default_rng(0).uniform(1, 10, (40, 2))
        scores = WeightedSum().fit(criteria).predict(values)
        return Toy((criteria, values[:30], scores[:30]), values[30:], {"population": 30, "generations": 3})


def _tables(model: Any, sources: Iterable[str]) -> Iterator[Table]:
    """Each is ranked on its own."""
    for source in sources:
        if Path(source).is_dir():
            yield from methods_of(Run(Path(source)), model.rules_)
        else:
            yield read_table(source, model.rules_.names, model)

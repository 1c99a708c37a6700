"""Where candidates come from: a table, or the methods of a run."""

import logging
from collections.abc import Iterator

import pandas as pd

from gpvision.data.tables import Table, TableFormat, folded, read_table
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.documents import read_settings
from gpvision.harness.formulas import Examples
from gpvision.harness.paths import DataPath
from gpvision.harness.store.reading import Run
from gpvision.plugins.ranking.criteria import Criteria
from gpvision.plugins.ranking.methods import WeightedSum

log = logging.getLogger(__name__)


class Candidates(Dataset, TableFormat):
    """A table of candidates with their known scores, and the criteria to score against it."""

    shared_paths = ("criteria",)

    path: DataPath
    """The table. If it has no column of scores, the criteria give them."""
    criteria: DataPath
    """A YAML file of criteria, weights and conversion tables."""

    def load(self) -> Examples:
        criteria = read_settings(Criteria, self.criteria)
        return examples_of(criteria, read_table(self.path, criteria.names, self))


def examples_of(criteria: Criteria, table: Table) -> Examples:
    values = criteria.values(table)
    if criteria.score in table:
        return Examples(criteria, values, table.numbers(criteria.score), from_rules=False, table=table)
    return Examples(
        criteria, values, WeightedSum().fit(criteria).predict(values), from_rules=True, table=table
    )


def methods_of(run: Run, criteria: Criteria) -> Iterator[Table]:
    """For each dataset, the means over seeds of its methods' test metrics, `seconds` and model `bytes`."""
    models = run.models()
    jobs = pd.DataFrame(
        dict(zip(("dataset", "method"), name.split("/"), strict=False))
        | record["scores"].get("test", {})
        | {"seconds": record["seconds"], "bytes": models[name].stat().st_size if name in models else None}
        for name, record in run.records.items()
    )
    if jobs.empty:
        raise InputError(f"{run.folder}: the run has no finished jobs")
    means = jobs.astype({"bytes": float}).groupby(["dataset", "method"], sort=False, as_index=False).mean()
    whole = Table(run.folder, means)
    lacking = pd.concat(map(whole.column, criteria.names), axis=1).isna()
    for row in means.index[lacking.any(axis=1)]:
        absent = " or ".join(lacking.columns[lacking.loc[row]])
        log.warning(f"{means.method[row]} on {means.dataset[row]} is not ranked, as it has no {absent}")
    if lacking.any(axis=1).all():
        raise InputError(f"{run.folder}: no method has a value for every criterion; remove a criterion")
    wanted = {"dataset", "method", *map(folded, criteria.names)}
    kept = means.loc[~lacking.any(axis=1), [name for name in means if folded(name) in wanted]]
    for dataset, methods in kept.set_axis(kept.method).groupby("dataset", sort=False):
        yield Table(run.folder / str(dataset), methods.astype(object))

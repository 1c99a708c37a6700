"""Labelled tables, to be scored by cross-validation or as a stream."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from gpvision.data.tables import TableFormat, read_table
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.plugins.prototypes.rows import Rows, labelled_rows


class LabelledTable(Dataset, TableFormat):
    path: DataPath
    """A CSV, TSV, KEEL, ARFF or xlsx file."""
    label: str | None = None
    """The class column. By default class, label or target, or else the last."""
    columns: tuple[str, ...] = ()
    """The numeric columns to use. By default all the others, but for row numbers and ids."""
    skip: tuple[str, ...] = ()
    """Columns to leave out, if the table has them."""

    def load(self) -> Rows:
        named = [*self.columns, *filter(None, [self.label])]
        table = read_table(self.path, named, self)
        skipped = [table.column(name).name for name in self.skip if name in table]
        return labelled_rows(
            replace(table, cells=table.cells.drop(columns=skipped)), self.label, self.columns
        )


class FoldedTable(LabelledTable):
    """A table that is scored by stratified folds, with equal rows kept in one fold."""

    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Each is tested once, on a model fitted to the others."""


class Stream(LabelledTable):
    """A table in order of time. Each row is first tested, and then learnt."""

    warm_up: Annotated[float, Field(ge=0, lt=1)] = 0.2
    """The share of the rows, from the top, that is learnt but not scored."""

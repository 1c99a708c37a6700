"""A user's table as numeric columns and a class."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gpvision.data.tables import Table, folded
from gpvision.errors import InputError

log = logging.getLogger(__name__)

LABEL_NAMES = ("class", "label", "target")
# With more classes than this, and fewer than two rows for each, the column holds measurements or names.
FEW_CLASSES = 20
_NAME_IT = "name it with --labels, or with `label` in a config"


class Rows(NamedTuple):
    values: pd.DataFrame
    labels: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.values.iloc[rows], self.labels[rows])


def labelled_rows(table: Table, label: str | None = None, columns: Sequence[str] = ()) -> Rows:
    """The class is in the column `label`, else class, label or target, else the last one not among `columns`."""
    others = [name for name in table.columns if folded(name) not in map(folded, columns)]
    if not others:
        raise InputError(f"{table.path}: there is no column for the class; add one named class")
    label = str(table.column(label or next((name for name in LABEL_NAMES if name in table), others[-1])).name)
    columns = columns or [name for name in others if name != label]
    if not columns or folded(label) in map(folded, columns):
        raise InputError(f"{table.path}: expected columns of numbers apart from the class column {label!r}")
    for name in columns:
        if np.isnan(table.numbers_where_possible(name)).all():
            raise InputError(
                f"{table.path}: column {name!r} has no numbers, and the class was taken from {label!r}; "
                f"remove it or, if it is the class, {_NAME_IT}"
            )
    labels = _labels(table, label)
    if (classes := len(set(labels))) > max(FEW_CLASSES, len(labels) / 2):
        raise InputError(
            f"{table.path}: column {label!r} has {classes:,} different values in {len(labels):,} rows, so it "
            f"holds no classes; find the class column and {_NAME_IT}"
        )
    log.info(f"{table.path}: {len(labels):,} rows, with {classes} classes in column {label!r}")
    return Rows(values_of(table, columns), labels)


def values_of(table: Table, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(table.matrix(columns), columns=list(columns))


def _labels(table: Table, name: str) -> np.ndarray:
    """As text, in which the class 1 is the same whether it was saved as 1, 1.0 or 1,0."""
    numbers = table.numbers_where_possible(name)
    if np.isnan(numbers).any():
        return table.words(name).astype(str)
    distinct, codes = np.unique(numbers + 0.0, return_inverse=True)
    return np.array([np.format_float_positional(number, trim="-") for number in distinct])[codes]


def named_like(table: Table, columns: Sequence[str]) -> Table:
    """The table, with `columns` as its names if it has no header and the right width."""
    headless = table.columns == [*(f"x{number}" for number in range(1, len(table.columns))), "class"]
    if (
        all(name in table for name in columns)
        or not headless
        or len(table.columns) - len(columns) not in (0, 1)
    ):
        return table
    log.info(f"{table.path} has no header, so its columns are taken as {', '.join(columns)}")
    return replace(table, cells=table.cells.set_axis([*columns, "class"][: len(table.columns)], axis=1))

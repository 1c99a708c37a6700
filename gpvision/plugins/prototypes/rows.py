"""A user's table as numeric columns and a class."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd

from gpvision.data.tables import Table, folded, without_identifiers
from gpvision.data.tables.notation import readings
from gpvision.data.tables.table import tidied
from gpvision.errors import InputError

log = logging.getLogger(__name__)

LABEL_NAMES = ("class", "label", "target")
# With more classes than this, and fewer than two rows for each, the column holds measurements or names.
FEW_CLASSES = 20
# As 1 is saved by a spreadsheet, by pandas and by NumPy.
_WHOLE = re.compile(r"(0|-?[1-9]\d*)([.,]0+)?|-?\d\.\d{18}e\+\d\d")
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
    others = [name for name in others if name != label]
    # A table's only column is what the user means to learn from, whatever it looks like.
    columns = columns or (
        without_identifiers(table, others, "`columns` in a config") if others[1:] else others
    )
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
    return pd.DataFrame(table.matrix(columns), table.cells.index, list(columns))


def _labels(table: Table, name: str) -> np.ndarray:
    """As they are spelt, since 1.1 and 1.10 are two classes. Among whole numbers alone, 1 and 1.0 are one."""
    codes, classes = pd.factorize(table.words(name))
    if all(map(_WHOLE.fullmatch, classes)):
        classes = np.array([f"{Decimal(each.replace(',', '.')).normalize():f}" for each in classes])
    elif max(map(len, classes)) <= 2:  # In letters and genotypes, case matters.
        cells = table.column(name).map(tidied).to_numpy()
        for row in np.flatnonzero(cells != classes[codes])[:1]:
            problem = f"{cells[row]!r} and {classes[codes[row]]!r} may be one class or two"
            raise table.error(row, name, f"{problem}; spell them alike, or give them different names")
    return classes.astype(str)[codes]


def class_codes(labels: np.ndarray, classes: Iterable[object]) -> np.ndarray:
    """Each label's place among a model's classes, or −1.

    A label that is none of them takes the one class of its value that no label is, as a spreadsheet may have
    made 7 of 007.
    """
    codes, distinct = pd.factorize(labels)
    places, present = {folded(name): place for place, name in enumerate(classes)}, set(map(folded, distinct))
    spare = {place: {*readings(name).values()} for name, place in places.items() if name not in present}

    def place_of(label: str) -> int:
        equal = [place for place, values in spare.items() if values & {*readings(label).values()}]
        return places.get(folded(label), equal[0] if len(equal) == 1 else -1)

    return np.array([place_of(str(label)) for label in distinct])[codes]


def named_like(table: Table, columns: Sequence[str], classes: Iterable[object]) -> Table:
    """The table, with `columns` as its names if it has no header and the right width."""
    width = len(table.columns)
    by_position = [f"x{number}" for number in range(1, width + 1)]
    if all(name in table for name in columns) or table.columns != [*by_position[:-1], "class"]:
        return table
    if (
        width == len(columns) + 1
        and (class_codes(table.words("class", gaps=True), classes) >= 0).mean() >= 0.5
    ):
        names = [*columns, "class"]
    elif {*columns} <= {*by_position}:
        names = by_position
    elif width == len(columns):
        names = list(columns)
    else:
        raise InputError(
            f"{table.path} has no header, and its {width} columns are not the model's with or without a class; "
            f"add a header that names {', '.join(columns)}"
        )
    log.info(f"{table.path} has no header, so its columns are taken as {', '.join(names)}")
    return replace(table, cells=table.cells.set_axis(names, axis=1))

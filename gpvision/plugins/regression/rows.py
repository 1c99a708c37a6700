"""A user's table as inputs and a target."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gpvision.data.tables import Table, TableFormat, folded, read_table, without_identifiers
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath

log = logging.getLogger(__name__)

MOST_CATEGORIES = 100


class Layout(TableFormat):
    """Which columns mean what."""

    target: str | None = None
    """The column to predict; by default the last."""
    columns: tuple[str, ...] = ()
    """The columns to predict it from. By default all the others, but for row numbers, ids and free text."""
    categories: tuple[str, ...] = ()
    """Columns whose numbers are only codes, and so count as words."""

    def read(self, path: str | Path) -> Table:
        return read_table(path, [*filter(None, [self.target]), *self.columns, *self.categories], self)


class NumberTable(Dataset, Layout):
    """A table with a column of numbers to predict. A quarter of its rows, drawn by the seed, is the test."""

    path: DataPath
    """A CSV, TSV, KEEL, ARFF or xlsx file."""

    def load(self) -> Table:
        return self.read(self.path)


class Rows(NamedTuple):
    inputs: pd.DataFrame
    """Numbers with NaN for a gap, and words with '' for a gap."""
    targets: pd.Series

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.inputs.iloc[rows], self.targets.iloc[rows])


def training_rows(table: Table, layout: Layout) -> Rows:
    """The rows that have a target, with the columns that can be learnt from."""
    target = str(table.column(layout.target or table.columns[-1]).name)
    if not table.holds_numbers(target):
        raise InputError(
            f"{table.path}: column {target!r} holds no numbers to predict; set `target` to one that does"
        )
    named = {str(table.column(name).name): None for name in (*layout.columns, *layout.categories)}
    if target in named:
        raise InputError(f"{table.path}: {target!r} is the target, so it cannot be an input too")
    others = [] if layout.columns else [name for name in table.columns if name not in (target, *named)]
    # A table's only input is what the user means to learn from, whatever it looks like.
    others = without_identifiers(table, others, "`columns`") if len(table.columns) > 2 else others
    codes, inputs = set(map(folded, layout.categories)), {}
    for name in (name for name in table.columns if name in named or name in others):
        if folded(name) not in codes and table.holds_numbers(name):
            inputs[name] = table.numbers(name, gaps=True)
            continue
        words = table.words(name, gaps=True)
        count = len(set(words) - {""})
        if 0 < count <= min(MOST_CATEGORIES, len(table) / 2):
            inputs[name] = words
            continue
        problem = f"has {count:,} different words in {len(table):,} rows" if count else "is empty"
        if name in named:
            raise InputError(f"{table.path}: column {name!r} {problem}; leave it out of the settings")
        log.warning(f"{table.path}: column {name!r} {problem}, so it is not learnt from")
    if not inputs:
        raise InputError(f"{table.path}: there is no column to predict {target!r} from; add one")
    return with_targets(table, pd.DataFrame(inputs, table.cells.index), target)


def with_targets(table: Table, inputs: pd.DataFrame, target: str) -> Rows:
    """Rows without a target can neither teach nor test, and are left out."""
    targets = pd.Series(table.numbers(target, gaps=True), inputs.index, name=target)
    if targets.isna().all():
        raise InputError(f"{table.path}: column {target!r} is empty; fill it in")
    if absent := targets.isna().sum():
        log.warning(f"{table.path}: left out {absent:,} of {len(table):,} rows, which have no {target}")
    return Rows(inputs, targets).take(targets.notna().to_numpy())


def by_position(table: Table, names: list[str]) -> Table:
    """Without a header the last column is called class. Where it is the last input instead, it takes that name."""
    last = f"x{len(table.columns)}"
    if table.columns[-1] != "class" or last not in names or last in table:
        return table
    return replace(table, cells=table.cells.rename(columns={"class": last}))

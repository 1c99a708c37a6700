"""Tables as text, in parts that fit a window."""

import math
from typing import NamedTuple

import pandas as pd

from gpvision.harness.report.estimates import Estimate

# Widths are in digits, and bold letters are a little wider.
WIDEST_PART, CELL_PADDING, LONGEST_UNBROKEN = 125, 2, 24
_BOLD = 1.1
_KEY_COLUMNS = ("dataset", "method", "seed", "seeds")


class Part(NamedTuple):
    """Some of a table's columns. The first `keys` name the row. A window of less than `width` cannot hold it."""

    cells: pd.DataFrame
    keys: int
    width: int


def summary(metrics: pd.DataFrame, columns: str = "metric") -> pd.DataFrame:
    """One row a dataset and method, with its `Estimate` over the seeds as text."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    cells = metrics.groupby(["dataset", "method", columns], sort=False).value
    for (dataset, method, column), values in cells:
        row = rows.setdefault(
            (dataset, method), {"dataset": dataset, "method": method, "seeds": str(len(values))}
        )
        row[column] = Estimate.of(values.dropna()).brief()
    return pd.DataFrame(rows.values()).fillna("")


def in_parts(table: pd.DataFrame) -> list[Part]:
    """Each part repeats the columns that name a row, and leaves out its empty rows and columns."""
    cells = table.astype(object).map(_text).rename(columns=str)
    keys = max(1, int(cells.columns.isin(_KEY_COLUMNS).cumprod().sum()))
    widths = [_width(name, column) for name, column in cells.items()]
    groups = [list(range(keys))]
    for place in range(keys, len(widths)):
        if (cells.iloc[:, place] != "").any():
            if len(groups[-1]) > keys and sum(widths[each] for each in (*groups[-1], place)) > WIDEST_PART:
                groups.append(list(range(keys)))
            groups[-1].append(place)
    filled = [(cells.iloc[:, group[keys:] or group] != "").any(axis=1).to_numpy() for group in groups]
    return [
        Part(cells.iloc[rows, group], keys, sum(widths[place] for place in group))
        for group, rows in zip(groups, filled, strict=True)
    ]


def _text(value: object) -> str:
    return "" if pd.isna(value) is True else f"{value:.4g}" if isinstance(value, float) else str(value)


def _width(name: str, cells: pd.Series) -> int:
    """A heading may wrap between its words, and a long cell anywhere."""
    words = name.replace("_", "_ ").split()
    longest = min(LONGEST_UNBROKEN, max(map(len, (*words, *cells)), default=0))
    return CELL_PADDING + math.ceil(_BOLD * longest)

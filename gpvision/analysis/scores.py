"""A run's metrics.csv."""

from pathlib import Path

import numpy as np
import pandas as pd

from gpvision.data.tables import read_table
from gpvision.errors import InputError
from gpvision.harness.store.reading import METRICS_COLUMNS

_NOT_FINITE = dict.fromkeys(("", "na", "n/a", "nan"), np.nan) | {"inf": np.inf, "-inf": -np.inf}


def read_scores(path: Path) -> pd.DataFrame:
    """An undefined value is NaN. The file may have been through a spreadsheet, or come from another program."""
    table = read_table(path, METRICS_COLUMNS, quiet=True)
    texts = {
        name: table.column(name).astype(str).str.strip().str.normalize("NFC") for name in METRICS_COLUMNS
    }
    values, words = table.numbers_where_possible("value"), texts["value"].str.lower()
    if (unread := np.isnan(values) & ~words.isin(_NOT_FINITE)).any():
        row = unread.argmax()
        raise table.error(row, "value", f"{texts['value'].iloc[row]!r} is not a number")
    values = np.where(np.isnan(values), words.map(_NOT_FINITE), values)
    scores = pd.DataFrame(texts).assign(seed=table.numbers("seed").astype(int), value=values)
    if (repeated := scores.duplicated(METRICS_COLUMNS[:-1])).any():
        raise InputError(f"{path}, row {repeated.idxmax()}: an earlier row has the same measure and seed")
    return scores.reset_index(drop=True)

"""A station's daily reports, from one table or a folder of them."""

import datetime
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gpvision.data.tables import SUFFIXES, Table, TableFormat, folded, read_table, without_identifiers
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath
from gpvision.plugins.rainfall.quality import Climate, without_impossible
from gpvision.settings import Positive

MOST_YEARS = 200
MOST_RAIN = 2000  # The most that a gauge has caught in a day is 1,825 mm.
_RAIN_CODES = (99.99, 999, 999.9, 999.99)

log = logging.getLogger(__name__)


class Layout(TableFormat):
    """How to read a station's tables. The defaults fit the exports of BMKG, Indonesia's weather service."""

    date: str | None = None
    """The column of dates; by default the first that has any."""
    rain: str = "RR"
    """The column of rainfall."""
    variables: tuple[str, ...] | None = None
    """The other columns to learn from; by default all that hold numbers, but for row numbers and ids."""
    wet: Positive = 1.0
    """The least rainfall of a wet day."""
    trace: tuple[float | str, ...] = (8888.0,)
    """Codes for rain too slight to measure, which is dry. In another column they mean no value."""
    missing: tuple[float | str, ...] = (9999.0,)


class Station(Dataset, Layout):
    """Daily reports, of which the earlier train and the later are the test."""

    path: DataPath
    """A table, or a folder with tables at any depth."""
    test_from: datetime.date | None = None
    """The first day of the test; by default it is the last fifth."""
    until: datetime.date | None = None
    """Later days are left out, which keeps them unseen while settings are chosen."""

    def load(self) -> pd.DataFrame:
        return read_reports([self.path], self).loc[: self.until and pd.Timestamp(self.until)]


def read_reports(
    sources: Iterable[str | Path], layout: Layout, climate: Climate | None = None
) -> pd.DataFrame:
    """One row for each day from the first to the last, with NaN for no reading. Rain is the first column.

    A few days cannot show which of their readings are impossible, so give them the `climate` of a model.
    """
    named = [layout.rain, *filter(None, [layout.date]), *(layout.variables or ())]
    form = TableFormat.taken_from(layout, missing=[*layout.missing, *layout.trace])
    tables = [
        read_table(path, named, form, quiet=True) for source in sources for path in _files(Path(source))
    ]
    if skipped := sum(table.skipped for table in tables):
        log.info(
            f"read {sum(map(len, tables)):,} days, without {skipped:,} rows of titles and notes around them"
        )
    dates = layout.date or tables[0].date_column()
    named = tables[0].columns if layout.variables is None else list(layout.variables)
    variables = [name for name in named if folded(name) not in (folded(dates), folded(layout.rain))]
    if layout.variables is None:
        variables = _measurements(tables, variables)
    reports = pd.concat([_readings(table, dates, variables, layout) for table in tables])
    reports = without_impossible(reports, climate or {})
    if layout.variables is None:
        reports = reports.drop(columns=[name for name in variables if reports[name].isna().all()])
    reports = _once_a_day(reports.sort_index(level=0, sort_remaining=False))
    return reports.asfreq("D").rename_axis(dates)


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    files = [
        path
        for path in sorted(source.rglob("*"))
        # Excel keeps a file that begins with ~$ beside an open workbook.
        if not any(part.startswith((".", "~$")) for part in path.relative_to(source).parts)
        and path.suffix.lower() in SUFFIXES
    ]
    if not files:
        raise InputError(f"{source}: there is no .csv, .tsv or .xlsx table in this folder")
    return files


def _measurements(tables: Sequence[Table], names: Sequence[str]) -> list[str]:
    """The columns in which most cells with a value are numbers, without row numbers and ids."""

    def surplus(table: Table, name: str) -> int:
        numbers = np.isfinite(table.numbers_where_possible(name)).sum()
        return 2 * numbers - (table.words(name, gaps=True) != "").sum()

    numeric = [name for name in names if sum(surplus(table, name) for table in tables) > 0]
    numeric = without_identifiers(max(tables, key=len), numeric, "`variables`")
    log.info(f"besides rain, the readings are {', '.join(numeric) or 'none'}; to use others, set `variables`")
    return numeric


def _readings(table: Table, dates: str, variables: Sequence[str], layout: Layout) -> pd.DataFrame:
    rain = np.where(table.holds(layout.rain, layout.trace), 0, table.numbers(layout.rain, gaps=True))
    for row in np.flatnonzero((rain < 0) | (rain > MOST_RAIN) | np.isin(rain, _RAIN_CODES))[:1]:
        raise table.error(
            row, layout.rain, f"{rain[row]:g} is no day's rain; if a code, list it under `missing`"
        )
    columns = {layout.rain: rain} | {name: table.numbers(name, gaps=True) for name in variables}
    places = [f"{table.path}, row {row}" for row in table.cells.index]
    return pd.DataFrame(columns, pd.MultiIndex.from_arrays([table.dates(dates), places]))


def _once_a_day(reports: pd.DataFrame) -> pd.DataFrame:
    """Exports may overlap, so long as they agree. The index goes from (day, place) to the day alone."""
    (first, first_place), (last, last_place) = reports.index[[0, -1]]
    if last.year - first.year > MOST_YEARS:
        raise InputError(f"{first_place} and {last_place} are over {MOST_YEARS} years apart; correct a date")
    repeats = reports.assign(**{"": reports.index.get_level_values(0)}).duplicated().to_numpy()
    if repeats.any():
        log.info(f"{repeats.sum():,} days appear again with the same readings, and count once")
    days, places = (reports.index[~repeats].get_level_values(level) for level in (0, 1))
    for row in np.flatnonzero(days.duplicated())[:1]:
        raise InputError(
            f"{places[row]}: {days[row].date()} has other readings in {places[row - 1]}; "
            "give one row a day, of one station"
        )
    return reports[~repeats].set_axis(days)

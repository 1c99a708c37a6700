"""A table's cells as numbers, words or dates, with the place of any that is none."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gpvision.data.tables.dates import date_of
from gpvision.data.tables.notation import readings
from gpvision.errors import InputError, unknown

# What R, pandas and spreadsheets write for no number. As a word, NA may be Namibia.
_NO_NUMBER = ("na", "n/a", "#n/a", "nan")


def tidied(text: Any) -> str:
    """Without stray spaces, and with accents in one form."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def folded(text: Any) -> str:
    """The form in which headers and categories are compared: without case, underscores or stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().replace("_", " ").split())


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    cells: pd.DataFrame
    """As written, by the row numbers that a spreadsheet shows."""
    missing: Sequence[float | str] = ()
    decimal: str | None = None
    day_first: bool | None = None
    comma_separated: bool = True
    """Where commas part the cells, 1.234 is not a thousand and more."""
    skipped: int = 0
    """The rows of titles and notes around the table."""

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, name: str) -> bool:
        return folded(name) in map(folded, self.columns)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def column(self, name: str) -> pd.Series:
        for column in self.columns:
            if folded(column) == folded(name):
                return self.cells[column]
        raise InputError(f"{self.path}: {unknown('column', name, self.columns)}")

    def error(self, position: int | np.integer, name: str, problem: str) -> InputError:
        """The error for the cell of column `name` in the row at `position`, counted from 0."""
        place = f"row {self.cells.index[position]}, column {self.column(name).name!r}"
        return InputError(f"{self.path}, {place}: {problem}")

    def numbers(self, name: str, *, gaps: bool = False) -> np.ndarray:
        """A column as float64. With `gaps`, an empty cell or a missing-value code is NaN and no error."""
        values = self.numbers_where_possible(name)
        unread = np.isnan(values)
        if gaps and unread.any():
            unread[unread] = [folded(cell) not in _NO_NUMBER for cell in self.column(name)[unread]]
        self._refuse_unread(name, unread, "a number", gaps)
        return values

    def matrix(self, names: Sequence[str], *, gaps: bool = False) -> np.ndarray:
        return np.column_stack([self.numbers(name, gaps=gaps) for name in names])

    def numbers_where_possible(self, name: str) -> np.ndarray:
        """A column as float64, with NaN for each cell that is not a finite number."""
        values = self._plain_numbers(name)
        if values is None:
            codes, distinct = pd.factorize(self.column(name).to_numpy())
            values = np.array([self._number(name, cell) for cell in distinct])[codes]
        return np.where(np.isfinite(values) & ~np.isin(values, values_of_codes(self.missing)), values, np.nan)

    def holds_numbers(self, name: str) -> bool:
        """Whether at least half of a column's values are numbers, so that any other is a slip."""
        unread = np.isnan(self.numbers_where_possible(name))
        words = [cell for cell in self.column(name)[unread] if folded(cell) not in _NO_NUMBER]
        return bool(np.sum(~unread) >= max(sum(not self._is_gap(cell) for cell in words), 1))

    def holds(self, name: str, codes: Sequence[float | str]) -> np.ndarray:
        """Which cells of a column are among `codes`, as text or as numbers."""
        places, distinct = pd.factorize(self.column(name).to_numpy())
        return np.array([_is_code(cell, codes) for cell in distinct], bool)[places]

    def words(self, name: str, *, gaps: bool = False) -> np.ndarray:
        """A column as text. Words that differ only in case or spacing take the spelling of the first."""
        codes, distinct = pd.factorize(self.column(name).to_numpy())
        spellings: dict[str, str] = {}
        words = [
            "" if self._is_gap(cell) else spellings.setdefault(folded(cell), tidied(cell))
            for cell in distinct
        ]
        column = np.array(words, dtype=object)[codes]
        self._refuse_unread(name, column == "", "text", gaps)
        return column

    def dates(self, name: str) -> np.ndarray:
        """A column as datetime64[D]. One date such as 25/04/2018 shows the order of them all."""
        column = self.column(name)
        self._refuse_swapped_dates(name)
        orders = (True, False) if self.day_first is None else (self.day_first,)
        options = [np.array([date_of(cell, order) for cell in column], "datetime64[D]") for order in orders]
        options.sort(key=lambda days: np.isnat(days).sum())
        self._refuse_unread(name, np.isnat(options[0]), "a date like the others, or like 2024-12-31", False)
        if not np.isnat(options[-1]).any():
            for position in np.flatnonzero(options[0] != options[-1])[:1]:
                either = " or ".join(str(days[position]) for days in options)
                problem = f"{column.iloc[position]!r} may be {either}; write it so, or set `day_first`"
                raise self.error(position, name, problem)
        return options[0]

    def date_column(self) -> str:
        """The first column that begins with a date."""
        for name, cell in self.cells.iloc[0].items():
            if date_of(cell, True) or date_of(cell, False):
                return str(name)
        raise InputError(f"{self.path}, row {self.cells.index[0]}: no cell is a date such as 2024-12-31")

    def beside(self, results: pd.DataFrame) -> pd.DataFrame:
        """The table's columns, then those of `results`, which gain a suffix where a name is taken."""
        joined = pd.DataFrame({name: self._portable(name) for name in self.columns})
        for name, values in results.items():
            while folded(name) in map(folded, joined.columns):
                name = f"{name}_new"
            joined[name] = values.to_numpy()
        return joined

    def _portable(self, name: str) -> np.ndarray:
        """The cells as written, but with numbers in place of those that have a decimal comma."""
        cells = self.column(name).to_numpy()
        if self.comma_separated or self._decimal_mark != ",":
            return cells
        values = self._plain_numbers(name)
        if values is not None:
            return np.where(["," in cell for cell in cells], values, cells)
        portable = [readings(cell).get(",", cell) if "," in str(cell) else cell for cell in cells]
        return np.array(portable, object)

    def _plain_numbers(self, name: str) -> np.ndarray | None:
        """The fast way, for a column whose cells Python reads as we would, once a decimal comma is a point."""
        cells = self.column(name).to_numpy()
        with suppress(ValueError, TypeError):
            text = "".join(cells)
            mark = self._decimal_mark or ("." if self.comma_separated else None)
            if mark == "," and "." not in text:
                cells = np.array([cell.replace(",", ".") for cell in cells], object)
            if "_" not in text and (mark == "." or "." not in text):
                return (cells if all(cells) else np.where(cells == "", "nan", cells)).astype(float)
        return None

    def _number(self, name: str, cell: Any) -> float:
        options = readings(cell)
        if len(set(options.values())) < 2:
            return next(iter(options.values()), np.nan)
        mark = self._decimal_mark
        if self.comma_separated and not self.decimal and "." in cell:
            mark = None if mark == "," else "."
        if mark is None:
            either = " or ".join(f"{value:g}" for value in options.values())
            problem = f"{cell!r} may be {either}; write it without thousands marks, or set `decimal`"
            raise self.error(np.flatnonzero(self.column(name) == cell)[0], name, problem)
        return options[mark]

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The one that was set, or else the only one that some number needs."""
        if self.decimal:
            return self.decimal
        sample = self.cells.iloc[:: 1 + self.cells.size // 20_000].to_numpy().ravel()
        marks = {mark for options in map(readings, set(sample)) if len(options) == 1 for mark in options}
        return marks.pop() if len(marks) == 1 else None

    def _refuse_swapped_dates(self, name: str) -> None:
        """A spreadsheet that expects the other order converts the days up to 12 wrongly, and leaves the rest."""
        cells = self.column(name)
        converted = [cell.day for cell in cells if isinstance(cell, datetime)]
        if converted and max(converted) <= 12:
            for position, cell in enumerate(cells):
                if (date_of(cell, True) is None) != (date_of(cell, False) is None):
                    problem = "is text among dates whose day and month the spreadsheet may have swapped"
                    raise self.error(position, name, f"{cell!r} {problem}; import the column again as text")

    def _is_gap(self, cell: Any) -> bool:
        return not str(cell).strip() or _is_code(cell, self.missing)

    def _refuse_unread(self, name: str, unread: np.ndarray, expected: str, gaps: bool) -> None:
        cells = self.column(name).to_numpy()
        for position in np.flatnonzero(unread):
            if not self._is_gap(cells[position]):
                hint = "; if it means no value, list it under `missing`" if gaps else ""
                raise self.error(position, name, f"{str(cells[position])[:60]!r} is not {expected}{hint}")
            if not gaps:
                raise self.error(position, name, "there is no value; fill it in or remove the row")


def values_of_codes(codes: Sequence[float | str]) -> list[float]:
    """Those of the codes that are numbers."""
    return [options["."] for options in map(readings, codes) if "." in options]


def _is_code(cell: Any, codes: Sequence[float | str]) -> bool:
    if not codes:
        return False
    numbers = values_of_codes(codes)
    return folded(cell) in map(folded, codes) or any(value in numbers for value in readings(cell).values())

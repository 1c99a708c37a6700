"""Finding the table in a file: its header, below any titles, and its last row, above any legend."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from gpvision.data.tables.grid import SAMPLE_ROWS, WORKBOOKS, read_grid
from gpvision.data.tables.notation import readings
from gpvision.data.tables.table import Table, folded
from gpvision.errors import InputError, unknown
from gpvision.settings import Settings

log = logging.getLogger(__name__)

_NOTE = re.compile(r"[#*`]|[^:]+:(\s|$)")
_SUMMARY = {"total", "totals", "grand total"}


class TableFormat(Settings):
    """How to read a table, where the file alone leaves doubt.

    Parameters
    ----------
    missing : codes that mean no value.
    decimal : "point" or "comma".
    day_first : whether 01/02/2024 is in February.
    sheet : a workbook's sheet, if not the first.
    encoding : that of a text file.
    """

    missing: tuple[float | str, ...] = ()
    """Codes that mean no value, as an empty cell does."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, point or comma, for a table whose numbers all look like 1,234."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February, for a table whose dates do not show it."""
    sheet: str | None = None
    """A workbook's sheet, if not the first."""
    encoding: str = "utf-8-sig"
    """Of a text file."""


def read_table(
    path: str | Path, columns: Collection[str] = (), form: TableFormat | None = None, *, quiet: bool = False
) -> Table:
    """Read a table. The result has its `cells` as a DataFrame, and `numbers(column)` and `dates(column)`.

    A table that starts with numbers has no header, and its columns are x1, x2, ... and class.

    Parameters
    ----------
    path : a CSV, TSV, KEEL or xlsx file.
    columns : the names of columns that it must have.
    form : a `TableFormat`, where the file alone leaves doubt.
    quiet : whether to log nothing of the titles and notes that are skipped. `skipped` counts their rows.
    """
    path, form = Path(path), form or TableFormat()
    cells, separator = read_grid(path, form.sheet, form.encoding)
    filled = cells != ""
    for row in np.flatnonzero(filled.sum(axis=1) < cells.shape[1]):
        filled[row] = [bool(str(cell).strip()) for cell in cells[row]]
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise InputError(f"{path}: the table is empty")
    top = _row_that_names(path, cells, rows, columns) if columns else _first_full_row(filled, rows)
    headless = not columns and _is_data(path, cells[top, filled[top]])
    if headless and top and _is_partial_header(cells[top - 1, filled[top - 1]], filled[top].sum()):
        top, headless = top - 1, False
    body = rows[rows >= top] if headless else rows[rows > top]
    body = body[: _end(cells, filled, body, filled[top].sum())]
    if not len(body):
        raise InputError(f"{path}: there are no rows below the header in row {top + 1}")
    _refuse_long_rows(path, cells, filled, top, body)
    used = np.flatnonzero(filled[top] | filled[body].any(axis=0))
    names = _default_names(len(used)) if headless else _names(path, cells[top], used)
    skipped = len(rows) - len(body) - (not headless)
    if skipped and not quiet:
        log.info(
            f"{path}: read rows {top + 1} to {body[-1] + 1}, and left out {skipped} of titles, notes or totals"
        )
    frame = pd.DataFrame(cells[np.ix_(body, used)], index=body + 1, columns=names, dtype=object)
    decimal = {"point": ".", "comma": ",", None: None}[form.decimal]
    return Table(path, frame, form.missing, decimal, form.day_first, separator == ",", skipped)


def _row_that_names(path: Path, cells: np.ndarray, rows: np.ndarray, columns: Collection[str]) -> int:
    def absent(row: int) -> list[str]:
        present = set(map(folded, cells[row]))
        return [name for name in columns if folded(name) not in present]

    top = min(rows[:SAMPLE_ROWS], key=lambda row: (len(absent(row)), np.sum(cells[row] == "")))
    if lacking := absent(top):
        hint = ""
        if len(lacking) == len(columns):
            top = _first_full_row(cells != "", rows)
            hint = "; to read another sheet, set `sheet`" if path.suffix.lower() in WORKBOOKS else ""
        present = filter(None, (str(cell).strip()[:40] for cell in cells[top, :40]))
        raise InputError(f"{path}, row {top + 1}: {unknown('column', lacking[0], present)}{hint}")
    return int(top)


def _first_full_row(filled: np.ndarray, rows: np.ndarray) -> int:
    """The first row as wide as those that hold the most cells. Its corner may be empty, above row names."""
    rows = rows[:SAMPLE_ROWS]
    widths = filled[rows].sum(axis=1)
    usual = np.bincount(widths, weights=widths).argmax()
    left = filled[rows[widths == usual]].any(axis=0).argmax()
    return int(rows[np.argmax(widths + ~filled[rows, left] >= usual)])


def _is_data(path: Path, row: np.ndarray) -> bool:
    """Whether a first row is no header. Numbers are names only where they rise evenly, as years do."""
    numbers = [max(values.values()) for values in map(readings, row) if values]
    steps = np.diff(numbers)
    if len(steps) > 1 and steps[0] > 0 and (steps == steps[0]).all() and path.suffix.lower() != ".dat":
        log.info(f"{path}: the first row is taken as the header, since its numbers rise evenly")
        return False
    return 2 * len(numbers) >= len(row)


def _is_partial_header(row: np.ndarray, width: int) -> bool:
    """Whether the row above the data names most of its columns, and so is no title."""
    return len(row) > width / 2 and not any(map(readings, row))


def _end(cells: np.ndarray, filled: np.ndarray, body: np.ndarray, width: int) -> int:
    """How many of the rows `body` come before a legend, footnotes or totals."""
    end = len(body)
    for place in range(len(body) - 1, 0, -1):
        row = cells[body[place], filled[body[place]]]
        narrow = len(row) <= width / 2
        if folded(row[0]).rstrip(":") in _SUMMARY or (narrow and _NOTE.match(str(row[0]))):
            end = place if end == place + 1 or body[place] - body[place - 1] > 1 else end
        elif not narrow:
            break
        elif body[place] - body[place - 1] > 1 and not re.match(r"[\d\W]+$", str(row[0])):
            end = place
    return end


def _refuse_long_rows(path: Path, cells: np.ndarray, filled: np.ndarray, top: int, body: np.ndarray) -> None:
    """Cells beyond the header are a sign that those before them have slipped."""
    width = np.flatnonzero(filled[top])[-1] + 1
    for row in body[filled[body, width:].any(axis=1)][:1]:
        extra = cells[row, width:][filled[row, width:]][0]
        raise InputError(
            f"{path}, row {row + 1}: {extra!r} is beyond the last column of row {top + 1}; "
            "give its column a name, or put quotation marks around a cell that holds the separator"
        )


def _default_names(count: int) -> list[str]:
    return [*(f"x{number}" for number in range(1, count)), "class"]


def _names(path: Path, header: Sequence[Any] | np.ndarray, used: np.ndarray) -> list[str]:
    names = [str(header[place]).strip() or f"column {place + 1}" for place in used]
    name, times = Counter(map(folded, names)).most_common(1)[0]
    if times > 1:
        raise InputError(f"{path}: {times} columns are named {name!r}; rename or remove one")
    return names

"""A file as a rectangle of cells, before anything is known about its header."""

import csv
import io
import re
import warnings
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpvision.errors import InputError, refuse_urls, unknown

WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
# What counts as a table in a folder. Those that cannot be read are among them, so that they are not passed over.
SUFFIXES = (".csv", ".tsv", ".dat", *WORKBOOKS, *_OTHER_WORKBOOKS)
MAX_CELLS = 50_000_000
SHEET_ROWS, SHEET_COLUMNS = 2**20, 2**14
SAMPLE_ROWS = 200
_SEPARATORS = "\t;|,"  # The comma loses ties, because it is also a decimal mark.
_ARFF_START = re.compile(r"(?:\s|%.*\n)*+@relation\s", re.IGNORECASE)
_KEEL_ATTRIBUTE = re.compile(r"^@attribute\s+('[^']+'|[^\s{]+)", re.IGNORECASE | re.MULTILINE)


class Grid(NamedTuple):
    cells: np.ndarray
    """Text, or a workbook's own numbers and dates. An empty cell is ''."""
    separator: str | None


def read_grid(path: Path, sheet: str | None, encoding: str) -> Grid:
    refuse_urls(path)
    if not path.is_file():
        raise InputError(f"{path}: {'expected a table, not a folder' if path.is_dir() else 'no such file'}")
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError(f"{path}: cannot read this kind of workbook; save it as .xlsx or .csv")
    if path.suffix.lower() in WORKBOOKS:
        return Grid(_rectangle(path, _workbook_rows(path, sheet)), None)
    try:
        text = path.read_text(encoding)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    except (UnicodeError, LookupError):
        raise InputError(
            f"{path}: not text in {encoding.removesuffix('-sig')}; save it as “CSV UTF-8” or .xlsx, "
            "or set `encoding`, for example to cp1252 or utf-16"
        ) from None
    separator = _separator(text)
    rows = _rows(path, text, separator)
    if path.suffix.lower() == ".dat" or _ARFF_START.match(text):
        _name_keel_columns(rows)
    return Grid(_rectangle(path, rows), separator)


def _rectangle(path: Path, rows: list[list[Any]]) -> np.ndarray:
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_CELLS:
        raise InputError(
            f"{path}: {len(rows):,} rows of {width:,} are more than the {MAX_CELLS:,} cells that a table may "
            "have; split it, or clear any stray cell far from the others"
        )
    padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]
    return np.array(padded, dtype=object).reshape(len(rows), width)


def _workbook_rows(path: Path, sheet: str | None) -> list[list[Any]]:
    """Not through pandas, which would fill all memory with the empty cells up to a stray one."""
    from openpyxl import load_workbook  # Slow to import.

    try:
        # openpyxl warns of styles and extensions, which do not change a value.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(load_workbook(path, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            if sheet and sheet not in book:
                raise InputError(f"{path}: {unknown('sheet', sheet, book.sheetnames)}")
            page = book[sheet] if sheet else book.worksheets[0]
            page.reset_dimensions()  # Some programs state a wrong size.
            return _trimmed([_trimmed([*map(_cell, row)], "") for row in islice(page.values, SHEET_ROWS)], [])
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl.
        raise InputError(f"{path}: cannot be read as an .xlsx workbook ({error})") from None


def _cell(value: Any) -> Any:
    """Programs store 7 as 7 or as 7.0, and it must be the same word either way."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "" if value is None else value


def _trimmed(items: list[Any], blank: Any) -> list[Any]:
    """A sheet also stores the cells that have only a style."""
    while items and items[-1] == blank:
        items.pop()
    return items


def _separator(text: str) -> str:
    """The one that cuts the most rows into the same number of cells."""
    lines = text[: csv.field_size_limit()].split("\n")[:SAMPLE_ROWS]

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _rows(path: Path, text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: {error}; a cell that opens with a quotation mark must end with one"
        ) from None
    return rows


def _name_keel_columns(rows: list[list[str]]) -> None:
    """Turn the @ lines of a KEEL file into a header, and keep every row at its place."""
    names = []
    for number, row in enumerate(rows):
        line = ",".join(row).strip()
        if line and not line.startswith(("@", "%")):
            return
        names += [name.strip("'") for name in _KEEL_ATTRIBUTE.findall(line)]
        rows[number] = names if line.lower() == "@data" else []

"""Tables as CSV, TSV or xlsx, in which no text is a formula to a spreadsheet."""

import re
from pathlib import Path

import pandas as pd

from gpvision.data.outputs.spreadsheets import spreadsheet_safe
from gpvision.data.tables.grid import SHEET_COLUMNS, SHEET_ROWS
from gpvision.errors import InputError
from gpvision.files import replacing, writing

_LINES_OF_NUMBERS = re.compile(r"(?:(?:-?[0-9]++\.?[0-9]*+)?\n)*+")


def csv_bytes(table: pd.DataFrame, separator: str = ",") -> bytes:
    table = table.rename(columns=spreadsheet_safe).reset_index(drop=True)
    for column in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        if not _all_numbers(table[column].tolist()):
            table[column] = table[column].map(spreadsheet_safe, na_action="ignore")
    return table.to_csv(index=False, sep=separator, lineterminator="\n").encode()


def _all_numbers(cells: list[object]) -> bool:
    """An input's numbers come back as the text that they were, and one search clears a whole column of them."""
    texts = [cell for cell in cells if not isinstance(cell, float)]
    text = "\n".join([*map(str, texts), ""])
    return text.count("\n") == len(texts) and bool(_LINES_OF_NUMBERS.fullmatch(text))


def write_table(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table. The file appears whole or not at all, and no text in it runs as a formula.

    Parameters
    ----------
    path : a workbook if it ends in .xlsx, tabs for .tsv, and otherwise CSV.
    table : a DataFrame.
    """
    path = Path(path)
    workbook = path.suffix.lower() == ".xlsx"
    if workbook and (len(table) >= SHEET_ROWS or table.shape[1] > SHEET_COLUMNS):
        raise InputError(
            f"{path}: a sheet cannot hold {len(table):,} rows of {table.shape[1]:,}; write a .csv"
        )
    with writing(path), replacing(path) as draft:
        if workbook:
            _write_workbook(draft, table)
        else:
            draft.write_bytes(csv_bytes(table, "\t" if path.suffix.lower() == ".tsv" else ","))


def _write_workbook(path: Path, table: pd.DataFrame) -> None:
    from openpyxl import Workbook  # Slow to import, and every run imports this module.
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"  # openpyxl takes text that begins with = for a formula.
        return text

    for row in (table.columns, *table.itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    book.save(path)

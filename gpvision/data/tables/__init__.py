"""CSV, TSV, KEEL and xlsx tables, as people really save them."""

from gpvision.data.tables.grid import SUFFIXES
from gpvision.data.tables.identifiers import is_index, without_identifiers
from gpvision.data.tables.reading import TableFormat, read_table
from gpvision.data.tables.table import Table, folded
from gpvision.data.tables.writing import csv_bytes, write_table

__all__ = [
    "SUFFIXES",
    "Table",
    "TableFormat",
    "csv_bytes",
    "folded",
    "is_index",
    "read_table",
    "without_identifiers",
    "write_table",
]

"""Columns that name or count the rows, and measure nothing.

In a sorted table they give the answer away, so a model that learns from one scores well and is worthless.
"""

import logging
import re
from collections.abc import Iterable

import numpy as np

from gpvision.data.tables.table import Table, folded

log = logging.getLogger(__name__)

# An empty corner as we name it, and as pandas, readr and Arrow write it back.
_UNNAMED = re.compile(r"column 1|Unnamed: 0(\.\d+)*|level_0|\.\.\.1|__index_level_0__")
_IDENTIFIER = re.compile(r"\b(id|uuid|guid|rowid)\b|^(index|idx)$")
# These may also be measurements, as NO is of nitric oxide.
_NUMBERING = re.compile(r"(\b(no|nr|nomor|num|number|row|serial|key|code)|#)\.?$")
# Measurements that are this unlikely to have no repeat were handed out, and not measured.
_CHANCE_OF_NO_REPEAT = 1e-3


def is_index(table: Table, name: str) -> bool:
    """Whether it is the column of row numbers that pandas and R write unasked."""
    return bool(_UNNAMED.fullmatch(name) and (table.numbers_where_possible(name) % 1 == 0).all())


def is_identifier(table: Table, name: str) -> bool:
    """By its name, or because it holds whole numbers that lie close together and yet never repeat."""
    values = table.numbers_where_possible(name)
    if (values % 1 > 0).any():
        return False
    words = folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    if _UNNAMED.fullmatch(name) or _IDENTIFIER.search(words):
        return True
    if np.isnan(values).any() or len(np.unique(values)) < len(values):
        return False
    pairs = len(values) * (len(values) - 1) / 2
    return bool(_NUMBERING.search(words) or np.exp(-pairs / (np.ptp(values) + 1)) < _CHANCE_OF_NO_REPEAT)


def without_identifiers(table: Table, names: Iterable[str], setting: str) -> list[str]:
    """`setting` is the one with which a user names the columns to learn from."""
    kinds = {name: is_identifier(table, name) for name in names}
    for name in filter(kinds.get, kinds):
        log.warning(
            f"{table.path}: column {name!r} names or counts the rows, so it is not learnt from; "
            f"if it is a measurement, list the columns to use under {setting}"
        )
    return [name for name in kinds if not kinds[name]]

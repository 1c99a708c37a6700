"""What the tasks share whose inputs are tables that hold their own labels."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import pandas as pd

from gpvision.data.tables import folded
from gpvision.errors import InputError
from gpvision.harness.contracts import Data, Model, Scores, Task

MOST_SPECIMENS = 2000


class TableTask(Task[Data, Model]):
    options: ClassVar[tuple[str, ...]] = ("csv",)

    @abstractmethod
    def target_of(self, model: Model) -> str:
        """The column of labels."""

    @abstractmethod
    def read(self, model: Model, source: str, *, labelled: bool) -> Data:
        """A user's table, as the model needs it. Only if `labelled` must it have the target."""

    def evaluate(self, model: Model, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        if classes or labels not in (None, Path(source)):
            raise InputError(
                f"the labels are the table's column {self.target_of(model)!r}; leave out --labels and --classes"
            )
        return self.score(model, self.read(model, source, labelled=True), None)

    def data_to_explore(self, model: Model, source: str | None, labels: Path | None) -> Data | None:
        if source is None or labels is not None:
            return super().data_to_explore(model, source, labels)
        return self.read(model, source, labelled=False)


def columns_named(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A model's columns from a test part, which was read on its own and may spell or order them otherwise."""
    own = {folded(name): name for name in frame}
    if absent := [name for name in names if folded(name) not in own]:
        raise InputError(f"the test part has no usable column {absent[0]!r}; name the columns to learn from")
    return frame[[own[folded(name)] for name in names]].set_axis(list(names), axis=1)


def row_names(rows: pd.DataFrame) -> list[str]:
    """Of rows that come from a `Table`, as a spreadsheet numbers them."""
    return [f"row {number}" for number in rows.index]


def stacked(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table for all the inputs. If there are several, a last column says which each row is from."""
    (first, first_rows), *others = results.items()
    if not others:
        return first_rows
    spellings = {folded(name): name for name in first_rows}
    parts = []
    for source, rows in results.items():
        if {*map(folded, rows)} != {*spellings}:
            raise InputError(f"{source} has other columns than {first}; apply the model to each on its own")
        parts.append(rows.rename(columns=lambda name: spellings[folded(name)]).assign(source_table=source))
    return pd.concat(parts, ignore_index=True)

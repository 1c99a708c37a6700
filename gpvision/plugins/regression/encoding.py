"""How a table's columns become a formula's variables."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from gpvision.data.tables import folded


class Column(NamedTuple):
    """A column of numbers is one variable, in its own units. Each word of a column of words is a 0 or a 1."""

    name: str
    median: float = 0.0
    """What stands in for a gap among numbers."""
    words: tuple[str, ...] = ()
    """The commonest comes first. It has no variable, and stands in for a gap or an unknown word."""

    @classmethod
    def fitted(cls, name: str, values: pd.Series) -> Self:
        if pd.api.types.is_numeric_dtype(values):
            return cls(name, float(values.median()) if values.notna().any() else 0.0)
        words, counts = np.unique(values[values != ""].to_numpy(str), return_counts=True)
        return cls(name, words=tuple(words[np.argsort(-counts, kind="stable")].tolist()) or ("",))

    @property
    def variables(self) -> list[str]:
        return [f"{self.name} is {word}" for word in self.words[1:]] if self.words else [self.name]

    def encoded(self, values: pd.Series) -> np.ndarray:
        """One row a value and one column a variable."""
        if self.words:
            return self._codes(values)[:, np.newaxis] == np.arange(1, len(self.words))
        return values.fillna(self.median).to_numpy(float)[:, np.newaxis]

    def notes(self, values: pd.Series) -> list[str]:
        """For each value, what stood in for it, if anything."""
        unknown = self._codes(values) < 0 if self.words else values.isna()
        usual = self.words[0] if self.words else f"{self.median:g}"
        return np.where(unknown, f"{self.name} was taken as {usual}", "").tolist()

    def _codes(self, values: pd.Series) -> np.ndarray:
        places = {folded(word): place for place, word in enumerate(self.words)}
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        return np.array([places.get(folded(word), -1) for word in distinct], int)[codes]

"""What counts, how much, and how a cell becomes a number."""

from collections import Counter
from dataclasses import field
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from gpvision.data.tables import Table, folded, is_index
from gpvision.errors import InputError, unknown
from gpvision.learn.fuzzy import Corners, centroid
from gpvision.plugins.ranking.ranges import parse_range
from gpvision.settings import Settings

MAX_ENTRIES = 1000


def _grade(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """One message, in place of one for each kind of grade."""
    try:
        return validate(tuple(value) if isinstance(value, list) else value)
    except ValidationError:
        raise ValueError(
            f"expected a number, a term, or three or four rising corners such as [0, 0.25, 0.5], not {value!r}"
        ) from None


Grade = Annotated[Corners | float | str, WrapValidator(_grade)]


class Criterion(Settings):
    weight: Grade
    """Weights are scaled to add up to 1."""
    kind: Literal["benefit", "cost"] = "benefit"
    """Whether more or less is better, after conversion."""
    convert: Annotated[dict[str, Grade], Field(max_length=MAX_ENTRIES)] = field(default_factory=dict)
    """Words and ranges to grades. Without it, the cells are numbers and count as they are."""

    def __post_init__(self) -> None:
        for (first, one), (second, other) in combinations(self.ranges.items(), 2):
            if one.overlaps(other):
                raise ValueError(
                    f"the ranges {first!r} and {second!r} overlap; "
                    "to leave an end out, write it as in `18 to under 25` or `over 25 to 30`"
                )
        _refuse_repeats(list(self.convert), "entries")

    @cached_property
    def ranges(self) -> dict[str, pd.Interval]:
        return {entry: span for entry in self.convert if (span := parse_range(entry)) is not None}


class Criteria(Settings):
    criteria: Annotated[dict[str, Criterion], Field(min_length=1)]
    """Column names to their settings."""
    terms: dict[str, Grade] = field(default_factory=dict)
    """Names for numbers and fuzzy numbers, such as `high: [0.5, 0.75, 1]`, which counts as its centroid."""
    id: str | tuple[str, ...] | None = None
    """The columns in which no two candidates may be alike; by default all that are not criteria, together."""
    score: str = "score"
    """The column of known scores, in a table of examples."""

    def check(self) -> None:
        _refuse_repeats(list(self.criteria), "criteria")
        if folded(self.score) in map(folded, self.criteria):
            raise ValueError(f"{self.score!r} is a criterion; add a line such as `score: known_score`")
        for name, criterion in self.criteria.items():
            if self._crisp(criterion.weight, f"criteria.{name}.weight") < 0:
                raise ValueError(f"criteria.{name}.weight is negative; if less is better, write `kind: cost`")
            for entry, grade in self._grades(name).items():
                if _unusable(np.array(grade), criterion.kind):
                    raise ValueError(f"criteria.{name}.convert.{entry}: {_LIMITS[criterion.kind]}")
        if not any(self._crisp(criterion.weight) for criterion in self.criteria.values()):
            raise ValueError("every weight is 0")

    @property
    def names(self) -> list[str]:
        return list(self.criteria)

    @property
    def weights(self) -> np.ndarray:
        weights = np.array([self._crisp(criterion.weight) for criterion in self.criteria.values()])
        return weights / weights.sum()

    @property
    def costs(self) -> np.ndarray:
        return np.array([criterion.kind == "cost" for criterion in self.criteria.values()])

    def values(self, table: Table) -> np.ndarray:
        """One row a candidate and one column a criterion. Duplicates and unconvertible cells are refused."""
        values = np.column_stack([self._converted(table, name) for name in self.criteria])
        self._refuse_duplicates(table)
        return values

    def identities(self, table: Table) -> pd.DataFrame:
        """The cells that tell the candidates apart."""
        scored = {*map(folded, [*self.criteria, self.score])}
        others = [name for name in table.columns if folded(name) not in scored]
        # Row numbers would make every duplicate distinct.
        others = [name for name in others if not is_index(table, name)] or others
        names = others if self.id is None else [self.id] if isinstance(self.id, str) else self.id
        words = {name: table.words(name, gaps=self.id is None) for name in names}
        return pd.DataFrame(words, table.cells.index, dtype=object)

    def _crisp(self, grade: Grade, where: str = "") -> float:
        if isinstance(grade, str):
            terms = {folded(name): value for name, value in self.terms.items() if not isinstance(value, str)}
            if folded(grade) not in terms:
                raise ValueError(
                    f"{where}: expected a term, or a number without quotes; {unknown('term', grade, terms)}"
                )
            return self._crisp(terms[folded(grade)])
        return float(centroid([grade], np.ones((1, 1)))[0]) if isinstance(grade, tuple) else grade

    def _grades(self, name: str) -> dict[str, float]:
        entries = self.criteria[name].convert.items()
        return {entry: self._crisp(grade, f"criteria.{name}.convert.{entry}") for entry, grade in entries}

    def _converted(self, table: Table, name: str) -> np.ndarray:
        criterion = self.criteria[name]
        if not criterion.convert:
            values = table.numbers(name)
            for row in np.flatnonzero(_unusable(values, criterion.kind))[:1]:
                problem = f"{_LIMITS[criterion.kind]}, not {values[row]:g}; grade the column under `convert`"
                raise table.error(row, name, problem)
            return values
        grades, words = self._grades(name), table.words(name)
        by_word = {folded(entry): grade for entry, grade in grades.items()}
        codes, distinct = pd.factorize(words)
        values = np.array([by_word.get(folded(word), np.nan) for word in distinct])[codes]
        if criterion.ranges:
            spans, numbers = criterion.ranges.items(), table.numbers_where_possible(name)
            codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
            graded = [next((grades[entry] for entry, span in spans if x in span), np.nan) for x in distinct]
            values = np.where(np.isnan(values), np.array(graded)[codes], values)
        for row in np.flatnonzero(np.isnan(values))[:1]:
            problem = f"{words[row]!r} is not in the conversion table, which has {', '.join(grades)}"
            raise table.error(row, name, f"{problem}; correct the cell or add an entry")
        return values

    def _refuse_duplicates(self, table: Table) -> None:
        identities = self.identities(table)
        identities = identities[(identities != "").any(axis=1)]
        for row in identities.index[identities.duplicated()][:1]:
            first = (identities == identities.loc[row]).all(axis=1).idxmax()
            cells = ", ".join(f"{name} {cell!r}" for name, cell in identities.loc[row].items())
            raise InputError(
                f"{table.path}, row {row}: a duplicate of row {first}, with {cells}; "
                "remove one, or name the columns that tell candidates apart under `id`"
            )


_LIMITS = {"benefit": "a benefit must be 0 or more", "cost": "a cost must be above 0"}


def _unusable(values: np.ndarray, kind: str) -> np.ndarray:
    """Where x / max or min / x would leave the range of 0 to 1, or put every other candidate at 0."""
    return values <= 0 if kind == "cost" else values < 0


def _refuse_repeats(names: list[str], what: str) -> None:
    for name, times in Counter(map(folded, names)).items():
        if times > 1:
            raise ValueError(f"{times} {what} are named {name!r}; remove one")

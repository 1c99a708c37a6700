"""One table's ranking, as rows, as limits on the weights, and as a picture."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gpvision.data.tables import Table
from gpvision.harness.report.figures import literal, new_figure
from gpvision.plugins.ranking.methods import WeightedSum
from gpvision.plugins.ranking.weighting import Limit, ranks, weight_limits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_BARS = 20
DIGITS = 10


class Standings:
    def __init__(self, model: Any, table: Table) -> None:
        self.model, self.table = model, table
        self.values = model.rules_.values(table)
        self.scores = model.predict(self.values)
        self.ranks = ranks(self.scores)
        self.order = np.argsort(self.ranks, kind="stable")

    def rows(self) -> pd.DataFrame:
        """The table with the best candidate first. Tied candidates keep their order."""
        tied = np.bincount(self.ranks)[self.ranks] > 1
        results = pd.DataFrame({"score": self.scores, "rank": self.ranks, "tied": tied})
        results = results.join(self._shares.add_suffix("_share")).round(DIGITS)
        return self.table.beside(results).iloc[self.order]

    def sensitivity(self) -> pd.DataFrame:
        """For each weight of a `WeightedSum`, the span in which first place stays, and who takes it beyond."""
        rated, weights = self.model.ratios(self.values), self.model.weights

        def rival(limit: Limit) -> str:
            return "" if limit.rival is None else self._name(limit.rival)

        rows = []
        for place, name in enumerate(self.model.rules_.names):
            low, high = weight_limits(rated, weights, place)
            rows.append((name, weights[place], low.weight, high.weight, rival(low), rival(high)))
        columns = ["criterion", "weight", "lowest", "highest", "winner_below", "winner_above"]
        return pd.DataFrame(rows, columns=columns).round(DIGITS)

    def figure(self) -> "Figure":
        top = self.order[:MOST_BARS]
        parts = self._shares if self._shares.size else pd.DataFrame({"score": self.scores})
        figure = new_figure(8, 1.2 + 0.28 * len(top))
        axis, left, bars = figure.subplots(), np.zeros(len(top)), []
        for _, part in parts.iloc[top].items():
            bars.append(axis.barh(range(len(top)), part, left=left)[0])
            left = left + part.to_numpy()
        axis.set_yticks(
            range(len(top)), [literal(f"{self.ranks[row]}. {self._name(row)[:40]}") for row in top]
        )
        axis.set(xlabel="score", ylim=(len(top) - 0.4, -0.6))
        figure.legend(bars, map(literal, parts), loc="outside upper center", ncols=4, frameon=False)
        return figure

    @cached_property
    def _shares(self) -> pd.DataFrame:
        """Weight · ratio for each criterion, which add up to the score. An evolved formula has none."""
        if not isinstance(self.model, WeightedSum):
            return pd.DataFrame(index=range(len(self.table)))
        return pd.DataFrame(
            self.model.ratios(self.values) * self.model.weights, columns=self.model.rules_.names
        )

    @cached_property
    def _identities(self) -> pd.DataFrame:
        return self.model.rules_.identities(self.table)

    def _name(self, row: int) -> str:
        return ", ".join(filter(None, self._identities.iloc[row])) or f"row {self.table.cells.index[row]}"

"""Who won a run, and by how much."""

import math
from collections import Counter
from typing import NamedTuple

import pandas as pd

from gpvision.harness.report.estimates import DIGITS, Estimate
from gpvision.harness.report.measures import is_cost

MOST_NAMED = 3
_UNKNOWN = Estimate(math.nan, math.nan, 0)


class Lead(NamedTuple):
    """The methods with the best mean, the best of the rest, and the gap over the seeds that both have."""

    leaders: tuple[str, ...]
    score: Estimate
    second: str = ""
    second_score: Estimate = _UNKNOWN
    gap: Estimate = _UNKNOWN

    @classmethod
    def of(cls, scores: pd.DataFrame, cost: bool) -> "Lead":
        """`scores` has a row a seed and a column a method."""
        means = scores.mean().round(DIGITS).sort_values(ascending=cost, kind="stable")
        order, tied = tuple(means.index), max(1, (means == means.iloc[0]).sum())
        first = scores[order[0]].dropna()
        if tied == len(order):
            return cls(order, Estimate.of(first))
        second = scores[order[tied]].dropna()
        gaps = (second - first if cost else first - second).dropna().round(DIGITS)
        return cls(order[:tied], Estimate.of(first), order[tied], Estimate.of(second), Estimate.of(gaps))

    @property
    def doubt(self) -> str:
        """Why the gap may not be real, if there is a reason."""
        if self.gap.runs < 2:
            return "one seed only" if self.gap.runs else "no seed in common"
        return "within the seeds' noise" if self.gap.mean <= self.gap.margin else ""

    @property
    def runner_up(self) -> str:
        gap = f", a gap of {self.gap.brief()}" if self.gap.runs else ""
        doubt = self.doubt and f" ({self.doubt})"
        return self.second and f"Next is “{self.second}” with {self.second_score.brief()}{gap}{doubt}."


class Finding(NamedTuple):
    headline: str
    details: str
    table: pd.DataFrame | None = None


def who_won(scores: pd.DataFrame) -> Finding | None:
    """By the first measure in these rows of metrics.csv, which are of one split."""
    if not len(scores := scores.dropna()):
        return None
    metric, split = scores.metric.iloc[0], scores.split.iloc[0]
    cost, chosen = is_cost(metric), scores[scores.metric == metric]
    wide = chosen.pivot_table("value", ["dataset", "seed"], "method", sort=False)
    leads = {
        dataset: Lead.of(wide.loc[dataset].dropna(axis=1, how="all"), cost)
        for dataset in chosen.dataset.unique()
    }
    best = f"the {'lowest' if cost else 'highest'} {split} {metric}"
    if len(leads) == 1:
        ((dataset, lead),) = leads.items()
        what = best if lead.second else f"this {split} {metric}"
        return Finding(f"{_have(lead.leaders)} {what} on {dataset}: {lead.score.brief()}.", lead.runner_up)

    table = pd.DataFrame([_row(dataset, lead, metric) for dataset, lead in leads.items()])
    # A mean over datasets needs a method that ran on them all, and a seed that did.
    means = wide.groupby("seed").mean().where(wide.groupby("seed").count() == len(leads))
    means, details = means.dropna(axis=1, how="all"), ""
    if means.size:
        mean = Lead.of(means, cost)
        details = f"Over the datasets, {_have(mean.leaders)} a mean of {mean.score.brief()}. {mean.runner_up}"
    if not (wins := Counter(lead.leaders for lead in leads.values() if lead.second)):
        return Finding(f"No dataset has two methods that differ in {split} {metric}.", details, table)
    (most, count), *others = wins.most_common(MOST_NAMED)
    rest = "".join(f"; {_named(leaders)} on {each}" for leaders, each in others)
    return Finding(f"{_have(most)} {best} on {count} of {len(leads)} datasets{rest}.", details, table)


def _named(methods: tuple[str, ...]) -> str:
    if len(methods) > MOST_NAMED:
        return f"“{methods[0]}” and {len(methods) - 1} others"
    return " and ".join(f"“{method}”" for method in methods)


def _have(methods: tuple[str, ...]) -> str:
    return f"{_named(methods)} {'has' if len(methods) == 1 else 'share'}"


def _row(dataset: str, lead: Lead, metric: str) -> dict[str, str]:
    row = {"dataset": dataset, "first": ", ".join(lead.leaders), metric: lead.score.brief()}
    gap = lead.gap.brief() if lead.gap.runs else ""
    return row | ({"next": lead.second, "gap": gap, "caution": lead.doubt} if lead.second else {})

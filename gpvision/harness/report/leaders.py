"""Who won a run, and by how much."""

import math
from collections import Counter
from typing import NamedTuple

import pandas as pd

from gpvision.harness.report.estimates import DIGITS, Estimate
from gpvision.harness.report.measures import is_cost

MOST_NAMED = 3


class Lead(NamedTuple):
    """The method with the best mean, the next one, and the gap between the two over the seeds that they share."""

    first: str
    score: Estimate
    second: str = ""
    second_score: Estimate = Estimate(math.nan, math.nan, 0)
    gap: Estimate = Estimate(math.nan, math.nan, 0)

    @classmethod
    def of(cls, scores: pd.DataFrame, cost: bool) -> "Lead":
        """`scores` has a row a seed and a column a method."""
        first, *others = scores.mean().round(DIGITS).sort_values(ascending=cost, kind="stable").index
        score = Estimate.of(scores[first].dropna())
        if not others:
            return cls(first, score)
        second = scores[others[0]]
        gaps = (scores[first] - second).dropna() * (-1 if cost else 1)
        return cls(first, score, others[0], Estimate.of(second.dropna()), Estimate.of(gaps.round(DIGITS)))

    @property
    def is_tie(self) -> bool:
        return round(self.score.mean, DIGITS) == round(self.second_score.mean, DIGITS)

    @property
    def doubt(self) -> str:
        """Why the lead may not be real, if there is a reason."""
        if self.gap.runs < 2:
            return "one seed only" if self.gap.runs else "no seed in common"
        return "within the seeds' noise" if self.gap.mean <= self.gap.margin else ""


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
    best = f"{'lowest' if cost else 'highest'} {split} {metric}"
    if len(leads) == 1:
        ((dataset, lead),) = leads.items()
        if not lead.second:
            return Finding(f"“{lead.first}” has a {split} {metric} of {lead.score.brief()} on {dataset}.", "")
        score = f"the {best} on {dataset}: {lead.score.brief()}."
        if lead.is_tie:
            return Finding(f"“{lead.first}” and “{lead.second}” share {score}", "")
        return Finding(f"“{lead.first}” has {score}", _margin(lead))

    table = pd.DataFrame([_row(dataset, lead, metric) for dataset, lead in leads.items()]).fillna("")
    # A mean over datasets needs a method that ran on them all, and a seed that did.
    means = wide.groupby("seed").mean().where(wide.groupby("seed").count() == len(leads))
    means, details = means.dropna(axis=1, how="all"), ""
    if means.size:
        overall = Lead.of(means, cost)
        details = f"Averaged over the datasets, “{overall.first}” scores {overall.score.brief()}. "
        details += _margin(overall)
    wins = Counter(each.first for each in leads.values() if each.second and not each.is_tie)
    if not wins:
        return Finding(f"No method is ahead of another in {split} {metric}.", details, table)
    (most, count), *others = wins.most_common(MOST_NAMED)
    rest = "".join(f", “{method}” on {each}" for method, each in others)
    return Finding(f"“{most}” has the {best} on {count} of {len(leads)} datasets{rest}.", details, table)


def _margin(lead: Lead) -> str:
    if not lead.second:
        return ""
    if lead.is_tie:
        return f"“{lead.second}” scores the same."
    gap = f", a gap of {lead.gap.brief()}" if lead.gap.runs else ""
    return (
        f"Next is “{lead.second}” with {lead.second_score.brief()}{gap}{lead.doubt and f' ({lead.doubt})'}."
    )


def _row(dataset: str, lead: Lead, metric: str) -> dict[str, str]:
    row = {"dataset": dataset, "first": lead.first, metric: lead.score.brief()}
    if lead.second:
        gap = "a tie" if lead.is_tie else lead.gap.brief() if lead.gap.runs else ""
        row |= {"next": lead.second, "gap": gap, "caution": "" if lead.is_tie else lead.doubt}
    return row

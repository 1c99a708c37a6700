"""`gpvision compare`: which of some runs' methods differ by more than noise."""

import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from gpvision.analysis import statistics
from gpvision.analysis.entrants import Field, job_names
from gpvision.analysis.pages import Bold, Page, replace_files, shown_figures
from gpvision.analysis.plots import Panel, interval_plot
from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Section
from gpvision.harness.outputs import Kind, OutputGuard
from gpvision.harness.report.curves import CURVES_TEXT, curves_figure, panels
from gpvision.harness.report.estimates import DIGITS, LEVEL, PLUS_MINUS, Estimate
from gpvision.harness.report.measures import bounds, is_cost
from gpvision.harness.store.reading import Run

# With more methods, each is tested against the leader alone.
MOST_FOR_ALL_PAIRS = 6
MOST_LISTED = 10
ACROSS = "all datasets"
_OUR_START = re.compile(rb"# Comparison\s+.* on the split ")
_OURS = Kind("a comparison", (), b"")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    """`summary` has a row for each dataset's methods, `wilcoxon` for its pairs, and `friedman` for itself."""

    summary: pd.DataFrame
    wilcoxon: pd.DataFrame
    friedman: pd.DataFrame
    page: Page

    def write(self, out: str | Path, guard: OutputGuard | None = None) -> None:
        """An earlier comparison is replaced with its plots and tables, and no other file unless `guard` allows."""
        stem, guard = Path(out, "comparison"), guard or OutputGuard()
        page, files = stem.with_suffix(".md"), self.page.files(stem)
        tables = {
            Path(f"{stem}-{name}.csv"): getattr(self, name) for name in ("summary", "wilcoxon", "friedman")
        }
        files |= {path: csv_bytes(table) for path, table in tables.items() if len(table)}
        earlier = set()
        if page.is_file() and _OUR_START.match(page.read_bytes()):
            earlier = {page, stem.with_suffix(".tex"), *tables, *shown_figures(stem)}
        for path in sorted({*files, *earlier}):
            guard.claim(path, _OURS if path in earlier else None)
        replace_files(earlier, files)


def compare(
    runs: Sequence[str | Path | Run] | str | Path | Run,
    out: str | Path | None = None,
    *,
    metric: str | None = None,
    split: str = "test",
    better: Literal["higher", "lower"] | None = None,
    overwrite: bool = False,
) -> Comparison:
    """Test which methods differ.

    Parameters
    ----------
    runs : run folders or metrics.csv files.
    out : the folder to write the tables and plots to, if any.
    metric, split : what to compare; by default the split's first metric.
    better : which way is better; by default as the metric's name suggests.
    overwrite : whether files that are not an earlier comparison may be replaced.
    """
    runs = [runs] if isinstance(runs, str | Path | Run) else runs
    field = Field(runs)
    metric, scores = _chosen(field.scores, split, metric)
    cost = better == "lower" if better else is_cost(metric)
    # In each, a column is a method and a row is a block: a seed, or across datasets a dataset's mean.
    blocks = {
        dataset: rows.pivot(index="seed", columns="method", values="value")
        for dataset, rows in scores.dropna().groupby("dataset", sort=False)
    }
    # Only methods that ran on every dataset can be compared across them.
    means = pd.DataFrame({dataset: table.mean() for dataset, table in blocks.items()}).dropna().T
    if len(blocks) > 1 and means.size:
        blocks[ACROSS] = means
    blocks = {name: table[_best_first(table, cost)] for name, table in blocks.items()}
    summary = pd.DataFrame([row for name, table in blocks.items() for row in _summary(name, table, cost)])
    wilcoxon = pd.DataFrame([row for name, table in blocks.items() for row in _wilcoxon(name, table, cost)])
    summary, friedman = summary.assign(winner=_winners(summary, wilcoxon)), _friedman(blocks)
    sections = [
        _summary_section(summary, metric, bounds(metric, scores.value)),
        *_test_sections(friedman, wilcoxon),
    ]
    sections += _evolution_sections(field)
    subject = f"{metric} on the split {split}; {'lower' if cost else 'higher'} is better"
    about = [f"{subject}."]
    if unscored := [*field.unfinished(), *_without_value(field.scores, scores)]:
        about.append(_left_out(unscored))
        log.warning("%s", about[-1])
    page = Page("Comparison", about, sections, subject, f"comparison {split} {metric}")
    comparison = Comparison(summary, wilcoxon, friedman, page)
    if out is not None:
        comparison.write(out, OutputGuard(runs, overwrite))
    return comparison


def _chosen(scores: pd.DataFrame, split: str, metric: str | None) -> tuple[str, pd.DataFrame]:
    if not (scores.split == split).any():
        raise unknown("split", split, set(scores.split))
    scores = scores[scores.split == split]
    metric = metric or scores.metric.iloc[0]
    if not (scores.metric == metric).any():
        raise unknown("metric", metric, set(scores.metric))
    scores = scores[scores.metric == metric]
    if scores.value.isna().all():
        raise InputError(f"{metric} has no values; choose another with --metric")
    return metric, scores


def _without_value(every: pd.DataFrame, chosen: pd.DataFrame) -> list[str]:
    """The jobs whose chosen score is undefined, or is absent though another seed has it."""
    expected = every.merge(chosen[["dataset", "method"]].drop_duplicates())
    return sorted({*job_names(expected)} - {*job_names(chosen.dropna())})


def _left_out(jobs: list[str]) -> str:
    counts = Counter(job.rpartition("/")[0] for job in jobs)
    listed = ", ".join(f"{count} of {name}" for name, count in counts.most_common(MOST_LISTED))
    return (
        f"{len(jobs)} jobs failed, are unfinished or have no value, and leaving them out may flatter their "
        f"methods: {listed}{', and others' * (len(counts) > MOST_LISTED)}."
    )


def _best_first(table: pd.DataFrame, cost: bool) -> pd.Index:
    """By the mean over the blocks that all methods have, if there are any."""
    shared = table.dropna()
    return (shared if len(shared) else table).mean().sort_values(ascending=cost, kind="stable").index


def _summary(name: str, table: pd.DataFrame, cost: bool) -> Iterator[dict[str, Any]]:
    ranks = statistics.mean_ranks(table.dropna(), cost=cost)
    means = table.mean().round(DIGITS)
    best = (means == (means.min() if cost else means.max())) & (means.nunique() > 1)
    for method, values in table.items():
        row = {"dataset": name, "method": method, **Estimate.of(values.dropna())._asdict()}
        yield row | {"mean_rank": ranks[method], "best_mean": best[method]}


def _winners(summary: pd.DataFrame, wilcoxon: pd.DataFrame) -> list[bool]:
    """Whether the tests find each method better than every other on its dataset."""
    wins = Counter((test.dataset, test.better) for test in wilcoxon.itertuples())
    rivals = summary.dataset.value_counts() - 1
    return [0 < wins[row.dataset, row.method] == rivals[row.dataset] for row in summary.itertuples()]


def _wilcoxon(name: str, table: pd.DataFrame, cost: bool) -> Iterator[dict[str, Any]]:
    every_pair = list(combinations(table, 2))
    pairs = every_pair if table.shape[1] <= MOST_FOR_ALL_PAIRS else every_pair[: table.shape[1] - 1]
    gaps = [statistics.differences(table[first], table[second]) for first, second in pairs]
    p_values = list(map(statistics.wilcoxon, gaps))
    # The same scores chose the leader, so the correction is for every pair.
    corrected = statistics.holm(p_values, untested=len(every_pair) - len(pairs))
    for (first, second), gap, p, adjusted in zip(pairs, gaps, p_values, corrected, strict=True):
        # In favour of the first. By the ranks, as the test is, and not by the mean, which one outlier can turn.
        better, effect = "", statistics.rank_biserial(-gap if cost else gap)
        if name != ACROSS and statistics.are_repeats(table[first], table[second]):
            verdict = "the seed changes neither, so it cannot tell"
        elif adjusted < LEVEL:
            better = first if effect > 0 else second
            verdict = f"{better} is better"
        elif len(every_pair) * 2.0 ** (1 - len(gap)) >= LEVEL:  # Not even a clean sweep would do.
            verdict = f"too few {'datasets' if name == ACROSS else 'shared seeds'} to tell"
        else:
            verdict = "may be noise"
        row = {"dataset": name, "first": first, "second": second, "pairs": len(gap), "difference": gap.mean()}
        # Scores on different datasets are not draws from one distribution, so A12 means nothing across them.
        rivals = (table[second], table[first]) if cost else (table[first], table[second])
        row |= {"a12": math.nan if name == ACROSS else statistics.a12(*rivals), "rank_biserial": effect}
        yield row | {"p": p, "holm_p": adjusted, "verdict": verdict, "better": better}


def _friedman(blocks: dict[str, pd.DataFrame]) -> pd.DataFrame:
    complete = {name: table.dropna() for name, table in blocks.items()}
    rows = [(name, *table.shape, statistics.friedman(table)) for name, table in complete.items()]
    tests = pd.DataFrame(rows, columns=["dataset", "blocks", "methods", "p"]).dropna()
    return tests.assign(holm_p=statistics.holm(tests.p))


def _summary_section(summary: pd.DataFrame, metric: str, limits: tuple[float, float]) -> Section:
    estimates = [Estimate(*row) for row in summary[list(Estimate._fields)].itertuples(index=False)]
    sizes = summary["mean"].abs().where(lambda size: np.isfinite(size) & (size > 0))
    # Four digits of each dataset's least mean.
    digits = (3 - np.floor(np.log10(sizes.groupby(summary.dataset).transform("min").fillna(1)))).clip(0, 8)
    texts = list(map(Estimate.text, estimates, digits.astype(int))) + summary.winner.map(
        {True: " *", False: ""}
    )
    scores = [Bold(text) if best else text for text, best in zip(texts, summary.best_mean, strict=True)]
    table = summary[["dataset", "method"]].assign(score=scores, rank=summary.mean_rank.map(_shown))
    table.columns = ["dataset", "method", metric, "mean rank"]
    plots = [
        Panel(dataset, metric, {method: estimates[row] for row, method in rows.method.items()}, limits)
        for dataset, rows in summary[summary.dataset != ACROSS].groupby("dataset", sort=False)
    ]
    text = (
        f"Scores are {PLUS_MINUS}, and in brackets the number of seeds or datasets. The best mean is bold, and * "
        "marks a winner: a method that the Wilcoxon tests find better than every other. Rank 1 is best."
    )
    return Section("Scores", text, table, interval_plot(plots))


def _test_sections(friedman: pd.DataFrame, wilcoxon: pd.DataFrame) -> Iterator[Section]:
    if len(friedman):
        text = "Whether the methods differ at all, over the seeds or datasets that they all have."
        yield Section("Friedman tests", text, _as_text(friedman))
    if len(wilcoxon):
        text = (
            "Signed-rank tests at 5%, paired by seed or by dataset, with Holm's correction in each dataset. "
            "The difference is the first's score less the second's. A12 is the chance that a run of the first "
            "beats one of the second, so 0.5 is no effect. The rank-biserial correlation is 1 if the first wins "
            "every pair, and −1 if it loses every one."
        )
        yield Section("Wilcoxon tests", text, _as_text(wilcoxon.drop(columns="better")))


def _evolution_sections(field: Field) -> Iterator[Section]:
    if len(sizes := field.sizes()):
        table = sizes.groupby(["dataset", "method"], sort=False, as_index=False).agg(
            trees=("trees", "median"),
            nodes=("nodes", "median"),
            fewest=("nodes", "min"),
            most=("nodes", "max"),
        )
        text = "The trees and nodes in a saved model, as the median over seeds, and the range of the nodes."
        yield Section("Tree sizes", text, _as_text(table))
    if len(histories := field.histories()):
        yield Section("Convergence", CURVES_TEXT, figure=curves_figure(panels(histories), "evaluations"))


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(_shown).rename(
        columns={"holm_p": "p after Holm", "a12": "A12", "rank_biserial": "rank-biserial"}
    )


def _shown(value: object) -> str:
    return ("" if math.isnan(value) else f"{value:.4g}") if isinstance(value, float) else str(value)

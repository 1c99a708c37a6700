"""Where our scores stand beside a paper's: one record for each cell of its tables."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from gpvision.analysis.published import Measure, Paper, Row, Table
from gpvision.analysis.statistics import are_repeats, differences, holm, paired_t
from gpvision.harness.report.estimates import Estimate
from gpvision.harness.report.measures import bounds, is_cost

REACHED, SHORT, NOT_RUN = "reached", "short", "not run"


def standing(paper: Paper, measures: Mapping[str, Measure], scores: pd.DataFrame) -> pd.DataFrame:
    """Values are as in metrics.csv, with rates as fractions. Each table is one family of tests."""
    tables = []
    for table in paper.tables:
        cells = pd.DataFrame([cell for row in table.rows for cell in _cells(table, row, measures, scores)])
        tests = ["p_against_baseline", "p_against_first"]
        cells[tests] = holm(cells[tests].to_numpy().ravel()).reshape(-1, 2)
        tables.append(cells)
    cells = pd.concat(tables, ignore_index=True)
    differs = cells.verdict.isin([REACHED, SHORT]).map({True: paper.differs, False: ""})
    return cells.assign(data_differ=differs, their_data=paper.their_data, our_data=paper.our_data)


def _cells(
    table: Table, row: Row, measures: Mapping[str, Measure], scores: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    first = table.methods[0]
    methods = {column: column for column in table.columns} | {first: row.ours or first}
    choosing = replace(row, split=table.best_run_on or row.split)
    leading = _by_seed(scores, choosing, methods[first], table.measures[0])
    best_seed = leading.sort_values(ascending=is_cost(table.measures[0]), kind="stable").index[:1]
    for metric in table.measures:
        found = {column: _by_seed(scores, row, method, metric) for column, method in methods.items()}
        published = (row.published or {}).get(metric, math.nan) / measures[metric].scale
        bar = published if measures[metric].judged else math.nan
        for column, values in found.items():
            estimate, is_first, is_baseline = Estimate.of(values), column == first, column == table.baseline
            baseline = None if is_baseline or not table.baseline else found[table.baseline]
            by_best_run = is_first and table.best_run_on is not None
            judged = values.reindex(best_seed).mean() if by_best_run else estimate.mean
            low, high = estimate.interval(bounds(metric, values))
            yield {
                "table": table.title,
                "row": row.label,
                "dataset": " ".join(row.datasets),
                "split": row.split,
                "metric": metric,
                "column": column,
                "method": methods[column],
                "mean": estimate.mean,
                "low": low,
                "high": high,
                "margin": estimate.margin,
                "seeds": estimate.runs,
                "best_run": judged if by_best_run else math.nan,
                "published": round(published, 12) if is_first else math.nan,
                "verdict": _verdict(judged, bar if is_first else math.nan, metric),
                "p_against_baseline": _p(values, baseline),
                "p_against_first": _p(values, None if is_first or is_baseline else found[first]),
            }


def _by_seed(scores: pd.DataFrame, row: Row, method: str, metric: str) -> pd.Series:
    """Only the seeds that every dataset of the row has."""
    chosen = scores[(scores.method == method) & (scores.split == row.split) & (scores.metric == metric)]
    wide = chosen.pivot(index="seed", columns="dataset", values="value").reindex(columns=row.datasets)
    return wide.dropna().mean(axis=1).astype(float)


def _p(values: pd.Series, others: pd.Series | None) -> float:
    untestable = others is None or are_repeats(values, others)
    return math.nan if untestable else paired_t(differences(values, others))


def _verdict(ours: float, published: float, metric: str) -> str:
    if math.isnan(ours):
        return NOT_RUN
    if math.isnan(published):
        return ""
    lead = published - ours if is_cost(metric) else ours - published
    return SHORT if round(lead, 12) < 0 else REACHED

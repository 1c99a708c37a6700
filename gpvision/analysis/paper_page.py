"""A paper's page: its tables with ours beside them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from gpvision.analysis.pages import Page
from gpvision.analysis.plots import Panel, interval_plot
from gpvision.analysis.published import Measure, Paper, Table
from gpvision.analysis.standing import NOT_RUN
from gpvision.harness.contracts import Section
from gpvision.harness.report.estimates import LEVEL, PLUS_MINUS, Estimate

LEGEND = (
    f"Our cells are {PLUS_MINUS}, with the number of seeds in brackets. * marks a difference "
    "from the baseline, and † one from the first method, that is more than the seeds' noise: a paired t-test "
    "with Holm's correction within the table, at 5%. One seed gives no interval and no test, and two methods that "
    "the seed does not change get no test."
)


def paper_page(
    paper: Paper, measures: Mapping[str, Measure], cells: pd.DataFrame, remarks: Sequence[str]
) -> Page:
    sections = []
    for table in paper.tables:
        shown = table, measures, cells[cells.table == table.title]
        sections.append(Section(table.title, table.note, _laid_out(*shown), _plot(*shown)))
    data = [f"Published on: {paper.their_data}", f"Ours on: {paper.our_data}"]
    return Page(paper.title, [paper.source, *data, *remarks, LEGEND], sections)


def _laid_out(table: Table, measures: Mapping[str, Measure], cells: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for (row, metric), line in cells.groupby(["row", "metric"], sort=False):
        measure, (first, *others) = measures[metric], line.itertuples()
        texts = {"": row, "measure": _label(measure), "published": _number(first.published, "g", measure)}
        texts[first.column] = _cell(first, measure)
        texts["its best run"] = _number(first.best_run, f".{measure.digits}f", measure)
        texts["against published"] = _verdict(first, measure)
        for cell in others:
            texts[cell.column + " (baseline)" * (cell.column == table.baseline)] = _cell(cell, measure)
        lines.append(texts)
    laid_out = pd.DataFrame(lines)
    return laid_out.loc[:, (laid_out != "").any()]


def _verdict(cell: Any, measure: Measure) -> str:
    if cell.verdict != "short":
        return "reached" if cell.verdict == "reached" else ""
    gap = _number(abs(cell.mean - cell.published), f".{measure.digits}f", measure)
    return f"SHORT by {gap}" + ", within the interval" * (cell.low <= cell.published <= cell.high)


def _cell(cell: Any, measure: Measure) -> str:
    if not cell.seeds:
        return NOT_RUN
    marks = "*" * (cell.p_against_baseline < LEVEL) + "†" * (cell.p_against_first < LEVEL)
    return f"{_estimate(cell, measure).text(measure.digits)} {marks}".strip()


def _plot(table: Table, measures: Mapping[str, Measure], cells: pd.DataFrame) -> Figure | None:
    """The first measure: a panel for each row, or one for all where there is only one method."""
    measure = measures[table.measures[0]]
    shown = cells[(cells.metric == table.measures[0]) & (cells.seeds > 0)]
    name = "column" if len(table.columns) > 1 else "row"
    panels = []
    for title, group in shown.groupby("row", sort=False) if name == "column" else [("", shown)]:
        named = dict(zip(group[name], group.itertuples(), strict=True))
        estimates = {each: _estimate(cell, measure) for each, cell in named.items()}
        published = {
            each: cell.published * measure.scale for each, cell in named.items() if cell.published > 0
        }
        panels.append(Panel(title, _label(measure), estimates, published))
    return interval_plot(panels) if len(shown) else None


def _estimate(cell: Any, measure: Measure) -> Estimate:
    return Estimate(cell.mean * measure.scale, (cell.high - cell.mean) * measure.scale, cell.seeds)


def _number(value: float, form: str, measure: Measure) -> str:
    return "" if math.isnan(value) else format(value * measure.scale, form)


def _label(measure: Measure) -> str:
    return measure.label + ", %" * measure.percent

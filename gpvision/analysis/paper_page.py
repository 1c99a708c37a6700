"""A paper's page: its tables with ours beside them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from gpvision.analysis.pages import Bold, Page
from gpvision.analysis.plots import Panel, interval_plot
from gpvision.analysis.published import Measure, Paper, Table
from gpvision.analysis.standing import NOT_RUN, REACHED, SHORT
from gpvision.harness.contracts import Section
from gpvision.harness.report.estimates import LEVEL, PLUS_MINUS, Estimate
from gpvision.harness.report.measures import bounds, is_cost

LEGEND = (
    f"Our cells are {PLUS_MINUS}, with the number of seeds in brackets. A row's best mean is bold. * marks a "
    "difference from the baseline, and † one from the first method, that is more than the seeds' noise: a paired "
    "t-test with Holm's correction within the table, at 5%. One seed gives no interval and no test, and two "
    "methods that the seed does not change get no test."
)


def paper_page(
    name: str, paper: Paper, measures: Mapping[str, Measure], cells: pd.DataFrame, remarks: Sequence[str]
) -> Page:
    sections = []
    for table in paper.tables:
        shown = table, measures, cells[cells.table == table.title]
        sections.append(Section(table.title, table.note, _laid_out(*shown), _plot(*shown)))
    data = [f"Published on: {paper.their_data}", f"Ours on: {paper.our_data}"]
    return Page(paper.title, [paper.source, *data, *remarks, LEGEND], sections, paper.title, name)


def _laid_out(table: Table, measures: Mapping[str, Measure], cells: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for (row, metric), line in cells.groupby(["row", "metric"], sort=False):
        measure, (first, *others) = measures[metric], line.itertuples()
        best = line["mean"].min() if is_cost(metric) else line["mean"].max()
        # A mean that every method has marks none of them.
        best = best if measure.judged and line["mean"].nunique() > 1 else math.nan
        texts: dict[str, str | Bold] = {
            "": row,
            "measure": _label(measure),
            "published": _number(first.published, "g", measure),
        }
        texts[first.column] = _cell(first, measure, best)
        texts["its best run"] = _number(first.best_run, f".{measure.digits}f", measure)
        texts["against published"] = _verdict(first, measure)
        for cell in others:
            texts[cell.column + " (baseline)" * (cell.column == table.baseline)] = _cell(cell, measure, best)
        lines.append(texts)
    laid_out = pd.DataFrame(lines)
    return laid_out.loc[:, (laid_out != "").any()]


def _verdict(cell: Any, measure: Measure) -> str:
    if cell.verdict not in (REACHED, SHORT):
        return ""
    by_mean = math.isnan(cell.best_run)
    gap = _number(
        abs((cell.mean if by_mean else cell.best_run) - cell.published), f".{measure.digits}f", measure
    )
    verdict = f"SHORT by {gap}" if cell.verdict == SHORT else REACHED
    near = "within the interval" * (
        by_mean and cell.low <= cell.published <= cell.high and cell.low < cell.high
    )
    return ", ".join(filter(None, (verdict if by_mean else f"best run {verdict}", near, cell.data_differ)))


def _cell(cell: Any, measure: Measure, best: float) -> str | Bold:
    if not cell.seeds:
        return NOT_RUN
    marks = "*" * (cell.p_against_baseline < LEVEL) + "†" * (cell.p_against_first < LEVEL)
    text = f"{_estimate(cell, measure).text(measure.digits)} {marks}".strip()
    return Bold(text) if cell.mean == best else text


def _plot(table: Table, measures: Mapping[str, Measure], cells: pd.DataFrame) -> Figure | None:
    """The first measure: a panel for each row, or one for all where there is only one method."""
    measure = measures[table.measures[0]]
    shown = cells[(cells.metric == table.measures[0]) & (cells.seeds > 0)]
    name = "column" if len(table.columns) > 1 else "row"
    panels, (least, most) = [], bounds(table.measures[0], shown["mean"])
    for title, group in shown.groupby("row", sort=False) if name == "column" else [("", shown)]:
        named = dict(zip(group[name], group.itertuples(), strict=True))
        estimates = {each: _estimate(cell, measure) for each, cell in named.items()}
        marks = (group.set_index(name)[["published", "best_run"]] * measure.scale).items()
        published, best_runs = (values.dropna().to_dict() for _, values in marks)
        limits = least * measure.scale, most * measure.scale
        panels.append(Panel(title, _label(measure), estimates, limits, published, best_runs))
    return interval_plot(panels) if len(shown) else None


def _estimate(cell: Any, measure: Measure) -> Estimate:
    return Estimate(cell.mean * measure.scale, cell.margin * measure.scale, cell.seeds)


def _number(value: float, form: str, measure: Measure) -> str:
    return "" if math.isnan(value) else format(value * measure.scale, form)


def _label(measure: Measure) -> str:
    return measure.label + ", %" * measure.percent

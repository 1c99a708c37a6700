"""Means with their intervals, side by side."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpvision.harness.report.estimates import Estimate
from gpvision.harness.report.figures import literal, new_figure

MOST_PANELS, MOST_MARKS = 18, 25


class Panel(NamedTuple):
    title: str
    axis: str
    estimates: Mapping[str, Estimate]
    # What the measure cannot pass.
    bounds: tuple[float, float]
    # Another's figures for some of the names, and our best runs where those are what they are compared with.
    published: Mapping[str, float] = {}
    best_runs: Mapping[str, float] = {}


def interval_plot(panels: list[Panel]) -> Figure:
    panels = panels[:MOST_PANELS]
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows = math.ceil(len(panels) / columns)
    marks = min(max(len(each.estimates) for each in panels), MOST_MARKS)
    longest = max(len(name) for each in panels for name in each.estimates)
    figure = new_figure(max(5.5, columns * (2.6 + 0.075 * longest)), 0.2 + rows * (0.95 + 0.24 * marks))
    for place, panel in enumerate(panels, 1):
        axis, names = figure.add_subplot(rows, columns, place), list(panel.estimates)[:MOST_MARKS]
        places = range(len(names))
        _draw_means(axis, [panel.estimates[name] for name in names], panel.bounds)
        for label, values, style in (
            ("published", panel.published, "DC3"),
            ("our best run", panel.best_runs, "^C2"),
        ):
            if values:
                axis.plot(
                    [values.get(name, math.nan) for name in names],
                    places,
                    style,
                    fillstyle="none",
                    label=label,
                )
        if panel.published and not figure.legends:
            entries = axis.get_legend_handles_labels()
            figure.legend(*entries, loc="outside lower center", ncols=3, frameon=False, fontsize="small")
        # The axis ends just past a bound, so that no tick names an impossible value.
        (left, right), (least, most) = axis.get_xlim(), panel.bounds
        room = 0.04 * (min(right, most) - max(left, least))
        axis.set_xlim(max(left, least - room), min(right, most + room))
        axis.set_yticks(places, map(literal, names))
        axis.set(xlabel=literal(panel.axis), ylim=(len(names) - 0.4, -0.6))
        axis.set_title(literal(panel.title), fontsize="medium")
        axis.ticklabel_format(axis="x", useOffset=False)
        axis.locator_params(axis="x", nbins=4)
        axis.grid(axis="x", alpha=0.3)
    return figure


def _draw_means(axis: Axes, estimates: list[Estimate], bounds: tuple[float, float]) -> None:
    points = [(each.mean, *each.interval(bounds)) for each in estimates]
    means, lows, highs = np.ma.masked_invalid(points).filled(np.nan).T
    arms = np.nan_to_num((means - lows, highs - means)).clip(0)
    label = "our mean" + ", with its 95% interval" * any(each.runs > 1 for each in estimates)
    axis.errorbar(means, range(len(means)), xerr=arms, fmt="o", capsize=3, ms=4, label=label)

"""Means with their intervals, side by side."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from gpvision.harness.report.estimates import Estimate
from gpvision.harness.report.figures import literal, new_figure

MOST_PANELS, MOST_MARKS = 12, 25


class Panel(NamedTuple):
    title: str
    axis: str
    estimates: Mapping[str, Estimate]
    # Another's figures for some of the names, to compare ours with.
    published: Mapping[str, float] = {}


def interval_plot(panels: list[Panel]) -> Figure:
    panels = panels[:MOST_PANELS]
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows = math.ceil(len(panels) / columns)
    marks = min(max(len(each.estimates) for each in panels), MOST_MARKS)
    longest = max(len(name) for each in panels for name in each.estimates)
    figure = new_figure(max(5.5, columns * (2.6 + 0.075 * longest)), 0.2 + rows * (0.95 + 0.24 * marks))
    for place, panel in enumerate(panels, 1):
        axis, names = figure.add_subplot(rows, columns, place), list(panel.estimates)[:MOST_MARKS]
        means, margins, _ = np.ma.masked_invalid([panel.estimates[name] for name in names]).filled(np.nan).T
        places, ours = range(len(names)), "ours, with its 95% interval"
        axis.errorbar(means, places, xerr=np.nan_to_num(margins), fmt="o", capsize=3, ms=4, label=ours)
        if panel.published:
            theirs = [panel.published.get(name, math.nan) for name in names]
            axis.plot(theirs, places, "D", color="C3", fillstyle="none", label="published")
            if not figure.legends:
                entries = axis.get_legend_handles_labels()
                figure.legend(*entries, loc="outside lower center", ncols=2, frameon=False)
        axis.set_yticks(places, map(literal, names))
        axis.set(xlabel=literal(panel.axis), ylim=(len(names) - 0.4, -0.6))
        axis.set_title(literal(panel.title), fontsize="medium")
        axis.ticklabel_format(axis="x", useOffset=False)
        axis.locator_params(axis="x", nbins=4)
        axis.grid(axis="x", alpha=0.3)
    return figure

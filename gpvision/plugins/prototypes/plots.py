"""The kept objects and the boundary, and what the report compares across jobs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gpvision.harness.contracts import Section
from gpvision.harness.report.figures import literal, new_figure
from gpvision.harness.store.reading import Run
from gpvision.plugins.prototypes.rows import Rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GRID = 200
MOST_DOTS = 10_000
MOST_CLASSES = 10


def boundary_figure(model: Any, rows: Rows) -> "Figure":
    """For two columns: the rows as dots, each class's region, and a reducer's objects with area by weight."""
    from matplotlib import colormaps

    values, palette = rows.values.to_numpy(), colormaps["tab10"]
    margin = np.where(np.ptp(values, axis=0) > 0, np.ptp(values, axis=0) / 20, 1)
    x, y = np.meshgrid(*np.linspace(values.min(axis=0) - margin, values.max(axis=0) + margin, GRID).T)
    answers = model.predict(
        pd.DataFrame(np.column_stack((x.ravel(), y.ravel())), columns=rows.values.columns)
    )
    figure = new_figure(7, 5.5)
    axes = figure.subplots()
    for code, name in enumerate(np.unique(rows.labels)):
        colour, region = palette(code % palette.N), (answers == name).reshape(x.shape)
        axes.contourf(x, y, region, [0.5, 1], colors=[colour], alpha=0.13)
        if 0 < region.mean() < 1:
            axes.contour(x, y, region, [0.5], colors="0.3", linewidths=0.6)
        dots = values[rows.labels == name][:: 1 + len(values) // MOST_DOTS]
        axes.scatter(
            dots[:, 0], dots[:, 1], s=4, color=colour, alpha=0.5, linewidths=0, label=literal(f"class {name}")
        )
        if hasattr(model, "fit_resample") and hasattr(model, "objects_"):
            kept = model.objects_.take(model.objects_.codes == code)
            areas = 10 + 200 * kept.weights / max(model.weights_.max(), 50)
            across, up = kept.values.T
            axes.scatter(across, up, s=areas, color=colour, edgecolors="black", linewidths=0.6, zorder=3)
    axes.set(xlabel=literal(rows.values.columns[0]), ylabel=literal(rows.values.columns[1]))
    if len(set(rows.labels)) <= MOST_CLASSES:
        figure.legend(loc="outside upper center", ncols=5, markerscale=3, frameon=False)
    return figure


def sections(run: Run) -> Iterator[Section]:
    means = run.metrics.pivot_table("value", ["dataset", "method"], "metric", sort=False).reset_index()
    if "fit_seconds" in means:
        table = means.groupby("method", sort=False)[["accuracy", "kept", "fit_seconds"]].mean().reset_index()
        text = (
            "The mean over the datasets that each method ran on. Kept is the share of the training rows that a "
            "method stores or, for gp and gmdh, is fitted to. The time is one fold's, with the reduction."
        )
        yield Section("Accuracy, size and time", text, table.rename_axis(columns=None))
    for dataset, curves in run.table("stream").groupby("dataset", sort=False):
        figure = new_figure(9, 3.5)
        axes = figure.subplots()
        for method, curve in curves.groupby("method", sort=False):
            axes.plot(curve.groupby("row").accuracy.mean(), label=literal(str(method)))
        axes.set(xlabel="row", ylabel="accuracy")
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        yield Section(f"Accuracy along {dataset}", figure=figure)

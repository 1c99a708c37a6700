"""Learning curves, from the histories of a run's evolutions."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from gpvision.harness.report.figures import literal, new_figure
from gpvision.harness.store.reading import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS, MOST_CURVES = 18, 10
CURVES_TEXT = (
    "The best tree's loss and the trees' mean size, as the median over seeds with the range shaded. Methods "
    "minimise different losses, so only variants of one method share a panel. Of a team, only the first "
    f"evolved tree is shown; the explorer has the others. At most {MOST_PANELS} panels are drawn."
)
_AXES = {"best_loss": "loss", "mean_size": "nodes"}


def first_trees(run: Run) -> pd.DataFrame:
    """The history of each job's first evolved tree. Its column `loss` is equal where losses are comparable."""
    if not len(histories := run.histories()):
        return histories
    losses = {
        name: each["method"] + (f" ({each['fitness']})" if each.get("fitness") else "")
        for name, each in run.config["methods"].items()
    }
    # A tree that was taken from a pretrained model has no evaluations.
    job = ["dataset", "method", "seed"]
    first = histories[histories.evaluations > 0].drop_duplicates(job)
    histories = histories.merge(first[[*job, "team", "member"]]).drop_duplicates([*job, "generation"])
    return histories.assign(loss=histories.method.map(losses))


def panels(histories: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The curves that may share an axis, under their title."""
    groups = list(histories.groupby(["dataset", "loss"], sort=False))[:MOST_PANELS]
    return {f"{dataset}: {loss}": rows for (dataset, loss), rows in groups}


def curves_figure(shown: dict[str, pd.DataFrame], against: str = "generation") -> "Figure":
    """Each panel has the loss above the size."""
    columns = min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure = new_figure(3.6 * columns, 3.6 * rows)
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[3, 2] * rows)
    for place, (title, history) in enumerate(shown.items()):
        row, column = divmod(place, columns)
        upper = figure.add_subplot(grid[2 * row, column])
        lower = figure.add_subplot(grid[2 * row + 1, column], sharex=upper, xlabel=against)
        for axis, (measure, label) in zip((upper, lower), _AXES.items(), strict=True):
            for method, own in list(history.groupby("method", sort=False))[:MOST_CURVES]:
                # A seed that stopped early keeps its last value, or the curve would show only the slow ones.
                seeds = own.pivot(index=against, columns="seed", values=measure).ffill()
                marker = "o" if len(seeds) == 1 else ""
                axis.plot(seeds.median(axis=1), linewidth=1.2, marker=marker, label=literal(method))
                axis.fill_between(seeds.index, seeds.min(axis=1), seeds.max(axis=1), alpha=0.15, linewidth=0)
            axis.set_ylabel(label)
        upper.set_title(literal(title), fontsize="medium")
        upper.tick_params(labelbottom=False)
        upper.locator_params(axis="x", nbins=4, integer=True, min_n_ticks=1)
        upper.legend(fontsize="small")
    return figure

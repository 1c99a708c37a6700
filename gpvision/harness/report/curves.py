"""Learning curves, from the histories of a run's evolutions."""

from typing import TYPE_CHECKING

import pandas as pd

from gpvision.harness.report.figures import literal, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CURVES = 10
CURVES_TEXT = (
    "The best tree's loss and the mean size, as the median over seeds with the range shaded. Of a team, only the "
    f"first tree is shown; the explorer has the others. At most {MOST_CURVES} datasets and methods are drawn."
)


def curves_figure(histories: pd.DataFrame, against: str = "generation") -> "Figure":
    # A job's history begins with its first tree's, which is the first row for each generation.
    histories = histories[histories.member == 0].drop_duplicates(["dataset", "method", "seed", "generation"])
    datasets = list(histories.groupby("dataset", sort=False))[:MOST_CURVES]
    figure = new_figure(10, 0.3 + 2.3 * len(datasets))
    grid = figure.subplots(len(datasets), 2, squeeze=False)
    for axes, (dataset, history) in zip(grid, datasets, strict=True):
        for axis, column in zip(axes, ("best_loss", "mean_size"), strict=True):
            for method, rows in list(history.groupby("method", sort=False))[:MOST_CURVES]:
                # A seed that stopped early keeps its last value, or the curve would show only the slow ones.
                seeds = rows.pivot(index=against, columns="seed", values=column).ffill()
                axis.plot(seeds.median(axis=1), linewidth=1.2, label=literal(method))
                axis.fill_between(seeds.index, seeds.min(axis=1), seeds.max(axis=1), alpha=0.15, linewidth=0)
            axis.set(title=literal(dataset), xlabel=against, ylabel=column.replace("_", " "))
        axes[1].legend(fontsize="small")
    return figure

"""An evolution's plots, as matplotlib figures."""

import io

import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

_PANELS = {
    "loss": {"best_loss": "best", "median_loss": "median"},
    "nodes": {"best_size": "best", "mean_size": "mean"},
    "distinct trees": {"distinct": "distinct"},
}


class Plot(Figure):
    """A figure that shows itself in a notebook without pyplot, which would hold on to it."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def history_plot(history: pd.DataFrame) -> Figure:
    figure = Plot(figsize=(10, 2.8), layout="constrained")
    for axes, (title, columns) in zip(figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True):
        for column, label in columns.items():
            axes.plot(history["generation"], history[column], label=label)
        axes.set(xlabel="generation", ylabel=title)
        if len(columns) > 1:
            axes.legend()
    return figure


def front_plot(sizes: ArrayLike, losses: ArrayLike) -> Figure:
    figure = Plot(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    axes.step(sizes, losses, "o-", where="post")
    axes.set(xlabel="nodes", ylabel="loss")
    return figure

"""A run's `report.html`: one file that works offline."""

import base64
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd
from jinja2 import Environment, PackageLoader

from gpvision.harness import registry
from gpvision.harness.contracts import Section
from gpvision.harness.figures import literal, new_figure, png_bytes
from gpvision.harness.store import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAIN_SPLITS = ("test", "evaluation", "training")
MOST_CURVES = 10
MOST_FIGURES = 60


def report_html(run: Run) -> str:
    environment = Environment(
        loader=PackageLoader("gpvision.harness", "."), autoescape=True, trim_blocks=True
    )
    environment.filters["png"] = lambda figure: base64.b64encode(
        figure if isinstance(figure, bytes) else png_bytes(figure)
    ).decode()
    metrics = run.metrics
    figures = [
        (f"{name}: {caption}", run.folder / path)
        for name, record in run.records.items()
        for path, caption in record["captions"].items()
    ]
    splits = [split for split in MAIN_SPLITS if (metrics.split == split).any()]
    return environment.get_template("report.html").render(
        config=run.config,
        versions=run.manifest["versions"],
        missing=[name for name in run.manifest["jobs"] if name not in run.records],
        sections=[
            *(
                Section(f"Results: {split}", table=summary(metrics[metrics.split == split]))
                for split in splits
            ),
            *(registry.task(run.config["task"]).report(run) if len(metrics) else ()),
            *_learning_curves(run),
        ],
        figures=[(caption, path.read_bytes()) for caption, path in figures[:MOST_FIGURES]],
        figures_left_out=max(0, len(figures) - MOST_FIGURES),
    )


def summary(metrics: pd.DataFrame, columns: str = "metric") -> pd.DataFrame:
    """One row a dataset and method, with the mean ± standard deviation over seeds as text."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for (dataset, method, column), values in metrics.groupby(
        ["dataset", "method", columns], sort=False
    ).value:
        spread = f" ± {_number(values.std(), values.mean())}" if len(values) > 1 else ""
        row = rows.setdefault(
            (dataset, method), {"dataset": dataset, "method": method, "seeds": str(len(values))}
        )
        row[column] = _number(values.mean(), values.mean()) + spread
    return pd.DataFrame(rows.values()).fillna("")


def _number(value: float, scale: float) -> str:
    return f"{value:,.{4 if abs(scale) <= 1 else 2 if abs(scale) < 100 else 0}f}"


def _learning_curves(run: Run) -> Iterator[Section]:
    histories = run.histories()
    if len(histories):
        text = (
            "The best tree's loss and the mean size, as the median over seeds with the range shaded. Of a team, "
            "only the first tree is shown; the explorer has the others."
        )
        yield Section("Learning curves", text, figure=_curves_figure(histories))


def _curves_figure(histories: pd.DataFrame) -> "Figure":
    # A job's history begins with its first tree's, which is the first row for each generation.
    histories = histories[histories.member == 0].drop_duplicates(["dataset", "method", "seed", "generation"])
    datasets = list(histories.groupby("dataset", sort=False))[:MOST_CURVES]
    figure = new_figure(10, 0.3 + 2.3 * len(datasets))
    for axes, (dataset, history) in zip(
        figure.subplots(len(datasets), 2, squeeze=False), datasets, strict=True
    ):
        for axis, column in zip(axes, ("best_loss", "mean_size"), strict=True):
            for method, curves in list(history.groupby("method", sort=False))[:MOST_CURVES]:
                spread = curves.groupby("generation")[column].agg(["min", "median", "max"])
                axis.plot(spread.index, spread["median"], linewidth=1.2, label=literal(method))
                axis.fill_between(spread.index, spread["min"], spread["max"], alpha=0.15, linewidth=0)
            axis.set(title=literal(dataset), xlabel="generation", ylabel=column.replace("_", " "))
        axes[1].legend(fontsize="small")
    return figure

"""A run's `report.html`: one file that works offline."""

import base64

import pandas as pd
from jinja2 import Environment, PackageLoader

from gpvision.harness import registry
from gpvision.harness.contracts import Section
from gpvision.harness.report.curves import CURVES_TEXT, curves_figure
from gpvision.harness.report.estimates import PLUS_MINUS, Estimate
from gpvision.harness.report.figures import png_bytes
from gpvision.harness.store.reading import Run

MAIN_SPLITS = ("test", "evaluation", "training")
MOST_FIGURES = 60


def report_html(run: Run) -> str:
    environment = Environment(
        loader=PackageLoader("gpvision.harness.report", "."), autoescape=True, trim_blocks=True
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
    sections = [Section(f"Results: {each}", table=summary(metrics[metrics.split == each])) for each in splits]
    if len(metrics):
        sections += registry.task(run.config["task"]).report(run)
    if len(histories := run.histories()):
        sections.append(Section("Learning curves", CURVES_TEXT, figure=curves_figure(histories)))
    return environment.get_template("report.html").render(
        config=run.config,
        plus_minus=PLUS_MINUS,
        versions=run.manifest["versions"],
        missing=[name for name in run.manifest["jobs"] if name not in run.records],
        sections=sections,
        figures=[(caption, path.read_bytes()) for caption, path in figures[:MOST_FIGURES]],
        figures_left_out=max(0, len(figures) - MOST_FIGURES),
    )


def summary(metrics: pd.DataFrame, columns: str = "metric") -> pd.DataFrame:
    """One row a dataset and method, with its `Estimate` over the seeds as text."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    cells = metrics.groupby(["dataset", "method", columns], sort=False).value
    for (dataset, method, column), values in cells:
        estimate = Estimate.of(values.dropna())
        size = abs(estimate.mean)
        row = rows.setdefault(
            (dataset, method), {"dataset": dataset, "method": method, "seeds": str(len(values))}
        )
        row[column] = estimate.formatted(f",.{4 if size <= 1 else 2 if size < 100 else 0}f")
    return pd.DataFrame(rows.values()).fillna("")

"""The report's table of iterations by hidden units."""

from collections.abc import Iterator

from gpvision.harness.contracts import Section
from gpvision.harness.store.reading import Run


def sections(run: Run) -> Iterator[Section]:
    means = run.metrics.groupby(["dataset", "method", "metric"], sort=False).value.mean().unstack()
    if "iterations" not in means:
        return
    table = means.dropna(subset="iterations").rename_axis(columns=None).reset_index()
    table["hidden units"] = [run.config["methods"][method].get("hidden") for method in table.method]
    if table["hidden units"].nunique() > 1:
        columns = ["dataset", "method", "hidden units", "iterations", "accuracy"]
        text = "Epochs until the fit on all pictures reached its target error."
        yield Section(
            "Iterations by hidden units", text, table.sort_values(["dataset", "hidden units"])[columns]
        )

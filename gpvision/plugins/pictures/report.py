"""The ECG paper's table of iterations, beside ours."""

from collections.abc import Iterator

from gpvision.harness.contracts import Section
from gpvision.harness.store import Run

PUBLISHED_ITERATIONS = {30: 463, 35: 443, 40: 473, 45: 429}


def sections(run: Run) -> Iterator[Section]:
    means = run.metrics.groupby(["dataset", "method", "metric"], sort=False).value.mean().unstack()
    if "iterations" not in means:
        return
    table = means.dropna(subset="iterations").rename_axis(columns=None).reset_index()
    table["hidden units"] = [run.config["methods"][method].get("hidden") for method in table.method]
    if table["hidden units"].nunique() > 1:
        table["published iterations"] = table["hidden units"].map(PUBLISHED_ITERATIONS)
        columns = ["dataset", "method", "hidden units", "iterations", "published iterations", "accuracy"]
        text = (
            "Epochs until the fit on all pictures reached its target error. The published counts are for the "
            "paper's own ECG pictures, with a size, trainer and target that it does not give."
        )
        yield Section(
            "Iterations by hidden units", text, table.sort_values(["dataset", "hidden units"])[columns]
        )

"""The paper's two tables beside ours, and each source left out."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from gpvision.harness.contracts import Section
from gpvision.harness.report import summary
from gpvision.harness.store import Run
from gpvision.metrics import Confusion

_HUMANS, _OTHERS = 630, 320
# Humans and others that the paper got right.
_TABLE_1 = {"72 points": (622, 316), "36 points": (624, 315), "24 points": (596, 292)}
_TABLE_2 = {
    "R1": (623, 314),
    "R2": (585, 278),
    "R3": (621, 312),
    "R4": (547, 256),
    "R1 R2 R3 R4": (625, 313),
    "ANOVA's angles": (625, 313),
}


def sections(run: Run) -> Iterator[Section]:
    left_out = run.metrics[run.metrics.split.str.startswith("without-") & (run.metrics.metric == "accuracy")]
    if len(left_out):
        text = (
            "Accuracy on each source, of a model trained on the others. Where a source holds one class, the "
            "folds above can be won by recognising the source, and this cannot."
        )
        table = summary(left_out.assign(split=left_out.split.str.removeprefix("without-")), "split")
        yield Section("Each source left out", text, table)
    text = "The published figures are for the paper's own 630 people and 320 cats and dogs."
    for title, published in (("Table 1: the whole profile", _TABLE_1), ("Table 2: chosen angles", _TABLE_2)):
        if rows := list(_beside(run, published)):
            yield Section(title, text, pd.DataFrame(rows))


def _beside(run: Run, published: dict[str, tuple[int, int]]) -> Iterator[dict[str, Any]]:
    for (dataset, method), rows in run.metrics[run.metrics.split == "test"].groupby(
        ["dataset", "method"], sort=False
    ):
        if (inputs := _inputs(run.config["methods"][method])) in published:
            tp, tn = published[inputs]
            theirs, ours = Confusion(tp, _OTHERS - tn, _HUMANS - tp, tn), rows.groupby("metric").value.mean()
            row = {"dataset": dataset, "method": method, "inputs": inputs}
            measures = {
                "accuracy": theirs.accuracy,
                "sensitivity": theirs.tp_rate,
                "specificity": theirs.tn_rate,
            }
            for name, value in measures.items():
                row |= {name: f"{ours[name]:.4f}", f"published {name}": f"{value:.4f}"}
            yield row


def _inputs(method: dict[str, Any]) -> str:
    if method["method"] != "paper":
        return ""
    if method["regions"]:
        return " ".join(sorted(method["regions"]))
    return f"{360 // method['step']} points" if method["alpha"] is None else "ANOVA's angles"

"""The report's table of each source left out."""

from collections.abc import Iterator

from gpvision.harness.contracts import Section
from gpvision.harness.report.page import summary
from gpvision.harness.store.reading import Run


def sections(run: Run) -> Iterator[Section]:
    left_out = run.metrics[run.metrics.split.str.startswith("without-") & (run.metrics.metric == "accuracy")]
    if len(left_out):
        text = (
            "Accuracy on each source, of a model trained on the others. Where a source holds one class, the "
            "folds above can be won by recognising the source, and this cannot."
        )
        table = summary(left_out.assign(split=left_out.split.str.removeprefix("without-")), "split")
        yield Section("Each source left out", text, table)

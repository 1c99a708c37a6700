"""A run's `report.html`: one file that works offline, and links to the files beside it."""

import base64

from jinja2 import Environment, PackageLoader

from gpvision.harness import registry
from gpvision.harness.contracts import Section
from gpvision.harness.report.curves import CURVES_TEXT, curves_figure, first_trees, panels
from gpvision.harness.report.estimates import PLUS_MINUS
from gpvision.harness.report.figures import png_bytes
from gpvision.harness.report.leaders import who_won
from gpvision.harness.report.tables import LONGEST_UNBROKEN, in_parts, summary
from gpvision.harness.store.reading import Run

MAIN_SPLITS = ("test", "evaluation", "training")
MOST_FIGURES = 60
EXPLORER, VIDEO = "explorer.html", "marked.mp4"
_LINKS = {
    EXPLORER: "Explore the programs",
    VIDEO: "Watch the marked video",
    "metrics.csv": "Every score",
    "params.csv": "The methods' settings",
}


def report_html(run: Run) -> str:
    environment = Environment(
        loader=PackageLoader("gpvision.harness.report", "."), autoescape=True, trim_blocks=True
    )
    environment.filters["png"] = lambda figure: base64.b64encode(
        figure if isinstance(figure, bytes) else png_bytes(figure)
    ).decode()
    environment.filters["in_parts"] = in_parts
    figures = [
        (f"{name}: {caption}", run.folder / path)
        for name, record in run.records.items()
        for path, caption in record["captions"].items()
    ]
    by_split = dict(list(run.metrics.groupby("split")))
    splits = {split: by_split[split] for split in MAIN_SPLITS if split in by_split}
    sections = [Section(f"Results: {split}", table=summary(scores)) for split, scores in splits.items()]
    if by_split:
        sections += registry.task(run.config["task"]).report(run)
    curves = panels(histories) if len(histories := first_trees(run)) else {}
    return environment.get_template("report.html").render(
        config=run.config,
        finding=who_won(next(iter(splits.values()))) if splits else None,
        links={name: text for name, text in _LINKS.items() if (run.folder / name).is_file()},
        explorer=EXPLORER,
        longest_unbroken=LONGEST_UNBROKEN,
        plus_minus=PLUS_MINUS,
        versions=run.manifest["versions"],
        missing=[name for name in run.manifest["jobs"] if name not in run.records],
        sections=sections,
        # A picture each, so that they can stand in one column on a phone.
        curves={title: curves_figure({title: rows}) for title, rows in curves.items()},
        curves_text=CURVES_TEXT,
        figures=[(caption, path.read_bytes()) for caption, path in figures[:MOST_FIGURES]],
        figures_left_out=max(0, len(figures) - MOST_FIGURES),
    )

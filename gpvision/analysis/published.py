"""The layout of `published.yaml`: what each paper reports, and which of our scores stand beside it."""

from pathlib import Path

from gpvision.harness.documents import read_settings
from gpvision.settings import Natural, Settings


class Measure(Settings):
    label: str
    percent: bool = False
    """Whether it is shown, and published here, as a percentage. metrics.csv has fractions."""
    digits: Natural = 2
    judged: bool = True
    """False for a measure on which one cannot fall short, as it depends on what the paper does not say."""

    @property
    def scale(self) -> int:
        """From metrics.csv's values to those that are shown."""
        return 100 if self.percent else 1


class Row(Settings):
    name: str = ""
    """By default the dataset's."""
    dataset: str | tuple[str, ...]
    """Of several, each seed's mean counts."""
    split: str = "test"
    ours: str | None = None
    """The method in the place of the table's first."""
    published: dict[str, float] | None = None
    """By measure."""

    @property
    def datasets(self) -> list[str]:
        return [self.dataset] if isinstance(self.dataset, str) else list(self.dataset)

    @property
    def label(self) -> str:
        return self.name or ", ".join(self.datasets)


class Table(Settings):
    title: str
    note: str = ""
    methods: tuple[str, ...]
    """The first is the method as published."""
    baseline: str | None = None
    measures: tuple[str, ...]
    rows: tuple[Row, ...]
    best_run_on: str | None = None
    """Where a paper gives its best run, ours is judged: the one that leads the first measure on this split."""

    @property
    def columns(self) -> list[str]:
        return [self.methods[0], *filter(None, [self.baseline]), *self.methods[1:]]


class Paper(Settings):
    title: str
    source: str
    their_data: str
    our_data: str
    differs: str = "on other data"
    """What each verdict adds, to say how our data differ from the paper's. Empty if they are the same."""
    tables: tuple[Table, ...]


class Published(Settings):
    measures: dict[str, Measure]
    papers: dict[str, Paper]
    """By config, as a path below the experiments' folder without its suffix."""

    def check(self) -> None:
        for name, paper in self.papers.items():
            for table in paper.tables:
                given = {measure for row in table.rows for measure in row.published or ()}
                if stray := (set(table.measures) - self.measures.keys()) | (given - set(table.measures)):
                    raise ValueError(
                        f"papers.{name}: {table.title} names the unlisted measure {min(stray)!r}"
                    )


def experiments_folder() -> Path:
    """Inside an installed package, and beside it in a checkout."""
    inside = Path(__file__).parents[1] / "experiments"
    return inside if inside.is_dir() else Path(__file__).parents[2] / "experiments"


def read_published(folder: Path) -> Published:
    return read_settings(Published, folder / "published.yaml")

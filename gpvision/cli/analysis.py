"""Commands that turn runs into tables."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from gpvision.cli.common import Overrides, Overwrite, Scheduler, running_jobs, tell

app = typer.Typer()


@app.command()
def compare(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders, or metrics.csv files.")],
    out: Annotated[Path, Option(metavar="DIR")] = Path("comparison"),
    metric: Annotated[str | None, Option(metavar="NAME", help="By default the split's first.")] = None,
    split: Annotated[str, Option(metavar="NAME")] = "test",
    better: Annotated[
        Literal["higher", "lower"] | None, Option(help="By default, as the metric's name suggests.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Test which methods differ, and write tables and plots."""
    from gpvision.analysis import comparing

    comparison = comparing.compare(runs, out, metric=metric, split=split, better=better, overwrite=overwrite)
    print(comparison.page.markdown(), end="")
    tell(f"wrote {out / 'comparison.md'}, with its plots, LaTeX and CSV")


@app.command()
def tables(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Such as faces or motion/paper; by default all.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR")] = Path("results"),
    overrides: Overrides = None,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="Processes; by default one a core.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Run what is missing of the papers' experiments, and write their tables."""
    from gpvision.analysis import reproducing

    with running_jobs():
        pages = reproducing.tables(names or (), out, overrides or (), jobs=jobs, scheduler=scheduler)
    print(*pages, sep="\n")

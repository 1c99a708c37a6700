"""Commands that show a model's evolved programs and write them out."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import gpvision
from gpvision.cli.common import MaxNodes, Overwrite, progress, tell

app = typer.Typer()

Source = Annotated[Path, Argument(metavar="MODEL_OR_RUN", help="A .gpv file or a run's folder.")]
Labels = Annotated[Path | None, Option(metavar="PATH", help="The labels of --on.")]


@app.command()
def explore(
    source: Source,
    out: Annotated[Path, Option(metavar="PAGE.html")],
    on: Annotated[
        str | None, Option(metavar="INPUT", help="What to show it on; by default its run's data.")
    ] = None,
    labels: Labels = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a page on which to explore the evolved programs. It works offline."""
    with progress():
        gpvision.explorer(source, out, on=on, labels=labels, overwrite=overwrite)
    tell(f"wrote {out}")


@app.command()
def export(
    source: Source,
    to: Annotated[str, Option(metavar="TARGET", help="python, c, sympy, latex, dot or gpv.")],
    out: Annotated[Path, Option(metavar="FILE")],
    program: Annotated[
        str, Option(metavar="ID", help="As the explorer shows it, such as tree1/size17.")
    ] = "",
    max_nodes: MaxNodes = None,
    prune: Annotated[
        float | None, Option(metavar="TOLERANCE", help="Drop what costs at most this; try 0.001.")
    ] = None,
    on: Annotated[str | None, Option(metavar="INPUT", help="The validation data to prune by.")] = None,
    labels: Labels = None,
    overwrite: Overwrite = False,
    no_clobber: Annotated[
        bool, Option("--no-clobber", help="Replace no file, not even an earlier export.")
    ] = False,
) -> None:
    """Write a model, simplified, as code, a formula or a graph, or as a model of its own."""
    with progress():
        gpvision.export(
            source,
            out,
            to=to,
            program=program,
            max_nodes=max_nodes,
            prune=prune,
            on=on,
            labels=labels,
            overwrite=overwrite,
            no_clobber=no_clobber,
        )
    tell(f"wrote {out}")

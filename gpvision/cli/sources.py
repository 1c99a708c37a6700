"""The commands that list, download and generate data."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gpvision.cli.common import Overwrite, progress, tell
from gpvision.errors import InputError

app = typer.Typer()


@app.command()
def data(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Download these.")] = None,
    everything: Annotated[bool, Option("--all", help="Download every set that has a link.")] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default $GPVISION_DATA.")] = None,
) -> None:
    """List the real data sets and where to get them, or download some."""
    from gpvision.harness.sources import downloads as sources

    folder = sources.data_folder(out)
    if not (names or everything):
        _list(folder)
        return
    chosen = {name: sources.data_set(name) for name in names or ()}
    if everything:
        chosen |= {name: source for name, source in sources.data_sets().items() if source.downloadable}
    failed = False
    for name in chosen:
        try:
            with progress():
                sources.download(name, folder)
        except InputError as error:
            if folder is None:
                raise
            tell(f"error: {error}")
            failed = True
    raise typer.Exit(2 if failed else 0)


@app.command()
def generate(
    name: Annotated[str, Argument(metavar="NAME", help="street, dishes, specimens or pendulum.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default NAME.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write sample files with exact labels, on which to try the other commands."""
    from gpvision import sample_data

    tell(f"wrote {sample_data.generate(name, out, overwrite=overwrite)}")


def _list(folder: Path | None) -> None:
    from gpvision.harness.sources.downloads import data_sets

    for name, source in data_sets().items():
        print(f"{name}: {source.title} [{'present' if folder and source.is_in(folder) else 'missing'}]")
        print(f"  cite      {source.citation}")
        print(f"  from      {source.page}")
        print(f"  expected  {', '.join(source.paths)}")
        print(f"  by hand   {source.by_hand}")
        print(f"  download  gpvision data {name}\n" if source.downloadable else "")
    tell(f"Paths are under {folder}." if folder else "Paths are under $GPVISION_DATA, which is not set.")

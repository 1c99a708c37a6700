"""Options and printing that several commands share."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A .gpv file.")]
Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Videos, folders of frames, pictures or tables.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override one setting; may be repeated."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace outputs that exist, but never an input.")
]
MaxNodes = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="The most nodes that the model's trees may have in all."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers run the jobs.")
]


def progress() -> AbstractContextManager[None]:
    from gpvision.harness.progress import showing_progress

    return showing_progress() if sys.stderr.isatty() else nullcontext()


@contextmanager
def running_jobs() -> Iterator[None]:
    from gpvision.harness.run.runner import JobsCrashedError

    try:
        with progress():
            yield
    except JobsCrashedError as error:
        tell(f"error: {error}")
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        tell("interrupted; the same command goes on from here")
        raise typer.Exit(130) from None


def print_scores(scores: Mapping[str, float]) -> None:
    for name, value in scores.items():
        print(f"{name:<{max(map(len, scores))}}  {value:.6g}")


def tell(message: str) -> None:
    print(message, file=sys.stderr)

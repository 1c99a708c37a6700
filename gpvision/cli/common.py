"""Options and printing that several commands share."""

import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import typer

Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override one setting; may be repeated."),
]


def progress() -> AbstractContextManager[None]:
    from gpvision.harness.progress import showing_progress

    return showing_progress() if sys.stderr.isatty() else nullcontext()


def print_scores(scores: Mapping[str, float]) -> None:
    for name, value in scores.items():
        print(f"{name:<{max(map(len, scores))}}  {value:.6g}")


def tell(message: str) -> None:
    print(message, file=sys.stderr)

"""Progress bars with the time left. They show only while `showing_progress` is in force, as in the commands."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=600
    ) as bars:
        token = _bars.set(bars)
        try:
            yield
        finally:
            _bars.reset(token)


@contextmanager
def stage(description: str, steps: int | None) -> Iterator[Callable[..., None]]:
    """Yield a function that marks one step as done. It ignores its arguments, so it can be any callback."""
    bars = _bars.get()
    bar = bars.add_task(description, total=steps) if bars else None

    def advance(*_: Any) -> None:
        if bars and bar is not None:
            bars.advance(bar)

    try:
        yield advance
    finally:
        if bars and bar is not None:
            bars.remove_task(bar)


def track(items: Iterable[Item], description: str, steps: int | None) -> Iterator[Item]:
    with stage(description, steps) as advance:
        for item in items:
            yield item
            advance()

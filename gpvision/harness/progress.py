"""Progress bars with the time left. They show only while `showing_progress` is in force, as in the commands."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    name = TextColumn("{task.description}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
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
    """Yield a function that marks `steps` as done. It ignores other arguments, so it can be any callback."""
    if (bars := _bars.get()) is None:
        yield lambda *_, steps=1: None
        return
    bar = bars.add_task(description, total=steps)
    try:
        yield lambda *_, steps=1: bars.advance(bar, steps)
    finally:
        bars.remove_task(bar)


def track(items: Iterable[Item], description: str, steps: int | None) -> Iterator[Item]:
    with stage(description, steps) as advance:
        for item in items:
            yield item
            advance()

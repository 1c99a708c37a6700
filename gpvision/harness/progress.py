"""Long steps report their progress. The commands show it as bars with the time left; by default nothing does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
# Given a description and the number of steps, it yields a function that is told how many more are done.
Listener = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def showing_progress() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    name = TextColumn("{task.description}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console = Console(stderr=True)
    bars = Progress(
        *columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=600
    )

    @contextmanager
    def bar(description: str, steps: int | None) -> Iterator[Callable[[int], None]]:
        task = bars.add_task(description, total=steps)
        try:
            yield partial(bars.advance, task)
        finally:
            bars.remove_task(task)

    with bars, reporting_to(bar):
        yield


@contextmanager
def stage(description: str, steps: int | None) -> Iterator[Callable[..., None]]:
    """Yield a function that marks `steps` as done. It ignores other arguments, so it can be any callback."""
    if (listener := _listener.get()) is None:
        yield lambda *_, steps=1: None
        return
    with listener(description, steps) as advance:
        yield lambda *_, steps=1: advance(steps)


def track(items: Iterable[Item], description: str, steps: int | None) -> Iterator[Item]:
    with stage(description, steps) as advance:
        for item in items:
            yield item
            advance()

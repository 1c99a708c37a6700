"""Speed, side by side with a peer in one process."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from gpvision.errors import InputError
from gpvision.harness import registry

COLUMNS = ("case", "peer", "threads", "ours", "theirs", "unit", "ratio")


@dataclass(frozen=True)
class Comparison:
    """`ours` and `theirs` are rates, so that more is better. `case` begins with our method's name."""

    case: str
    peer: str
    threads: int
    ours: float
    theirs: float
    unit: str
    # What else a reader needs in order to trust the figure.
    detail: str = ""

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    def row(self) -> dict[str, Any]:
        return {column: getattr(self, column) for column in COLUMNS}

    def text(self) -> str:
        ours, theirs = (
            f"{rate:,.0f}" if rate >= 1000 else f"{rate:.4g}" for rate in (self.ours, self.theirs)
        )
        case = f"{self.case}, {self.threads} thread{'s' * (self.threads > 1)}"
        result = f"{case}: {ours} against {self.peer}'s {theirs} {self.unit}: {self.ratio:,.2f}×"
        return "\n    ".join([result, *self.detail.splitlines()])


def bench(names: str | Iterable[str] = ()) -> list[Comparison]:
    """Measure our speed beside each peer's.

    Parameters
    ----------
    names : benchmarks, such as "engine"; by default all.
    """
    return list(comparisons([names] if isinstance(names, str) else names))


def comparisons(names: Iterable[str]) -> Iterator[Comparison]:
    """Each as soon as it is measured."""
    installed = registry.installed("benchmarks")
    for benchmark in [registry.load("benchmark", name, installed) for name in names or installed]:
        try:
            yield from benchmark()
        except ModuleNotFoundError as error:
            raise InputError(
                f"this benchmark needs {error.name}; install gpvision's `bench` extra"
            ) from error


def race(*runners: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each runner's least seconds. They take turns, so that all meet the same machine, after a warm-up each."""
    seconds = [math.inf] * len(runners)
    for runner in runners:
        runner()
    for _ in range(rounds):
        for index, runner in enumerate(runners):
            started = time.perf_counter()
            runner()
            seconds[index] = min(seconds[index], time.perf_counter() - started)
    return seconds

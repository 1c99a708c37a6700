"""Checkpoints, from which a seeded computation that evolves trees goes on after it was killed.

The computation starts again from its top. Each evolution that it reaches jumps to where it had got to, random
state included, so the result is exactly an undisturbed one's. Callbacks do not see the skipped generations.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gpvision.files import replacing
from gpvision.gp.evolution.archive import Archive
from gpvision.gp.evolution.breeder import Breeder
from gpvision.gp.language.population import Population

Arrays = dict[str, Any]

SECONDS_BETWEEN = 3.0
# A vast population is saved less often, so that saving takes no more than this share of the time.
LARGEST_COST = 0.02


@dataclass(eq=False)
class EvolutionState:
    """All that the rest of an evolution depends on. `population` is the next to score; None once it is over."""

    breeder: Breeder
    archive: Archive
    population: Population | None
    # A row for each generation that was scored, and then room for more.
    _rows: np.ndarray
    scored: int = 0

    @property
    def statistics(self) -> np.ndarray:
        return self._rows[: self.scored]

    def record(self, row: Sequence[float]) -> None:
        if self.scored == len(self._rows):
            self._rows = np.concatenate((self._rows, self._rows))
        self._rows[self.scored], self.scored = row, self.scored + 1

    def arrays(self) -> Arrays:
        arrays = {
            "statistics": self.statistics,
            "rng": np.array(json.dumps(self.breeder.rng.bit_generator.state, default=np.ndarray.tolist)),
            "kernel_rng": self.breeder.state,
        }
        return arrays | self.archive.arrays() | (self.population._asdict() if self.population else {})

    def restore(self, arrays: Arrays) -> None:
        self._rows, self.scored = arrays["statistics"], len(arrays["statistics"])
        self.breeder.rng.bit_generator.state = json.loads(arrays["rng"].item())
        self.breeder.state[:] = arrays["kernel_rng"]
        self.archive.restore(arrays)
        self.population = Population(arrays["genes"], arrays["lengths"]) if "genes" in arrays else None


@dataclass(eq=False)
class Checkpointer:
    """A file for each evolution. Nothing is written before it is due, so quick work costs nothing."""

    folder: Path
    _begun: int = 0
    _due: float = field(default_factory=lambda: time.monotonic() + SECONDS_BETWEEN)
    _unsaved: dict[Path, Arrays] = field(default_factory=dict)

    def resume(self, state: EvolutionState) -> Callable[[], None]:
        """Move a new evolution on to its checkpoint, if it has one. Call the result after each generation."""
        self._begun += 1
        # The random word tells evolutions apart if a method, with a warm cache, say, skips some this time.
        path = self.folder / f"{self._begun}-{state.breeder.state[0]:x}.npz"
        if arrays := _read(path):
            state.restore(arrays)
        return partial(self._note, path, state)

    def _note(self, path: Path, state: EvolutionState) -> None:
        now = time.monotonic()
        if state.population is None or now >= self._due:
            self._unsaved[path] = state.arrays()
        if now >= self._due:
            while self._unsaved:
                place, arrays = self._unsaved.popitem()
                # On a full disk the work goes on, and may yet find room for its result.
                with suppress(OSError), replacing(place) as draft:
                    np.savez(draft, **arrays, members=len(arrays) + 1)
            self._due = now + max(SECONDS_BETWEEN, (time.monotonic() - now) / LARGEST_COST)


def _read(path: Path) -> Arrays:
    """Nothing if the file is missing or damaged; the evolution then starts afresh."""
    try:
        with np.load(path, allow_pickle=False) as saved:
            # The zip checks each array, but not its own list of them.
            return dict(saved) if saved["members"] == len(saved) else {}
    except Exception:  # A damaged zip raises many kinds.
        return {}


current_checkpointer: ContextVar[Checkpointer | None] = ContextVar("checkpointer", default=None)


@contextmanager
def checkpointing(folder: Path | None) -> Iterator[None]:
    """The folder must be this computation's alone: same code, same settings, same data and same seed."""
    token = current_checkpointer.set(Checkpointer(folder) if folder else None)
    try:
        yield
    finally:
        current_checkpointer.reset(token)

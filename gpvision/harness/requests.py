"""What a user asks of `train` and `apply`."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from gpvision.errors import InputError
from gpvision.harness.outputs import Kind, OutputGuard

_CHECK_PICTURE = Kind("a picture", (".jpg",), rb"\xff\xd8")


@runtime_checkable
class ShapeClassifier(Protocol):
    """A model that can name what another model has found, through `apply --classify`."""

    def classify_shapes(self, masks: list[np.ndarray]) -> list[tuple[str, float]]:
        """A label and a score for each boolean mask of one object."""


@dataclass(frozen=True)
class TrainRequest:
    inputs: tuple[str, ...]
    # Where the model goes. A task that writes other files beside it claims them from `guard` first.
    out: Path
    labels: tuple[Path, ...] = ()
    classes: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    guard: OutputGuard = field(default_factory=OutputGuard, compare=False)

    def claim_check_picture(self) -> Path:
        """Where to show the labels and the results. Beside no earlier model, a file may be the user's own."""
        path = self.out.with_name(f"{self.out.stem}-check.jpg")
        return self.guard.claim(path, _CHECK_PICTURE if self.out.is_file() else None)


@dataclass(frozen=True)
class ApplyRequest:
    inputs: tuple[str, ...]
    masks: Path | None = None
    video: Path | None = None
    pictures: Path | None = None
    csv: Path | None = None
    events: Path | None = None
    clips: Path | None = None
    classify: ShapeClassifier | None = None
    # A picture of the empty scene, for still pictures.
    subtract: Path | None = None
    ignore: tuple[str, ...] = ()
    # In pixels of area.
    min_size: int | None = None
    # In seconds.
    min_duration: float | None = None
    lead: float | None = None
    start: float | None = None
    end: float | None = None
    # Counting lines, each as "x0,y0,x1,y1" or those four numbers.
    line: tuple[str | Sequence[float], ...] = ()
    # Whether JSON lines also tell when an event begins, and of each crossing.
    alerts: bool = False
    # The paths above have been checked. A task claims from it any file whose name it chooses.
    guard: OutputGuard = field(default_factory=OutputGuard, compare=False)


OUTPUTS = ("masks", "video", "pictures", "csv", "events", "clips")
# As `events`, it stands for JSON lines on the standard output.
STANDARD_OUTPUT = Path("-")


def refuse_unsupported(request: TrainRequest | ApplyRequest, task: str, supported: tuple[str, ...]) -> None:
    for option in fields(request):
        given = option.default is not MISSING and getattr(request, option.name) != option.default
        if given and option.name not in supported:
            raise InputError(
                f"--{option.name.replace('_', '-')} does not apply to the {task} task; leave it out"
            )

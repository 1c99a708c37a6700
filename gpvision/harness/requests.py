"""What a user asks of `train` and `apply`."""

from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any

from gpvision.errors import InputError


@dataclass(frozen=True)
class TrainRequest:
    inputs: tuple[str, ...]
    # Where the model goes. A task may write other files beside it.
    out: Path
    labels: tuple[Path, ...] = ()
    classes: tuple[str, ...] = ()
    background: tuple[str, ...] = ()


@dataclass(frozen=True)
class ApplyRequest:
    inputs: tuple[str, ...]
    masks: Path | None = None
    video: Path | None = None
    pictures: Path | None = None
    csv: Path | None = None
    events: Path | None = None
    clips: Path | None = None
    # A ShapeClassifier.
    classify: Any = None
    # A picture of the empty scene, for still pictures.
    subtract: Path | None = None
    ignore: tuple[str, ...] = ()
    # In pixels of area.
    min_size: int | None = None
    # In seconds.
    min_duration: float | None = None
    lead: float | None = None


OUTPUTS = ("masks", "video", "pictures", "csv", "events", "clips")


def refuse_unsupported(request: TrainRequest | ApplyRequest, task: str, supported: tuple[str, ...]) -> None:
    for field in fields(request):
        given = field.default is not MISSING and getattr(request, field.name) != field.default
        if given and field.name not in supported:
            raise InputError(
                f"--{field.name.replace('_', '-')} does not apply to the {task} task; leave it out"
            )

"""Training, applying and evaluating a model, for any task."""

import glob
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config import parse_method
from gpvision.harness.contracts import Method, Scores, ShapeClassifier
from gpvision.harness.documents import parse_overrides, set_key
from gpvision.harness.models import load_model, require_saved, save_model
from gpvision.harness.requests import OUTPUTS, ApplyRequest, TrainRequest, refuse_unsupported

DEFAULT_TASK = "motion"
Location = str | Path
Overrides = Iterable[str] | Mapping[str, Any]


class Trained(NamedTuple):
    model: Any
    held_out: Scores


def train(
    inputs: Location | Iterable[Location],
    out: Location,
    *,
    labels: Location | Iterable[Location] = (),
    task: str = DEFAULT_TASK,
    method: str | None = None,
    classes: Iterable[str] = (),
    background: Location | Iterable[Location] = (),
    overrides: Overrides = (),
    seed: int = 0,
) -> Trained:
    """Fit a task's recommended method, or `method`, on a user's files, and save it at `out`."""
    hooks = registry.task(task)
    values: dict[str, Any] = {}
    for key, value in parse_overrides(overrides).items():
        set_key(values, key, value)
    unfitted = parse_method(task, method or hooks.recommended, values, method or hooks.recommended)
    request = TrainRequest(
        _texts(inputs), Path(out), tuple(map(Path, _texts(labels))), _texts(classes), _texts(background)
    )
    refuse_unsupported(request, task, hooks.options)
    refuse_overwriting([*request.inputs, *request.labels, *request.background], [request.out])
    if request.out.is_dir():
        raise InputError(f"--out {out} is a folder; name a file such as model.gpv")
    require_saved(unfitted)
    require_writable([request.out])
    model, held_out = hooks.train(lambda: replace(unfitted, random_state=seed), request)
    save_model(model, request.out)
    return Trained(model, held_out)


def apply(
    model: Location | Method,
    inputs: Location | Iterable[Location],
    *,
    classify: Location | Method | None = None,
    overrides: Overrides = (),
    **options: Any,
) -> None:
    """Run a model on a user's files. `options` are the fields of `ApplyRequest`, such as `csv="boxes.csv"`."""
    outputs: dict[str, Any] = {
        name: Path(options.pop(name)) for name in OUTPUTS if options.get(name) is not None
    }
    models = [each for each in (model, classify) if isinstance(each, str | Path)]
    refuse_overwriting([*_texts(inputs), *models], list(outputs.values()))
    if "video" in outputs:
        _check_video(_texts(inputs), outputs["video"])
    options["ignore"] = _texts(options.get("ignore", ()))
    fitted, classifier = _fitted(model, overrides), None if classify is None else _fitted(classify)
    if classifier is not None and not isinstance(classifier, ShapeClassifier):
        raise InputError(
            f"--classify {classify}: this model does not classify shapes; use a silhouettes model"
        )
    task = registry.registration_of(fitted)[0]
    hooks = registry.task(task)
    request = ApplyRequest(_texts(inputs), classify=classifier, **options | outputs)
    refuse_unsupported(request, task, hooks.options)
    if not outputs:
        offered = ", ".join(f"--{name}" for name in OUTPUTS if name in hooks.options)
        raise InputError(f"there is nothing to write; give at least one of {offered}")
    if (request.lead is not None and not request.clips) or (
        request.min_duration is not None and not (request.events or request.clips)
    ):
        raise InputError("--lead needs --clips, and --min-duration needs --events or --clips")
    require_writable(outputs.values())
    hooks.apply(fitted, request)


def evaluate(
    model: Location | Method,
    source: Location,
    labels: Location | None = None,
    *,
    classes: Iterable[str] = (),
    overrides: Overrides = (),
) -> Scores:
    """The task's measures for a model on a user's labelled files."""
    fitted = _fitted(model, overrides)
    hooks = registry.task(registry.registration_of(fitted)[0])
    return hooks.evaluate(fitted, str(source), Path(labels) if labels else None, _texts(classes))


def frames(source: Location, out: Location, count: int = 25) -> list[Path]:
    """Write the frames most worth labelling, as numbered PNGs."""
    return registry.task(DEFAULT_TASK).choose_frames(str(source), count, Path(out))


def demo(out: Location = "demo") -> list[Path]:
    """Evolve a detector on a generated scene, and write a marked video and a report."""
    return registry.task(DEFAULT_TASK).demo(Path(out))


def _fitted(model: Location | Method, overrides: Overrides = ()) -> Method:
    fitted = model if isinstance(model, Method) else load_model(model)
    changes = parse_overrides(overrides)
    for key in changes:
        if key not in fitted.adjustable:
            allowed = ", ".join(fitted.adjustable) or "nothing"
            raise InputError(f"{key} cannot be set on this model after training; it allows {allowed}")
    return fitted.parse(fitted.settings() | changes).restore(fitted.state()) if changes else fitted


def _texts(locations: Location | Iterable[Location]) -> tuple[str, ...]:
    return (str(locations),) if isinstance(locations, str | Path) else tuple(map(str, locations))


def refuse_overwriting(inputs: Iterable[Location], outputs: list[Path]) -> None:
    taken = {Path(each).resolve() for each in inputs}
    for output in outputs:
        if output.resolve() in taken:
            raise InputError(
                f"{output} is already an input or an output of this command; choose another path"
            )
        taken.add(output.resolve())


def _check_video(inputs: tuple[str, ...], video: Path) -> None:
    """An input may also be the video of a data set's folder, or have the name that another's output will get."""
    from gpvision.data.writers import video_format

    video_format(video)
    video = video.resolve()
    for source in (Path(each).resolve() for each in inputs):
        inside = source == video.parent and video.stem == "video" and video.exists()
        alike = source.parent == video.parent and source.match(f"{glob.escape(video.stem)}-*{video.suffix}")
        if inside or (alike and len(inputs) > 1):
            raise InputError(f"--video {video.name} would overwrite the input {source}; choose another path")


def require_writable(outputs: Iterable[Path]) -> None:
    """Find a bad path before any work is done, and before any other output is begun."""
    for output in outputs:
        folder = next(parent for parent in output.absolute().parents if parent.exists())
        if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{output}: cannot be written, as {folder} is not a folder that takes files")

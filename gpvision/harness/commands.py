"""Training, applying and evaluating a model, for any task."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gpvision.errors import InputError, refuse_urls
from gpvision.harness import registry
from gpvision.harness.config.experiment import parse_method
from gpvision.harness.contracts import Method, Scores, ShapeClassifier
from gpvision.harness.documents import parse_overrides, set_key
from gpvision.harness.models import MODEL, load_model, require_saved, save_model
from gpvision.harness.outputs import OutputGuard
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
    overwrite: bool = False,
) -> Trained:
    """Fit a task's recommended method, or `method`, on a user's files, and save it at `out`."""
    hooks = registry.task(task)
    values: dict[str, Any] = {}
    for key, value in parse_overrides(overrides).items():
        set_key(values, key, value)
    unfitted = parse_method(task, method or hooks.recommended, values, method or hooks.recommended)
    inputs, background, label_paths = _texts(inputs), _texts(background), tuple(map(Path, _texts(labels)))
    refuse_urls(*label_paths)
    guard = OutputGuard([*inputs, *background, *filter(Path.is_file, label_paths)], overwrite)
    request = TrainRequest(inputs, guard.claim(out, MODEL), label_paths, _texts(classes), background, guard)
    refuse_unsupported(request, task, hooks.options)
    require_saved(unfitted)
    model, held_out = hooks.train(lambda: replace(unfitted, random_state=seed), request)
    save_model(model, request.out, overwrite=overwrite)
    return Trained(model, held_out)


def apply(
    model: Location | Method,
    inputs: Location | Iterable[Location],
    *,
    classify: Location | Method | None = None,
    overrides: Overrides = (),
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Run a model on a user's files. `options` are the fields of `ApplyRequest`, such as `csv="boxes.csv"`."""
    outputs: dict[str, Any] = {
        name: Path(options.pop(name)) for name in OUTPUTS if options.get(name) is not None
    }
    inputs, options["ignore"] = _texts(inputs), _texts(options.get("ignore", ()))
    read = [*inputs, model, classify, options.get("subtract"), *options["ignore"]]
    fitted, classifier = _fitted(model, overrides), None if classify is None else _fitted(classify)
    if classifier is not None and not isinstance(classifier, ShapeClassifier):
        raise InputError(
            f"--classify {classify}: this model does not classify shapes; use a silhouettes model"
        )
    task = registry.registration_of(fitted)[0]
    hooks = registry.task(task)
    if "video" not in hooks.options:
        refuse_urls(*inputs)
    guard = OutputGuard(read, overwrite)
    request = ApplyRequest(inputs, classify=classifier, guard=guard, **options | outputs)
    refuse_unsupported(request, task, hooks.options)
    if not outputs:
        offered = ", ".join(f"--{name}" for name in OUTPUTS if name in hooks.options)
        raise InputError(f"there is nothing to write; give at least one of {offered}")
    if (request.lead is not None and not request.clips) or (
        request.min_duration is not None and not (request.events or request.clips)
    ):
        raise InputError("--lead needs --clips, and --min-duration needs --events or --clips")
    # On a copy, as the task claims what it really writes: with several inputs, files named after each.
    checked = _claim_outputs(guard.unclaimed(), outputs, "video" in hooks.options and _any_live(inputs))
    with _exiting_on_signals():
        hooks.apply(fitted, replace(request, **checked))


def evaluate(
    model: Location | Method,
    source: Location,
    labels: Location | None = None,
    *,
    classes: Iterable[str] = (),
    overrides: Overrides = (),
) -> Scores:
    """The task's measures for a model on a user's labelled files."""
    refuse_urls(labels)
    fitted = _fitted(model, overrides)
    hooks = registry.task(registry.registration_of(fitted)[0])
    return hooks.evaluate(fitted, str(source), Path(labels) if labels else None, _texts(classes))


def frames(source: Location, out: Location, count: int = 25, *, overwrite: bool = False) -> list[Path]:
    """Write the frames most worth labelling, as numbered PNGs. Those of other numbers are never removed."""
    folder = OutputGuard([source], overwrite).claim_folder(Path(out), r"[0-9]{6,}\.png")
    return registry.task(DEFAULT_TASK).choose_frames(str(source), count, folder)


def demo(out: Location = "demo", *, overwrite: bool = False) -> list[Path]:
    """Evolve a detector on a generated scene, and write a marked video and a report."""
    guard = OutputGuard(overwrite=overwrite)
    guard.claim(Path(out, "marked.mp4"))
    with guard.replacing():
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


def _any_live(inputs: Iterable[str]) -> bool:
    from gpvision.data.frames import is_live

    return any(map(is_live, inputs))


def _claim_outputs(guard: OutputGuard, outputs: Mapping[str, Path], live: bool) -> dict[str, Any]:
    """The paths that the user named, once they are known to be free, whatever the task."""
    return {
        name: guard.claim(path, append=live)
        if name in ("video", "csv", "events")
        else guard.claim_folder(path)
        for name, path in outputs.items()
    }


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """A signal that would end the process on the spot raises SystemExit instead, so that outputs are closed."""
    with ExitStack() as restore:
        in_main_thread = threading.current_thread() is threading.main_thread()
        for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
            if in_main_thread and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda caught, _: sys.exit(128 + caught))
                restore.callback(signal.signal, number, signal.SIG_DFL)
        yield

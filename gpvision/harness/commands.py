"""Training, applying and evaluating a model, for any task."""

import logging
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from gpvision import DEFAULT_TASK
from gpvision.errors import InputError, refuse_urls
from gpvision.harness import registry
from gpvision.harness.arguments import (
    Applied,
    Lines,
    Location,
    Overrides,
    Time,
    apply_request,
    exiting_on_signals,
    fitted_model,
    texts,
)
from gpvision.harness.config.experiment import parse_method
from gpvision.harness.contracts import Method, Scores
from gpvision.harness.documents import parse_overrides, set_key
from gpvision.harness.models import MODEL, require_saved, save_model, teams_of
from gpvision.harness.outputs import OutputGuard
from gpvision.harness.requests import (
    OUTPUTS,
    STANDARD_OUTPUT,
    TrainRequest,
    refuse_unsupported,
)

log = logging.getLogger(__name__)

_FILE_OUTPUTS = ("video", "csv", "events")


class Trained(NamedTuple):
    model: Any
    held_out: Scores


def train(
    inputs: Location | Iterable[Location],
    out: Location,
    *,
    labels: Location | Iterable[Location] = (),
    task: str | None = None,
    method: str | None = None,
    classes: Iterable[str] = (),
    background: Location | Iterable[Location] = (),
    max_nodes: int | None = None,
    overrides: Overrides = (),
    seed: int = 0,
    overwrite: bool = False,
) -> Trained:
    """Train a model on your files and save it. The result has the `model`, and its `held_out` scores.

    Parameters
    ----------
    inputs : videos, folders of frames, pictures or tables, as suits the task.
    out : the .gpv file to write.
    labels : the labels of each input, in order, where they are apart from it.
    task, method : names that `gpvision list` shows; by default motion, and the task's recommended method.
    classes : the labelled classes that count; by default all.
    background : clips that show nothing of interest.
    max_nodes : the most nodes that the model's trees may have in all.
    overrides : the method's parameters, as a mapping or as "KEY=VALUE" texts.
    seed : the same seed gives the same model.
    overwrite : whether a .gpv file that is not a model may be replaced.
    """
    is_assumed, task = task is None, task or DEFAULT_TASK
    hooks = registry.task(task)
    method = method or hooks.recommended
    values: dict[str, Any] = {}
    for key, value in parse_overrides(overrides).items():
        set_key(values, key, value)
    if max_nodes is not None:
        values[_size_limit_of(task, method)] = max_nodes
    unfitted = parse_method(task, method, values, method)
    inputs, background, label_paths = texts(inputs), texts(background), tuple(map(Path, texts(labels)))
    refuse_urls(*label_paths)
    guard = OutputGuard([*inputs, *background, *filter(Path.is_file, label_paths)], overwrite)
    request = TrainRequest(inputs, guard.claim(out, MODEL), label_paths, texts(classes), background, guard)
    refuse_unsupported(request, task, hooks.options)
    require_saved(unfitted)
    if is_assumed:
        hooks.refuse_other_tasks_inputs(inputs)
    model, held_out = hooks.train(lambda: replace(unfitted, random_state=seed), request)
    save_model(model, request.out, overwrite=overwrite)
    if max_nodes and (size := sum(team.size for team in teams_of(model).values())) > max_nodes:
        log.warning("the model has %d nodes, as %s could not make one of %d", size, method, max_nodes)
    return Trained(model, held_out)


def _size_limit_of(task: str, method: str) -> str:
    """The parameter that bounds a team's nodes, or else a lone tree's."""
    parameters = {field.name for field in fields(registry.method_class(task, method))}
    for name in ("max_nodes", "max_size"):
        if name in parameters:
            return name
    raise InputError(
        f"--max-nodes does not apply to the method {method}, which evolves nothing; leave it out"
    )


def apply(
    model: Location | Method,
    inputs: Location | Iterable[Location],
    *,
    masks: Location | None = None,
    video: Location | None = None,
    pictures: Location | None = None,
    csv: Location | None = None,
    events: Location | None = None,
    clips: Location | None = None,
    classify: Location | Method | None = None,
    subtract: Location | None = None,
    ignore: Location | Iterable[Location] = (),
    min_size: int | None = None,
    min_duration: float | None = None,
    lead: float | None = None,
    start: Time | None = None,
    end: Time | None = None,
    lines: Lines = (),
    alerts: bool = False,
    overrides: Overrides = (),
    overwrite: bool = False,
) -> Applied:
    """Run a model on your files. The result lists the paths `written`, and its `rows()` reads the CSV.

    Parameters
    ----------
    model : a .gpv file or a fitted model.
    inputs : videos, folders of frames, pictures, tables, cameras or streams, as suits the task.
    masks, pictures, clips : folders for 0/255 masks, marked pictures, and a short video of each event.
    video, csv, events : files for the marked video, a row a result, and a row an event ("-" prints JSON).
    classify : a model that labels each object by its shape.
    subtract : a picture of the empty scene, for still pictures.
    ignore : zones to leave out, each "x,y,w,h", a polygon or a mask's file.
    min_size : an object's least area, in pixels.
    min_duration, lead : an event's least length, and how early its clip begins, in seconds.
    start, end : the part of each input to look at, in seconds or as "H:MM:SS".
    lines : lines across which objects are counted, each "x0,y0,x1,y1" or those four numbers.
    alerts : whether JSON lines also tell when an event begins, and of each crossing.
    overrides : parameters that can be changed after training, as a mapping or as "KEY=VALUE" texts.
    overwrite : whether outputs that exist may be replaced. An input never is.
    """
    outputs = dict(zip(OUTPUTS, (masks, video, pictures, csv, events, clips), strict=True))
    fitted = fitted_model(model, overrides)
    request = apply_request(
        model,
        inputs,
        outputs,
        classify=classify,
        subtract=subtract,
        ignore=ignore,
        start=start,
        end=end,
        lines=lines,
        overwrite=overwrite,
        min_size=min_size,
        min_duration=min_duration,
        lead=lead,
        alerts=alerts,
    )
    task = registry.registration_of(fitted)[0]
    hooks = registry.task(task)
    if "video" not in hooks.options:
        refuse_urls(*request.inputs)
    refuse_unsupported(request, task, hooks.options)
    if all(path is None for path in outputs.values()) and not request.line:
        offered = ", ".join(f"--{name}" for name in OUTPUTS if name in hooks.options)
        raise InputError(f"there is nothing to write; give at least one of {offered}")
    if (lead is not None and not clips) or (min_duration is not None and not (events or clips or lines)):
        raise InputError("--lead needs --clips, and --min-duration needs --events, --clips or --line")
    # On a copy, as the task claims what it really writes: with several inputs, files named after each.
    trial, live = request.guard.unclaimed(), "video" in hooks.options and _any_live(request.inputs)
    checked: dict[str, Any] = {
        name: trial.claim(path, append=live) if name in _FILE_OUTPUTS else trial.claim_folder(path)
        for name in OUTPUTS
        if (path := getattr(request, name)) and (name, path) != ("events", STANDARD_OUTPUT)
    }
    with exiting_on_signals():
        hooks.apply(fitted, replace(request, **checked))
    tables: dict[str, Path] = {name: checked[name] for name in ("csv", "events") if name in checked}
    return Applied(list(dict.fromkeys([*trial.written(), *request.guard.written()])), tables)


def evaluate(
    model: Location | Method,
    source: Location,
    labels: Location | None = None,
    *,
    classes: Iterable[str] = (),
    overrides: Overrides = (),
) -> Scores:
    """Score a model on your labelled files, and return the task's measures by name.

    Parameters
    ----------
    model : a .gpv file or a fitted model.
    source, labels : the input, and its labels where they are apart from it.
    classes : the labelled classes that count; by default those that the model learnt.
    overrides : parameters that can be changed after training, as a mapping or as "KEY=VALUE" texts.
    """
    refuse_urls(labels)
    fitted = fitted_model(model, overrides)
    hooks = registry.task_of(fitted)
    return hooks.evaluate(fitted, str(source), Path(labels) if labels else None, texts(classes))


def _any_live(inputs: Iterable[str]) -> bool:
    from gpvision.data.frames import is_live

    return any(map(is_live, inputs))

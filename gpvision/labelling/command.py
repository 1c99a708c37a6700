"""`gpvision label`: open the labels, and serve their page until the user is done."""

import logging
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread
from typing import Any, NamedTuple

from werkzeug.serving import WSGIRequestHandler, make_server

from gpvision import DEFAULT_TASK
from gpvision.errors import InputError, refuse_urls
from gpvision.harness import registry
from gpvision.harness.arguments import Location, Overrides, texts
from gpvision.harness.config.experiment import parse_method
from gpvision.harness.documents import parse_overrides
from gpvision.harness.models import MODEL, load_model
from gpvision.harness.outputs import OutputGuard
from gpvision.labelling.address import LOOPBACK, address_for
from gpvision.labelling.folder import LabelFolder, is_ours
from gpvision.labelling.project import Project
from gpvision.labelling.scan_events import read_events
from gpvision.labelling.server import create_app
from gpvision.labelling.trainer import Trainer

log = logging.getLogger(__name__)


class Labelled(NamedTuple):
    """The folder of labels, and the model that learnt from them with its file, if there was enough to learn."""

    labels: Path
    model: Any
    out: Path | None


class OpenPage(NamedTuple):
    url: str
    project: Project
    out: Path
    # Set when the user has finished.
    closed: Event


class _Quiet(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """The page asks several times a second, and each path holds the token."""


def label(
    source: Location,
    *,
    task: str | None = None,
    labels: Location | None = None,
    out: Location | None = None,
    classes: Iterable[str] = (),
    events: Location | None = None,
    overrides: Overrides = (),
    seed: int = 0,
    port: int | None = None,
    browser: bool = True,
    overwrite: bool = False,
) -> Labelled:
    """Label and correct in the browser while a model learns. Returns when you press Finish there, or Ctrl-C.

    Parameters
    ----------
    source : a video or a folder of frames; for segmentation, a folder of pictures.
    task : "motion", the default, or "segmentation".
    labels : the folder that keeps the labels; by default NAME-labels beside the input. Labels from another tool
        are copied to a folder beside them, whose name ends in -corrected.
    out : the .gpv file to write; by default model.gpv among the labels.
    classes : the names of the classes. Of another tool's labels, only these are kept.
    events : the folder of a scan of this input, whose false events can then be marked.
    overrides : the method's parameters, as a mapping or as "KEY=VALUE" texts.
    seed : the same labels and seed give the same model.
    port : where to listen on this machine; by default any free one.
    browser : whether to open the page, besides printing its address.
    overwrite : whether a .gpv file that is not a model may be replaced.
    """
    options: dict[str, Any] = {"overrides": overrides, "seed": seed, "port": port, "overwrite": overwrite}
    with serving(source, task, labels, out, texts(classes), events, **options) as page:
        log.info("open %s", page.url)
        if browser:
            # A browser in a terminal would not return.
            Thread(target=webbrowser.open, args=[page.url], daemon=True).start()
        trainer, folder = page.project.trainer, page.project.folder
        with suppress(KeyboardInterrupt):
            while not page.closed.wait(0.2):
                pass
        with suppress(KeyboardInterrupt):
            if trainer.doing and folder.labels:
                log.info("the labels are saved, and the model is still training; Ctrl-C again to leave it")
                trainer.wait()
    if trainer.saved is not folder.labels:
        return Labelled(folder.path, None, None)
    return Labelled(folder.path, load_model(page.out), page.out)


@contextmanager
def serving(
    source: Location,
    task: str | None = None,
    labels: Location | None = None,
    out: Location | None = None,
    classes: tuple[str, ...] = (),
    events: Location | None = None,
    *,
    overrides: Overrides = (),
    seed: int = 0,
    port: int | None = None,
    overwrite: bool = False,
) -> Iterator[OpenPage]:
    refuse_urls(source, labels, events)
    name, hooks = task or DEFAULT_TASK, registry.task(task or DEFAULT_TASK)
    if task is None:
        hooks.refuse_other_tasks_inputs((str(source),))
    method = parse_method(name, hooks.recommended, parse_overrides(overrides), hooks.recommended)
    pool = hooks.pool(method, str(source))
    if events and "events" not in hooks.options:
        raise InputError(f"--events does not apply to the {name} task; leave it out")
    scanned = read_events(Path(events), str(source)) if events else []

    given = Path(labels) if labels else _beside(Path(source), "labels")
    path, guard = given, OutputGuard([source], overwrite)
    while not is_ours(path):
        path = _beside(path, "corrected")
    folder = LabelFolder(guard.claim_folder(path), pool)
    out = guard.claim(out or path / "model.gpv", MODEL)
    with address_for(path, port) as address:
        if not folder.exists:
            # A new folder that the user has named begins empty.
            earlier = given if path != given else None
            folder.create(pool.read_labels(earlier, classes) if earlier or not labels else {})
        folder.load()
        log.info("the labels are kept in %s", path)
        trainer, closed = Trainer(pool, replace(method, random_state=seed), out, hooks.toy), Event()
        project = Project(pool, folder, trainer, classes, scanned)
        names = {"source": Path(source).resolve().name, "labels": str(path), "out": str(out)}
        app = create_app(project, address.token, names, closed.set)
        server = make_server(
            LOOPBACK, address.port, app, threaded=True, request_handler=_Quiet, fd=address.listener.fileno()
        )
        Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        trainer.start(folder.labels)
        try:
            yield OpenPage(address.url, project, out, closed)
        finally:
            server.shutdown()
            trainer.stop()


def _beside(path: Path, ending: str) -> Path:
    path = path.resolve() if path.name in ("", "..") else path
    return path.with_name(f"{path.stem if path.is_file() else path.name}-{ending}")

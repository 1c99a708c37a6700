"""The models that a command is about, and the data on which each is shown."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpvision.errors import InputError
from gpvision.gp import Team
from gpvision.gp.trial import Measure
from gpvision.harness import registry
from gpvision.harness.arguments import Location
from gpvision.harness.contracts import FilterNode, Method, Specimens, Task
from gpvision.harness.models import load_model, teams_of

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Subject:
    """`job` is DATASET/METHOD/SEED where the command was given a run. `run_data` loads the job's dataset."""

    model: Method
    job: str = ""
    run_data: Callable[[], Any] | None = None
    # Paths, or for an estimator arrays.
    on: Any = None
    labels: Any = None

    @property
    def origin(self) -> str:
        if self.on is None:
            return "its run's data"
        return self.on if isinstance(self.on, str) else "the given cases"

    @cached_property
    def teams(self) -> dict[str, Team]:
        return teams_of(self.model)

    @property
    def task(self) -> Task:
        return registry.task_of(self.model)

    @cached_property
    def own_data(self) -> Any:
        """The user's input, or else the run's dataset, or else None."""
        if self.on is not None:
            return self.task.data_to_explore(self.model, self.on, self.labels)
        return self.run_data() if self.run_data else None

    def filters(self, data: Any) -> list[tuple[str, FilterNode]]:
        return list(self.task.filters(self.model, data))

    def specimens(self, data: Any, place: str) -> Specimens | None:
        """None, with a warning, if the data has none; only the user's own input is worth an error."""
        try:
            specimens = self.task.specimens(self.model, data, place)
        except InputError as error:
            if self.on is not None:
                raise
            log.warning("%s is shown without cases: %s", place, error)
            return None
        if not len(specimens.cases):
            log.warning("%s gives %s no cases to work on; try another input with --on", self.origin, place)
        return specimens if len(specimens.cases) else None


def measure_for(specimens: Specimens) -> Measure:
    return "error rate" if specimens.classes else "unexplained variance"


def subjects_in(source: Location | Method, on: Any, labels: Any, first: str = "") -> Iterator[Subject]:
    """The models with evolved programs. In a run, the job that `first` starts with leads, then first seeds."""
    if labels is not None and on is None:
        raise InputError("--labels needs --on, the input that they label")
    source = Path(source) if isinstance(source, Location) else source
    on = str(on) if isinstance(on, Location) else on
    labels = Path(labels) if isinstance(labels, Location) else labels
    if not isinstance(source, Path):
        candidates = iter([Subject(source, "", None, on, labels)])
    elif source.is_dir():
        candidates = _of_run(_run_in(source), on, labels, first)
    else:
        candidates = iter([Subject(load_model(source), "", _data_beside(source.resolve()), on, labels)])
    evolved = (subject for subject in candidates if subject.teams or subject.filters(None))
    if (leader := next(evolved, None)) is None:
        name = source if isinstance(source, Path) else type(source).__name__
        raise InputError(f"{name} has no evolved program; use a model of a method that evolves, such as gp")
    yield leader
    yield from evolved


def _run_in(folder: Path) -> "Run":
    from gpvision.harness.store.reading import Run  # It needs pandas, which a lone model should not wait for.

    return Run(folder)


def _of_run(run: "Run", on: str | None, labels: Path | None, first: str) -> Iterator[Subject]:
    recommended, seeds = registry.task(run.config["task"]).recommended, run.config["seeds"]
    # Jobs of one dataset follow each other, and share one copy of it.
    data_of = lru_cache(maxsize=1)(partial(_dataset_of, run))

    def urgency(job: str) -> tuple[bool, int, int, bool]:
        dataset, method, seed = job.split("/")
        is_other = run.config["methods"][method]["method"] != recommended
        asked_for = f"{first}/".startswith(f"{job}/")
        return not asked_for, seeds.index(int(seed)), list(run.config["datasets"]).index(dataset), is_other

    models = run.models()
    for job in sorted(models, key=urgency):
        yield Subject(load_model(models[job]), job, partial(data_of, job.partition("/")[0]), on, labels)


def _data_beside(path: Path) -> Callable[[], Any] | None:
    """A run keeps its models at models/DATASET/METHOD/SEED.gpv."""
    folders = path.parents
    if len(folders) < 4 or folders[2].name != "models" or not (folders[3] / "run.json").is_file():
        return None
    run, dataset = _run_in(folders[3]), folders[1].name
    return partial(_dataset_of, run, dataset) if dataset in run.config["datasets"] else None


def _dataset_of(run: "Run", name: str) -> Any:
    from gpvision.harness.config.experiment import parse_dataset

    try:
        entry = parse_dataset(run.config["task"], name, run.config["datasets"][name], name, Path())
        return entry.settings.load()
    except InputError as error:
        log.warning("the data of %s cannot be read, so give some with --on: %s", run.folder, error)
        return None

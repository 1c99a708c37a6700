"""The models that a command is about, and the data on which each is shown."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Team
from gpvision.gp.trial import Measure
from gpvision.harness import registry
from gpvision.harness.arguments import Location
from gpvision.harness.contracts import FilterNode, Inspection, Method, Specimens, StageDescription, Task
from gpvision.harness.models import load_model, teams_of
from gpvision.redaction import is_url, safe_name

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExploredModel:
    """`job` is DATASET/METHOD/SEED where the command was given a run. `run_data` loads the job's dataset."""

    model: Method
    job: str = ""
    run_data: Callable[[], Any] | None = None
    # Paths, or for an estimator arrays.
    on: Any = None
    labels: Any = None

    @property
    def origin(self) -> str:
        """What the page calls the data."""
        if isinstance(self.on, str):
            return f"“{safe_name(self.on) if is_url(self.on) else Path(self.on).absolute().name}”"
        if self.on is not None:
            return "the given cases"
        return (self.inspection or Inspection).example if self.own_data is None else "the run's data"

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

    @cached_property
    def inspection(self) -> Inspection | None:
        """On `own_data`, or else on the task's example, if it has one."""
        data = self.own_data
        data = self.task.data_to_explore(self.model, None, None) if data is None else data
        return None if data is None else self.task.inspect(self.model, data)

    @cached_property
    def stages(self) -> list[StageDescription]:
        """Every team has one."""
        stages = list(self.task.describe(self.model))
        described = {stage.team for stage in stages}
        title = "Team" if len(self.teams) == 1 else ""
        return stages + [
            StageDescription(title or place, team=place) for place in self.teams if place not in described
        ]

    def filters(self, picture: np.ndarray | None = None) -> list[tuple[str, FilterNode]]:
        return list(self.task.filters(self.model, picture))

    def specimens(self, place: str) -> Specimens | None:
        """None, with a warning, if the data has none; only the user's own input is worth an error."""
        if self.inspection is None:
            return None
        try:
            specimens = self.inspection.specimens(place)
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


def models_in(source: Location | Method, on: Any, labels: Any, first: str = "") -> Iterator[ExploredModel]:
    """The models with evolved programs. In a run, the job that `first` starts with leads, then first seeds."""
    if labels is not None and on is None:
        raise InputError("--labels needs --on, the input that they label")
    source = Path(source) if isinstance(source, Location) else source
    on = str(on) if isinstance(on, Location) else on
    labels = Path(labels) if isinstance(labels, Location) else labels
    if not isinstance(source, Path):
        candidates = iter([ExploredModel(source, "", None, on, labels)])
    elif source.is_dir():
        candidates = _of_run(_run_in(source), on, labels, first)
    else:
        candidates = iter([ExploredModel(load_model(source), "", _data_beside(source.resolve()), on, labels)])
    evolved = (explored for explored in candidates if explored.teams or explored.filters())
    if (leader := next(evolved, None)) is None:
        name = source if isinstance(source, Path) else type(source).__name__
        raise InputError(f"{name} has no evolved program; use a model of a method that evolves, such as gp")
    yield leader
    yield from evolved


def _run_in(folder: Path) -> "Run":
    from gpvision.harness.store.reading import Run  # It needs pandas, which a lone model should not wait for.

    return Run(folder)


def _of_run(run: "Run", on: str | None, labels: Path | None, first: str) -> Iterator[ExploredModel]:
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
        yield ExploredModel(load_model(models[job]), job, partial(data_of, job.partition("/")[0]), on, labels)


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

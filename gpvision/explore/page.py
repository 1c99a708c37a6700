"""The explorer: one HTML file with its data, pictures, styles and scripts inside."""

import json
import logging
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from gpvision.data.levels import spread
from gpvision.explore.assets import Assets, PlaneStore
from gpvision.explore.filters import filter_trees
from gpvision.explore.models import ExploredModel
from gpvision.explore.results import Data, on_frames
from gpvision.explore.scales import brief
from gpvision.explore.teams import TeamData
from gpvision.harness import registry
from gpvision.harness.contracts import Exhibit, Inspection
from gpvision.harness.models import front
from gpvision.harness.progress import track

# Heat maps take what a lone model leaves of these bytes, within the next two bounds.
MODEL_BYTES, MOST_HEAT_BYTES, LEAST_HEAT_BYTES = 4_700_000, 2_600_000, 500_000
# The same for a run's first model. Each other one gets the least.
RUN_BYTES = 3_000_000
# A run's page takes no further model once it is this large.
MOST_BYTES = 40_000_000
_COMPACT = {"separators": (",", ":"), "allow_nan": False}

log = logging.getLogger(__name__)


def page_html(explored_models: Iterable[ExploredModel], path: Path | None) -> str:
    """`path` is of the model file or the run, if they came from one."""
    models: list[Data] = []
    assets, used, notice = Assets(), 0, ""
    for explored in explored_models:
        if used + assets.size > MOST_BYTES:
            notice = f"The page is full after {len(models)} models; explore the others' files one by one."
            log.warning(notice)
            break
        planes = PlaneStore()
        models.append(model := _model(explored, assets, planes))
        used += len(json.dumps(model, **_COMPACT))  # type: ignore[arg-type]
        left = (RUN_BYTES if explored.job else MODEL_BYTES) - used - assets.size
        model["planes"] = planes.data(assets, min(max(left, LEAST_HEAT_BYTES), MOST_HEAT_BYTES))
    environment = Environment(loader=PackageLoader("gpvision.explore", "web"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = _COMPACT
    source = path and {"argument": shlex.quote(str(path.resolve())), "stem": _stem(path.resolve())}
    data = {"models": models, "assets": assets.texts, "source": source}
    return environment.get_template("page.html").render(
        title=path or "Fitted model", notice=notice, data=data
    )


def _stem(path: Path) -> str:
    """What the names of exports begin with. In a run, a model's own name is only its seed."""
    return "-".join(path.with_suffix("").parts[-3:]) if path.parts[-4:-3] == ("models",) else path.stem


def _model(explored: ExploredModel, assets: Assets, planes: PlaneStore) -> Data:
    if explored.job:
        log.info("exploring %s", explored.job)
    inspection, stages, teams = explored.inspection, [], []
    for stage in track(explored.stages, "exploring stages", len(explored.stages)):
        shown: Data = {"title": stage.title, "text": stage.text, "reads": stage.reads}
        if stage.team is not None:
            teams.append(TeamData(explored, stage, assets))
            shown["team"] = teams[-1].data(planes)
        stages.append(shown)
    exhibits = next((team.exhibits for team in teams[::-1] if team.exhibits), [])
    exhibits = list(inspection.exhibits("")) if inspection and not teams else exhibits
    by_picture = [explored.filters(exhibit.picture) for exhibit in exhibits] or [explored.filters()]
    filters = filter_trees(by_picture, planes)
    task, method = registry.registration_of(explored.model)
    return {
        "job": explored.job,
        "task": task,
        "method": method,
        "origin": explored.origin,
        "onExample": explored.own_data is None,
        "size": sum(team.team.size for team in teams) + sum(each["size"] for each in filters),
        "stages": stages,
        "filters": filters,
        "frames": [_frame(exhibit, assets) for exhibit in exhibits],
    } | _front(explored, teams, assets)


def _frame(exhibit: Exhibit, assets: Assets) -> Data:
    picture = {"picture": assets.picture(exhibit.picture), "size": exhibit.picture.shape[1::-1]}
    marked = (
        {} if exhibit.marked is None else {"marked": assets.picture(exhibit.marked), "legend": exhibit.legend}
    )
    return {"caption": exhibit.caption} | picture | marked


def _front(explored: ExploredModel, teams: Sequence[TeamData], assets: Assets) -> Data:
    """The model and then ever smaller ones, with their evaluation if the task or a lone team gives one."""
    inspection = explored.inspection
    models = spread(front(explored.model)[::-1], (inspection or Inspection).most_models)
    candidates = [explored.teams, *(each.teams for each in models[1:])]
    if inspection and (assessments := inspection.assess_models(candidates)):
        evaluation = on_frames(assessments, assets)
    elif len(teams) == 1 and teams[0].specimens:
        evaluation = teams[0].on_cases([each[teams[0].place] for each in candidates])
    else:
        evaluation = None
    places = [team.place for team in teams]
    points = [
        {
            "size": each.size,
            "addedLoss": brief(each.added_loss),
            "sizes": [each.teams[place].size for place in places],
        }
        for each in models
    ]
    return {"front": points, "evaluation": evaluation}

"""The explorer: one HTML file with its data, pictures, styles and scripts inside."""

import json
import logging
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader

from gpvision.explore.album import Album
from gpvision.explore.dossier import Dossier
from gpvision.explore.filters import filter_trees
from gpvision.explore.subjects import Subject
from gpvision.harness import registry

# For the heat maps of a lone model, and of each model of a run. A pixel takes about a fifth of a byte.
MODEL_PIXELS, RUN_PIXELS = 7_000_000, 2_500_000
# A run's page takes no further model once it is this large.
MOST_BYTES = 40_000_000

log = logging.getLogger(__name__)


def page_html(subjects: Iterable[Subject], title: str, command: str) -> str:
    """`command` is the start of the command line that exports one of the programs."""
    models: list[dict[str, Any]] = []
    album, used, notice = Album(), 0, ""
    for subject in subjects:
        if used + sum(map(len, album.urls)) > MOST_BYTES:
            notice = f"The page is full after {len(models)} models; explore the others' files one by one."
            log.warning(notice)
            break
        models.append(_model(subject, album))
        used += len(json.dumps(models[-1]))
    environment = Environment(loader=PackageLoader("gpvision.explore", "web"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    data = {"models": models, "pictures": album.urls, "command": command}
    return environment.get_template("page.html").render(title=title, notice=notice, data=data)


def _model(subject: Subject, album: Album) -> dict[str, Any]:
    if subject.job:
        log.info("exploring %s", subject.job)
    data, origin = subject.own_data, subject.origin
    if data is None:
        data, origin = subject.task.data_to_explore(subject.model, None, None), "a generated example"
    filters, pixels = subject.filters(data), RUN_PIXELS if subject.job else MODEL_PIXELS
    for_filters = pixels * 2 // 3 if filters else 0
    for_team = (pixels - for_filters) // max(1, len(subject.teams))
    teams = [
        {"place": place} | Dossier(subject, place, data, album, for_team).data() for place in subject.teams
    ]
    task, method = registry.registration_of(subject.model)
    names = {"job": subject.job, "task": task, "method": method, "origin": origin}
    return names | {"teams": teams, "filters": filter_trees(filters, album, for_filters)}

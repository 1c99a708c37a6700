"""Exploring and exporting a model, for any task."""

import logging
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from gpvision.errors import InputError, unknown
from gpvision.explore.choices import find_choice
from gpvision.explore.models import ExploredModel, measure_for, models_in
from gpvision.files import write_whole
from gpvision.gp import Team
from gpvision.gp.export import c, dot, latex, python, symbolic
from gpvision.gp.prune import prune as pruned
from gpvision.gp.simplify import simplify_team
from gpvision.harness.arguments import Location
from gpvision.harness.contracts import Method
from gpvision.harness.models import MODEL, front, model_bytes, with_teams
from gpvision.harness.outputs import Kind, OutputGuard

Writer = Callable[[Mapping[str, Team]], str]
CODE: dict[str, Writer] = {"python": python.module, "c": c.module}
FORMULAS: dict[str, Writer] = {"sympy": symbolic.module, "latex": latex.module, "dot": dot.module}
TARGETS = (*CODE, *FORMULAS, "gpv")

_PAGE = Kind("a page", (".html", ".htm"), rb"<!doctype html>.*gpvision explorer</title>")
_PYTHON = Kind("Python code", (".py",), rb'"""[^\n]*[Ee]volved by gpvision')
_KINDS = {
    "python": _PYTHON,
    "sympy": _PYTHON,
    "c": Kind("C code", (".c", ".h"), rb"/\* [^\n]*[Ee]volved by gpvision"),
    "latex": Kind("LaTeX", (".tex",), rb"\\begin\{align\*\} % Evolved by gpvision"),
    "dot": Kind("a graph", (".dot", ".gv"), rb"digraph program \{\s+// Evolved by gpvision"),
    "gpv": MODEL,
}

log = logging.getLogger(__name__)


def explorer(
    source: Location | Method,
    out: Location | None = None,
    *,
    on: Location | ArrayLike | None = None,
    labels: Location | ArrayLike | None = None,
    overwrite: bool = False,
) -> str:
    """One HTML page about the evolved programs of a model or a run.

    Parameters
    ----------
    source : a .gpv file, a run's folder or a fitted model.
    out : the file to write the page to, if any.
    on, labels : the input to show the programs at work on, and its labels; for an estimator, X and y.
    overwrite : whether an HTML file that is not such a page may be replaced.
    """
    from gpvision.explore.page import page_html  # Only the page needs OpenCV and Jinja.

    out = out and _guard(source, on, labels, overwrite).claim(out, _PAGE)
    path = Path(source) if isinstance(source, Location) else None
    page = page_html(models_in(source, on, labels), path)
    if out:
        write_whole(Path(out), page)
    return page


def export(
    source: Location | Method,
    out: Location | None = None,
    *,
    to: str,
    program: str = "",
    max_nodes: int | None = None,
    prune: float | None = None,
    on: Location | ArrayLike | None = None,
    labels: Location | ArrayLike | None = None,
    overwrite: bool = False,
    no_clobber: bool = False,
) -> str | bytes:
    """A model, simplified, as the text of code, a formula or a graph, or as the bytes of a model file.

    Parameters
    ----------
    source : a .gpv file, a run's folder or a fitted model.
    out : the file to write it to, if any.
    to : "python", "c", "sympy", "latex", "dot" or "gpv".
    program : an ID from the explorer. A formula or a graph is of that tree alone; the rest have it in its place.
    max_nodes : take the largest model of the `front` that has at most so many nodes.
    prune : drop whatever adds at most this much loss on the cases of `on`.
    on, labels : the validation input to prune by, and its labels; for an estimator, X and y.
    overwrite : whether a file that is not such an export may be replaced.
    no_clobber : whether to refuse any `out` that exists, even an earlier export.
    """
    if to not in TARGETS:
        raise unknown("target", to, TARGETS)
    # A run's own data holds its test set, so it is never pruned by unasked.
    if (on is None) != (prune is None):
        raise InputError(
            "--prune TOLERANCE and --on INPUT, the cases to prune by, go together; give both or neither"
        )
    out = out and _guard(source, on, labels, overwrite).claim(out, _KINDS[to])
    if out and no_clobber and Path(out).exists():
        raise InputError(f"{out} exists, and --no-clobber keeps it; choose another path")
    explored = next(models_in(source, on, labels, first=program))
    choice = find_choice(explored, program)
    if explored.job and not program.startswith(explored.job):
        log.info("exporting %s; choose another model with --program DATASET/METHOD/SEED", explored.job)
    if choice and max_nodes is not None:
        raise InputError("--max-nodes picks a whole model, and --program a tree; give one of them")
    if not explored.teams:
        _require_whole_export(explored, to, max_nodes, prune)
    teams = _within(explored.model, max_nodes) if explored.teams and max_nodes is not None else explored.teams
    teams = teams | ({choice.place: choice.team_in(explored)} if choice else {})
    teams = {place: _smaller(team, explored, place, prune) for place, team in teams.items()}
    if to in FORMULAS:
        shown = {"": Team.alone(teams[choice.place].programs[choice.member])} if choice else teams
        content: str | bytes = FORMULAS[to](_by_function_name(shown)) + _note(explored, to)
    elif to in CODE:
        whole_path = explored.task.source_code(with_teams(explored.model, teams), to)
        if not (whole_path or teams):
            raise InputError(f"--to {to}: this task cannot write its filter programs as code; use gpv")
        content = whole_path or _teams_alone(teams, to) + _note(explored, to)
    else:
        content = model_bytes(with_teams(explored.model, teams))
    if out:
        write_whole(Path(out), content)
    return content


def _require_whole_export(
    explored: ExploredModel, target: str, max_nodes: int | None, prune: float | None
) -> None:
    """Filter programs have no formula, and what reads them would have to learn anew if they changed."""
    if target in FORMULAS:
        raise InputError(f"--to {target}: programs on whole planes have no formula; use python, c or gpv")
    size = sum(1 for _, root in explored.filters() for _ in root.walk())
    if prune is not None or (max_nodes is not None and size > max_nodes):
        raise InputError(f"this model of {size} nodes cannot be cut down; train again with --max-nodes")


def _within(model: Method, max_nodes: int) -> dict[str, Team]:
    models = front(model)
    if not (fitting := [each for each in models if each.size <= max_nodes]):
        raise InputError(
            f"--max-nodes {max_nodes}: the smallest model on this one's front has {models[0].size} nodes; "
            "allow that many, or train again with --max-nodes"
        )
    chosen = fitting[-1]
    log.info("taking the model of %d nodes, which adds %.2f%% of loss", chosen.size, 100 * chosen.added_loss)
    return chosen.teams


def _note(explored: ExploredModel, target: str) -> str:
    mark = {"c": "//", "dot": "//", "latex": "%"}.get(target, "#")
    return "".join(f"{mark} {line}\n" for line in explored.task.export_note(explored.model).splitlines())


def _smaller(team: Team, explored: ExploredModel, place: str, tolerance: float | None) -> Team:
    if tolerance is None or not (specimens := explored.specimens(place)):
        return simplify_team(team)
    if len(team.programs) > 1 and len(team.bias) == 1:
        # A task may cut this score anywhere or hand it to a later stage, so the score itself must stay close.
        smaller = pruned(team, specimens.cases, None, tolerance, "unexplained variance")
    else:
        smaller = pruned(team, specimens.cases, specimens.targets, tolerance, measure_for(specimens))
    log.info("%s: pruned %d nodes to %d on %d cases", place, team.size, smaller.size, len(specimens.cases))
    return smaller


def _teams_alone(teams: Mapping[str, Team], target: str) -> str:
    log.warning(
        "for this task the code holds only the trees; give them inputs as the task prepares and scales them"
    )
    return CODE[target](_by_function_name(teams))


def _by_function_name(teams: Mapping[str, Team]) -> dict[str, Team]:
    if len(teams) == 1:
        return {"scores": next(iter(teams.values()))}
    names = (f"scores_{k}_{re.sub('[^0-9A-Za-z]', '_', place)}" for k, place in enumerate(teams, 1))
    return dict(zip(names, teams.values(), strict=True))


def _guard(source: Location | Method, on: Any, labels: Any, overwrite: bool) -> OutputGuard:
    of_run = Path(source).glob("models/*/*/*.gpv") if isinstance(source, str | Path) else ()
    return OutputGuard([source, *of_run, on, labels], overwrite)

"""A graph's decisions as the explorer describes them: what each is asked, and what becomes of its score."""

from collections.abc import Iterator, Mapping

import numpy as np

from gpvision.harness.contracts import StageDescription
from gpvision.vision.pixels.learner import PixelLearner
from gpvision.vision.planes.graph import VERDICT, Graph, Plane, Reads
from gpvision.vision.planes.wording import PlaneWording

CUES = "Cues"
# The scores among which thresholds are looked for, and one that is surely below them.
_SCORES, _LOWEST = np.linspace(-8, 8, 3201, dtype=np.float32), -30.0


def decision_stages(
    model: PixelLearner, classes: tuple[str, str], known: Mapping[str, tuple[str, str]]
) -> Iterator[StageDescription]:
    """One for each team, after a stage named CUES. `known` is as for `PlaneWording`."""
    graph, wording = model.graph, PlaneWording(model.graph, known)
    reads = {name: team.columns_read for name, team in model.teams.items()}
    for name in filter(reads.__contains__, graph.names_of("decide")):
        where, _, *offered = graph[name].inputs
        askers = " or ".join(decisions_behind(graph, [where], reads))
        case = case_of(graph[name])
        thresholds, outcomes = _thresholds(graph, name, model.scalars(), reads, classes)
        yield StageDescription(
            name,
            f"Scores each {case} that {askers} passes on." if askers else f"Scores every {case}.",
            (CUES, *decisions_behind(graph, [where, *reads[name]], reads)),
            f"teams.{name}",
            case,
            {each: wording.meaning(each) for each in offered},
            thresholds,
            outcomes,
        )


def case_of(decision: Plane) -> str:
    side = 1 << decision.level
    return f"{side}×{side} block" if decision.level else "pixel"


def decisions_behind(graph: Graph, planes: list[str], reads: Reads) -> list[str]:
    """Those whose scores reach the planes within one frame, and not only through a later decision."""
    seen, waiting = set(), list(planes)
    while waiting:
        plane = graph[waiting.pop()]
        if plane.name not in seen and plane.operation not in ("decide", "state"):
            waiting += plane.inputs
        seen.add(plane.name)
    return [name for name in graph.names_of("decide") if name in seen and name in reads]


def _thresholds(
    graph: Graph, decision: str, settings: Mapping[str, float], reads: Reads, classes: tuple[str, str]
) -> tuple[tuple[float, ...], tuple[str, ...]]:
    """Where the outcome changes, found by following each score through the graph on a blank frame."""
    planes, later = {decision: _SCORES}, {decision}
    outcomes = np.full(len(_SCORES), "", object)
    for plane in graph.needed_for([VERDICT], reads, memory=False):
        if plane.name == decision:
            continue
        if plane.operation != "state" and later.intersection(plane.inputs):
            later.add(plane.name)
        inputs = [planes[name] for name in plane.inputs if plane.operation != "state"]
        if plane.operation == "decide" and plane.name in later:
            outcomes[(inputs[0] > 0) & (outcomes == "")] = f"passed on to {plane.name}"
            planes[plane.name] = inputs[1]
        elif plane.operation == "map":
            planes[plane.name] = plane.program(np.column_stack(inputs))
        elif plane.operation == "convolve":
            planes[plane.name] = inputs[0] * sum(weight for _, _, weight in plane.taps)
        elif inputs and plane.operation != "decide":
            planes[plane.name] = inputs[0]
        else:
            planes[plane.name] = np.full_like(_SCORES, _LOWEST if inputs else settings.get(plane.name, 0))
    outcomes = np.where(outcomes == "", np.take(classes, planes[VERDICT] > 0), outcomes)
    changes = np.flatnonzero(outcomes[1:] != outcomes[:-1])
    thresholds = tuple(round(float(_SCORES[k : k + 2].mean()), 2) + 0.0 for k in changes)
    return thresholds, tuple(map(str, outcomes[[0, *changes + 1]]))

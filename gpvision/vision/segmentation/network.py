"""What segmentation learns: a plane graph of evolved filters, and the teams that read them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gpvision.gp import Team
from gpvision.vision.filters import primitives
from gpvision.vision.filters.gain import MAP_SCALE, scaling_of
from gpvision.vision.filters.search import Filter
from gpvision.vision.filters.trees import Tree, declare, in_words, inputs_of, renamed, size_of, tree_from_json
from gpvision.vision.planes.graph import SCALAR, VERDICT, Graph
from gpvision.vision.planes.runtime import Runtime

# In 256ths of blue, green and red. The last two are BT.601's colour differences.
GREY = {"grey": (29, 150, 77)}
COLOURS = {"red": (0, 0, 256), "green": (0, 256, 0), "blue": (256, 0, 0)}
COLOURS |= {"redness": (-21, -106, 127), "blueness": (127, -84, -43)}
_LONGEST_LABEL = 60
_INPUT_MEANINGS = {
    "grey": ("brightness", ""),
    "detail": ("local contrast", "How much brighter a pixel is than its surroundings, in any light."),
    "redness": ("redness", "Below 0 for green."),
    "blueness": ("blueness", "Below 0 for yellow."),
} | {colour: (colour, f"The picture's {colour} channel.") for colour in ("red", "green", "blue")}
# The log-odds of the likeliest class.
CONFIDENCE = "confidence"


@dataclass(eq=False)
class Network:
    """`scores` names each class's latest log-odds, and `maps` all the earlier ones, scaled to ±1."""

    graph: Graph
    scalars: dict[str, float]
    scores: list[str]
    teams: dict[str, Team] = field(default_factory=dict)
    filters: dict[str, Filter] = field(default_factory=dict)
    maps: list[str] = field(default_factory=list)
    # The planes that come from the picture alone, and were not evolved.
    inputs: list[str] = field(default_factory=list)

    @classmethod
    def blank(cls, colour: bool, priors: Sequence[float] | np.ndarray) -> Self:
        """One that gives each class its prior log-odds everywhere."""
        network = cls(graph := Graph(), {}, [])
        for name, weights in (GREY | COLOURS if colour else GREY).items():
            network.inputs.append(graph.map(name, f"{graph.channel(f'{name}_level', *weights)} * {1 / 128}"))
        # The picture's local contrast, which is much the same in any light.
        detail = graph.formula(f"grey - {primitives.pyramid(graph, 'grey', 3)}")
        network.inputs.append(graph.map("detail", primitives.normalise(graph, detail, 3)))
        graph.map("everywhere", "max(grey, 1)")
        for number, prior in enumerate(priors, 1):
            network.scores.append(
                graph.map(
                    _named("score", 0, number, len(priors)),
                    f"everywhere * 0 + {network._scalar(f'prior_{number}', prior)}",
                )
            )
        return network

    @property
    def reads(self) -> dict[str, list[str]]:
        return {name: team.columns_read for name, team in self.teams.items()}

    @property
    def latest_maps(self) -> list[str]:
        return self.maps[-len(self.scores) :]

    @property
    def size(self) -> int:
        """The nodes of its teams and of the filters that they need."""
        filters = (size_of(self.filters[name].tree) for name in self.filters_in_use())
        return sum(team.size for team in self.teams.values()) + sum(filters)

    def filters_in_use(self) -> list[str]:
        needed = {plane.name for plane in self.graph.needed_for(self.scores, self.reads)}
        return [name for name in self.filters if name in needed]

    def class_of(self, team: str) -> int:
        """Counted from 0."""
        return list(self.teams).index(team) % len(self.scores)

    def title_of(self, team: str) -> str:
        return team.replace("score", "stage").replace("_class", ", class").replace("_", " ")

    def plane_names(self) -> dict[str, str]:
        """A few words for each plane that a team or a filter may read."""
        names = {name: label for name, (label, _) in _INPUT_MEANINGS.items()}
        for heat, team in zip(self.maps, self.teams, strict=True):
            names[team] = f"score of {self.title_of(team)}"
            names[heat] = f"limited {names[team]}"
        return names | {name: name.replace("_", " ") for name in self.filters}

    def meanings(self) -> dict[str, tuple[str, str]]:
        """The same, with a sentence each. A filter's words go on to as many of its last steps as fit."""
        names = self.plane_names()
        known = {name: (label, "") for name, label in names.items()} | _INPUT_MEANINGS
        known |= {name: (names[name], "Scaled down, and kept between −1 and 1.") for name in self.maps}
        for name, (tree, level) in self.filters.items():
            whole, *shorter = (in_words(tree, names, depth) for depth in (math.inf, 3, 2, 1))
            words = next((each for each in (whole, *shorter) if len(each) <= _LONGEST_LABEL), shorter[-1])
            size = f" It works at 1/{2**level} size." if level else ""
            known[name] = f"{names[name]}: {words}", (f"In full: {whole}." * (words != whole) + size).strip()
        return known

    def reach(self, outputs: Sequence[str]) -> int:
        return self.graph.reach(outputs, self.reads)

    def runtime(self, outputs: Sequence[str], shape: tuple[int, int]) -> Runtime:
        return Runtime(self.graph, outputs, shape, settings=self.scalars, teams=self.teams)

    def carried_over(self, tree: Tree, inputs: list[str], rng: np.random.Generator) -> Tree:
        """An earlier stage's tree on those inputs: the last for any old map, and any for one that is gone."""
        gone = (name for name in inputs_of(tree) if name not in inputs)
        return renamed(
            tree, {name: inputs[-1 if name in self.maps else rng.integers(len(inputs))] for name in gone}
        )

    def add_filter(self, new: Filter, values: np.ndarray, typical: np.ndarray) -> tuple[str, np.ndarray]:
        """Declare it, scaled to bring most of `values[typical]` within ±1. Return its name and values."""
        name = next(
            (name for name, each in self.filters.items() if each == new), f"filter_{len(self.filters) + 1}"
        )
        settings = f"{name}_centre", f"{name}_scale"
        if name not in self.filters:
            inputs = {each: self.graph.at_level(each, new.level) for each in inputs_of(new.tree)}
            root = declare(self.graph, renamed(new.tree, inputs))
            # As settings, they leave all filters one compiled loop.
            shift, factor = map(self._scalar, settings, scaling_of(values[typical]))
            scaled = self.graph.map(f"small_{name}" if new.level else name, f"({root} - {shift}) * {factor}")
            self.filters[self.graph.apply("double " * new.level, scaled, name) if new.level else name] = new
        centre, scale = (np.float32(self.scalars[each]) for each in settings)
        return name, (values - centre) * scale

    def add_teams(self, stage: int, teams: Sequence[Team]) -> None:
        """One for each class."""
        for k, team in enumerate(teams):
            score, heat = (_named(kind, stage, k + 1, len(teams)) for kind in ("score", "map"))
            self.scores[k] = self.graph.decide(score, "everywhere", "everywhere", team.language.names or ())
            self.teams[score] = team
            self.maps.append(self.graph.map(heat, f"clip({score} * {MAP_SCALE}, -1, 1)"))

    def finished(self, level: int, ids: Sequence[int], leniencies: Sequence[float]) -> Self:
        """For pictures that are halved `level` times first, with a verdict at their own size: a class's id, or 0.

        A class's leniency is added to its log-odds, and so is the setting `leniency`.
        """
        graph = self._lowered(level)
        done = replace(self, graph=graph, scalars=dict(self.scalars))
        best = verdict = done._scalar("zero", 0)
        margins, shared = [], done._scalar("leniency", 0)
        for k, (score, leniency) in enumerate(zip(self.scores, leniencies, strict=True), 1):
            own = done._scalar(f"leniency_{k}", leniency)
            margins.append(graph.map(f"margin_{k}", f"{graph.at_level(score, 0)} + {own} + {shared}"))
        for number, margin in zip(ids, margins, strict=True):
            verdict = graph.formula(
                f"{done._scalar(f'id_{number}', number)} if {margin} > {best} else {verdict}"
            )
            best = graph.formula(f"max({margin}, {best})")
        graph.map(VERDICT, verdict)
        graph.map(CONFIDENCE, best)
        offered = {name: graph[name].inputs[2:] for name in self.teams}
        done.graph = Graph(graph[plane.name] for plane in graph.needed_for([VERDICT, CONFIDENCE], offered))
        return done

    def _lowered(self, level: int) -> Graph:
        """Each plane so many levels down. A channel's name passes to its last half."""
        graph = Graph()
        for plane in self.graph.planes.values():
            if plane.operation == "channel" and level:
                graph.apply("halve " * level, graph.channel(f"full_{plane.name}", *plane.weights), plane.name)
            else:
                graph.planes[plane.name] = (
                    plane if plane.level == SCALAR else replace(plane, level=plane.level + level)
                )
        return graph

    def _scalar(self, name: str, value: float | np.floating) -> str:
        self.scalars[name] = float(value)
        return self.graph.setting(name)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"graph": self.graph.as_json()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        filters = {
            name: Filter(tree_from_json(tree), int(level)) for name, (tree, level) in state["filters"].items()
        }
        own = {name: state[name] for name in ("scalars", "scores", "teams", "maps", "inputs")}
        return cls(Graph.from_json(state["graph"]), filters=filters, **own)


def _named(kind: str, stage: int, number: int, classes: int) -> str:
    return f"{kind}_{stage}" if classes == 1 else f"{kind}_{stage}_class_{number}"

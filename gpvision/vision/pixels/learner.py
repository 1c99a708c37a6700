"""Learning the `decide` planes of a graph, one stage after another, each from the planes that it is offered."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from gpvision.errors import InputError
from gpvision.gp import Team, TeamSettings, evolve_team
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.evolution.settings import Depth, PopulationSize, Size
from gpvision.harness.contracts import Method
from gpvision.harness.progress import stage as progress_stage
from gpvision.settings import Count, Natural, NonNegative
from gpvision.vision.pixels.labelled import LabelledFrame
from gpvision.vision.pixels.plane_charge import plane_charge
from gpvision.vision.pixels.sampling import PixelSample, sample_pixels
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.graph import VERDICT, Graph
from gpvision.vision.planes.runtime import Runtime

# The working shape of a model that takes each frame at its own size.
OWN_SIZE = (0, 0)
_FROM_JSON = core_schema.no_info_after_validator_function(Graph.from_json, core_schema.list_schema())


class Effort(NamedTuple):
    """What one stage may use."""

    # Its share of `team_size`, and its weight when `max_seconds` is shared out.
    trees: float = 1.0
    # Its weight when `max_nodes` is shared out; 0 for a draft, whose nodes do not count.
    nodes: float = 1.0


class PixelLearner(Method):
    """Finds the pixels where a graph's plane `verdict` is above 0. A subclass says how one stage learns."""

    # How many false pixels beside an object are as bad as one far from any.
    stray_weight: ClassVar[float] = 1.0
    # The most pixels that a stage learns from.
    stage_pixels: ClassVar[int] = 60_000

    planes: Annotated[Graph, GetPydanticSchema(lambda *_: _FROM_JSON)] | None = None
    """The graph of planes and decisions, in the place of the method's own."""

    def default_planes(self) -> Graph:
        raise InputError(f"{type(self).__name__} has no graph of its own; give one as `planes`")

    @abstractmethod
    def learn(
        self, stage: str, pixels: PixelSample, efforts: list[Effort], seconds: float, rng: np.random.Generator
    ) -> Decider:
        """A stage's team, `seconds` into the fit. `efforts` has its own and then the later ones'."""

    def begin(self, graph: Graph | None = None, shape: tuple[int, int] = OWN_SIZE) -> None:
        """The first step of `fit` and `restore`. Frames are resampled to `shape`."""
        # A checked copy, which later changes to the user's graph do not reach.
        self.graph = graph or Graph.from_json((self.planes or self.default_planes()).as_json())
        if VERDICT not in self.graph.planes:
            raise InputError(f"the graph needs a plane named {VERDICT!r}, above 0 where something is found")
        self.shape = shape
        self.teams: dict[str, Decider] = {}

    def scalars(self, fps: float | None = None) -> dict[str, float]:
        """The values of the graph's settings, for a clip of that frame rate."""
        return {}

    def working_shape(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The height and width at which frames of that shape are looked at."""
        return (shape[0], shape[1]) if self.shape == OWN_SIZE else self.shape

    def runtime(
        self,
        outputs: Iterable[str],
        shape: tuple[int, int] = OWN_SIZE,
        fps: float | None = None,
        *,
        memory: bool = True,
    ) -> Runtime:
        """For those planes of frames of that shape, with the teams so far."""
        shape, settings = self.working_shape(shape), self.scalars(fps)
        return Runtime(self.graph, outputs, shape, settings=settings, teams=self.teams, memory=memory)

    def learn_stages(
        self,
        examples: Sequence[LabelledFrame],
        efforts: Mapping[str, Effort],
        elapsed: Callable[[], float],
        rng: np.random.Generator,
        later: Iterable[Effort] = (),
    ) -> None:
        """Replace `teams`. `efforts` has the stages to learn, in order, and `later` those of further rounds."""
        self.teams, coming = {}, [*efforts.values(), *later]
        for index, (stage, effort) in enumerate(efforts.items()):
            where, _, *inputs = self.graph[stage].inputs
            runtime_for = partial(self.runtime, [where, *inputs], memory=False)
            most = round(self.stage_pixels * min(1, 0.3 + effort.trees))
            pixels = sample_pixels(runtime_for, self.graph[stage], examples, most, self.stray_weight, rng)
            if len(pixels.truth):
                self.teams[stage] = self.learn(stage, pixels, coming[index:], elapsed(), rng)


class PixelTeams(PixelLearner, TeamSettings):
    """Each stage is a team of small evolved programs."""

    plane_price: NonNegative = 8e-4
    """What a tree pays for one more plane. More gives a faster model, and less a more accurate one."""

    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max", "abs")
    fitness: str | None = "clipped_mse"
    team_size: TeamSize = 18
    population: PopulationSize = 200
    generations: Natural | None = 55
    max_size: Size = 21
    initial_depth: tuple[Depth, Depth] = (0, 3)
    parsimony: NonNegative = 1e-4
    round_cases: Count | None = 4096
    stop_at: float | None = None

    def start_of(self, stage: str) -> Team | None:
        """The trees that a stage's team has before any is evolved."""
        return None

    def stage_settings(self, efforts: list[Effort], seconds: float) -> TeamSettings:
        """For the first of the stages that are left. Nodes and time that a team did not use pass to the rest."""
        own, settings = efforts[0], TeamSettings.taken_from(self, max_nodes=None)
        settings.team_size = math.ceil(own.trees * self.team_size)
        if self.max_seconds:
            share = own.trees / sum(each.trees for each in efforts)
            settings.max_seconds = max(self.max_seconds - seconds, 1e-9) * share
        if self.max_nodes:
            if self.max_nodes < (stages := len(self.graph.names_of("decide"))):
                raise InputError(f"max_nodes must be at least {stages}, one for each team")
            left = self.max_nodes - sum(team.size for team in self.teams.values() if isinstance(team, Team))
            if own.nodes:
                settings.max_nodes = max(1, int(left * own.nodes / sum(each.nodes for each in efforts)))
            # Several small trees do better than one or two large ones.
            settings.max_size = min(self.max_size, max(7, self.max_nodes // 5))
        return settings

    def learn(
        self, stage: str, pixels: PixelSample, efforts: list[Effort], seconds: float, rng: np.random.Generator
    ) -> Team:
        settings = self.stage_settings(efforts, seconds)
        last = settings.last_generation
        steps = None if last is None else settings.team_size * (last + 1)
        with progress_stage(f"evolving the {stage} team", steps) as advance:
            return evolve_team(
                pixels.cases,
                pixels.truth,
                settings,
                classify=True,
                weights=pixels.weights,
                names=self.graph[stage].inputs[2:],
                seed=rng,
                callback=advance,
                start=self.start_of(stage),
                penalty_after=plane_charge(self.graph, stage, self.teams, self.plane_price, pixels.at_stake),
            )

    def state(self) -> dict[str, Any]:
        return super().state() | {"teams": self.teams, "shape": self.shape, "graph": self.graph.as_json()}

    def restore(self, state: dict[str, Any]) -> Self:
        height, width = state["shape"]
        self.begin(Graph.from_json(state["graph"]), (int(height), int(width)))
        self.teams = state["teams"]
        return super().restore(state)

    def verify(self) -> None:
        self.graph.needed_for([VERDICT], {name: team.columns_read for name, team in self.teams.items()})
        if unset := set(self.graph.names_of("setting")) - set(self.scalars()):
            raise ValueError(f"its graph has unknown settings: {', '.join(sorted(unset))}")

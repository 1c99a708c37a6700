"""What the emitters need to know of a detector, whichever method made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from gpvision.gp import Language, Program, Team
from gpvision.plugins.motion.best import Best
from gpvision.plugins.motion.calibration import Calibration
from gpvision.plugins.motion.cues import VERDICT
from gpvision.plugins.motion.motion_value import MOTION, motion_graph
from gpvision.plugins.motion.paper import CutoutDetector
from gpvision.vision import outages
from gpvision.vision.outages import PictureCheck
from gpvision.vision.planes.deciding import inputs_read
from gpvision.vision.planes.graph import NEIGHBOURS, Graph, Plane


@dataclass(frozen=True)
class Pipeline:
    """Planes up to `output`. The mask is where that is above 0 or, with a `sweeper`, its windows' vote."""

    graph: Graph
    output: str
    # The size at which the planes are computed, if not the frame's own.
    shape: tuple[int, int] | None = None
    settings: Mapping[str, float] = field(default_factory=dict)
    # The first states, for each training clip. Of several, the planes `likeness` and `gain` choose one.
    starts: Sequence[Mapping[str, np.ndarray]] = ({},)
    # By `decide` plane. Each reads all of its language's columns.
    deciders: Mapping[str, Team] = field(default_factory=dict)
    sweeper: Team | None = None
    stride: int = 0
    # The training clip's frame rate. The setting `pace` is this over the rate of the clip at hand.
    fps: float | None = None
    calibration: Calibration = field(default_factory=Calibration)

    @classmethod
    def of(cls, model: Best | CutoutDetector) -> "Pipeline":
        if isinstance(model, CutoutDetector):
            sweeper, stride = Team.alone(model.team.programs[0]), model.team.language.shape[0] - model.overlap
            return cls(
                motion_graph(model.history),
                MOTION,
                sweeper=sweeper,
                stride=max(1, stride),
                calibration=model.calibration,
            )
        deciders = {name: _narrowed(team) for name, team in model.teams.items() if isinstance(team, Team)}
        return cls(
            model.graph,
            VERDICT,
            model.shape,
            model.scalars(),
            model.starts,
            deciders,
            fps=model.fps,
            calibration=model.calibration,
        )

    @property
    def outputs(self) -> list[str]:
        return [self.output, "likeness", "gain"] if len(self.starts) > 1 else [self.output]

    @cached_property
    def planes(self) -> list[Plane]:
        """Those that the outputs need, in order."""
        reads = {name: list(team.language.names or ()) for name, team in self.deciders.items()}
        return [plane.reading(reads) for plane in self.graph.needed_for(self.outputs, reads)]

    def planes_of(self, operation: str) -> list[Plane]:
        return [plane for plane in self.planes if plane.operation == operation]

    @property
    def teams(self) -> dict[str, Team]:
        """By the name of the function that each becomes."""
        teams = {f"score_{plane.name}": self.deciders[plane.name] for plane in self.planes_of("decide")}
        return teams | ({"score_window": self.sweeper} if self.sweeper else {})

    def depth(self, name: str, below: Plane) -> int:
        return self.graph[name].level - below.level

    @property
    def first_states(self) -> list[dict[str, np.ndarray]]:
        """For each start, the states that are not 0, each with one value or a whole plane's."""
        names = [plane.name for plane in self.planes_of("state")]
        return [
            {name: np.asarray(start[name], np.float32) for name in names if name in start}
            for start in self.starts
        ]

    def render(self, template: str, **parts: Any) -> str:
        environment = Environment(
            loader=PackageLoader(__package__, "."),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        return environment.get_template(template).render(
            shape=self.shape and [int(side) for side in self.shape],
            window=self.sweeper and self.sweeper.language.shape[0],
            stride=self.stride,
            fps=float(self.fps) if self.fps and "pace" in (plane.name for plane in self.planes) else None,
            check=None
            if self.calibration.picture_check == PictureCheck()
            else self.calibration.picture_check,
            patches={name: getattr(outages, name) for name in ("ROWS", "COLUMNS", "LOW", "QUARTILE", "HIGH")},
            levels_of_deep=self.calibration.levels,
            output=variable(self.output),
            uses={"neighbour" if plane.operation in NEIGHBOURS else plane.operation for plane in self.planes},
            **parts,
        )


def variable(plane: str) -> str:
    """The prefix keeps a plane's name clear of keywords and of the code around it."""
    return f"p_{plane}"


def _narrowed(team: Team) -> Team:
    names = inputs_read(team) or list(team.language.names or ())[:1]
    language = Language([primitive.name for primitive in team.language.primitives], len(names), names)
    return replace(team, programs=[Program.parse(str(program), language) for program in team.programs])

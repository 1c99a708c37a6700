"""What the emitters need to know of a model, whichever method made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gpvision.data.levels import Levels
from gpvision.gp import Team
from gpvision.vision import outages
from gpvision.vision.outages import PictureCheck
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.graph import FOLDS, NEIGHBOURS, Graph, Plane


@dataclass(frozen=True)
class Pipeline:
    """Planes up to `output`. The mask is where that is above 0 or, with a `sweeper`, its windows' vote."""

    graph: Graph
    output: str
    # The size at which the planes are computed, if not the frame's own.
    shape: tuple[int, int] | None = None
    settings: Mapping[str, float] = field(default_factory=dict)
    # The first states, for each training clip.
    starts: Sequence[Mapping[str, np.ndarray]] = ({},)
    # By `decide` plane.
    deciders: Mapping[str, Decider] = field(default_factory=dict)
    sweeper: Team | None = None
    stride: int = 0
    # Without a `shape`: frames are shrunk by the whole factor that brings them nearest to this many pixels.
    working_pixels: int | None = None
    # Two scalar planes that choose among several starts: how like the frame one is, and the ratio of their light.
    matching: tuple[str, ...] = ()
    # Settings that are divided by the frame rate of the clip at hand, each with the value to divide.
    per_second: Mapping[str, float] = field(default_factory=dict)
    # Frames that fail this get an empty mask.
    picture_check: PictureCheck = field(default_factory=PictureCheck)
    # How frames of more than 8 bits are scaled.
    levels: Levels | None = None
    # Planes that a template other than the detector's reads, beside `output`.
    more_outputs: tuple[str, ...] = ()
    # Whether `output` holds the mask's own values, which are ids of classes.
    gives_ids: bool = False

    @cached_property
    def _narrowed(self) -> dict[str, Team]:
        return {name: team.narrowed() for name, team in self.deciders.items() if isinstance(team, Team)}

    @property
    def outputs(self) -> list[str]:
        return [self.output, *self.more_outputs, *(self.matching if len(self.starts) > 1 else ())]

    @cached_property
    def planes(self) -> list[Plane]:
        """Those that the outputs need, in order."""
        reads = {name: list(team.language.names or ()) for name, team in self._narrowed.items()}
        return self.graph.needed_for(self.outputs, reads)

    def planes_of(self, operation: str) -> list[Plane]:
        return [plane for plane in self.planes if plane.operation == operation]

    @property
    def teams(self) -> dict[str, Team]:
        """By the name of the function that each becomes."""
        teams = {f"score_{plane.name}": self._narrowed[plane.name] for plane in self.planes_of("decide")}
        return teams | ({"score_window": self.sweeper} if self.sweeper else {})

    @property
    def settings_in_use(self) -> dict[str, float]:
        return {plane.name: self.settings[plane.name] for plane in self.planes_of("setting")}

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
        """`template` is a path from this folder or from `vision`."""
        # Applying a model needs no Jinja.
        from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

        environment = Environment(
            loader=ChoiceLoader([PackageLoader(each, ".") for each in (__package__, "gpvision.vision")]),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        return environment.get_template(template).render(
            shape=self.shape and [int(side) for side in self.shape],
            working_pixels=self.working_pixels,
            window=self.sweeper and self.sweeper.language.shape[0],
            stride=self.stride,
            matching=self.matching,
            per_second={name: rate for name, rate in self.per_second.items() if name in self.settings_in_use},
            check=None if self.picture_check == PictureCheck() else self.picture_check,
            still=not self.graph.states,
            patches={name: getattr(outages, name) for name in ("ROWS", "COLUMNS", "LOW", "QUARTILE", "HIGH")},
            levels_of_deep=self.levels,
            folds=FOLDS,
            gives_ids=self.gives_ids,
            output=variable(self.output),
            uses={"neighbour" if plane.operation in NEIGHBOURS else plane.operation for plane in self.planes},
            **parts,
        )


def variable(plane: str) -> str:
    """The prefix keeps a plane's name clear of keywords and of the code around it."""
    return f"p_{plane}"

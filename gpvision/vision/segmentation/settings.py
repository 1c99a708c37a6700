"""What steers the stages."""

from typing import Annotated

from pydantic import Field

from gpvision.gp import TeamSettings
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.evolution.settings import Depth, PopulationSize, Size
from gpvision.settings import Count, Natural, NonNegative, Positive
from gpvision.vision.filters.search import FilterSettings


class StageSettings(FilterSettings, TeamSettings):
    stages: Annotated[int, Field(ge=1, le=50)] = 8
    """Rounds of evolving filters and then a team. Fewer give a smaller model, sooner."""
    filters_per_stage: Annotated[int, Field(ge=1, le=40)] = 6
    """The most filters that a stage adds, for one class."""
    max_cost: Positive = 300.0
    """The most time that all filters may take, in passes of simple arithmetic over the picture."""
    crop_pixels: Annotated[int, Field(ge=10_000, le=100_000_000)] = 3_000_000
    """The pixels in all the crops that one stage learns from."""
    variety: Annotated[float, Field(ge=0, le=3)] = 1.0
    """How far training varies the pictures' light. At 0 it does not, nor does it mirror them."""

    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max", "abs")
    fitness: str | None = "clipped_mse"
    team_size: TeamSize = 8
    team_parsimony: NonNegative = 5e-6
    population: PopulationSize = 200
    generations: Natural | None = 30
    max_size: Size = 15
    initial_depth: tuple[Depth, Depth] = (0, 3)
    parsimony: NonNegative = 2e-5
    round_cases: Count | None = 8192
    stop_at: float | None = None

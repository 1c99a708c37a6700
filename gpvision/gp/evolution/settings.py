"""Everything that steers one evolution."""

from typing import Annotated, Literal

from pydantic import Field

from gpvision.gp.evaluation.fitness import FITNESSES
from gpvision.gp.evolution.objectives import require_objective
from gpvision.gp.evolution.selection import SELECTIONS, SelectionSettings
from gpvision.gp.evolution.variation import operators_of
from gpvision.gp.language.operations import find_primitive
from gpvision.gp.language.parser import MAX_DEPTH
from gpvision.settings import Count, Fraction, Natural, NonNegative, Positive

Depth = Annotated[int, Field(ge=0, le=MAX_DEPTH)]
Size = Annotated[int, Field(ge=1, le=4096)]
Generations = Annotated[int, Field(ge=0, le=10_000_000)]
PopulationSize = Annotated[int, Field(ge=2, le=1_000_000)]

DEFAULT_VARIATION = {"crossover": 0.5, "subtree": 0.15, "insert": 0.1, "point": 0.1, "constant": 0.15}
TUNED_VARIATION = {
    "crossover": 0.25,
    "subtree": 0.1,
    "insert": 0.1,
    "point": 0.1,
    "hoist": 0.15,
    "neutral": 0.3,
}


class EvolutionSettings(SelectionSettings):
    """How one tree evolves. The config reference lists every field, under Evolution."""

    primitives: tuple[str, ...] | None = None
    """Names or symbols. By default + − × ÷ < > and `if`, and on cutouts AVG, MAX and MIN too."""
    constants: tuple[float, float] | None = None
    """The range of new constants. By default −1 to 1, or −½ to 1½ sides where corners are computed."""
    constant_share: Fraction = 0.3
    """The share of new leaves that are constants rather than inputs."""
    fixed_corners: bool = False
    """Whether a region's corners are whole constants rather than subtrees."""
    fitness: str | None = None
    """accuracy, balanced_accuracy, f_measure, mae, mse, scaled_mse, clipped_mse, or a registered one."""
    population: PopulationSize = 300
    """Trees in each generation."""
    generations: Generations | None = None
    """Generations bred after the first, random one. By default 100, or as many as `max_seconds` allows."""
    max_seconds: Positive | None = None
    """Stop after about this long, not counting compilation. The trees then depend on the machine."""
    objectives: tuple[str, ...] = ("loss",)
    """What to minimise: `loss`, `size`, `cost` (the time that a tree takes), or another fitness. With several,
    NSGA-II chooses which of the parents and children survive."""
    tuning_steps: Natural = 0
    """Steps of Levenberg–Marquardt on each new tree's constants, with more for the best trees; 0 turns it off."""
    initial_depth: tuple[Depth, Depth] = (1, 4)
    """The least and the greatest depth of ramped half-and-half. A lone leaf has depth 0."""
    max_depth: Depth = 12
    """No operator makes a deeper tree."""
    max_size: Size = 60
    """No operator makes a tree of more nodes."""
    variation: dict[str, NonNegative] | None = None
    """Each operator's share of the new generation; copies fill what elitism and these leave. The built-in
    ones are crossover, subtree, insert, point and constant, which by default share all of it; and hoist and
    neutral, which are for tuned constants and take the place of constant there.
    `crossover+point` applies one after the other."""
    elitism: Fraction = 0.02
    """The share of each generation that is the last one's best distinct trees, rounded up."""
    parsimony: NonNegative = 1e-6
    """The cost of a node, added to the loss for ranking. The default only breaks ties."""
    relative_parsimony: NonNegative = 0.0
    """The share by which each node raises a tree's loss, for ranking."""
    stop_at: float | Literal["perfect"] | None = "perfect"
    """Stop once a tree's loss is this or less; null never stops early. `perfect` is 0 for the built-in
    measures of fitness, and is never reached for a registered one, whose loss may be negative."""
    seed_trees: tuple[str, ...] = ()
    """Hand-written trees, as text, that join the first generation."""
    hall_of_fame: Count = 10
    """How many of the best distinct trees of the whole run to keep."""
    threads: Count | None = None
    """By default all usable cores. Results do not depend on it."""
    cache_mb: NonNegative = 256.0
    """Memory for costly subtrees' values, kept between generations. Results do not depend on it."""

    @property
    def last_generation(self) -> int | None:
        return 100 if self.generations is None and self.max_seconds is None else self.generations

    def check(self) -> None:
        if not self.objectives:
            raise ValueError("objectives must name at least one")
        for name in self.objectives:
            require_objective(name)
        for name in self.primitives or ():
            find_primitive(name)
        for chain in self.variation or ():
            operators_of(chain)
        if self.fitness is not None:
            FITNESSES[self.fitness]
        SELECTIONS[self.selection]
        if self.constants and self.constants[0] > self.constants[1]:
            raise ValueError("constants must be [lowest, highest]")
        if self.initial_depth[0] > self.initial_depth[1]:
            raise ValueError("initial_depth must be [least, greatest]")
        if sum((self.variation or {}).values()) > 1 + 1e-9:
            raise ValueError("the shares under variation add up to more than 1")
        if len(self.seed_trees) > self.population:
            raise ValueError(
                f"{len(self.seed_trees)} seed_trees do not fit a population of {self.population}"
            )

"""The engine: typed trees, their variation and their evaluation. It knows no task.

The scikit-learn estimators are in `gpvision.gp.estimators`, since importing scikit-learn takes a second.
"""

from gpvision.gp import generators, prune, simplify, trial
from gpvision.gp.boosting import TeamSettings, evolve_team
from gpvision.gp.cases import Cases
from gpvision.gp.evolution import evolve
from gpvision.gp.fitness import register_fitness
from gpvision.gp.generation import Generation
from gpvision.gp.language import Language
from gpvision.gp.options import EvolutionSettings
from gpvision.gp.primitives import Spelling, register_primitive
from gpvision.gp.program import Program, outputs_of
from gpvision.gp.record import Evolution
from gpvision.gp.scorer import Scorer
from gpvision.gp.selection import register_selection
from gpvision.gp.team import Team
from gpvision.gp.variation import register_variation

__all__ = [
    "Cases",
    "Evolution",
    "EvolutionSettings",
    "Generation",
    "Language",
    "Program",
    "Scorer",
    "Spelling",
    "Team",
    "TeamSettings",
    "evolve",
    "evolve_team",
    "generators",
    "outputs_of",
    "prune",
    "register_fitness",
    "register_primitive",
    "register_selection",
    "register_variation",
    "simplify",
    "trial",
]
